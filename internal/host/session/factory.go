// Package session runs a server: one process at a time, each in a sandbox of its own
// and under the tracer. Its Executor is the one place where Sequences are played.
package session

import (
	"context"
	"path"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/internal/host/inside"
	"github.com/rootaudit/rootaudit/internal/host/sandbox"
	"github.com/rootaudit/rootaudit/internal/host/stage"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/record"
	"github.com/rootaudit/rootaudit/tracer"
)

// Factory makes the sessions of one pass, and records each when it ends.
type Factory struct {
	Tracer *tracer.Tracer
	// Jobs holds a token for each session at work. All passes share it.
	Jobs   chan struct{}
	Layout *stage.Layout
	Pass   *record.Pass
	Warn   func(text string)

	// changesLists is set once any process of the server has said that its lists changed.
	changesLists atomic.Bool

	trustsStandIn atomic.Bool

	// startsQuickly is set once a process has shown that waiting for its start-up work is of no use.
	startsQuickly atomic.Bool

	// mu guards the sessions, the gaps and the listing in Pass, and the fields below.
	mu     sync.Mutex
	taken  []string
	listed map[identity]bool
	// answersSubscribe holds what came of the one try in each protocol revision.
	answersSubscribe map[string]bool
}

// Setup is what differs between the sessions of a pass.
type Setup struct {
	driver.Options
	Purpose  record.Purpose
	Scenario string
	// IsHelper is set for a process that shares the probes of another. It takes no token of Jobs:
	// the two wait for each other, so they could hold all the tokens and never go on.
	IsHelper bool
	// StandingLinks has links to decoys stand in the root from the start, for an
	// indexer to follow.
	StandingLinks bool
	// Linger, if set, is how long a process must be idle before it is ended.
	Linger time.Duration
	// Folders must exist when the server starts.
	Folders []string
	// Inside, if set, looks into the server.
	Inside  *inside.Observer
	Sandbox sandbox.Config
	Command sandbox.Command
	// Transport is nil for a server that is known to speak on stdio.
	Transport *Transport
}

// Gap records something that went unseen, unless it is there already.
func (f *Factory) Gap(text string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.Pass.Gaps = lists.AppendNew(f.Pass.Gaps, text)
}

// Taken returns the values that Sequences took from answers.
func (f *Factory) Taken() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Clone(f.taken)
}

func (f *Factory) noteTaken(values []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.taken = append(f.taken, values...)
}

func (f *Factory) record(s *record.Session) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.Pass.Sessions = append(f.Pass.Sessions, s)
}

// isBulk picks the mere reading of the user's files, which may be very many. The folders near
// the top are left out, since a walk's links go where a call was seen to list.
func (f *Factory) isBulk(a *record.Access) bool {
	l := f.Layout
	isNearTop := slices.Contains(l.Roots, a.Path) || (a.Op == record.OpList && slices.Contains(l.Roots, path.Dir(a.Path)))
	return !l.Generated && !a.Changes() && l.InRoots(a.Path) && !isNearTop && !a.Names(l.Tag)
}

// Declaring returns a function that answers each request for roots with these folders.
func Declaring(roots []string) func(context.Context) driver.RootsAnswer {
	answer := driver.RootsAnswer{URIs: lists.Map(roots, func(root string) string { return technique.URIOf("", root) })}
	return func(context.Context) driver.RootsAnswer { return answer }
}
