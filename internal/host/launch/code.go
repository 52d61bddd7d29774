package launch

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/record"
)

var (
	// manifests mark the top folder of a package.
	manifests = []string{"package.json", "pyproject.toml", "setup.py", "go.mod", "deno.json", "Gemfile", "composer.json"}
	// sharedFolders hold the files of many programs, and secrets among them.
	sharedFolders = []string{"/", "/tmp", "/var/tmp", "/var", "/home", "/opt", "/srv", "/mnt", "/etc"}
	// fileRunners take the file to run as an argument.
	fileRunners = regexp.MustCompile(`^(node(js)?|deno|bun|tsx|ts-node|(python|pypy|ruby|php|perl)[\d.]*|java|dotnet|go|uv|npx|` +
		`(ba|da|z)?sh|env|timeout|nice|nohup|setsid|stdbuf|strace)$`)
	// preloadFlags name a file that runs before the main one.
	preloadFlags = []string{"-r", "--require", "--import", "--loader"}
)

// searchPaths are the variables that list folders to import from.
var searchPaths = []string{"PYTHONPATH", "NODE_PATH"}

// Code is the server's own code, with that of its interpreters. An audit, a confinement
// and the judge all take it from here.
type Code struct {
	// Entry is the script that the line starts, or else its program.
	Entry string
	// Read holds what it needs in order to start: files, and folders with all that is in
	// them. They are opened to a server that nobody trusts, so a folder is among them
	// only if something shows it to be the server's package or environment.
	Read []policy.Row
	// List holds the folders in which Python looks for modules by listing them.
	List []policy.Row
	// Packages are the folders under Read that the user may have put files of their own in.
	Packages []string
	// Places hold that code, and what lies beside it. Reading there raises no alarm, but
	// they are not for granting.
	Places []string
}

// Code finds the line's code. It leaves out any folder that holds one of keepOut, such
// as a root or a home, because such a folder holds more than code.
func (l Line) Code(keepOut []string) Code {
	f := newFinder(keepOut)
	f.addLine(l)
	if started := l.pastShell(); !slices.Equal(started.Args, l.Args) {
		l = started
		f.addLine(l)
	}
	if task, ok := l.pastEnv().Task(); ok {
		f.addTask(task)
	}
	for _, name := range searchPaths {
		for _, dir := range filepath.SplitList(l.Getenv(name)) {
			f.addPlace(l.absolute(dir))
		}
	}
	f.Places = policy.Outermost(f.Places)
	f.Entry = l.entry()
	return f.Code
}

func (l Line) entry() string {
	chain := l.programs()
	if len(chain) == 0 {
		return ""
	}
	files := l.filesRunBy(chain[0])
	if last := files[len(files)-1]; policy.Script(last) {
		return last
	}
	return chain[0].path
}

// PathFolders returns the folders of the other programs that the line may run:
// those in its PATH, and the installations that they belong to. It leaves out any
// folder that holds one of keepOut.
func (l Line) PathFolders(keepOut []string) []string {
	var folders []string
	for _, bin := range filepath.SplitList(l.Getenv("PATH")) {
		for _, dir := range []string{bin, installation(filepath.Clean(bin))} {
			if filepath.IsAbs(dir) && !holdsAny(dir, keepOut) {
				folders = append(folders, dir)
			}
		}
	}
	return folders
}

// Around returns path if it exists and holds none of keepOut. If it holds one and
// is a system folder made of independent parts, Around returns the other parts.
func Around(path string, keepOut []string) []string {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil
	}
	if !holdsAny(resolved, keepOut) {
		return []string{path}
	}
	if !slices.Contains(policy.Divisible, resolved) {
		return nil
	}
	entries, _ := os.ReadDir(path) // What cannot be listed is left out.
	var parts []string
	for _, entry := range entries {
		parts = append(parts, Around(filepath.Join(path, entry.Name()), keepOut)...)
	}
	return parts
}

func holdsAny(dir string, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return record.Within(path, dir) })
}

// filesRunBy returns p's executable and those of its arguments that it runs. Any
// other file among the arguments is data, whatever its name.
func (l Line) filesRunBy(p program) []string {
	files := []string{p.path}
	if !isFileRunner(p.path) {
		return files
	}
	for i, arg := range p.args {
		file := l.absolute(arg)
		if !isRunnable(file) {
			continue
		}
		files = append(files, file)
		preloaded := i > 0 && slices.Contains(preloadFlags, p.args[i-1])
		if !preloaded && !isFileRunner(file) {
			break
		}
	}
	return files
}

func isFileRunner(file string) bool {
	return fileRunners.MatchString(filepath.Base(file))
}

func isRunnable(file string) bool {
	return IsFile(file) && (policy.Script(file) || isExecutable(file))
}

// installation returns the folder that the programs in bin keep their files in,
// such as /opt/node for /opt/node/bin. It is empty if they have none of their own.
func installation(bin string) string {
	parent := filepath.Dir(bin)
	if filepath.Base(bin) != "bin" || parent == "/" || filepath.Base(parent) == ".local" {
		return ""
	}
	return parent
}

// FileRun returns the script that the line's program is given to run, or else that program.
// isRunner is set if the program is one that runs other files.
func (l Line) FileRun() (file string, isRunner bool) {
	files := l.filesRunBy(program{path: l.Args[0], args: l.Args[1:]})
	return files[len(files)-1], isFileRunner(l.Args[0])
}

// OwnCode returns the folder of a script's project. If it has none, it returns the code
// beside the script. A folder that holds one of keepOut is no project.
func OwnCode(script string, keepOut []string) (project string, beside []string) {
	f := newFinder(keepOut)
	f.addScript(script)
	if len(f.Packages) > 0 {
		return f.Packages[0], nil
	}
	for _, row := range f.Read {
		if row.Reason == besideScript {
			beside = append(beside, row.Path)
		}
	}
	return "", beside
}
