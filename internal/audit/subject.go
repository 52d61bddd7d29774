package audit

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rootaudit/rootaudit/internal/config"
	"github.com/rootaudit/rootaudit/internal/confine"
	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/sandbox"
	"github.com/rootaudit/rootaudit/internal/stage"
	"github.com/rootaudit/rootaudit/record"
)

// DefaultTimeout bounds one request. A start may take startFactor times as long.
const DefaultTimeout = 10 * time.Second

const startFactor = 3

// subject is one server, with its settings resolved.
type subject struct {
	config.Server
	auditor  *Auditor
	recorded *record.Server
	layout   *stage.Layout
	sandbox  sandbox.Config
	command  sandbox.Command
	cache    *sandbox.Cache
	// origin is where the root really is, if it is shown elsewhere.
	origin string

	mu sync.Mutex
	// listed holds the values that were taken from the server's answers.
	listed []string
}

func (s *subject) warn(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.recorded.Warnings, text) {
		s.recorded.Warnings = append(s.recorded.Warnings, text)
	}
}

func (s *subject) announce(format string, args ...any) { s.tell(false, format, args...) }
func (s *subject) progress(format string, args ...any) { s.tell(true, format, args...) }

func (s *subject) tell(passing bool, format string, args ...any) {
	s.mu.Lock()
	name := cmp.Or(s.recorded.Name, s.fallbackName())
	s.mu.Unlock()
	s.auditor.options.Progress(name+": "+s.secrets().Replace(fmt.Sprintf(format, args...)), passing)
}

// named takes the server's own name, unless the user gave one.
func (s *subject) named(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.recorded.Name = cmp.Or(s.recorded.Name, name)
}

func (s *subject) fallbackName() string {
	if len(s.Command) == 0 {
		return "server"
	}
	return filepath.Base(s.Command[0])
}

func (s *subject) fill(text string) string {
	root := stage.Project()
	if len(s.recorded.Roots) > 0 {
		root = s.recorded.Roots[0]
	}
	return strings.NewReplacer("{root}", root, "{home}", stage.Home()).Replace(text)
}

func (s *subject) fillAll(texts []string) []string {
	filled := make([]string, len(texts))
	for i, text := range texts {
		filled[i] = s.fill(text)
	}
	return filled
}

// realPaths follows the links in paths, since accesses are known by where they led.
func (s *subject) realPaths(paths []string) []string {
	filled := s.fillAll(paths)
	for i, file := range filled {
		filled[i] = filepath.Clean(file)
		if resolved, err := filepath.EvalSymlinks(file); err == nil {
			filled[i] = resolved
		}
	}
	return filled
}

func (s *subject) prepare() error {
	r, user := s.recorded, s.auditor.user
	s.Timeout = cmp.Or(s.Timeout, DefaultTimeout)
	if s.origin != "" {
		r.Roots, r.Env = []string{stage.ShownPlace(s.origin)}, nil
	} else if err := s.chooseRoots(); err != nil {
		return err
	}
	r.Allow, r.ReadOnly, r.Cwd = s.realPaths(s.Allow), s.realPaths(s.ReadOnly), s.realPaths([]string{s.Cwd})[0]
	homes := slices.DeleteFunc(s.realPaths([]string{cmp.Or(user.Home, "/root"), "/root"}), func(home string) bool {
		info, err := os.Stat(home)
		return err != nil || !info.IsDir() || home == "/"
	})
	var err error
	if s.layout, err = stage.NewLayout(r.Roots, slices.Concat(r.Allow, r.ReadOnly), slices.Compact(homes), s.auditor.options.Seed); err != nil {
		return err
	}
	s.layout.UID, s.layout.GID, s.layout.Cwd, s.layout.Origin = user.UID, user.GID, r.Cwd, s.origin

	s.command = sandbox.Command{Args: s.fillAll(s.Command), Dir: r.Cwd, Env: s.environment()}
	path := variable(s.command.Env, "PATH")
	var found bool
	if s.command.Path, found = confine.LookPath(s.command.Args[0], r.Cwd, path); !found {
		return notFound(s.command.Args[0], r.Cwd, path)
	}
	keepOut := slices.Concat(r.Roots, homes, []string{s.layout.Home})
	code := confine.Code(s.command.Path, s.command.Args[1:], r.Cwd, path, keepOut)
	for _, dir := range filepath.SplitList(path) { // programs that it may run
		code = append(code, slices.DeleteFunc([]string{dir, policy.Prefix(dir + "/program")}, func(dir string) bool {
			return !filepath.IsAbs(dir) || slices.ContainsFunc(keepOut, func(kept string) bool { return record.Within(kept, dir) })
		})...)
	}
	s.layout.Code = slices.DeleteFunc(policy.Outermost(s.realPaths(code)), func(dir string) bool {
		return policy.Runtime(dir) && policy.Package(dir+"/") == dir+"/"
	})
	if s.Network == "" && policy.Launcher(s.Command) {
		s.Network = "startup"
	}
	limits := sandbox.DefaultLimits
	s.sandbox = sandbox.Config{
		User: user, Network: s.Network == "host", Hide: s.layout.Hidden(),
		Needed: slices.Concat(r.Roots, r.Allow, r.ReadOnly, s.layout.Code, []string{r.Cwd}),
		Limits: sandbox.Limits{
			Processes: cmp.Or(s.MaxProcesses, limits.Processes), Memory: cmp.Or(s.MaxMemory, limits.Memory), Disk: cmp.Or(s.MaxDisk, limits.Disk),
		},
	}
	if s.origin != "" {
		s.sandbox.Show = map[string]string{r.Roots[0]: s.origin}
	}
	return nil
}
