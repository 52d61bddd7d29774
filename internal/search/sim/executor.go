package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/record"
)

// DefaultTimeout is how long a call may take, unless a Setup says otherwise.
const DefaultTimeout = 10 * time.Second

// Setup is what differs between the processes of a Server.
type Setup struct {
	// Purpose is record.PurposeAudit if it is empty. With record.PurposeRace the process is paused.
	Purpose record.Purpose
	// Protocol is the Server's first if it is empty.
	Protocol      string
	StandingLinks bool
	IsHelper      bool
	// Linger, if set, is how long a process must be idle before it is ended.
	Linger time.Duration
	// Timeout is read at each call.
	Timeout time.Duration
}

func (s Setup) timeout() time.Duration { return cmp.Or(s.Timeout, DefaultTimeout) }

// Executor is a sequence.Executor with processes of its own. Its methods are those of
// session.Executor.
type Executor struct {
	// Setup is used for each new process.
	Setup   Setup
	server  *Server
	ctx     context.Context
	process *process
	// controlAnswers holds the text of each entry point's latest control.
	controlAnswers map[record.Entry]string
	// lingersUntil is when the last of its earlier processes ends.
	lingersUntil time.Duration
	ended        []*record.Session
	lateListings []record.Listing
}

// Executor returns one that has not started a process yet.
func (s *Server) Executor(ctx context.Context, setup Setup) *Executor {
	return &Executor{
		Setup:          setup,
		server:         s,
		ctx:            ctx,
		controlAnswers: map[record.Entry]string{},
	}
}

// Start makes sure that a process runs, and returns the protocol that it speaks.
func (e *Executor) Start() (protocol string, err error) {
	if e.ctx.Err() != nil {
		return "", sequence.ErrInterrupted
	}
	if e.Running() {
		// Other Executors may have had their turn meanwhile.
		e.process.passTime(e.server.now)
		if e.process.ended == "" {
			return e.process.Protocol, nil
		}
		e.Restart()
	}
	protocol = cmp.Or(e.Setup.Protocol, e.server.Protocols[0])
	if !slices.Contains(e.server.Protocols, protocol) {
		return "", fmt.Errorf("the server does not speak %s", protocol)
	}
	if e.process, err = e.server.start(e.Setup, protocol); err != nil {
		return "", err
	}
	if e.process.ended != "" {
		e.Stop()
		return "", errors.New("the server did not start")
	}
	return protocol, nil
}

// startOrGiveUp tries a few times to start a process.
func (e *Executor) startOrGiveUp() (err error) {
	const mostFailures = 3
	for range mostFailures {
		if _, err = e.Start(); err == nil {
			break
		}
	}
	return err
}

// Running reports whether there is a process.
func (e *Executor) Running() bool { return e.process != nil }

// Session returns that of the running process, or nil.
func (e *Executor) Session() *record.Session {
	if e.process == nil {
		return nil
	}
	return e.process.Session
}

// List returns what the process offers, and records what is new in it.
func (e *Executor) List() (record.Listing, error) {
	if _, err := e.Start(); err != nil {
		return record.Listing{}, err
	}
	return *e.process.list(), nil
}

// Restart lets the running process linger, which takes none of the next one's time.
func (e *Executor) Restart() {
	if p := e.process; p != nil && p.Purpose == record.PurposeAudit {
		p.passTime(e.server.now)
		if changed := p.linger(max(e.Setup.Linger, quietEnd)); changed != nil {
			e.lateListings = append(e.lateListings, *changed)
		}
		e.lingersUntil = max(e.lingersUntil, p.now)
	}
	e.Stop()
}

// Stop ends the running process at once, and adds its session to the pass.
func (e *Executor) Stop() {
	p := e.process
	if p == nil {
		return
	}
	e.process = nil
	p.passTime(e.server.now)
	e.ended = append(e.ended, p.Session)
	p.Decoys = p.decoys
	e.server.Pass.Sessions = append(e.server.Pass.Sessions, p.Session)
}

// Finish moves the clock on until every process has lingered and ended.
func (e *Executor) Finish() {
	e.Restart()
	e.server.advance(e.lingersUntil)
}

// unlock brings the server to list what a Sequence needs: by its Unlock, in a new
// process, or by waiting.
func (e *Executor) unlock(s sequence.Sequence) error {
	if s.Needs == "" || e.lists(s.Needs) {
		return nil
	}
	isFresh := len(e.process.Steps) == 0
	if e.playUnlocks(s) {
		return nil
	}
	if !isFresh {
		e.Restart()
		if _, err := e.Start(); err != nil {
			return err
		}
		if e.lists(s.Needs) || e.playUnlocks(s) {
			return nil
		}
	}
	const pause = 50 * time.Millisecond
	for waited := pause; waited <= lingerLimit; waited += pause {
		e.server.advance(e.server.now + pause)
		if _, err := e.Start(); err != nil || e.lists(s.Needs) {
			return err
		}
	}
	return sequence.ErrNotListed
}

func (e *Executor) lists(name string) bool { return e.Running() && e.process.offered(name) != nil }

func (e *Executor) playUnlocks(s sequence.Sequence) (listed bool) {
	for _, call := range s.Unlock {
		if _, err := e.Play(call); err == nil && e.lists(s.Needs) {
			return true
		}
	}
	return false
}
