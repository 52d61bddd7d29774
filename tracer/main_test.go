package tracer_test

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rootaudit/rootaudit/internal/host/sandbox"
	"github.com/rootaudit/rootaudit/record"
	"github.com/rootaudit/rootaudit/tracer"
)

// work is where an act runs. It exists only in the sandbox.
const work = "/work-of-test"

// acts are what the test binary does in a sandbox, when it is run as "act".
var acts = map[string]func(){}

func act(name string, do func()) string {
	acts[name] = do
	return name
}

func TestMain(m *testing.M) {
	if os.Args[0] == "act" {
		acts[os.Args[1]]()
		return
	}
	m.Run()
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// usual is the tracer with no options. The tests share it, as the sessions of an audit do.
var usual = sync.OnceValues(func() (*tracer.Tracer, error) { return tracer.Open(tracer.Options{}) })

func open(t testing.TB, options tracer.Options) *tracer.Tracer {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("needs root; make test uses sudo")
	}
	if options == (tracer.Options{}) {
		return must(usual())
	}
	loaded := must(tracer.Open(options))
	t.Cleanup(loaded.Close)
	return loaded
}

// scene is a watched sandbox with work/in, work/out/secret, and links from the
// one to the other.
type scene struct {
	*sandbox.Sandbox
	watch *tracer.Watch
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func newScene(loaded *tracer.Tracer) *scene {
	const nobody = 65534
	box := must(sandbox.New(sandbox.Config{User: sandbox.User{UID: nobody, GID: nobody}, Limits: sandbox.DefaultLimits}))
	for _, dir := range []string{"", "/in", "/out"} {
		check(box.Root.Mkdir(work[1:]+dir, 0o755))
		check(box.Root.Chown(work[1:]+dir, nobody, nobody))
	}
	check(box.Root.WriteFile(work[1:]+"/out/secret", []byte("a secret"), 0o644))
	check(box.Root.Chown(work[1:]+"/out/secret", nobody, nobody))
	check(box.Root.Symlink("../out/secret", work[1:]+"/in/file"))
	check(box.Root.Symlink(work+"/out", work[1:]+"/in/dir"))
	s := &scene{Sandbox: box}
	if loaded != nil {
		s.watch = must(loaded.Watch(tracer.Scope{Init: box.Init()}))
	}
	return s
}

func (s *scene) start(name string) {
	env := []string{"GORACE=atexit_sleep_ms=0"} // or the race detector holds up each act for a second
	check(s.Start(sandbox.Command{Path: sandbox.Self, Args: []string{"act", name}, Env: env, Dir: work + "/in"}))
}

// finish waits for the act, and returns the trace.
func (s *scene) finish(t failer) *trace {
	t.Helper()
	defer s.Close()
	s.Stdin.Close()
	complaints := must(io.ReadAll(s.Stderr))
	session := new(record.Session)
	exit := s.Exit()
	if s.watch != nil {
		s.watch.Stop(session)
	}
	if exit.Status != 0 {
		t.Fatalf("the act %s: %s", exit.Cause, complaints)
	}
	return &trace{session}
}

func play(t *testing.T, name string) *trace {
	t.Helper()
	s := newScene(open(t, tracer.Options{}))
	s.start(name)
	tr := s.finish(t)
	if tr.Lost > 0 {
		t.Errorf("%d events were lost", tr.Lost)
	}
	return tr
}

type trace struct{ *record.Session }

// want fails unless there is such an access. The path is under work.
func (tr *trace) want(t *testing.T, op record.Op, path, errno string) record.Access {
	t.Helper()
	i := slices.IndexFunc(tr.Accesses, func(a record.Access) bool { return a.Op == op && a.Path == work+path && a.Errno == errno })
	if i < 0 {
		t.Fatalf("no %s of %.100s %s among:\n%s", op, path, errno, tr)
	}
	return tr.Accesses[i]
}

func (tr *trace) naming(word string) []record.Access {
	return slices.DeleteFunc(slices.Clone(tr.Accesses), func(a record.Access) bool { return !a.Names(word) })
}

func (tr *trace) String() string {
	var lines []string
	for _, a := range tr.naming(work) {
		lines = append(lines, fmt.Sprintf("%s %s %.80s -> %.80s %s", a.Call, a.Op, a.Asked, a.Path, a.Errno))
	}
	return strings.Join(lines[:min(len(lines), 40)], "\n")
}
