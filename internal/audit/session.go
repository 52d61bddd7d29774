package audit

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rootaudit/rootaudit/corpus"
	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/internal/launch"
	"github.com/rootaudit/rootaudit/internal/sandbox"
	"github.com/rootaudit/rootaudit/internal/stage"
	"github.com/rootaudit/rootaudit/record"
	"github.com/rootaudit/rootaudit/tracer"
)

const (
	// A server has settled when it has been idle for this long.
	settled = 60 * time.Millisecond
	// A session ends after this long without an access, or after lingerLimit.
	quietEnd    = time.Second
	lingerLimit = 5 * time.Second
	// What a server wrote just before it ended is still to be read.
	lastWords = 50 * time.Millisecond
)

// session is one server process in its sandbox.
type session struct {
	*record.Session
	pass    *pass
	sandbox *sandbox.Sandbox
	watch   *tracer.Watch
	stage   *stage.Stage
	client  *driver.Client
	stderr  launch.Tail
	life    context.Context
	// release gives up the session's job token.
	release func()
	// asked is when the server last got an answer about roots.
	asked atomic.Int64
	// firstAsked is closed when it first asks.
	firstAsked chan struct{}
	// since holds the accesses since the stage was last restored.
	since []record.Access
}

// setup is what differs between the sessions of a pass.
type setup struct {
	driver.Options
	purpose  record.Purpose
	scenario string
	bait     bool
	// folders must exist when the server starts.
	folders []string
	sandbox sandbox.Config
	command sandbox.Command
}

// build makes a session in which nothing runs yet.
func (p *pass) build(ctx context.Context, set *setup) (_ *session, err error) {
	select {
	case p.auditor.jobs <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	s := &session{Session: &record.Session{Purpose: set.purpose, Scenario: set.scenario}, pass: p, life: ctx, release: sync.OnceFunc(func() { <-p.auditor.jobs })}
	defer func() {
		if err != nil {
			s.close()
		}
	}()
	if s.sandbox, err = sandbox.New(set.sandbox); err != nil {
		return nil, err
	}
	if s.watch, err = p.auditor.tracer.Watch(tracer.Scope{Init: s.sandbox.Init(), Bulk: p.bulk}); err != nil {
		return nil, err
	}
	if s.stage, err = p.layout.Build(s.sandbox.Root, s.watch, set.bait); err != nil {
		return nil, err
	}
	return s, s.stage.Keep(set.folders...)
}

// bulk picks the mere reading of the user's files, which may be very many.
func (p *pass) bulk(a *record.Access) bool {
	return !p.layout.Generated && !a.Changes() && record.WithinAny(a.Path, p.layout.Roots) &&
		!slices.Contains(p.layout.Roots, a.Path) && !a.Names(p.layout.Tag)
}

// open starts the server and shakes hands.
func (p *pass) open(ctx context.Context, set *setup) (*session, error) {
	s, err := p.build(ctx, set)
	if err != nil {
		return nil, err
	}
	drained := make(chan struct{})
	if err = s.sandbox.Start(set.command); err == nil {
		go func() {
			defer close(drained)
			_, _ = io.Copy(&s.stderr, s.sandbox.Stderr) // until the sandbox closes it
		}()
		err = s.connect(ctx, set.Options)
		if err == nil {
			return s, nil
		}
		s.sandbox.Stop()
		<-drained
	}
	s.close()
	return nil, launch.NewStartError(err, set.command.Path, s.stderr.String())
}

func (s *session) connect(ctx context.Context, options driver.Options) (err error) {
	life, end := context.WithCancelCause(ctx)
	s.life = life
	go func() {
		exit := s.sandbox.Exit()
		time.Sleep(lastWords)
		end(errors.New("the server " + exit.Cause))
	}()
	roots := options.Roots
	s.firstAsked = make(chan struct{})
	first := sync.OnceFunc(func() { close(s.firstAsked) })
	options.Roots = func(ctx context.Context) driver.RootsAnswer {
		first()
		defer func() { s.asked.Store(int64(tracer.Now())) }()
		return roots(ctx)
	}
	if s.client, err = driver.Connect(life, s.sandbox.Stdin, s.sandbox.Stdout, options); err != nil {
		return err
	}
	s.Protocol = s.client.Protocol
	return nil
}

// await returns when the server has been idle for quiet, or after limit.
func (s *session) await(ctx context.Context, quiet, limit time.Duration) {
	start := tracer.Now()
	for {
		now := tracer.Now()
		idle := min(s.watch.Quiet(), now-start, now-time.Duration(s.asked.Load()))
		if now-start >= limit || (idle >= quiet && (idle >= quietEnd || !s.sandbox.Busy())) || s.sandbox.Empty() {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(min(max(quiet-idle, 2*time.Millisecond), 100*time.Millisecond)):
		}
	}
}

// linger waits for late work, and then closes the session. Meanwhile links
// stand in the root, to show whether anything follows them unasked.
func (s *session) linger(ctx context.Context) {
	s.release()
	id := s.nextStep()
	_ = s.stage.Plant(id, corpus.Bait(&s.pass.layout.World, id, s.pass.layout.Roots[0])) // a damaged stage may have no room
	s.step(record.Step{Role: record.RoleIdle}, func() { s.await(ctx, quietEnd, lingerLimit) })
	if limit := s.sandbox.Limited(); limit != "" {
		s.pass.gap("the server " + limit)
	}
	// What it does on its way out counts too.
	s.client.Close()
	select {
	case <-s.sandbox.Ended():
	case <-time.After(2 * lastWords):
	}
	s.close()
}

// close ends the session at once, and adds it to the pass.
func (s *session) close() {
	defer s.release()
	if s.sandbox == nil {
		return
	}
	defer s.sandbox.Close()
	if s.client != nil {
		s.client.Close()
	}
	s.sandbox.Stop()
	if s.watch != nil {
		s.watch.Stop(s.Session)
	}
	if s.stage == nil {
		return
	}
	var err error
	if s.Sightings, err = s.stage.Sightings(); err != nil {
		s.pass.warn(fmt.Sprintf("fanotify could not act as a second witness: %v", err))
	}
	s.Decoys = s.stage.Decoys()
	s.stage.Close()
	s.pass.add(s.Session)
}
