package planner

import (
	"cmp"
	"slices"

	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/record"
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
		searches = append(searches, r.searchesFrom(c)...)
	}
	e.budget = guessed
	e.search = slices.MaxFunc(searches, compareSearches)
	e.others = slices.DeleteFunc(searches, func(s *Search) bool { return s == e.search || s.best == nil })
	e.othersProbed = 0
}

// searchesFrom first changes nothing but the call's paths, since any other value may choose
// the code that runs. That search is probed even if a freer one has to follow it.
func (r *Run) searchesFrom(c *captured) []*Search {
	e := c.start.entry
	search := func(keepsValues bool) *Search {
		e.budget = budget{}
		s := r.planner.search(missesInVariant, c.start)
		s.keepsValues = keepsValues
		_ = r.search(s) // The probes meet the same obstacle, and record it.
		c.worked = c.worked || s.Works()
		return s
	}
	faithful := search(true)
	if faithful.Works() {
		return []*Search{faithful}
	}
	free := search(false)
	if !free.Works() && c.workedAsWritten && !e.oncePerProcess {
		// It, or a call that it needs, makes something that cannot be made twice.
		e.oncePerProcess = true
		faithful = search(true)
		e.oncePerProcess = faithful.Works()
	}
	return []*Search{faithful, free}
}

// checkFaithful keeps an entry point from passing if a call with a path worked for its
// client, and here neither works nor gets to the file.
func (s *Search) checkFaithful() {
	if !s.keepsValues || s.best == nil || s.Works() || s.Best().captured.workedAsWritten {
		return
	}
	for _, slot := range s.Best().slots() {
		if a := s.attemptFor(slot.Path); len(a.capturedPaths(slot)) > 0 && !a.gotToFile(slot.Path) {
			a.control.captured.hinder("the call fails in the sandbox before it uses " + slot.Path + "; it may need its own --root, or the network")
		}
	}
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
		for name, slot := range plan.slots {
			e.plan.slot(name).toRace = append(e.plan.slot(name).toRace, slot.toRace...)
		}
	}
	return nil
}

// checkOwed keeps an entry point from passing if a captured value leads to a file, and no
// marker could take its place. The probes of other controls may never meet that code.
func (s *Search) checkOwed() {
	if s.owedTo == nil || s.best == nil {
		return
	}
	if a := s.attemptFor(*s.focus); !a.gotToFile(*s.focus) {
		s.owedTo.hinder("the value of " + *s.focus + " leads to a file, but no other name got that far, so no probe could be aimed")
	}
}

// gotToFile reports whether a slot's marker got as far as a probe would have to.
func (a *attempt) gotToFile(slot string) bool {
	reach := a.slot(slot).Reach
	return reach == record.ReachUsed || (a.ok && reach == record.ReachLookedUp)
}

// hinder keeps the call's entry point from passing.
func (c *captured) hinder(cause string) {
	e := c.control.entry
	e.Obstacle = cmp.Or(e.Obstacle, c.Place+": "+cause)
	// No value that the user could give would help.
	e.Wanted = nil
}
