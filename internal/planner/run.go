package planner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rootaudit/rootaudit/internal/sequence"
	"github.com/rootaudit/rootaudit/record"
)

// Run drives entry points through one Executor. It is the only loop of an audit:
// play a Sequence, learn from it, and plan the next.
type Run struct {
	planner  *Planner
	executor sequence.Executor
	// Progress is told of each entry point whose turn has come.
	Progress func(text string)
	// noStandingLinks is set once entry points are tried without those links.
	noStandingLinks bool
}

// Against returns a Run that plays its Sequences with executor.
func (p *Planner) Against(executor sequence.Executor) *Run {
	return &Run{planner: p, executor: executor, Progress: func(string) {}}
}

// FindControls searches for each entry point's first control, and returns the
// handles for the scenarios. It puts first the entry points that need no arguments,
// since those list values for the others.
func (r *Run) FindControls(entries []*Entry) []*Handle {
	slices.SortStableFunc(entries, func(a, b *Entry) int { return compareBools(b.Simple(), a.Simple()) })
	var searches []*Search
	for i, e := range entries {
		r.Progress(fmt.Sprintf("calling %s (%d of %d)", e.Name, i+1, len(entries)))
		r.findControl(e)
		searches = append(searches, e.search)
	}
	return r.planner.Handles(searches)
}

func (r *Run) findControl(e *Entry) {
	e.search = r.planner.Search(e)
	_ = r.search(e.search) // The probes meet the same obstacle, and record it.
}

func (r *Run) search(s *Search) error {
	for c := s.Next(); c != nil; c = s.Next() {
		seen, err := r.playControl(c)
		if errors.Is(err, sequence.ErrLayout) {
			continue
		}
		if err != nil {
			return err
		}
		s.Observe(c, seen)
	}
	return nil
}

// Drive probes each entry point. One without a working control gets a second search
// at the end, with all that the others have taught and no links in the root.
func (r *Run) Drive(entries []*Entry) {
	var failed []*Entry
	for i, e := range entries {
		if e.search == nil {
			r.findControl(e)
		}
		if !e.Works() {
			failed = append(failed, e)
			continue
		}
		r.Progress(fmt.Sprintf("probing %s (%d of %d)", e.Name, i+1, len(entries)))
		r.probe(e)
	}
	for _, e := range failed {
		r.noStandingLinks = true
		if !e.Unlisted && !e.GivenUp() {
			r.Progress("trying " + e.Name + " again")
			r.findControl(e)
		}
		r.probe(e)
	}
}

// DriveAgain drives an entry point from the start. patience is how long its work may
// go on after the answer.
func (r *Run) DriveAgain(e *Entry, patience time.Duration) {
	e.patience = max(e.patience, patience)
	e.search = nil
	r.Drive([]*Entry{e})
}

// probe plays an entry point's plan, and records how that ended.
func (r *Run) probe(e *Entry) {
	err := r.playPlan(e)
	e.Finished = err == nil
	e.Wanted = e.search.Wanted()
	if err != nil && !errors.Is(err, sequence.ErrInterrupted) {
		reason, _, _ := strings.Cut(err.Error(), "\n")
		e.Obstacle = cmp.Or(e.Obstacle, reason)
	}
}

func (r *Run) playPlan(e *Entry) error {
	if e.search.Best() == nil {
		// No control could be played. One more try shows why.
		_, err := r.playControl(r.planner.Search(e).Next())
		return err
	}
	plan := r.planner.Plan(e.search)
	for s := e.search; s != nil; s = plan.Next() {
		if s != e.search {
			if err := r.search(s); err != nil {
				return err
			}
		}
		if err := r.playProbes(s, plan.Probes(s)); err != nil {
			return err
		}
	}
	return plan.Err()
}

var errControlStopped = errors.New("its control stopped working during the probes, so their refusals prove nothing")

// playProbes ends with the control again. If that has stopped working, the refusals
// before it mean nothing, and the probes get one more try in a new process.
func (r *Run) playProbes(s *Search, probes []Request) error {
	const rounds = 2
	if len(probes) == 0 {
		return nil
	}
	e := s.Best().entry
	aimed := slices.ContainsFunc(probes, func(probe Request) bool { return probe.MainStep().Slot != "" })
	for range rounds {
		for _, probe := range probes {
			if _, err := r.playProbe(e, probe.Sequence); err != nil {
				return err
			}
		}
		if err := r.awaitLateWork(e); err != nil || !s.Works() {
			return err
		}
		closing, err := r.playControl(s.Best())
		if err != nil || closing.OK() || !aimed {
			return err
		}
		r.executor.Restart()
	}
	return errControlStopped
}

// awaitLateWork gives an entry point that works after its answer the time to follow
// the probes' links, which have been left standing.
func (r *Run) awaitLateWork(e *Entry) error {
	if e.patience == 0 {
		return nil
	}
	_, err := r.play(e, sequence.Of(sequence.Step{Role: record.RoleSettling, Patience: e.patience}))
	return err
}

// NeedsRecheck reports whether a control followed a standing link once, and then did not.
func (e *Entry) NeedsRecheck() bool { return e.needsRecheck && e.search != nil }

// Recheck plays an entry point's control. If it follows the link in a new process
// too, the judge can tell that from background work.
func (r *Run) Recheck(e *Entry) {
	_, _ = r.playControl(e.search.Best()) // Without it, the access stays unprompted.
}
