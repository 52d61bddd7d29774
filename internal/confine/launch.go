package confine

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/rootaudit/rootaudit/internal/launch"
	"github.com/rootaudit/rootaudit/record"
)

// Launch is a command to confine, with absolute paths to grant it.
type Launch struct {
	Command                []string
	Roots, ReadOnly, Allow []string
}

func (l *Launch) grant() (g Grant, executable, cwd string, err error) {
	for _, path := range slices.Concat(l.Roots, l.ReadOnly, l.Allow) {
		if _, err := os.Stat(path); err != nil {
			return g, "", "", fmt.Errorf("cannot grant %s: %w", path, errors.Unwrap(err))
		}
	}
	for i, word := range l.Command {
		l.Command[i] = strings.ReplaceAll(word, "{root}", l.Roots[0])
	}
	if cwd, err = os.Getwd(); err != nil {
		return g, "", "", err
	}
	line := launch.Line{Args: l.Command, Dir: cwd, Env: os.Environ()}
	executable, err = line.Executable()
	if err != nil {
		return g, "", "", fmt.Errorf("%s was not found, or is not executable", l.Command[0])
	}
	var homes []string
	if home, err := os.UserHomeDir(); err == nil {
		homes = []string{home}
	}
	return NewGrant(line, homes, l.Roots, l.ReadOnly, l.Allow), executable, cwd, nil
}

// Exec turns this process into the command, confined, so that its streams,
// signals and exit status are the command's own. It returns only an error.
func (l *Launch) Exec() error {
	if _, err := ABI(); err != nil {
		return fmt.Errorf("%w\nnothing was run; --print bwrap gives a line that needs no Landlock", err)
	}
	g, executable, _, err := l.grant()
	if err != nil {
		return err
	}
	temp, err := privateTemp()
	if err != nil {
		return fmt.Errorf("make a private temp folder: %w", err)
	}
	g.ReadWrite = append(g.ReadWrite, temp)
	if err := errors.Join(os.Setenv("TMPDIR", temp), g.Restrict()); err != nil {
		return err
	}
	return fmt.Errorf("run %s: %w", executable, syscall.Exec(executable, l.Command, os.Environ()))
}

// Bubblewrap returns a bwrap command that mounts the same grant and nothing else.
func (l *Launch) Bubblewrap() ([]string, error) {
	g, _, cwd, err := l.grant()
	if err != nil {
		return nil, err
	}
	words := []string{
		"bwrap", "--die-with-parent", "--new-session", "--unshare-pid", "--cap-drop", "ALL",
		"--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--setenv", "TMPDIR", "/tmp",
	}
	mounted, writable := []string{"/proc", "/dev"}, withTargets(g.ReadWrite)
	// Sorted, a folder comes before what is mounted inside it.
	for _, path := range slices.Compact(slices.Sorted(slices.Values(withTargets(slices.Concat(g.ReadOnly, g.ReadWrite))))) {
		info, err := os.Lstat(path)
		covered := record.WithinAny(path, mounted)
		switch target, _ := filepath.EvalSymlinks(path); {
		case err != nil || target == "" || record.WithinAny(path, mounted[:2]):
		case info.Mode()&fs.ModeSymlink != 0:
			if !covered {
				words, mounted = append(words, "--symlink", target, path), append(mounted, path)
			}
		case covered && target != path:
		case slices.Contains(writable, path):
			words, mounted = append(words, "--bind", path, path), append(mounted, path)
		case !covered:
			words, mounted = append(words, "--ro-bind", path, path), append(mounted, path)
		}
	}
	if !record.WithinAny(cwd, mounted) {
		words = append(words, "--dir", cwd)
	}
	return slices.Concat(words, []string{"--chdir", cwd, "--"}, l.Command), nil
}
