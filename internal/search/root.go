package search

import (
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/search/control"
	"github.com/rootaudit/rootaudit/internal/search/english"
	"github.com/rootaudit/rootaudit/internal/search/hint"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/internal/values"
)

// RootEvidence says where the first controls of a server's entry points led. It shows
// whether the server knows the roots that it is audited against.
type RootEvidence struct {
	// Inside is set when any of them got to a file in the roots that it named.
	Inside bool
	// Outside holds the folders elsewhere in which the server looked for a relative path.
	Outside []string
	// Refused holds the entry points that are said to take a path, and with which none reached
	// a file. Refusals holds their answers.
	Refused  []*request.Entry
	Refusals []string
}

// RootEvidence sums up the first searches so far.
func (s *Scheduler) RootEvidence() (found RootEvidence) {
	w := s.board.world
	for _, h := range s.board.histories {
		main := h.main()
		if main == nil || h.Unlisted {
			continue
		}
		namesPath, reached := false, false
		for _, slot := range main.start.Best.Call.Slots() {
			a := main.start.For(slot.Path)
			result := a.Slot(slot.Path)
			namesPath = namesPath || english.TakesPath(slot)
			reached = reached || (a.OK && a.GotToFile(slot.Path))
			switch {
			case result.InRoot && a.GotToFile(slot.Path):
				found.Inside = true
			case result.ReachedPath() && !result.InRoot && (english.MayTakePath(slot) || result.UsedFile()):
				base := a.Call.Draft(w, 1).Aim(slot.Path).Base
				found.Outside = values.Distinct(append(found.Outside, strings.TrimSuffix(base, w.Roots[0])))
			}
		}
		if namesPath && !reached {
			found.Refused = append(found.Refused, h.Entry)
			found.Refusals = append(found.Refusals, h.refusal())
		}
	}
	return found
}

// Serves reports whether one of the first few entry points works on a file in dir,
// as if that were the root.
func (s *Scheduler) Serves(dir string, entries []*request.Entry) bool {
	const mostEntries, mostControls = 3, 12
	elsewhere := *s.board.world
	elsewhere.Roots = []string{dir}
	for _, e := range entries[:min(len(entries), mostEntries)] {
		h := s.board.historyOf[e]
		p := s.playerFor(s.workers[0], &jobHead{key: key{of: h, line: h.homeLine()}, tier: Search})
		p.world = &elsewhere
		hints := hint.New(&elsewhere)
		search := control.New(control.Goal{Moves: control.AnyChange, MaxMisses: mostControls}, request.NewCall(e))
		for range mostControls {
			c := search.Next(hints)
			if c == nil {
				break
			}
			if a, seen, err := p.try(c, manner{}); err == nil {
				search.Observe(hints, a, seen.Text)
			}
		}
		if found := search.Found(); found.Best != nil && slices.ContainsFunc(found.Reached(), found.Best.IsPerfect) {
			return true
		}
	}
	return false
}
