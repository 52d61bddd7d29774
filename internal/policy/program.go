package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/record"
)

// launchers fetch or build a package and then run it. Each is the first words of
// a command.
var launchers = [][]string{
	{"npx"}, {"npm", "exec"}, {"pnpx"}, {"pnpm", "dlx"}, {"bunx"}, {"bun", "x"}, {"uvx"}, {"uv", "tool", "run"}, {"go", "run"},
}

// CacheDir is where a sandbox has what a launcher fetched.
const CacheDir = "/var/cache/rootaudit"

// Launcher reports whether command starts with a package launcher.
func Launcher(command []string) bool {
	return slices.ContainsFunc(launchers, func(words []string) bool {
		return len(command) >= len(words) && path.Base(command[0]) == words[0] && slices.Equal(command[1:len(words)], words[1:])
	})
}

// LauncherTool reports whether a process is a launcher, or a tool that one
// builds with. parent is the Tool of the process that started it.
func LauncherTool(p *record.Process, parent string) bool {
	tool := Tool(p)
	return slices.ContainsFunc(launchers, func(words []string) bool { return words[0] == tool }) ||
		strings.Contains(p.Exe, "/pkg/tool/") || (parent == "go" && !strings.Contains(p.Exe, "/go-build"))
}

// Program returns the name that a process was started by.
func Program(p *record.Process) string {
	if len(p.Args) > 0 && p.Args[0] != "" {
		return path.Base(p.Args[0])
	}
	return path.Base(p.Exe)
}

// Tool is Program, except that a script in Node goes by its own name.
func Tool(p *record.Process) string {
	name := Program(p)
	if name == "node" && len(p.Args) > 1 {
		name = path.Base(p.Args[1])
		return strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), "-cli")
	}
	return name
}

// Source reports whether file is code, by its name.
func Source(file string) bool {
	return slices.Contains(sources, path.Ext(file)) || slices.Contains([]string{".pyc", ".so", ".node", ".wasm"}, path.Ext(file))
}

// ModuleFolders returns where an interpreter finds modules that its command line
// does not name: in its working directory, and beside its script.
func ModuleFolders(cwd string, code []string) []string {
	folders := []string{cwd}
	for _, file := range code {
		if Source(file) {
			folders = append(folders, path.Dir(file))
		}
	}
	return slices.DeleteFunc(folders, func(dir string) bool { return dir == "/" })
}

// Package returns the folder of installed libraries that file lies in, or else
// the file itself.
func Package(file string) string {
	for _, row := range packageFolders {
		if before, _, ok := strings.Cut(file, row.Path); ok {
			return before + strings.TrimSuffix(row.Path, "/")
		}
	}
	return file
}

// OwnFolder returns the folder under home that one program keeps a scratch file
// in, such as ~/.cache/name. It is empty for a folder that programs share.
func OwnFolder(file, home string) string {
	base := home
	for _, row := range scratch {
		switch dir := underHome(row.Path, home); {
		case record.Within(dir, file):
			return ""
		case record.Within(file, dir):
			base = dir
		}
	}
	name, _, _ := strings.Cut(file[len(base)+1:], "/")
	return base + "/" + name
}
