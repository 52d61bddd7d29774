// Package launch works out what run and confine need to know about a launch
// line: what runs, which files are its code, which folders it names, what must be
// fetched for it, and why it did not start. It looks at files but runs nothing.
package launch

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rootaudit/rootaudit/record"
)

// Line is a command as it will be started. No method changes it.
type Line struct {
	// Args begins with the name of the program.
	Args []string
	// Dir is the absolute path of the working directory.
	Dir string
	// Env holds NAME=value pairs, with each name at most once.
	Env []string
}

// Executable returns the absolute path of the program that the line starts. It
// searches the line's own PATH and directory, and not those of this process.
func (l Line) Executable() (string, error) {
	name := l.Args[0]
	if path, found := l.lookPath(name); found {
		return path, nil
	}
	if strings.Contains(name, "/") {
		return "", fmt.Errorf("%s is not an executable file (the working directory is %s)", name, l.Dir)
	}
	return "", fmt.Errorf("%s was not found in PATH (%s)%s", name, l.Getenv("PATH"), underSudo("\n"))
}

func (l Line) lookPath(name string) (path string, found bool) {
	dirs := filepath.SplitList(l.Getenv("PATH"))
	if strings.Contains(name, "/") {
		dirs = []string{""}
	}
	for _, dir := range dirs {
		candidate := l.absolute(filepath.Join(dir, name))
		if isExecutable(candidate) {
			return candidate, true
		}
	}
	return "", false
}

// absolute resolves a path against the line's working directory.
func (l Line) absolute(path string) string { return record.InFolder(l.Dir, path) }

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

// IsFile reports whether path leads to a plain file.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// IsFolder reports whether path leads to one.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// firstIn returns the first file in dir that has one of these names, or "".
func firstIn(dir string, names []string) string {
	for _, name := range names {
		if file := filepath.Join(dir, name); exists(file) {
			return file
		}
	}
	return ""
}

// nearest is firstIn for dir and then for each folder above it.
func nearest(dir string, names ...string) string {
	for ; filepath.IsAbs(dir) && dir != "/"; dir = filepath.Dir(dir) {
		if file := firstIn(dir, names); file != "" {
			return file
		}
	}
	return ""
}
