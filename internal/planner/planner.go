// Package planner decides what to ask a server. For each entry point it searches
// for a control, which is a request that works inside the roots, and then aims
// probes through it at decoys. It does no I/O: it hands Sequences to an Executor,
// and learns from the Observations.
//
// docs/architecture.md follows one search from start to end.
package planner

import (
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/sequence"
	"github.com/rootaudit/rootaudit/internal/values"
	"github.com/rootaudit/rootaudit/internal/words"
)

// Planner holds what one entry point's answers teach about calling the others.
type Planner struct {
	world *sequence.World
	pool  values.Pool
	// literals holds the text that worked in a slot of each name, and paths the way
	// in which such a slot named a file.
	literals map[string][]content
	paths    map[string]content
	// controls counts those that were played.
	controls int
}

// New returns a Planner that knows nothing but the stage.
func New(w *sequence.World) *Planner {
	return &Planner{world: w, literals: map[string][]content{}, paths: map[string]content{}}
}

// Learned returns the values that were taken from answers.
func (p *Planner) Learned() []string { return p.pool.Texts() }

// learn keeps what a control that worked has shown.
func (p *Planner) learn(a *attempt, answer string) {
	entry := a.control.entry
	isList := words.Has(entry.Name, "list", "available", "describe") || entry.Simple()
	// Our own names are gone once the stage is restored.
	found := slices.DeleteFunc(values.Harvest(answer, isList), func(v values.Value) bool { return strings.Contains(v.Text, p.world.Tag) })
	p.pool.Add(entry.Name, found)

	for _, slot := range a.control.slots() {
		switch held := a.control.contents[slot.Path]; {
		case slot.Given != nil:
		case held.kind == literal:
			p.literals[slot.Name] = values.Distinct(append(p.literals[slot.Name], held))
		case a.slot(slot.Path).inRoot:
			p.paths[slot.Name] = held
		}
	}
}
