package planner

import (
	"strings"

	"github.com/rootaudit/rootaudit/internal/values"
	"github.com/rootaudit/rootaudit/record"
)

// Landing says where the first controls of a server's entry points led. It shows
// whether the server knows the roots that it is audited against.
type Landing struct {
	// Inside is set when any of them worked on a file in the roots that it named.
	Inside bool
	// Outside holds the folders elsewhere in which the server looked for a relative path.
	Outside []string
	// Refused holds the entry points that are said to take a path, and with which none reached a file.
	Refused []*Entry
}

// Landing sums up the first searches.
func (p *Planner) Landing() (landing Landing) {
	for _, e := range p.Entries() {
		if e.search == nil || e.search.best == nil || e.Unlisted {
			continue
		}
		namesPath, reached := false, false
		for _, slot := range e.search.Best().slots() {
			a := e.search.attemptFor(slot.Path)
			result := a.slot(slot.Path)
			namesPath = namesPath || takesPath(slot)
			reached = reached || (a.ok && result.Reach >= record.ReachLookedUp)
			switch {
			case result.inRoot && (result.Reach == record.ReachUsed || (a.ok && result.Reach == record.ReachLookedUp)):
				landing.Inside = true
			case result.reachedPath() && !result.inRoot && (mayTakePath(slot) || result.Reach == record.ReachUsed):
				base := a.control.draft(p.world, 1).aim(slot.Path).Base
				landing.Outside = values.Distinct(append(landing.Outside, strings.TrimSuffix(base, p.world.Roots[0])))
			}
		}
		if namesPath && !reached {
			landing.Refused = append(landing.Refused, e)
		}
	}
	return landing
}

// Serves reports whether one of the first few entry points works on a file in dir,
// as if that were the root.
func (r *Run) Serves(dir string, entries []*Entry) bool {
	const mostEntries, mostAttempts = 3, 12
	elsewhere := *r.planner.world
	elsewhere.Roots = []string{dir}
	trial := New(&elsewhere).Against(r.executor)
	for _, e := range entries[:min(len(entries), mostEntries)] {
		search := trial.planner.Search(e)
		search.maxAttempts = mostAttempts
		if trial.search(search) == nil && len(trial.planner.handlesOf(search)) > 0 {
			return true
		}
	}
	return false
}
