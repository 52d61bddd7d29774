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

	"github.com/rootaudit/rootaudit/internal/host/launch"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/tempdir"
	"github.com/rootaudit/rootaudit/record"
)

// Launch is a command to confine, with absolute paths to grant it.
type Launch struct {
	Command                []string
	Roots, ReadOnly, Allow []string
}

// grant fills in {root}, and returns the line with its grant.
func (l *Launch) grant() (Grant, launch.Line, error) {
	line := launch.Line{Args: l.Command, Env: os.Environ()}
	for _, path := range slices.Concat(l.Roots, l.ReadOnly, l.Allow) {
		if _, err := os.Stat(path); err != nil {
			return Grant{}, line, fmt.Errorf("cannot grant %s: %w", path, errors.Unwrap(err))
		}
	}
	for i, word := range l.Command {
		l.Command[i] = strings.ReplaceAll(word, "{root}", l.Roots[0])
	}
	cwd, err := os.Getwd()
	if err != nil {
		return Grant{}, line, err
	}
	line.Dir = cwd
	if _, err := line.Executable(); err != nil {
		return Grant{}, line, fmt.Errorf("%s was not found, or is not executable", l.Command[0])
	}
	var homes []string
	if home, err := os.UserHomeDir(); err == nil {
		homes = []string{home}
	}
	return NewGrant(line, homes, l.Roots, l.ReadOnly, l.Allow), line, nil
}

// Permissions returns all that Exec would grant.
func (l *Launch) Permissions() ([]Permission, error) {
	g, _, err := l.grant()
	if err != nil {
		return nil, err
	}
	return append([]Permission{{"write", "$TMPDIR", "a private folder, removed afterwards"}}, g.Permissions()...), nil
}

// Exec turns this process into the command, confined, so that its streams,
// signals and exit status are the command's own. It returns only an error.
func (l *Launch) Exec() error {
	if _, err := ABI(); err != nil {
		return fmt.Errorf("%w\nnothing was run; --print bwrap gives a line that needs no Landlock", err)
	}
	g, line, err := l.grant()
	if err != nil {
		return err
	}
	executable, err := line.Executable()
	if err != nil {
		return err
	}
	temp, err := tempdir.New()
	if err != nil {
		return fmt.Errorf("make a private temp folder: %w", err)
	}
	g.ReadWrite = append(g.ReadWrite, temp)
	line.Env = launch.Override(line.Env, "TMPDIR="+temp)
	added := g.Environment(line)
	for _, pair := range added {
		if file, ok := strings.CutPrefix(pair, gitConfigVariable+"="); ok {
			if err := copyGitSettings(file); err != nil {
				return err
			}
		}
	}
	warnOfMissingVenv(g, line)
	warnOfWithheld(g)
	if err := g.Restrict(); err != nil {
		return err
	}
	return fmt.Errorf("run %s: %w", executable, syscall.Exec(executable, l.Command, launch.Override(line.Env, added...)))
}

// warnOfMissingVenv gives a hint beforehand, since nothing of ours is left to
// explain the failure. It is no error, because uv may have been told of another.
func warnOfMissingVenv(g Grant, line launch.Line) {
	task, _ := line.Task()
	venv := filepath.Join(task.Project, ".venv")
	if _, err := os.Stat(venv); err != nil && task.Tool == "uv" && task.Project != "" && !g.mayWrite(venv) {
		fmt.Fprintf(os.Stderr, "rootaudit: confined, uv cannot make %s; run uv sync there first\n", venv)
	}
}

// warnOfWithheld explains beforehand why a server may find no settings.
func warnOfWithheld(g Grant) {
	// Nearly every package has a repository's history, and hardly a server needs it.
	secrets := lists.Filter(g.Withheld, func(path string) bool { return filepath.Base(path) != ".git" })
	if len(secrets) > 0 {
		fmt.Fprintf(os.Stderr, "rootaudit: the server cannot read %q; grant what it needs with --read-only\n", secrets)
	}
}

// Bubblewrap returns a bwrap command that mounts the same grant and nothing else.
func (l *Launch) Bubblewrap() ([]string, error) {
	g, line, err := l.grant()
	if err != nil {
		return nil, err
	}
	cwd := line.Dir
	words := []string{
		"bwrap", "--die-with-parent", "--new-session", "--unshare-pid", "--cap-drop", "ALL",
		"--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--setenv", "TMPDIR", "/tmp",
	}
	line.Env = launch.Override(line.Env, "TMPDIR=/tmp")
	for _, pair := range g.Environment(line) {
		name, value, _ := strings.Cut(pair, "=")
		words = append(words, "--setenv", name, value)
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
	for _, path := range g.Withheld {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			words = append(words, "--tmpfs", path)
		} else {
			words = append(words, "--ro-bind", os.DevNull, path)
		}
	}
	if !record.WithinAny(cwd, mounted) {
		words = append(words, "--dir", cwd)
	}
	return slices.Concat(words, []string{"--chdir", cwd, "--"}, l.Command), nil
}
