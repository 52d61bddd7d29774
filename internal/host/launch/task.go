package launch

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// Task is a line such as npm start or uv run, in which a tool starts something in
// a project that is already installed.
type Task struct {
	// Tool is the name of the program.
	Tool string
	// Project is the folder of the project's manifest, or empty if there is none.
	Project string
	// start is the folder from which the tool looks for the project.
	start string
	// line holds the words that the tool is given to run, with its own flags among them.
	line Line
}

// taskTools has a row for each tool that runs tasks.
var taskTools = map[string]struct {
	verbs, folderFlags []string
	// packages is the project's folder of installed programs.
	packages string
}{
	"npm":  {[]string{"start", "run", "run-script"}, []string{"--prefix", "-C"}, "node_modules/.bin"},
	"pnpm": {[]string{"start", "run"}, []string{"--dir", "-C"}, "node_modules/.bin"},
	"yarn": {[]string{"start", "run"}, []string{"--cwd"}, "node_modules/.bin"},
	"uv":   {[]string{"run"}, []string{"--directory", "--project"}, ".venv/bin"},
}

// Task returns the task that the line runs, if it runs one.
func (l Line) Task() (Task, bool) {
	task := Task{Tool: filepath.Base(l.Args[0]), line: l}
	tool := taskTools[task.Tool]
	verb := slices.IndexFunc(l.Args, func(arg string) bool { return slices.Contains(tool.verbs, arg) })
	if verb < 0 || l.Args[verb-1] == "tool" {
		return Task{}, false
	}
	task.start = l.Dir
	for _, flag := range tool.folderFlags {
		if dir, found := flagValue(l.Args, flag); found {
			task.start = task.line.absolute(dir)
			if flag != "--project" {
				task.line.Dir = task.start
			}
		}
	}
	if manifest := nearest(task.start, manifests...); manifest != "" {
		task.Project = filepath.Dir(manifest)
	}
	task.line.Args = l.Args[verb+1:]
	if task.Tool != "uv" {
		task.line.Dir = task.Project
		task.line.Args = scriptWords(task.Project, l.Args[verb:])
	}
	if task.Project != "" {
		path := filepath.Join(task.Project, tool.packages) + ":" + l.Getenv("PATH")
		task.line.Env = Override(l.Env, "PATH="+path)
	}
	return task, true
}

func flagValue(args []string, flag string) (value string, found bool) {
	for i, arg := range args {
		if arg == flag && i+1 < len(args) {
			return args[i+1], true
		}
		if value, found := strings.CutPrefix(arg, flag+"="); found {
			return value, true
		}
	}
	return "", false
}

// scriptWords returns the words of the first script in package.json that args name.
func scriptWords(project string, args []string) []string {
	scripts := readPackageJSON(TextOf(filepath.Join(project, "package.json"))).Scripts
	for _, arg := range args {
		if script, found := scripts[arg]; found {
			return strings.Fields(script)
		}
	}
	// This is what npm start runs if there is no such script.
	return []string{"node", "server.js"}
}

// addTask adds what the tool reads, the project unless its manifest is a stray one,
// and what the tool goes on to run.
func (f *finder) addTask(task Task) {
	line := task.line
	for dir := cmp.Or(task.Project, line.Dir); filepath.IsAbs(dir) && dir != "/"; dir = filepath.Dir(dir) {
		for _, name := range []string{"package.json", "pyproject.toml", "uv.lock", "uv.toml", ".python-version"} {
			f.addFile(filepath.Join(dir, name), task.Tool+" reads it")
		}
	}
	// A manifest further up than the folder that the tool starts in may be another's.
	manifest := firstIn(task.start, manifests)
	if manifest != "" && declaresPackage(manifest, TextOf(manifest)) {
		f.addProject(task.start)
	}
	if manifest := nearest(task.start, "pyproject.toml"); task.Tool == "uv" && manifest != "" {
		top := uvWorkspace(filepath.Dir(manifest))
		f.addPlace(top)
		line.Env = Override(line.Env, "PATH="+filepath.Join(top, ".venv/bin")+":"+line.Getenv("PATH"))
	}
	if task.Tool == "uv" {
		// uv asks the environment's Python about itself, whatever it then runs.
		f.addLine(Line{Args: []string{"python3"}, Dir: line.Dir, Env: line.Env})
	}
	// Flags and settings of variables may come first, so the command is the first
	// word that can be run.
	for i, word := range line.Args {
		if word == "-m" || filepath.Ext(word) == ".py" {
			line.Args = slices.Concat([]string{"python3"}, line.Args[i:])
			f.addLine(line)
			return
		}
		if _, found := line.lookPath(word); found {
			line.Args = line.Args[i:]
			f.addLine(line)
			return
		}
	}
}
