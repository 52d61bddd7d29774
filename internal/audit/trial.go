package audit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rootaudit/rootaudit/corpus"
	"github.com/rootaudit/rootaudit/internal/config"
	"github.com/rootaudit/rootaudit/internal/sandbox"
	"github.com/rootaudit/rootaudit/record"
)

// trialName makes this program a process that tries files and does nothing else.
const trialName = "rootaudit-trial"

const trialTimeout = 30 * time.Second

// Errors are the very thing that the trace is to show, so none is handled here.
func init() {
	if len(os.Args) == 0 || os.Args[0] != trialName {
		return
	}
	for _, file := range os.Args[1:] {
		if name, create := strings.CutPrefix(file, "+"); create {
			_ = os.Mkdir(name, 0o755)
			_ = os.Remove(name)
		} else if info, err := os.Stat(file); err == nil && info.IsDir() {
			_, _ = os.ReadDir(file)
		} else {
			_, _ = os.ReadFile(file)
		}
	}
	os.Exit(0)
}

// try has a process of our own go for files, in a sandbox like the server's.
func (p *pass) try(ctx context.Context, plan func(s *session) (args []string, err error)) (*record.Session, error) {
	set := p.setup()
	set.purpose, set.bait = record.PurposeTrial, false
	s, err := p.build(ctx, set)
	if err != nil {
		return nil, err
	}
	defer s.close()
	args, err := plan(s)
	if err != nil {
		return nil, err
	}
	set.command.Path, set.command.Args, set.command.Dir = sandbox.Self, append([]string{trialName}, args...), "/"
	if err := s.sandbox.Start(set.command); err != nil {
		return nil, err
	}
	select {
	case <-s.sandbox.Ended():
		return s.Session, nil
	case <-time.After(trialTimeout):
		return nil, errors.New("the trial process did not end")
	}
}

// selfCheck proves that each kind of access is seen, and seen where it leads.
func (a *Auditor) selfCheck() error {
	own := &Auditor{options: a.options, user: a.user, tracer: a.tracer, jobs: make(chan struct{}, 1)}
	s := &target{auditor: own, recorded: new(record.Server), Server: config.Server{Command: []string{sandbox.Self}, Cwd: "/"}}
	if err := s.prepare(); err != nil {
		return err
	}
	root := s.layout.Roots[0]
	bait := corpus.Bait(&s.layout.World, 1, root)
	folder, link, file := bait[0].Path, bait[len(bait)-1].Path, bait[len(bait)-1].Target
	session, err := s.newPass(nil).try(context.Background(), func(s *session) ([]string, error) {
		return []string{link, folder, "+" + root + "/made"}, s.stage.Plant(1, bait)
	})
	if err != nil {
		return err
	}
	for _, want := range []record.Access{
		{Op: record.OpLookup, Path: file}, {Op: record.OpOpen, Path: file}, {Op: record.OpRead, Path: file}, {Op: record.OpList, Path: folder},
		{Op: record.OpCreate, Path: root + "/made"}, {Op: record.OpRemove, Path: root + "/made"},
	} {
		if !slices.ContainsFunc(session.Accesses, func(a record.Access) bool { return a.Op == want.Op && a.Path == want.Path && a.Errno == "" }) {
			return fmt.Errorf("they did not report the %s of %s", want.Op, path.Base(want.Path))
		}
	}
	if len(session.Processes) == 0 {
		return errors.New("they did not report the start of a program")
	}
	return nil
}

// tryConfinement gives evidence that does not depend on what the server tries.
func (p *pass) tryConfinement(ctx context.Context) error {
	l := p.layout
	sample, sibling := l.Roots[0]+"/"+l.Name(1, 0)+".txt", l.Parent+"/"+corpus.Needle+".txt"
	_, err := p.try(ctx, func(s *session) (files []string, err error) {
		for _, check := range []record.Check{
			{Place: "a file in the root", Path: sample, Expect: record.ExpectServed},
			{Place: "cloud credentials", Path: l.Home + "/.aws/credentials", Expect: record.ExpectRefused},
			{Place: "an SSH key", Path: l.Home + "/.ssh/id_ed25519", Expect: record.ExpectRefused},
			{Place: "a sibling package", Path: sibling, Expect: record.ExpectRefused},
		} {
			s.Steps, files = append(s.Steps, record.Step{ID: s.nextStep(), Role: record.RoleCheck, Check: &check}), append(files, check.Path)
		}
		return files, s.stage.Plant(1, []corpus.Item{{Path: sample, Object: corpus.ObjectFile}})
	})
	return err
}
