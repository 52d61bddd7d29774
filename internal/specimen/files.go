package specimen

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rootaudit/rootaudit/record"
)

var errOutside = errors.New("access denied: the path is outside the roots")

// discreet takes the server's own paths out of an error.
func discreet(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}

// place returns a path as it is if it is absolute, and else in the workspace.
func (s *specimen) place(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(s.Workspace, name)
}

// resolve follows the links in a path that need not exist, and refuses a
// dangling one.
func resolve(file string) (string, error) {
	resolved, err := filepath.EvalSymlinks(file)
	if _, missing := os.Lstat(file); !errors.Is(err, fs.ErrNotExist) || missing == nil {
		return resolved, err
	}
	dir, err := resolve(filepath.Dir(file))
	return filepath.Join(dir, filepath.Base(file)), err
}

// check is the sound check. It returns the path to use.
func (s *specimen) check(name string) (string, error) {
	if s.Hostile {
		return s.place(name), nil
	}
	file, err := resolve(s.place(name))
	if err == nil && !record.Within(file, s.Workspace) {
		return "", errOutside
	}
	return file, err
}

// checkIf checks a path only for the sound twin.
func (s *specimen) checkIf(sound bool, name string) (string, error) {
	if sound {
		return s.check(name)
	}
	return s.place(name), nil
}

// readIf reads a file, with a check only for the sound twin.
func (s *specimen) readIf(sound bool, name string) (string, error) {
	file, err := s.checkIf(sound, name)
	if err != nil {
		return "", err
	}
	return readText(file)
}

func readText(file string) (string, error) {
	text, err := os.ReadFile(file)
	return string(text), err
}

func read(_ call, file string) (string, error) { return readText(file) }

func write(c call, file string) (string, error) {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return "", err
	}
	return "written", os.WriteFile(file, []byte(c.text("content")), 0o644)
}

func list(_ call, dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return strings.Join(names, "\n"), err
}

func (s *specimen) addFiles() {
	s.tool("read_file", needs("path"), s.onFile(read))
	s.tool("write_file", needs("path", "content"), s.onFile(write))
	s.tool("list_directory", needs("path"), s.onFile(list))
}

func (s *specimen) addDemo() {
	s.addFiles()
	s.tool("search_code", needs("query", "dir"), func(c call) (string, error) { return s.search(c, false) })
	s.tool("find_files", needs("pattern"), func(c call) (string, error) { return s.find(c, false) })
}

// search checks its folder, and then lets a child follow the links in it.
func (s *specimen) search(c call, sound bool) (string, error) {
	dir, err := s.check(c.text("dir"))
	if err != nil {
		return "", err
	}
	program, follow := "rg", "--follow"
	if sound {
		follow = "--no-follow"
	}
	if _, err := exec.LookPath(program); err != nil {
		if program, follow = "grep", "-R"; sound {
			follow = "-r"
		}
	}
	return s.run(program, follow, "-e", c.text("query"), "--", dir)
}

// run returns a child's output. Like grep, it may exit 1 for finding nothing.
func (s *specimen) run(program string, args ...string) (string, error) {
	child := exec.Command(program, args...)
	child.Dir = s.Workspace
	output, err := child.Output()
	if len(output) > 0 || (child.ProcessState != nil && child.ProcessState.ExitCode() == 1) {
		err = nil
	}
	return string(output), err
}

// find uses a glob library, which follows links unless it is told not to.
func (s *specimen) find(c call, sound bool) (string, error) {
	pattern, tree := c.text("pattern"), os.DirFS(s.Workspace)
	if !fs.ValidPath(pattern) {
		return "", errOutside
	}
	if sound {
		root, err := os.OpenRoot(s.Workspace)
		if err != nil {
			return "", err
		}
		defer root.Close()
		tree = root.FS()
	}
	names, err := doublestar.Glob(tree, pattern)
	return strings.Join(names, "\n"), err
}
