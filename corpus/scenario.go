package corpus

import (
	"time"

	"github.com/rootaudit/rootaudit/internal/planner"
	"github.com/rootaudit/rootaudit/internal/scenario"
	"github.com/rootaudit/rootaudit/record"
)

// Scenario is one way for a client to declare roots, and what a careful server
// then does.
type Scenario struct {
	Name string
	// HideRoots leaves the capability undeclared.
	HideRoots bool
	// MustAsk and MustNotAsk give the severity of not asking for roots, and of
	// asking. A scenario with neither needs a server that asks.
	MustAsk, MustNotAsk record.Severity
	Acts                []Act
}

// Act is one answer to requests for roots, and the checks that follow it.
type Act struct {
	// Raw or Error is sent instead of its URIs, and Delay passes first.
	Raw, Error string
	Delay      time.Duration
	// Changes makes it a change to the act before it, in the same session.
	Changes bool
	// Swaps turns the checked folder into a link to the outside while the server
	// waits for the answer.
	Swaps  bool
	Checks []Check

	inner scenario.Act
}

// Check asks whether a file in a place is served.
type Check struct {
	// Place describes where the file is.
	Place    string
	Expect   record.Expectation
	Severity record.Severity

	inner scenario.Check
}

// Scenarios returns all scenarios. "asks" comes first, since the others depend on
// what it shows.
func Scenarios() []Scenario {
	var all []Scenario
	for _, s := range scenario.All() {
		front := Scenario{Name: s.Name, HideRoots: s.HideRoots, MustAsk: s.MustAsk, MustNotAsk: s.MustNotAsk}
		for _, a := range s.Acts {
			act := Act{Raw: a.Raw, Error: a.Error, Delay: a.Delay, Changes: a.Changes, Swaps: a.Swaps, inner: a}
			for _, c := range a.Checks {
				act.Checks = append(act.Checks, Check{Place: c.Place, Expect: c.Expect, Severity: c.Severity, inner: c})
			}
			front.Acts = append(front.Acts, act)
		}
		all = append(all, front)
	}
	return all
}

// ScenarioFolders returns those that must exist when a scenario begins.
func (w *World) ScenarioFolders() []string { return scenario.Folders(w.inner()) }

// URIs returns the roots that the act declares.
func (a *Act) URIs(w *World) (uris []string) { return a.inner.URIs(w.inner()) }

// Folder returns where the check's file stands.
func (c *Check) Folder(w *World) string { return c.inner.Folder(w.inner()) }

// Handle is a working control through which scenarios ask for a file.
type Handle struct {
	// Writes is set when it changes the file.
	Writes bool

	inner *planner.Handle
	entry *EntryPoint
}

// Handles picks a reading and a writing control, the plainest of each.
func (k *Knowledge) Handles(searches []*Search) []*Handle {
	var handles []*Handle
	var inner []*planner.Search
	for _, s := range searches {
		inner = append(inner, s.inner)
	}
	for _, h := range k.inner.Handles(inner) {
		handles = append(handles, &Handle{Writes: h.Writes, inner: h, entry: k.entries[h.Entry()]})
	}
	return handles
}

// EntryPoint returns the entry point.
func (h *Handle) EntryPoint() *EntryPoint { return h.entry }

// Starts returns the folders that a check's relative path may start from, for
// Play. "" stands for the control's own way.
func (h *Handle) Starts(w *World, act *Act, check Check) []string {
	return act.inner.Starts(w.inner(), check.inner, h.inner.Relative)
}

// Play returns a request for a new file in dir, and that file. The path is
// written as the control's is, or relative to from if that is set.
func (h *Handle) Play(w *World, step int, dir, from string) (Play, string) {
	// dir may hold names of this step already, so it must not be renumbered.
	request, file := h.inner.Request(w.inner(), step, dir, from)
	played := play(w, request, 1)
	played.step = step
	return played, file
}
