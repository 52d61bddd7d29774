package search

import (
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/search/hint"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/record"
)

// Most of a search for a control is guesses that fail. After an earlier audit, a search goes straight
// to the call that got furthest then, and one that got nowhere then stays short. Each control,
// variant and probe that a verdict rests on is played again.

// Earlier is what an earlier audit of the same server found. The zero value is no audit.
type Earlier struct {
	recipes map[record.Entry]*record.Recipe
	// wasStuck holds the entry points whose search ended with no call that succeeded or led to a file.
	wasStuck map[record.Entry]bool
}

// Recall sums up a recorded pass.
func Recall(pass *record.Pass) Earlier {
	gotSomewhere := map[record.Entry]bool{}
	isPassedOn := func(m record.Mark) bool { return m.Argument }
	for _, session := range pass.Sessions {
		for i := range session.Steps {
			step := &session.Steps[i]
			if step.Answer.Status == record.StatusOK || step.ReachedPath() || slices.ContainsFunc(step.Marks, isPassedOn) {
				gotSomewhere[step.Entry] = true
			}
		}
	}
	e := Earlier{recipes: map[record.Entry]*record.Recipe{}, wasStuck: map[record.Entry]bool{}}
	for _, entry := range pass.EntryPoints {
		e.recipes[entry.Entry] = entry.Recipe
		e.wasStuck[entry.Entry] = entry.Finished && !gotSomewhere[entry.Entry]
	}
	return e
}

// recipe returns that of the entry point's best control, if it is worth keeping.
func (h *history) recipe() *record.Recipe {
	if best := h.best(); best != nil && (best.Worked() || best.TouchedAnything()) {
		return best.Call.Recipe()
	}
	return nil
}

// recalled returns the call that got furthest in the earlier audit, or nil if it cannot be made now.
func (b *board) recalled(h *history) *request.Call {
	recipe := b.options.Earlier.recipes[h.Entry.Entry]
	// A recording may have been edited, and only the stage decides where a request points.
	pointsOutside := func(i record.Ingredient) bool { return hint.PointsOutside(i.Text) || strings.Contains(i.Ending, "..") }
	if recipe == nil || slices.ContainsFunc(recipe.Values, pointsOutside) {
		return nil
	}
	return request.FromRecipe(b.world, h.Entry, recipe, func(entry record.Entry) *request.Call {
		other := b.historyOf[b.Find(entry)]
		if other == nil || other == h || !other.works() || other.best().Call.Depth() >= request.MaxDepth {
			return nil
		}
		return other.best().Call
	})
}

// NotRetried names the entry points whose search was kept short for the earlier audit's sake.
func (s *Scheduler) NotRetried() (names []string) {
	for _, h := range s.board.histories {
		if h.isStillStuck() && h.isCounted() {
			names = append(names, h.Name)
		}
	}
	return names
}
