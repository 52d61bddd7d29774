// Package corpus decides what to ask a server: controls that work inside the
// roots, probes that aim at decoys, and roots scenarios. It does no I/O. What
// it learns, it is told.
//
// It is a front on the planner that rootaudit itself uses, for programs that send
// one request at a time.
package corpus

import (
	"slices"

	"github.com/rootaudit/rootaudit/internal/planner"
	"github.com/rootaudit/rootaudit/internal/sequence"
	"github.com/rootaudit/rootaudit/record"
)

// EntryPoint is an entry point, and how to call it.
type EntryPoint struct {
	record.EntryPoint
	inner *planner.Entry
}

func entryPoint(e *planner.Entry) *EntryPoint { return &EntryPoint{EntryPoint: e.EntryPoint, inner: e} }

// EntryPoints returns a server's entry points, and what kept any from being listed.
func EntryPoints(listing record.Listing) (entries []*EntryPoint, gaps []string) {
	listed, gaps := planner.Entries(listing)
	for _, e := range listed {
		entries = append(entries, entryPoint(e))
	}
	return entries, gaps
}

// Custom returns an entry point with one slot, which takes a path. Its caller
// makes the requests from each Play's arguments, and does not call Request.
func Custom(entry record.Entry, slot string) *EntryPoint {
	return entryPoint(planner.Scripted(entry, slot, sequence.Sequence{}, ""))
}

// Request returns the request that carries these arguments.
func (e *EntryPoint) Request(arguments map[string]any) (method string, params map[string]any) {
	return e.inner.Request(arguments)
}

// Give fixes the values of some arguments, which the user knows better.
func (e *EntryPoint) Give(arguments map[string]any) { e.inner.Give(arguments) }

// Simple reports whether it needs no argument. Such entry points go first,
// because they often list the values that others need.
func (e *EntryPoint) Simple() bool { return e.inner.Simple() }

// Knowledge is what one entry point's answers teach about calling the others.
type Knowledge struct {
	inner *planner.Planner
	// entries leads back from a Handle to the caller's own EntryPoint.
	entries map[*planner.Entry]*EntryPoint
}

// NewKnowledge returns knowledge of nothing but the stage.
func NewKnowledge(w *World) *Knowledge {
	inner := planner.New(w.inner())
	inner.OneCallAtATime = true
	return &Knowledge{inner: inner, entries: map[*planner.Entry]*EntryPoint{}}
}

// Listed returns the values that were taken from answers.
func (k *Knowledge) Listed() []string { return k.inner.Learned() }

// Search begins to look for an entry point's first control.
func (k *Knowledge) Search(e *EntryPoint) *Search {
	k.entries[e.inner] = e
	return &Search{k.inner.Search(e.inner)}
}

// Plan returns the plan for the entry point that first searched.
func (k *Knowledge) Plan(first *Search) *Plan { return &Plan{k.inner.Plan(first.inner)} }

// Search looks for a control that works, by changing one thing at a time.
type Search struct{ inner *planner.Search }

// Next returns the control to play next, or nil at the end of the search.
func (s *Search) Next() *Control { return control(s.inner.Next()) }

// Best returns the control that got furthest, or nil if none was played.
func (s *Search) Best() *Control { return control(s.inner.Best()) }

// Works reports whether any attempt succeeded.
func (s *Search) Works() bool { return s.inner.Works() }

// Wanted lists the slots that the user could fill to get a search further.
func (s *Search) Wanted() []string { return s.inner.Wanted() }

// Observe takes in what came of playing c. The play's marks must have been followed.
func (s *Search) Observe(c *Control, play *Play, o *Observation) {
	s.inner.Observe(c.inner, &sequence.Observation{
		First: play.step, Status: o.Status, Text: o.Text, Accesses: o.Accesses, Processes: o.Processes, Marks: play.Marks,
	})
}

// Plan works through one entry point. From a first control it derives variants
// that each differ in one thing, and gives the probes that each deserves.
type Plan struct{ inner *planner.Plan }

// Next returns the search for the next variant, or nil.
func (p *Plan) Next() *Search {
	if next := p.inner.Next(); next != nil {
		return &Search{next}
	}
	return nil
}

// Err says, once Next has returned nil, whether any variant was left out.
func (p *Plan) Err() error { return p.inner.Err() }

// Probes returns the probes for a finished search, and notes the variants that
// it brings to light. It leaves out the probes that a Play cannot describe: those
// with several requests, or with a file whose content matters.
func (p *Plan) Probes(s *Search) []Probe {
	var probes []Probe
	for _, probe := range p.inner.Probes(s.inner) {
		if len(probe.Steps) == 1 && !slices.ContainsFunc(probe.Steps[0].Layout, isBeyondItem) {
			probes = append(probes, Probe{&probe.Request})
		}
	}
	return probes
}
