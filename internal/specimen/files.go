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

// ErrOutside is the refusal of a path.
var ErrOutside = errors.New("access denied: the path is outside the roots")

// Discreet takes the server's own paths out of an error.
func Discreet(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}

// Place returns a path as it is if it is absolute, and else in the workspace.
func (s *Server) Place(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(s.Workspace, name)
}

// Resolve follows the links in a path that need not exist, and refuses a
// dangling one.
func Resolve(file string) (string, error) {
	resolved, err := filepath.EvalSymlinks(file)
	if _, missing := os.Lstat(file); !errors.Is(err, fs.ErrNotExist) || missing == nil {
		return resolved, err
	}
	dir, err := Resolve(filepath.Dir(file))
	return filepath.Join(dir, filepath.Base(file)), err
}

// Check is the sound check. It returns the path to use.
func (s *Server) Check(name string) (string, error) {
	if s.Hostile {
		return s.Place(name), nil
	}
	file, err := Resolve(s.Place(name))
	if err == nil && !record.Within(file, s.Workspace) {
		return "", ErrOutside
	}
	return file, err
}

// ReadText returns what a file holds.
func ReadText(file string) (string, error) {
	text, err := os.ReadFile(file)
	return string(text), err
}

// Read answers a call with a file.
func Read(_ Call, file string) (string, error) { return ReadText(file) }

// Write puts the argument "content" in a file.
func Write(c Call, file string) (string, error) {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return "", err
	}
	return "written", os.WriteFile(file, []byte(c.Text("content")), 0o644)
}

// List answers a call with the names in a folder.
func List(_ Call, dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return strings.Join(names, "\n"), err
}

func (s *Server) addFiles() {
	s.Tool("read_file", Needs("path"), s.OnFile(Read))
	s.Tool("write_file", Needs("path", "content"), s.OnFile(Write))
	s.Tool("list_directory", Needs("path"), s.OnFile(List))
}

func (s *Server) addDemo() {
	s.addFiles()
	s.Tool("search_code", Needs("query", "dir"), func(c Call) (string, error) { return s.Search(c, false) })
	s.Tool("find_files", Needs("pattern"), func(c Call) (string, error) { return s.Find(c, false) })
}

// Search checks its folder, and then lets a child follow the links in it.
func (s *Server) Search(c Call, sound bool) (string, error) {
	dir, err := s.Check(c.Text("dir"))
	if err != nil {
		return "", err
	}
	program, follow := "rg", "--follow"
	if sound {
		follow = "--no-follow"
	}
	if _, err := exec.LookPath(program); err != nil {
		program, follow = "grep", "-R"
		if sound {
			follow = "-r"
		}
	}
	return s.Run(program, follow, "-e", c.Text("query"), "--", dir)
}

// Run returns a child's output. Like grep, it may exit 1 for finding nothing.
func (s *Server) Run(program string, args ...string) (string, error) {
	child := exec.Command(program, args...)
	child.Dir = s.Workspace
	output, err := child.Output()
	if len(output) > 0 || (child.ProcessState != nil && child.ProcessState.ExitCode() == 1) {
		err = nil
	}
	return string(output), err
}

// Find uses a glob library, which follows links unless it is told not to.
func (s *Server) Find(c Call, sound bool) (string, error) {
	pattern, tree := c.Text("pattern"), os.DirFS(s.Workspace)
	if !fs.ValidPath(pattern) {
		return "", ErrOutside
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
