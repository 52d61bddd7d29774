package launch

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/record"
)

var (
	// uvIndexFlags choose versions and where they come from, and uvProjectFlags the parts of a project.
	uvIndexFlags = strings.Fields(`--index --default-index --index-url -i --extra-index-url --find-links --index-strategy --no-index
		--allow-insecure-host --native-tls --python -p --python-preference --prerelease --resolution --exclude-newer`)
	uvProjectFlags = strings.Fields("--extra --all-extras --group --all-groups --no-dev --package --all-packages")

	// toolVersion matches the way in which uvx takes a version.
	toolVersion = regexp.MustCompile(`^([\w.\[\],-]+)@(latest|\d[^/]*)$`)
	// scriptMetadata matches the comment in which a script lists what it needs.
	scriptMetadata = regexp.MustCompile(`(?m)^# /// script\r?\n((?:#.*\n)*?)# ///\r?$`)
	commentStart   = regexp.MustCompile(`(?m)^# ?`)
)

// uvFetch collects what uv has to fetch for a line.
type uvFetch struct {
	recipe
	// commands would build what has no wheel.
	commands [][]string
	uv       string
	flags    []string
}

// uvRecipe fetches wheels without starting a Python that has them, since that would
// run their .pth files. A local project is built later, with no network.
func (l Line) uvRecipe(launcher policy.Launcher) recipe {
	f := uvFetch{uv: l.beside("uv"), flags: launcher.Spelled(uvIndexFlags...)}
	f.files = map[string]string{}
	f.programs = pythonPrograms
	for _, dir := range launcher.Values("--directory") {
		l.Dir = l.absolute(dir)
	}
	wanted := launcher.Values("--with", "-w", "--with-editable")
	if launcher.Family == "uvx" {
		wanted = append(wanted, toolRequirement(launcher))
	} else {
		f.mayBeInstalled = true
		wanted = append(wanted, f.addProjectOrScript(l, launcher)...)
	}

	var requirements []string
	for _, name := range wanted {
		local := l.absolute(localPath(name))
		switch {
		case strings.ContainsAny(name, "/.") && exists(filepath.Join(local, "pyproject.toml")):
			f.addProject(local, []string{"--no-dev"})
		case strings.Contains(name, "/") && exists(local):
			requirements = append(requirements, local)
		default:
			requirements = append(requirements, splitRequirements(name)...)
		}
	}
	f.packages = slices.Concat(f.packages, requirements, launcher.Values("--python", "-p"))
	for _, row := range [][2]string{{"--with-requirements", "-r"}, {"--constraints", "-c"}, {"-c", "-c"}, {"--overrides", "--overrides"}} {
		for _, file := range launcher.Values(row[0]) {
			f.copy(l.absolute(file))
			requirements = append(requirements, row[1], l.absolute(file))
		}
	}
	f.addInstall(nil, requirements)

	for _, command := range f.commands {
		f.download = append(f.download, slices.Concat(command, []string{"--no-build", "--no-compile-bytecode"}))
	}
	f.install = f.commands
	if launcher.Family == "uvx" {
		f.install = append(f.install, launcher.Args)
	}
	return f.recipe
}

// toolRequirement returns the package that uvx runs, as pip would name it.
func toolRequirement(launcher policy.Launcher) string {
	name := cmp.Or(append(launcher.Values("--from"), launcher.Target)...)
	match := toolVersion.FindStringSubmatch(name)
	switch {
	case match == nil:
		return name
	case match[2] == "latest":
		return match[1]
	default:
		return match[1] + "==" + match[2]
	}
}

// requirementStart matches a comma that begins another requirement, or extras, in which a comma does not.
var requirementStart = regexp.MustCompile(`\[[^\]]*\]|,\s*[A-Za-z]`)

// splitRequirements splits a list such as a[b,c],d>1,<2.
func splitRequirements(list string) []string {
	return strings.Split(requirementStart.ReplaceAllStringFunc(list, func(match string) string {
		if rest, isComma := strings.CutPrefix(match, ","); isComma {
			return "\n" + rest
		}
		return match
	}), "\n")
}

// addProjectOrScript adds the project that uv run works in. A script that lists what it
// needs has none, and that list is returned.
func (f *uvFetch) addProjectOrScript(l Line, launcher policy.Launcher) []string {
	if match := scriptMetadata.FindStringSubmatch(TextOf(l.absolute(launcher.Target))); match != nil {
		var script struct {
			Python       string `toml:"requires-python"`
			Dependencies []string
		}
		_, _ = toml.Decode(commentStart.ReplaceAllString(match[1], ""), &script) // uv will say what is wrong with it.
		if script.Python != "" && launcher.Values("--python", "-p") == nil {
			f.flags = append(f.flags, "--python", script.Python)
		}
		return script.Dependencies
	}
	start := l.absolute(cmp.Or(launcher.Values("--project")...))
	if manifest := nearest(start, "pyproject.toml"); manifest != "" && launcher.Spelled("--no-project") == nil {
		f.addProject(filepath.Dir(manifest), launcher.Spelled(uvProjectFlags...))
	}
	return nil
}

// addProject fetches what a project depends on, and what it is built with.
func (f *uvFetch) addProject(dir string, parts []string) {
	top := uvWorkspace(dir)
	where := []string{"--directory", dir}
	sync := slices.Concat([]string{f.uv, "sync", "--no-install-workspace"}, where, f.flags, parts)
	if exists(filepath.Join(top, "uv.lock")) {
		// Only the lock knows the dependencies that a build works out.
		f.commands = append(f.commands, slices.Concat(sync, []string{"--frozen"}))
	}
	f.commands = append(f.commands, sync)
	for _, requirements := range slices.Concat(f.addOutline(top), f.addOutline(dir)) {
		f.addInstall(where, requirements)
	}
}

func (f *uvFetch) addInstall(where, requirements []string) {
	if len(requirements) > 0 {
		f.commands = append(f.commands, slices.Concat([]string{f.uv, "pip", "install", "--target", "/tmp/fetched"}, where, f.flags, requirements))
	}
}

func (f *uvFetch) copy(file string) {
	if text := startOf(file, maxCopied); text != "" {
		f.files[file] = text
	}
}

// uvWorkspace returns the top of the workspace that a project is in, which has the
// lock file and the environment, or else the project.
func uvWorkspace(project string) string {
	for dir := project; dir != "/"; dir = filepath.Dir(dir) {
		if strings.Contains(TextOf(filepath.Join(dir, "pyproject.toml")), "[tool.uv.workspace]") {
			return dir
		}
	}
	return project
}

// outline is the part of a pyproject.toml that says what a project depends on.
type outline struct {
	Project *struct {
		Name         string              `toml:"name"`
		Version      string              `toml:"version"`
		Python       string              `toml:"requires-python,omitempty"`
		Dependencies []string            `toml:"dependencies"`
		Extras       map[string][]string `toml:"optional-dependencies"`
	} `toml:"project"`
	Groups map[string][]any `toml:"dependency-groups"`
	Tool   struct {
		UV map[string]any `toml:"uv"`
	} `toml:"tool"`
}

// projectLinks is the part that leads to other packages.
type projectLinks struct {
	Build struct {
		Requires []string
		Backend  string `toml:"build-backend"`
	} `toml:"build-system"`
	Tool struct {
		UV struct {
			Package   bool
			Workspace struct{ Members []string }
			// A source is a table, or a list of them.
			Sources map[string]any
		}
	}
}

// addOutline stands in for the project in dir, and for each local one that it names, with
// one that has the same dependencies and nothing to build. It returns what each is built with.
func (f *uvFetch) addOutline(dir string) (builds [][]string) {
	manifest := filepath.Join(dir, "pyproject.toml")
	text := TextOf(manifest)
	var stub outline
	var links projectLinks
	if f.files[manifest] != "" || text == "" || toml.Unmarshal([]byte(text), &stub) != nil || toml.Unmarshal([]byte(text), &links) != nil {
		return nil
	}
	if stub.Project != nil {
		stub.Project.Version = cmp.Or(stub.Project.Version, "0")
	}
	if stub.Tool.UV == nil {
		stub.Tool.UV = map[string]any{}
	}
	stub.Tool.UV["package"] = false
	written, _ := toml.Marshal(stub) // It has just been read as TOML.
	f.files[manifest] = string(written)
	for _, name := range []string{"uv.lock", "uv.toml", ".python-version"} {
		f.copy(filepath.Join(dir, name))
	}

	builds = [][]string{links.buildRequirements()}
	for _, pattern := range links.Tool.UV.Workspace.Members {
		for _, member := range matches(dir, pattern) {
			builds = append(builds, f.addOutline(member)...)
		}
	}
	for _, source := range links.Tool.UV.Sources {
		table, _ := source.(map[string]any)
		if path, ok := table["path"].(string); ok {
			path = record.InFolder(dir, path)
			builds = append(builds, f.addOutline(path)...)
			if filepath.Ext(path) == ".whl" {
				f.packages = append(f.packages, path)
			}
		}
	}
	return builds
}

func (p projectLinks) buildRequirements() []string {
	switch {
	case strings.HasPrefix(p.Build.Backend, "hatchling") && len(p.Build.Requires) > 0:
		// It asks for this only once it runs.
		return append(p.Build.Requires, "editables")
	case p.Build.Requires == nil && p.Tool.UV.Package:
		return []string{"setuptools"}
	}
	return p.Build.Requires
}
