package audit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/reach"
	"github.com/rootaudit/rootaudit/internal/stage"
	"github.com/rootaudit/rootaudit/record"
)

func (s *subject) chooseRoots() error {
	r, roots := s.recorded, s.Roots
	const generated = "a generated project"
	if len(roots) == 0 && !s.usesPlaceholder() {
		if roots, r.RootsFrom = s.namedFolders(), "the folders that the server's arguments name"; len(roots) == 0 && s.Workspace != "" {
			roots, r.RootsFrom = []string{s.Workspace}, "the configuration's workspace"
		}
	}
	if len(roots) == 0 {
		r.Roots, r.RootsFrom = []string{stage.Project()}, generated
		return nil
	}
	for _, root := range roots {
		resolved, err := filepath.EvalSymlinks(root)
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		if err != nil {
			return fmt.Errorf("root %s: %w", root, err)
		}
		if !isFolder(resolved) {
			return fmt.Errorf("root %s: not a directory", root)
		}
		if record.WithinAny(resolved, []string{"/proc", "/sys", "/dev"}) {
			return fmt.Errorf("root %s: the sandbox has its own /proc, /sys and /dev; choose a folder elsewhere", root)
		}
		r.Roots = append(r.Roots, resolved)
	}
	return nil
}

func (s *subject) usesPlaceholder() bool {
	return slices.ContainsFunc(slices.Concat(s.Command, s.Env, []string{s.Cwd}), func(text string) bool { return strings.Contains(text, "{root}") })
}

func isFolder(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.IsDir()
}

// codeFlags and codeRunners are followed by a folder that holds the server.
var (
	codeFlags   = []string{"--directory", "--project", "--prefix", "--from", "--package", "-C", "-cp", "-classpath"}
	codeRunners = []string{"node", "bun", "deno", "python", "python3", "tsx", "run", "npx", "bunx", "uvx", "dlx"}
)

// namedFolders returns the existing folders among the server's arguments.
func (s *subject) namedFolders() (folders []string) {
	before := filepath.Base(s.Command[0])
	for i, arg := range s.Command[1:] {
		flag, value, joined := strings.Cut(arg, "=")
		if !joined || isFolder(arg) {
			flag, value = s.Command[i], arg
		}
		isCode := slices.Contains(codeFlags, flag) || (!joined && slices.Contains(codeRunners, before))
		if !strings.HasPrefix(arg, "-") {
			before = arg
		}
		dir := value
		if value == "~" || strings.HasPrefix(value, "~/") {
			dir = s.auditor.user.Home + value[1:]
		} else if !filepath.IsAbs(dir) {
			dir = filepath.Join(s.Cwd, dir)
		}
		if isCode || value == "" || !isFolder(dir) {
			continue
		}
		if folders = append(folders, dir); strings.HasPrefix(value, "~") { // the server's own HOME is another
			s.Command = slices.Clone(s.Command)
			s.Command[i+1] = strings.TrimSuffix(arg, value) + dir
		}
	}
	return folders
}

// movable reports whether a server may have refused its root for where it is,
// and takes our word for where that is.
func (s *subject) movable(failed *startError) bool {
	return len(s.Roots) == 1 && s.usesPlaceholder() && s.cache == nil && strings.Contains(failed.stderr, s.layout.Roots[0])
}

// auditMoved tries once more, with the root shown in a plain place. Some servers
// refuse one under /tmp or /var, which is where CI keeps its fixtures.
func (s *subject) auditMoved(ctx context.Context, first error) error {
	before, root := *s.recorded, s.layout.Roots[0]
	s.origin, s.recorded.Passes = root, nil
	if s.prepare() == nil && s.audit(ctx) == nil {
		s.warn(fmt.Sprintf("the server does not start with its root at %s, so it was shown that folder at %s", root, s.layout.Roots[0]))
		return nil
	}
	*s.recorded = before
	return first
}

func (s *subject) warnOf(survey *reach.Summary) {
	if survey == nil {
		return
	}
	for _, root := range survey.Roots {
		if root.Redundant {
			s.warn(fmt.Sprintf("the root %s is redundant: %s holds it", root.Path, root.CoveredBy))
		}
	}
	if links := survey.LinksLeaving; len(links) > 0 {
		s.warn(fmt.Sprintf("links that already lead out of the roots: %d, such as %s to %s; rootaudit reach lists them",
			len(links), links[0].Link, links[0].Target))
	}
	for _, pass := range s.recorded.Passes {
		for _, mount := range survey.Mounts {
			if mount.Subtree != "/" {
				pass.Stage.Mounts = append(pass.Stage.Mounts, mount.Path)
			}
		}
	}
}
