package identity

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/host/launch"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/record"
)

var (
	// wrappers start the server, and are not the server.
	wrappers = regexp.MustCompile(`^((ba|da|z|a)?sh|env|timeout|nice|nohup|setsid|stdbuf|strace|yarn)$`)
	// compiledModule matches Python's cached form of a module.
	compiledModule = regexp.MustCompile(`/__pycache__/([^/.]+)\.[^/]*pyc$`)
	siteFolder     = regexp.MustCompile(`^.*/(site|dist)-packages\b`)
)

// start is how a server began, by its trace. That sees through any launcher.
type start struct {
	// entry is the real path of its script or program, or the folder of a Go module that was run.
	entry string
	// loaded holds what its process opened to read before the first request.
	loaded []string
}

// startIn finds the server among the processes of a session.
func startIn(s *record.Session, dir string) (start, bool) {
	if len(s.Processes) == 0 {
		return start{}, false
	}
	found, _ := startFrom(s, &s.Processes[0], dir, true)
	return found, found.entry != ""
}

// startFrom takes a process for the server unless it only starts another. isCertain is
// false for a shell's child, which may be a helper such as mkdir. A server whose code
// is not found has no entry.
func startFrom(s *record.Session, p *record.Process, dir string, isCertain bool) (start, bool) {
	if module := goModuleRunBy(p, dir); module != "" {
		return start{entry: module}, true
	}
	isLauncher := policy.IsLauncherTool(p, "")
	isWrapper := wrappers.MatchString(policy.Tool(p)) || wrappers.MatchString(filepath.Base(p.Exe))
	if isLauncher || isWrapper {
		// What prepares for the server comes before it.
		for i := len(s.Processes) - 1; i >= 0; i-- {
			child := &s.Processes[i]
			if child.Parent != p.ID || child.ID <= p.ID || child.Step != 0 || (len(s.Steps) > 0 && child.Time > s.Steps[0].Start) {
				continue
			}
			if found, ok := startFrom(s, child, dir, false); ok {
				return found, true
			}
			if isLauncher {
				// Its other children are its own helpers.
				break
			}
		}
	}
	if isLauncher || len(p.Args) == 0 {
		return start{}, isLauncher
	}
	found := start{loaded: loadedBy(s, p)}
	named := entryOf(p, dir, found.loaded)
	if named == "" {
		return start{}, !isWrapper
	}
	entry, err := filepath.EvalSymlinks(named)
	if err != nil || !filepath.IsAbs(entry) {
		// It may well be the server, so no earlier process must be taken for that.
		return start{}, true
	}
	found.entry = entry
	isSystemTool := slices.Contains([]string{"/usr/bin", "/bin", "/usr/sbin", "/sbin"}, filepath.Dir(entry)) && program(entry).Name == ""
	return found, isCertain || !isSystemTool
}

// goModuleRunBy returns the folder of the user's module, if p is a go run of one. What go
// builds from it differs from folder to folder.
func goModuleRunBy(p *record.Process, dir string) string {
	launcher, ok := policy.LauncherOf(p.Args)
	if !ok || launcher.Family != "go" || strings.Contains(launcher.Target, "@") {
		return ""
	}
	for _, moved := range launcher.Values("-C") {
		dir = record.InFolder(dir, moved)
	}
	for dir = record.InFolder(dir, launcher.Target); filepath.IsAbs(dir) && dir != "/"; dir = filepath.Dir(dir) {
		if launch.IsFile(filepath.Join(dir, "go.mod")) {
			return dir
		}
	}
	return ""
}

func loadedBy(s *record.Session, p *record.Process) (files []string) {
	for i := range s.Accesses {
		a := &s.Accesses[i]
		isEarly := a.Step == 0 && (len(s.Steps) == 0 || a.Time < s.Steps[0].Start)
		if isEarly && a.Process == p.ID && a.Op == record.OpOpen && a.Errno == "" && !a.Changes() {
			files = append(files, compiledModule.ReplaceAllString(a.Path, "/$1.py"))
		}
	}
	return files
}

// entryOf returns the file that a process runs, or "" for an interpreter that was given none.
func entryOf(p *record.Process, dir string, loaded []string) string {
	first := func(fits func(file string) bool) string {
		if i := slices.IndexFunc(loaded, func(file string) bool { return policy.Script(file) && fits(file) }); i >= 0 {
			return loaded[i]
		}
		return ""
	}
	isPython := policy.IsPython(filepath.Base(p.Exe))
	file, isRunner := launch.Line{Args: slices.Concat([]string{p.Exe}, p.Args[1:]), Dir: dir}.FileRun()
	if i := slices.Index(p.Args, "-m"); isPython && i >= 0 && i+1 < len(p.Args) && !slices.ContainsFunc(p.Args[:i], policy.Script) {
		module := "/" + strings.ReplaceAll(p.Args[i+1], ".", "/")
		if main := first(func(file string) bool {
			return strings.HasSuffix(file, module+".py") || strings.HasSuffix(file, module+"/__main__.py")
		}); main != "" {
			return main
		}
	}
	if !isRunner || file != p.Exe {
		return file
	}
	// A wrapper may have changed the folder that a relative name starts from.
	for _, arg := range p.Args[1:] {
		if named := first(func(file string) bool { return strings.HasSuffix(file, filepath.Join("/", arg)) }); named != "" {
			return named
		}
	}
	// Node also takes a folder or a name with no ending, and Deno the name of a package.
	return first(func(string) bool { return !isPython })
}

// sites returns the folders of installed Python packages that the server uses.
func (s start) sites() (sites []string) {
	for _, file := range s.loaded {
		if site := siteFolder.FindString(file); site != "" {
			sites = lists.AppendNew(sites, site)
		}
	}
	return sites
}

func hasShebang(file string) bool { return strings.HasPrefix(launch.TextOf(file), "#!") }
