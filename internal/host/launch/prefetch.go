package launch

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/policy"
)

// cacheEnv sends each launcher's downloads and builds to the cache.
var cacheEnv = []string{
	"npm_config_cache=" + policy.CacheDir + "/npm",
	"npm_config_store_dir=" + policy.CacheDir + "/pnpm",
	"npm_config_update_notifier=false",
	"XDG_CACHE_HOME=" + policy.CacheDir + "/xdg",
	"BUN_INSTALL_CACHE_DIR=" + policy.CacheDir + "/bun",
	"UV_CACHE_DIR=" + policy.CacheDir + "/uv",
	"UV_PYTHON_INSTALL_DIR=" + policy.CacheDir + "/python",
	"PIPX_HOME=" + policy.CacheDir + "/pipx",
	"DENO_NO_UPDATE_CHECK=1",
	"GOMODCACHE=" + policy.CacheDir + "/go/pkg/mod",
	"GOCACHE=" + policy.CacheDir + "/go-build",
}

// offlineEnv makes each launcher use only what is in the cache.
var offlineEnv = []string{
	"npm_config_offline=true",
	"UV_OFFLINE=1",
	"GOPROXY=file://" + policy.CacheDir + "/go/pkg/mod/cache/download",
	"GOSUMDB=off",
}

// Prefetch says how a launcher fills policy.CacheDir, and then runs from it with no
// network. Nothing that has the network gets the user's files: it sees the system's
// folders, Tools and its own Files.
type Prefetch struct {
	// MayBeInstalled is set if the launcher first looks for what the user has installed.
	MayBeInstalled bool
	// Download runs no code of any package, and so it gets the user's logins.
	Download Online
	// Install runs install scripts, builds and the server, and gets no login or secret.
	Install Online
	// HoldsServerArgs is set if Install could not leave out the server's own arguments.
	HoldsServerArgs bool
	Tools           Tools
	// OfflineEnv is for every start of the whole line.
	OfflineEnv []string
	// Secrets holds the logins for the user's registries and proxies.
	Secrets []string
}

// Online is work that has the network.
type Online struct {
	// Lines run one after another. There are none if the launcher cannot do such work.
	Lines []Line
	// Files maps the paths of the settings and manifests that they need to their text.
	Files map[string]string
}

// recipe is how one family of launchers fetches.
type recipe struct {
	download, install [][]string
	// noCode holds the variables that keep download from running a package's code.
	noCode []string
	// programs are patterns for the names of those that the launcher looks for in PATH.
	programs []string
	// packages are the names of what it fetches. Some may be files.
	packages        []string
	files           map[string]string
	mayBeInstalled  bool
	holdsServerArgs bool
}

// Prefetch plans the fetching of what the line runs. home is the user's real home.
func (l Line) Prefetch(home string) Prefetch {
	own := l.pastEnv()
	r := own.recipe()
	settings := own.registrySettings(home)
	tools := own.tools(r, settings)

	files := map[string]string{}
	maps.Copy(files, r.files)
	for _, file := range slices.Concat(machineSettings, own.globalNpmrc()) {
		if text := TextOf(file); text != "" {
			files[file] = text
		}
	}
	plain := Override(cacheEnv, slices.Concat(settings.registry, settings.network, lists.Filter(own.Env, plainSetting.MatchString))...)
	plan := Prefetch{
		MayBeInstalled:  r.mayBeInstalled,
		Download:        Online{Files: files},
		Install:         Online{Files: map[string]string{}},
		HoldsServerArgs: r.holdsServerArgs,
		Tools:           tools,
		OfflineEnv:      Override(cacheEnv, slices.Concat(withoutLogins(settings.registry), l.Env, offlineEnv)...),
		Secrets:         settings.secrets,
	}
	files[filepath.Join(own.Getenv("HOME"), ".npmrc")] = strings.Join(settings.npmrc, "\n") + "\n"
	for file, text := range files {
		plan.Install.Files[file] = withoutLogin(text)
	}
	for _, args := range r.download {
		env := Override(plain, slices.Concat(lists.Filter(own.Env, launcherSetting.MatchString), r.noCode)...)
		plan.Download.Lines = append(plan.Download.Lines, Line{Args: args, Dir: l.Dir, Env: env})
	}
	for _, args := range r.install {
		// Without its login, a private registry would refuse what has been downloaded.
		env := Override(withoutLogins(plain), "npm_config_prefer_offline=true")
		plan.Install.Lines = append(plan.Install.Lines, Line{Args: withoutLogins(args), Dir: l.Dir, Env: env})
	}
	return plan
}

// pastEnv returns the line that env runs, or else l.
func (l Line) pastEnv() Line {
	command := policy.PastEnv(l.Args)
	if len(command) == 0 {
		return l
	}
	pairs := lists.Filter(l.Args[:len(l.Args)-len(command)], func(arg string) bool {
		return !strings.HasPrefix(arg, "-") && strings.Contains(arg, "=")
	})
	return Line{Args: command, Dir: l.Dir, Env: Override(l.Env, pairs...)}
}

// globalNpmrc returns where the line's Node keeps npm's settings.
func (l Line) globalNpmrc() []string {
	node, _ := l.lookPath("node")
	node, err := filepath.EvalSymlinks(node)
	if err != nil || !filepath.IsAbs(node) {
		return nil
	}
	// A link, as Debian has, leads to the machine's own file.
	file, err := filepath.EvalSymlinks(filepath.Join(filepath.Dir(node), "../etc/npmrc"))
	if err != nil {
		return nil
	}
	return []string{file}
}

var (
	nodePrograms   = []string{"node", "npm", "python3"}
	pythonPrograms = []string{"uv", "python", "python3", "python3.[0-9]", "python3.[0-9][0-9]"}
)

// npm before 11 runs the prepare script of a dependency in git whatever it is told, and
// gets one from GitHub without git. It first starts another npm, which this module fails.
const (
	noPrepareFile = "/rootaudit/no-prepare.cjs"
	noPrepare     = "if (process.env._PACOTE_NO_PREPARE_) process.exit(1);\n"
)

// noScripts keeps npm and pnpm from running any code of a package.
var noScripts = []string{
	"npm_config_ignore_scripts=true", "npm_config_script_shell=/bin/true", "npm_config_git=/bin/false", "npm_config_install_links=false",
}

func (l Line) recipe() recipe {
	launcher, ok := policy.LauncherOf(l.Args)
	if !ok {
		// Whatever launcher it starts, the line can only be run whole.
		programs := slices.Concat(nodePrograms, pythonPrograms, launcherPrograms)
		return recipe{install: [][]string{l.Args}, programs: programs, holdsServerArgs: true}
	}
	r := recipe{install: [][]string{launcher.Args}, programs: nodePrograms, packages: launcher.Values("--package", "-p")}
	if len(r.packages) == 0 {
		r.packages = []string{launcher.Target}
	}
	add := slices.Concat([]string{l.beside(launcher.Family), "add", "--ignore-scripts"}, launcher.Spelled("--registry"), r.packages)
	switch launcher.Family {
	case "npm":
		// npx starts even the server through its script shell. What it has installed must go,
		// or the install scripts would never run.
		r.download = [][]string{l.Args, {"/bin/rm", "-rf", policy.CacheDir + "/npm/_npx", policy.CacheDir + "/npm/_logs"}}
		r.noCode = append(slices.Clone(noScripts), "NODE_OPTIONS=--require "+noPrepareFile)
		r.files = map[string]string{noPrepareFile: noPrepare}
		r.mayBeInstalled = true
		r.holdsServerArgs = launcher.Values("--call", "-c") != nil
	case "pnpm":
		r.download = [][]string{add}
		r.noCode = noScripts
	case "bun":
		r.download = [][]string{add}
		r.programs = slices.Concat(nodePrograms, []string{"bun"})
		r.mayBeInstalled = true
	case "deno":
		module := launcher.Target
		if !policy.IsRemoteModule(module) {
			module = "npm:" + module
		}
		r.download = [][]string{slices.Concat([]string{l.Args[0], "cache"}, launcher.Spelled("--cert", "--allow-import", "-I"), []string{module})}
		r.packages = launcher.Values("--cert")
		r.mayBeInstalled = true
	case "pipx":
		// pip builds what a package names by URL whatever it is told, so there is no download.
		r.programs = pythonPrograms
		r.packages = slices.Concat(launcher.Values("--spec", "--python"), []string{launcher.Target})
	case "uv", "uvx":
		return l.uvRecipe(launcher)
	case "go":
		return l.goRecipe(launcher)
	}
	return r
}

// launcherPrograms are those that a wrapper may start.
var launcherPrograms = []string{"npx", "pnpm", "pnpx", "bun", "bunx", "deno", "uvx", "pipx", "go"}

// beside returns the program of this name that stands beside the line's own, or else the name.
func (l Line) beside(name string) string {
	own, _ := l.lookPath(l.Args[0])
	if file := filepath.Join(filepath.Dir(own), name); isExecutable(file) {
		return file
	}
	return name
}
