package launch

import (
	"path/filepath"
	"strings"

	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/policy"
)

// Tools are the programs and files that a launcher fetches with.
type Tools struct {
	programs []string
	// files are certificates, and packages that the line names.
	files []string
}

// besideLauncher are the places in which a launcher keeps the rest of itself.
var besideLauncher = []string{"uv", "bun", "pnpm", ".tools"}

func (l Line) tools(r recipe, settings registrySettings) Tools {
	var t Tools
	addCommand := func(args ...string) {
		line := Line{Args: args, Dir: l.Dir, Env: l.Env}
		for _, p := range line.programs() {
			t.programs = append(t.programs, line.filesRunBy(p)...)
		}
	}
	if policy.IsLauncher(l.Args) {
		addCommand(l.Args[0])
		own, _ := l.lookPath(l.Args[0])
		for _, name := range besideLauncher {
			t.programs = append(t.programs, filepath.Join(filepath.Dir(own), name))
		}
	} else {
		addCommand(l.Args...)
	}
	for _, dir := range filepath.SplitList(l.Getenv("PATH")) {
		for _, pattern := range r.programs {
			for _, file := range matches(l.absolute(dir), pattern) {
				addCommand(file)
			}
		}
	}
	for _, name := range r.packages {
		file := l.absolute(localPath(name))
		if isExecutable(file) && isPython(file) {
			addCommand(file)
		} else if IsFile(file) {
			t.files = append(t.files, file)
		}
	}
	for _, pair := range lists.Filter(settings.network, certificateSetting.MatchString) {
		if _, file, _ := strings.Cut(pair, "="); filepath.IsAbs(file) {
			t.files = append(t.files, filepath.Clean(file))
		}
	}
	return t
}

// localPath returns the path in a package's name, which may be a file's URL.
func localPath(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(name, "file://"), "file:")
}

// Paths returns the tools with their installations, but not the projects that they
// may lie in. It returns no folder that holds one of keepOut.
func (t Tools) Paths(keepOut []string) []policy.Row {
	r := newFinder(keepOut)
	// A link to a tool must be there too.
	addWithLink := func(file string) bool {
		ok := r.add(file, "it fetches")
		if ok {
			r.Read = append(r.Read, policy.Row{Path: file})
		}
		return ok
	}
	for _, file := range t.files {
		addWithLink(file)
	}
	for _, file := range t.programs {
		if addWithLink(file) {
			r.addInstalled(file)
		}
		if manager := versionManager(file); manager != "" {
			r.add(manager, "the version manager that picks the interpreter")
		}
	}
	return r.Read
}
