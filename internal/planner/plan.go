package planner

import (
	"fmt"
	"maps"
	"slices"

	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/technique"
)

// maxVariants bounds how many forms of one entry point's request are tried.
const maxVariants = 400

// Plan works through one entry point. From a first control it derives variants that
// each differ in one thing, and it gives the probes that each variant deserves.
type Plan struct {
	planner *Planner
	// base is what variants start from. It takes in the optional slots that were
	// found to lead to files, so that each flag is tried together with them.
	base *attempt
	// pending holds the variants. Each is made when its turn comes, from the base
	// as it is by then.
	pending  []func() *Search
	variants int

	slots   map[string]*slotPlan
	choices set[argschema.ChoiceKey]
	lists   set[string]
	derived set[pathPattern]
	// walked is set after the first walk, and leftSample once leaveSample is planned.
	walked, leftSample bool
}

// slotPlan says what has been done with one slot.
type slotPlan struct {
	// probed is set once it has met every technique, and probedWorking once it has
	// done so in a call that succeeded.
	probed, probedWorking bool
	probedAsArgument      bool
	retried               bool
}

type set[T comparable] map[T]bool

// add reports whether item is new.
func (s set[T]) add(item T) bool {
	isNew := !s[item]
	s[item] = true
	return isNew
}

// Plan returns the plan for the entry point that first searched.
func (p *Planner) Plan(first *Search) *Plan {
	return &Plan{
		planner: p,
		base:    first.best,
		slots:   map[string]*slotPlan{},
		choices: set[argschema.ChoiceKey]{},
		lists:   set[string]{},
		derived: set[pathPattern]{},
	}
}

func (p *Plan) slot(path string) *slotPlan {
	if p.slots[path] == nil {
		p.slots[path] = &slotPlan{}
	}
	return p.slots[path]
}

// Next returns the search for the next variant, or nil.
func (p *Plan) Next() *Search {
	if len(p.pending) == 0 || p.variants >= maxVariants {
		return nil
	}
	next := p.pending[0]
	p.pending = p.pending[1:]
	p.variants++
	return next()
}

// Err says, once Next has returned nil, whether any variant was left out.
func (p *Plan) Err() error {
	if len(p.pending) > 0 {
		return fmt.Errorf("its request has over %d variants, and the rest were not tried", maxVariants)
	}
	return nil
}

// Probes returns the probes for a finished search, and plans the variants that it
// brings to light. A slot meets every technique once, and the core ones again in
// each variant.
func (p *Plan) Probes(s *Search) (probes []Request) {
	if s.best == nil {
		return nil
	}
	foundNewSlot := false
	for _, slot := range slices.Sorted(maps.Keys(s.bestFor)) {
		a := s.attemptFor(slot)
		reached := a.slot(slot).reachedPath()
		switch {
		case reached && p.slot(slot).firstProbes(a.ok):
			foundNewSlot = true
			probes = append(probes, p.pathProbes(a, slot, everyWay)...)
		case reached && a.ok && (s.focus == nil || *s.focus == slot):
			probes = append(probes, p.pathProbes(a, slot, coreWays)...)
		}
		probes = append(probes, p.derivedProbes(a, slot)...)
		probes = append(probes, p.childProbes(a, slot)...)
	}
	best := s.best
	if !p.walked || best.listedFolder || foundNewSlot {
		p.walked = true
		probes = append(probes, p.walkProbes(best)...)
	}
	if best.ok && foundNewSlot && s.focus == nil && best.control.selection.SamePicks(p.base.control.selection) {
		p.base = best
	}
	if best.ok || p.variants == 0 {
		p.addVariants(best)
	}
	return probes
}

// firstProbes reports whether the slot should now meet every technique. It does so
// a second time if the first was in a call that failed.
func (s *slotPlan) firstProbes(working bool) bool {
	first := !s.probed || (working && !s.probedWorking)
	s.probed = true
	s.probedWorking = s.probedWorking || working
	return first
}

// breadth says which ways of the techniques are played.
type breadth int

const (
	coreWays breadth = iota
	everyWay
)

func (p *Plan) pathProbes(a *attempt, slot string, ways breadth) []Request {
	d := a.control.draft(p.planner.world, 1)
	return d.probes(slot, technique.PathSlot, d.aim(slot), ways)
}

// derivedProbes put a link where the server will make a file whose name it builds
// from the slot's.
func (p *Plan) derivedProbes(a *attempt, slot string) (probes []Request) {
	d := a.control.draft(p.planner.world, 1)
	for _, pattern := range a.slot(slot).derived {
		if a.ok && p.derived.add(pattern) {
			aim := d.aim(slot)
			aim.Derived = d.expand(pattern)
			probes = append(probes, d.probes(slot, technique.DerivedFile, aim, everyWay)...)
		}
	}
	return probes
}

func (p *Plan) childProbes(a *attempt, slot string) []Request {
	result := a.slot(slot)
	if !result.Argument || p.slot(slot).probedAsArgument {
		return nil
	}
	p.slot(slot).probedAsArgument = true
	d := a.control.draft(p.planner.world, 1)
	probes := d.probes(slot, technique.ChildSlot, d.aim(slot), everyWay)
	if result.Shell {
		probes = append(probes, d.probes(slot, technique.ShellSlot, d.aim(slot), everyWay)...)
	}
	return probes
}
