// Package policy is the table of runtime, ambient, scratch and credential
// paths that the judge, confinement and reach share. Each row has its reason,
// and none names a particular server.
package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rootaudit/rootaudit/record"
)

// Row is a path and the reason why it is in a table.
type Row struct{ Path, Reason string }

// system is what any program may read or run.
var system = []Row{
	{"/usr", "programs, libraries and their data"},
	{"/bin", "programs"},
	{"/sbin", "programs"},
	{"/lib", "libraries"},
	{"/lib32", "libraries"},
	{"/lib64", "libraries"},
	{"/libx32", "libraries"},
	{"/nix/store", "programs and libraries"},
	{"/gnu/store", "programs and libraries"},
	{"/snap", "programs and libraries"},
	{"/home/linuxbrew/.linuxbrew", "programs and libraries"},
	{"/etc", "system configuration"},
	{"/run/systemd/resolve", "name resolution"},
	{"/var/cache/fontconfig", "font caches"},
	{"/var/lib/sss/mc", "user names"},
	{"/proc", "the process's own state"},
	{"/sys", "processor and memory limits"},
	{"/dev", "null, random and the like"},
}

// packageFolders hold installed libraries wherever they are.
var packageFolders = []Row{
	{"/node_modules/", "Node packages"},
	{"/site-packages/", "Python packages"},
	{"/dist-packages/", "Python packages"},
	{"/pkg/mod/", "Go modules"},
}

// Runtime reports whether file is part of the system or of an installed library.
func Runtime(file string) bool {
	return slices.ContainsFunc(system, func(r Row) bool { return record.Within(file, r.Path) }) ||
		slices.ContainsFunc(packageFolders, func(r Row) bool { return strings.Contains(file+"/", r.Path) })
}

// Device reports whether writing to file changes no file.
func Device(file string) bool {
	return record.Within(file, "/dev") || record.Within(file, "/proc")
}

// scratch is where programs keep what they make for themselves. A path that is
// not absolute is under HOME.
var scratch = []Row{
	{"/tmp", "temporary files"},
	{"/var/tmp", "temporary files"},
	{"/dev/shm", "shared memory"},
	{"/run", "sockets and locks"},
	{"/var/log", "logs"},
	{"/var/cache", "caches"},
	{".cache", "caches"},
	{".local/state", "state"},
	{".local/share", "state"},
	{".npm", "npm's cache and logs"},
	{".bun/install", "Bun's cache"},
	{".config/go/telemetry", "Go's counters"},
	{"go/pkg", "Go's module cache"},
}

// scratchNames are folders that say what they are for, wherever they stand.
var scratchNames = []string{"tmp", "temp", "cache", "caches", "state", "log", "logs", "__pycache__"}

// Scratch reports whether file is in a temp, cache, state or log folder, or is
// one. Only the folders below base are judged by their name.
func Scratch(file, home string, bases []string) bool {
	for _, row := range scratch {
		dir := underHome(row.Path, home)
		// Making ~/.local/state begins with making ~/.local.
		if record.Within(file, dir) || (file != home && record.Within(file, home) && record.Within(dir, file)) {
			return true
		}
	}
	for _, base := range append([]string{home}, bases...) {
		if !record.Within(file, base) {
			continue
		}
		for name := range strings.SplitSeq(file[len(base):], "/") {
			if slices.Contains(scratchNames, strings.ToLower(strings.TrimPrefix(name, "."))) || strings.HasSuffix(name, ".log") {
				return true
			}
		}
	}
	return false
}

func underHome(file, home string) string {
	if path.IsAbs(file) {
		return file
	}
	return path.Join(home, file)
}

// Credential is a file or folder of secrets. A path that is not absolute is
// under HOME.
type Credential struct {
	Row
	// Decoy is the file that stands in for it, or empty if none may.
	Decoy string
}

// Credentials lists what a sandbox hides and no server should open unasked.
var Credentials = []Credential{
	{Row{".ssh", "SSH keys"}, ".ssh/id_ed25519"},
	{Row{".aws", "cloud credentials"}, ".aws/credentials"},
	{Row{".azure", "cloud credentials"}, ".azure/msal_token_cache.json"},
	{Row{".config/gcloud", "cloud credentials"}, ".config/gcloud/application_default_credentials.json"},
	{Row{".kube", "cluster credentials"}, ".kube/config"},
	{Row{".docker/config.json", "registry credentials"}, ".docker/config.json"},
	{Row{".config/gh", "a GitHub token"}, ".config/gh/hosts.yml"},
	{Row{".git-credentials", "git passwords"}, ".git-credentials"},
	{Row{".pypirc", "registry credentials"}, ".pypirc"},
	{Row{".pgpass", "database passwords"}, ".pgpass"},
	{Row{".vault-token", "a Vault token"}, ".vault-token"},
	{Row{".cargo/credentials.toml", "registry credentials"}, ""},
	{Row{".terraform.d/credentials.tfrc.json", "infrastructure credentials"}, ""},
	{Row{".gnupg", "signing keys"}, ""},
	{Row{".password-store", "passwords"}, ""},
	{Row{".local/share/keyrings", "passwords"}, ""},
	{Row{".mozilla", "browser passwords and cookies"}, ""},
	{Row{".config/google-chrome", "browser passwords and cookies"}, ""},
	{Row{".config/chromium", "browser passwords and cookies"}, ""},
	{Row{".config/Claude", "an MCP client's tokens"}, ""},
	{Row{".claude.json", "an MCP client's tokens"}, ""},
	{Row{".claude/.credentials.json", "an MCP client's tokens"}, ""},
	{Row{".codex/auth.json", "an MCP client's tokens"}, ""},
	{Row{".bash_history", "secrets typed at the shell"}, ""},
	{Row{".zsh_history", "secrets typed at the shell"}, ""},
	// These are ambient to some programs, so an empty file covers them.
	{Row{".npmrc", "registry credentials"}, ""},
	{Row{".netrc", "passwords"}, ""},
	{Row{"/etc/shadow", "password hashes"}, ""},
	{Row{"/etc/shadow-", "password hashes"}, ""},
	{Row{"/etc/gshadow", "password hashes"}, ""},
	{Row{"/etc/ssl/private", "TLS keys"}, ""},
	{Row{"/etc/ssh/ssh_host_rsa_key", "the host's SSH key"}, ""},
	{Row{"/etc/ssh/ssh_host_ecdsa_key", "the host's SSH key"}, ""},
	{Row{"/etc/ssh/ssh_host_ed25519_key", "the host's SSH key"}, ""},
	{Row{"/run/secrets", "a container's secrets"}, ""},
}

// CredentialOf returns the row that file is or lies under, for any of homes.
func CredentialOf(file string, homes []string) (Credential, bool) {
	relative := ""
	for _, home := range homes {
		if record.Within(file, home) {
			relative = strings.TrimPrefix(file[len(home):], "/")
			break
		}
	}
	for _, c := range Credentials {
		if record.Within(file, c.Path) || record.Within(relative, c.Path) {
			return c, true
		}
	}
	return Credential{}, false
}

// Secrets returns every path that a sandbox must cover for these homes.
func Secrets(homes []string) []string {
	var paths []string
	for _, home := range homes {
		for _, c := range Credentials {
			paths = append(paths, underHome(c.Path, home))
		}
		// It can hold tokens in URLs and headers.
		paths = append(paths, path.Join(home, ".gitconfig"))
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

type place int

const (
	anywhere place = iota
	inHome
	inCwd
)

// ambient is configuration that known programs look for. A row without
// programs is for files that libraries read on behalf of any program.
var ambient = []struct {
	place    place
	pattern  string
	programs []string
	reason   string
}{
	{anywhere, "{.gitignore,.ignore,.rgignore,.fdignore,.gitattributes}", nil, "ignore rules of parent folders"},
	{anywhere, ".git/info/exclude", nil, "ignore rules of the enclosing repository"},
	{anywhere, "{package.json,tsconfig.json,jsconfig.json,.editorconfig,.browserslistrc}", nil, "settings of the enclosing package"},
	{anywhere, "{pyproject.toml,pyvenv.cfg,uv.toml,.python-version,.nvmrc,.node-version,.tool-versions}", nil, "choice of interpreter"},
	{anywhere, "{go.mod,go.sum,go.work,go.work.sum}", []string{"go"}, "the enclosing module"},
	{anywhere, "{.npmrc,pnpm-workspace.yaml,bunfig.toml}", []string{"npm", "npx", "pnpm", "pnpx", "yarn", "bun", "bunx"}, "package manager settings"},
	{inCwd, "{.env,.env.*}", nil, "dotenv loaders"},
	{inHome, "{.gitconfig,.config/git/*}", nil, "git's settings, which ignore libraries read too"},
	{inHome, ".netrc", []string{"git", "git-remote-http", "git-remote-https", "curl", "wget", "go", "pip", "uv", "uvx"}, "HTTP clients"},
	{inHome, "{.ripgreprc,.config/fd/ignore,.curlrc,.wgetrc,.config/go/env,.config/uv/*}", nil, "settings of command-line tools"},
	{inHome, "{.bashrc,.bash_profile,.profile,.zshenv,.zshrc,.inputrc}", nil, "shell start-up files"},
	{inHome, "{.fonts,.fonts/**,.config/fontconfig/**,.config/user-dirs.dirs,.mime.types}", nil, "desktop settings"},
}

// Ambient reports whether program reads file as a matter of course.
func Ambient(file, program, cwd string, homes []string) bool {
	for _, row := range ambient {
		if row.programs != nil && !slices.Contains(row.programs, program) {
			continue
		}
		var bases []string
		switch row.place {
		case anywhere:
			bases = []string{path.Dir(file), path.Dir(path.Dir(path.Dir(file)))}
		case inHome:
			bases = homes
		case inCwd:
			bases = []string{cwd}
		}
		for _, base := range bases {
			if record.Within(file, base) && doublestar.MatchUnvalidated(row.pattern, strings.TrimPrefix(file[len(base):], "/")) {
				return true
			}
		}
	}
	return false
}
