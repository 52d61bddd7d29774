package planner

import (
	"cmp"
	"slices"

	"github.com/rootaudit/rootaudit/internal/argschema"
)

// firstGuess returns the control that the guesses start from. It comes after the calls
// that a captured one needs, or it might work only by what those have left behind.
func (p *Planner) firstGuess(e *Entry) *Control {
	guess := newControl(e)
	for _, c := range p.capturedFor(e) {
		if c.start != nil && len(guess.before) == 0 {
			guess.before = c.start.before
		}
	}
	return guess
}

// searchCaptured searches from each of an entry point's captured calls. The search that
// got furthest, which may be that of the guesses, becomes its first.
func (r *Run) searchCaptured(e *Entry) {
	guessed := e.budget
	searches := []*Search{e.search}
	for _, c := range r.planner.capturedFor(e) {
		search := r.searchFrom(c)
		if !search.Works() && c.workedAsWritten && !e.oncePerProcess {
			// It, or a call that it needs, makes something that cannot be made twice.
			e.oncePerProcess = true
			search = r.searchFrom(c)
			e.oncePerProcess = search.Works()
		}
		c.worked = c.worked || search.Works()
		if search.best != nil {
			searches = append(searches, search)
		}
	}
	e.budget = guessed
	e.search = slices.MaxFunc(searches, compareSearches)
	e.others = slices.DeleteFunc(searches, func(s *Search) bool { return s == e.search || s.best == nil })
	e.othersProbed = 0
}

func (r *Run) searchFrom(c *captured) *Search {
	c.start.entry.budget = budget{}
	search := r.planner.search(missesInVariant, c.start)
	_ = r.search(search) // The probes meet the same obstacle, and record it.
	return search
}

func compareSearches(a, b *Search) int {
	if a.best == nil || b.best == nil {
		return compareBools(a.best != nil, b.best != nil)
	}
	x, y := a.best, b.best
	// If none works, what a real call was answered says more than what a guess was.
	return cmp.Or(
		compareBools(x.worked(), y.worked()),
		compareBools(!x.ok && x.control.captured != nil, !y.ok && y.control.captured != nil),
		compareBools(x.usedRoot, y.usedRoot),
		compareBools(x.reachedAnyPath(), y.reachedAnyPath()),
	)
}

// probeOthers gives each of an entry point's other searches a plan of its own, since each
// may have met other code. The captured calls try each flag and enum value once between them.
func (r *Run) probeOthers(e *Entry) error {
	varied := set[argschema.ChoiceKey]{}
	if e.search.Best().captured != nil {
		varied = e.plan.choices
	}
	for _, search := range e.others[e.othersProbed:] {
		e.othersProbed++
		e.budget = budget{}
		plan := r.planner.Plan(search)
		if search.Best().captured != nil {
			plan.pairedFlags = len(varied) > 0
			plan.choices = varied
		}
		if err := r.playProbes(search, plan.Probes(search)); err != nil {
			return err
		}
		if err := r.playPlan(plan); err != nil {
			return err
		}
		e.plan.proven = append(e.plan.proven, plan.proven...)
	}
	return nil
}
