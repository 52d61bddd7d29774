package planner

import (
	"errors"
	"slices"

	"github.com/rootaudit/rootaudit/internal/sequence"
	"github.com/rootaudit/rootaudit/record"
)

// An entry point is given up when its unanswered calls have cost maxFailureCost. A
// hang costs more than a crash, since it takes the whole timeout.
const (
	maxFailureCost = 12
	crashCost      = 1
	hangCost       = 6
)

var errGivenUp = errors.New("too many calls went unanswered")

// GivenUp reports whether the entry point is called no more.
func (e *Entry) GivenUp() bool { return e.failureCost >= maxFailureCost }

// play is the one place where the planner hands a Sequence to the Executor.
func (r *Run) play(e *Entry, s sequence.Sequence) (*sequence.Observation, error) {
	if e.GivenUp() {
		return nil, errGivenUp
	}
	s.NoStandingLinks = r.noStandingLinks
	seen, err := r.executor.Play(s)
	switch {
	case err != nil:
		return nil, err
	case seen.Hung:
		e.failureCost += hangCost
	case seen.Status == record.StatusUnanswered:
		e.failureCost += crashCost
	}
	return seen, nil
}

func (r *Run) playControl(c *Control) (*sequence.Observation, error) {
	w, e := r.planner.world, c.entry
	request := c.Request(w)
	request.MainStep().Patience = e.patience
	seen, err := r.play(e, request.Sequence)
	if err != nil || !seen.OK() {
		return seen, err
	}
	// One use of a standing link may have been background work, or a cache that the
	// first call fills. If the next control does not repeat it, a new process must tell.
	usedDecoy := slices.ContainsFunc(seen.Accesses, func(a record.Access) bool { return a.Uses() && record.WithinAny(a.Path, w.Areas) })
	e.needsRecheck = e.usedSharedDecoy && !usedDecoy
	e.usedSharedDecoy = e.usedSharedDecoy || usedDecoy
	return seen, nil
}

func (r *Run) playProbe(e *Entry, probe sequence.Sequence) (*sequence.Observation, error) {
	probe.KeepLayout = e.patience > 0
	seen, err := r.play(e, probe)
	if err != nil {
		return nil, err
	}
	entered := func(a record.Access) bool {
		return a.Uses() && record.Within(a.Path, probe.MainStep().Aim) && !r.planner.world.InRoots(a.Path)
	}
	if slices.ContainsFunc(seen.Accesses, entered) {
		// The server has got into the folder that holds the other steps' decoys, and may stay there.
		r.executor.Restart()
	}
	return seen, nil
}
