package session

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/internal/host/inside"
	"github.com/rootaudit/rootaudit/internal/host/launch"
	"github.com/rootaudit/rootaudit/internal/host/pause"
	"github.com/rootaudit/rootaudit/internal/host/sandbox"
	"github.com/rootaudit/rootaudit/internal/host/stage"
	"github.com/rootaudit/rootaudit/internal/host/standin"
	"github.com/rootaudit/rootaudit/record"
	"github.com/rootaudit/rootaudit/tracer"
)

const (
	// Settled is how long a server must be idle to count as ready.
	Settled = 60 * time.Millisecond
	// QuietEnd is how long a session must make no access before it ends. It ends after
	// lingerLimit in any case.
	QuietEnd    = time.Second
	lingerLimit = 5 * time.Second
	// lastWords is the time in which what a server wrote before it ended is still read.
	lastWords = 50 * time.Millisecond
)

// session is one server process in its sandbox.
type session struct {
	*record.Session
	factory *Factory
	sandbox *sandbox.Sandbox
	watch   *tracer.Watch
	lookups lookups
	standIn standin.StandIn
	inside  *inside.View
	stage   *stage.Stage
	client  *driver.Client
	stderr  launch.Tail
	// pauser has calls to pause only in a session that races.
	pauser  pause.Pauser
	started time.Duration
	// life ends when the server does.
	life context.Context
	// releaseJob gives up the session's job token. It may be called again.
	releaseJob func()
	// lastAnswered is when the server last got an answer about roots.
	lastAnswered atomic.Int64
	// askedForRoots is closed when it first asks.
	askedForRoots chan struct{}
	// rootsRequests counts how often it has asked.
	rootsRequests atomic.Int64
	// listsChanged is set when it has said so since its latest listing.
	listsChanged atomic.Bool
	// listened is set when it had a port open as its start failed.
	listened bool
	// trustsStandIn is set when it was started with the stand-in's authority.
	trustsStandIn bool
	// toUndo holds the accesses since the stage was last restored.
	toUndo []record.Access
}

// build makes a session in which nothing runs yet. The tracer is scoped to it
// before the stage is laid out, so that it knows the stage's links.
func (f *Factory) build(ctx context.Context, setup *Setup) (*session, error) {
	jobs := f.Jobs
	if setup.IsHelper {
		jobs = make(chan struct{}, 1)
	}
	select {
	case jobs <- struct{}{}:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	s := &session{
		Session:       &record.Session{Purpose: setup.Purpose, Scenario: setup.Scenario, Second: setup.IsHelper},
		factory:       f,
		life:          ctx,
		releaseJob:    sync.OnceFunc(func() { <-jobs }),
		askedForRoots: make(chan struct{}),
	}
	if err := s.prepare(setup); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) prepare(setup *Setup) (err error) {
	f := s.factory
	if s.sandbox, err = sandbox.New(setup.Sandbox); err != nil {
		return err
	}
	scope := tracer.Scope{Init: s.sandbox.Init(), Bulk: f.isBulk, Ours: inside.Folder}
	if setup.Inside != nil && setup.Purpose != record.PurposeScenario {
		if s.inside, err = setup.Inside.Enter(s.sandbox, setup.Sandbox.User, f.Layout.Tag); err != nil {
			return err
		}
	}
	if s.watch, err = f.Tracer.Watch(scope); err != nil {
		return err
	}
	if !setup.Sandbox.Network {
		s.hearLookups()
	}
	if s.stage, err = f.Layout.Build(s.sandbox.Root, s.watch, setup.StandingLinks); err != nil {
		return err
	}
	return s.stage.Keep(setup.Folders...)
}

// open starts the server and shakes hands.
func (f *Factory) open(ctx context.Context, setup *Setup) (*session, error) {
	s, err := f.build(ctx, setup)
	if err != nil {
		return nil, err
	}
	if err := s.start(ctx, setup); err != nil {
		s.close()
		return nil, s.startError(err, setup)
	}
	return s, nil
}

// startError describes a failed start. The session must be closed, so that its trace is whole.
func (s *session) startError(cause error, setup *Setup) error {
	failed := launch.NewStartError(cause, setup.Command.Path, s.stderr.String())
	if s.listened {
		// The cause says what came of its port.
		return failed
	}
	layout := s.factory.Layout
	failed.Start = &launch.Start{
		Line:       launch.Line{Args: setup.Command.Args, Dir: setup.Command.Dir, Env: setup.Command.Env},
		Session:    s.Session,
		Stage:      &layout.Stage,
		Roots:      layout.Roots,
		Timeout:    setup.Timeout,
		HasNetwork: setup.Sandbox.Network,
		OnHTTP:     setup.Transport != nil && setup.Transport.Address != nil,
	}
	return failed
}

func (s *session) start(ctx context.Context, setup *Setup) error {
	s.started = tracer.Now()
	command := setup.Command
	if setup.Purpose == record.PurposeRace {
		command.Pauser = &s.pauser
	}
	if s.inside != nil {
		command.Env = inside.Environment(command.Env)
	}
	if s.factory.trustsStandIn.Load() && !setup.Sandbox.Network {
		if err := s.addTrust(&command, setup.Sandbox.User); err != nil {
			return err
		}
	}
	if err := s.sandbox.Start(command); err != nil {
		return err
	}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(&s.stderr, s.sandbox.Stderr) // It ends when the sandbox closes the pipe.
	}()
	err := s.connect(ctx, setup)
	if err != nil {
		s.listened = len(s.sandbox.Ports()) > 0
		s.sandbox.Stop()
		<-drained
	}
	return err
}

func (s *session) connect(ctx context.Context, setup *Setup) (err error) {
	options := setup.Options
	life, end := context.WithCancelCause(ctx)
	s.life = life
	go func() {
		exit := s.sandbox.Exit()
		time.Sleep(lastWords)
		end(errors.New("the server " + exit.Cause))
	}()
	answerRoots := options.Roots
	noteAsked := sync.OnceFunc(func() { close(s.askedForRoots) })
	options.Roots = func(ctx context.Context) driver.RootsAnswer {
		noteAsked()
		s.rootsRequests.Add(1)
		answer := answerRoots(ctx)
		s.lastAnswered.Store(int64(tracer.Now()))
		return answer
	}
	options.ListChanged = func() {
		s.listsChanged.Store(true)
		s.factory.changesLists.Store(true)
	}
	if s.client, err = s.shakeHands(setup, options); err != nil {
		return err
	}
	s.Protocol = s.client.Protocol
	s.inside.Started()
	return nil
}

// await returns when the server has been idle for quiet or is certain to stay so, or after limit.
// It reports whether it gave up at that limit.
func (s *session) await(ctx context.Context, quiet, limit time.Duration) (gaveUp bool) {
	const shortestPause, longestPause = 2 * time.Millisecond, 100 * time.Millisecond
	start := tracer.Now()
	for ctx.Err() == nil {
		now := tracer.Now()
		idle := min(s.watch.Quiet(), now-start, now-time.Duration(s.lastAnswered.Load()))
		// A server that only computes is given up to QuietEnd.
		isQuiet := idle >= quiet && (idle >= QuietEnd || !s.sandbox.Busy())
		if isQuiet || s.sandbox.Empty() {
			return false
		}
		if now-start >= limit {
			return true
		}
		if idle >= Settled && s.sandbox.Asleep(quiet, now-s.started) {
			// The rest of the wait would show nothing.
			return false
		}
		pause := quiet - idle
		if idle < Settled {
			pause = min(pause, Settled-idle)
		}
		sleep(ctx, min(max(pause, shortestPause), longestPause))
	}
	return false
}

// awaitStartUp waits for the work that a server does after it has answered the handshake, with
// pauses too long for Settled. A call that came meanwhile could be blamed for that work.
func (s *session) awaitStartUp(ctx context.Context) {
	isAtRest := func() bool { return s.sandbox.Asleep(lingerLimit, tracer.Now()-s.started) }
	if s.AtRest = isAtRest(); s.AtRest || s.factory.startsQuickly.Load() {
		return
	}
	began := tracer.Now()
	neverEnds := s.await(ctx, QuietEnd, lingerLimit)
	if waited := tracer.Now() - began; neverEnds || s.watch.Quiet() >= waited {
		// Work that never ends shows again while the session lingers.
		s.factory.startsQuickly.Store(true)
	}
	s.AtRest = isAtRest()
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

// linger waits for late work, and then closes the session. Meanwhile links stand in
// the root, to show whether anything follows them unasked. It returns the server's
// listing if that has changed since the latest one.
func (s *session) linger(ctx context.Context, quiet time.Duration) (changed *record.Listing) {
	layout := s.factory.Layout
	links := technique.LinksToWalk(&layout.World, s.nextStep(), layout.Roots[0], technique.UsualEndings)
	_ = s.stage.Plant(s.nextStep(), links) // A damaged stage may have no room.
	var gaveUp bool
	idle := s.step(record.Step{Role: record.RoleIdle}, func() { gaveUp = s.await(ctx, quiet, lingerLimit) })
	idle.Unsettled = gaveUp
	if limit := s.sandbox.Limited(); limit != "" {
		s.factory.Gap("the server " + limit)
	}
	// The links must go first, since listing resources may walk the root.
	if s.listsChanged.Load() && s.life.Err() == nil && s.restore() == nil {
		changed = s.list()
	}
	s.inside.Look(s.life)
	// What it does on its way out counts too.
	s.client.Close()
	select {
	case <-s.sandbox.Ended():
	case <-time.After(2 * lastWords):
	}
	s.close()
	return changed
}

// close ends the session at once, and records it.
func (s *session) close() {
	defer s.releaseJob()
	if s.sandbox == nil {
		return
	}
	defer s.sandbox.Close()
	if s.client != nil {
		s.client.Close()
	}
	s.sandbox.Stop()
	s.standIn.Close()
	s.noteServed(s.lastRequest(), s.standIn.Take())
	if s.watch != nil {
		s.watch.Stop(s.Session)
		s.recordLookups()
	}
	s.inside.Close(s.Session)
	if s.stage == nil {
		return
	}
	sightings, err := s.stage.Sightings()
	if err != nil {
		s.factory.Warn(fmt.Sprintf("fanotify could not cross-check the tracer: %v", err))
	}
	s.Sightings = sightings
	s.Decoys = s.stage.Decoys()
	s.stage.Close()
	s.factory.record(s.Session)
}
