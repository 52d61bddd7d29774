package policy

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/record"
)

// manifests mark the top of a package.
var manifests = []string{"package.json", "pyproject.toml", "setup.py", "go.mod", "deno.json", "Gemfile", "composer.json"}

// sources are the endings of files that an interpreter is given to run.
var sources = []string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts", ".py", ".pyz", ".rb", ".php", ".pl", ".sh", ".jar", ".dll", ".go"}

// Code returns the files and folders that hold a command's own code and its
// interpreter's. executable is absolute. It never returns a folder that holds
// one of keepOut, such as a root or a home, since that is not only code.
func Code(executable string, args []string, cwd string, keepOut []string) []string {
	var found []string
	add := func(file string) bool {
		resolved, err := filepath.EvalSymlinks(file)
		if err != nil || resolved == "/" || slices.Contains(shared, resolved) ||
			slices.ContainsFunc(keepOut, func(dir string) bool { return record.Within(dir, resolved) }) {
			return false
		}
		found = append(found, resolved)
		return true
	}
	for _, program := range programs(executable, args, cwd) {
		resolved, err := filepath.EvalSymlinks(program)
		if err != nil {
			continue
		}
		add(resolved)
		// Both ends of a link matter: a virtual environment links to its Python.
		for _, file := range []string{program, resolved} {
			if prefix := Prefix(file); prefix != "" && !add(prefix) {
				add(filepath.Join(prefix, "lib"))
			}
		}
		if slices.Contains(sources, filepath.Ext(resolved)) || strings.Contains(resolved, "/node_modules/") {
			addPackage(resolved, add)
		}
	}
	return Outermost(found)
}

var (
	// runners take the program to run as an argument.
	runners = regexp.MustCompile(`^(node(js)?|deno|bun|tsx|ts-node|(python|pypy|ruby|php|perl)[\d.]*|java|dotnet|go|uv|npx|` +
		`(ba|da|z)?sh|env|timeout|nice|nohup|setsid|stdbuf|strace)$`)
	preloads = []string{"-r", "--require", "--import", "--loader"}
)

// programs returns executable and those of its arguments that it runs. Any other
// file among them is data, whatever its name.
func programs(executable string, args []string, cwd string) []string {
	found, running := []string{executable}, runners.MatchString(filepath.Base(executable))
	for i, arg := range args {
		if !running {
			break
		}
		if !filepath.IsAbs(arg) {
			arg = filepath.Join(cwd, arg)
		}
		info, err := os.Stat(arg)
		if err == nil && info.Mode().IsRegular() && (info.Mode()&0o111 != 0 || slices.Contains(sources, filepath.Ext(arg))) {
			found, running = append(found, arg), runners.MatchString(filepath.Base(arg)) || (i > 0 && slices.Contains(preloads, args[i-1]))
		}
	}
	return found
}

// shared folders hold many programs' files, secrets among them.
var shared = []string{"/tmp", "/var/tmp", "/var", "/home", "/opt", "/srv", "/mnt", "/etc"}

// Prefix returns the folder that an installed program keeps its files in: the
// one above its bin folder. It is empty if there is none.
func Prefix(program string) string {
	dir := filepath.Dir(program)
	if filepath.Base(dir) != "bin" || filepath.Base(filepath.Dir(dir)) == ".local" || dir == "/bin" {
		return ""
	}
	return filepath.Dir(dir)
}

func addPackage(script string, add func(string) bool) {
	if before, _, ok := strings.Cut(script, "/node_modules/"); ok {
		add(before + "/node_modules")
		return
	}
	packaged := false
	for dir := filepath.Dir(script); dir != "/"; dir = filepath.Dir(dir) {
		add(filepath.Join(dir, "node_modules"))
		for _, name := range manifests {
			manifest := filepath.Join(dir, name)
			if _, err := os.Stat(manifest); err != nil || packaged {
				continue
			}
			packaged = true
			if !add(dir) {
				add(manifest)
			}
		}
	}
	add(filepath.Dir(script))
}

// Outermost returns paths sorted, without those that lie within another.
func Outermost(paths []string) []string {
	var kept []string
	for _, p := range slices.Sorted(slices.Values(paths)) {
		if !record.WithinAny(p, kept) {
			kept = append(kept, p)
		}
	}
	return kept
}
