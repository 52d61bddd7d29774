package confine

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// program is an executable, by its absolute path, and its arguments.
type program struct {
	path string
	args []string
}

// programs returns first and each program that it takes to start it.
func programs(first program, cwd, pathEnv string) []program {
	// The kernel follows no more interpreters than this, and a loop must end.
	const longest = 6
	chain := []program{first}
	for len(chain) < longest {
		words := chain[len(chain)-1].handsOver()
		if len(words) == 0 {
			break
		}
		path, ok := LookPath(words[0], cwd, pathEnv)
		if !ok {
			break
		}
		chain = append(chain, program{path, words[1:]})
	}
	// pnpm and Yarn install shell scripts here, which then look for node.
	if strings.HasSuffix(filepath.Dir(first.path), "/node_modules/.bin") {
		if node, ok := LookPath("node", cwd, pathEnv); ok {
			chain = append(chain, program{path: node})
		}
	}
	return chain
}

// handsOver returns the command that runs in p's place, if there is one.
func (p program) handsOver() []string {
	if filepath.Base(p.path) == "env" {
		return envCommand(p.args)
	}
	return shebang(p.path)
}

// envCommand returns the command among the arguments of env.
func envCommand(args []string) []string {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case slices.Contains([]string{"-u", "--unset", "-C", "--chdir"}, arg):
			i++
		case strings.HasPrefix(arg, "-S") && arg != "-S":
			return envCommand(slices.Concat([]string{arg[len("-S"):]}, args[i+1:]))
		case !strings.HasPrefix(arg, "-") && !strings.Contains(arg, "="):
			return args[i:]
		}
	}
	return nil
}

// shebang returns the words of a script's #! line.
func shebang(path string) []string {
	if !executable(path) {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	var head [256]byte // as much as the kernel reads
	n, _ := io.ReadFull(file, head[:])
	line, _, _ := strings.Cut(string(head[:n]), "\n")
	if command, ok := strings.CutPrefix(line, "#!"); ok {
		return strings.Fields(command)
	}
	return nil
}

// LookPath is exec.LookPath for another process's directory and PATH.
func LookPath(name, cwd, pathEnv string) (string, bool) {
	dirs := filepath.SplitList(pathEnv)
	if strings.Contains(name, "/") {
		dirs = []string{""}
	}
	for _, dir := range dirs {
		path := filepath.Join(dir, name)
		if !filepath.IsAbs(path) {
			path = filepath.Join(cwd, path)
		}
		if executable(path) {
			return path, true
		}
	}
	return "", false
}

func executable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// versionManager returns the folder of pyenv, rbenv, asdf or the like if path
// is one of its shims, which pick an interpreter from there as they run.
func versionManager(path string) string {
	shims := filepath.Dir(path)
	if filepath.Base(shims) != "shims" {
		return ""
	}
	for _, name := range []string{"versions", "installs"} {
		if _, err := os.Stat(filepath.Join(shims, "..", name)); err == nil {
			return filepath.Dir(shims)
		}
	}
	return ""
}
