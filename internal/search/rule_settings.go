package search

import (
	"slices"

	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/control"
	"github.com/rootaudit/rootaudit/internal/search/english"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/internal/words"
)

// settings repeats the core probes in each state that may loosen an entry point's checks: after
// a flag of another tool, beneath a folder that another has stored, and for a client that shows
// its view. The odd names of rewrites follow them. The other probes meet only the state that the
// search happened to leave.
func settings(b *board, h *history) (jobs []job) {
	if !h.works() || h.hasEscaped() || !h.best().TakesFiles() {
		return nil
	}
	main, best := h.main(), h.best().Call
	repeat := func(id lineID, reason, c *request.Call) {
		id.purpose.repeats = reason
		jobs = append(jobs, begin(h, id, Afterwards, playOnly, c))
	}
	for _, setter := range b.histories {
		if setter == h || setter.home != h.home {
			continue
		}
		for _, setting := range setter.settings {
			repeat(main.lineID, setting.Call, best.After(setting.Call))
		}
		for _, pair := range setter.pairs {
			first := pair.Starts[0]
			movesBase := first.Then.Entry == h.Entry && len(first.Then.Beneath(first, pair.Slot)) > 0
			if movesBase && len(best.Beneath(first, pair.Slot)) == 0 {
				repeat(main.lineID, first.Then, first.Then)
			}
		}
	}
	if h.HasView && !h.ForApps {
		id := main.lineID
		id.showsViews = true
		repeat(id, best, best)
	}
	return jobs
}

// noteSetting keeps a call that may have set a flag. varied is what it was played for.
func (h *history) noteSetting(a *attempt.Attempt, varied control.Part) {
	if !a.OK || !h.IsTool() || h.ReadOnly || h.Deletes || a.Call.Then != nil {
		return
	}
	setsFlag := func(choice argschema.Choice) bool {
		isItsTurn := !varied.IsChoice || varied.Choice == choice.Path
		return choice.Kind == argschema.OneOfValues && isItsTurn && (!a.TakesFiles() || english.KeepsFlag(choice.Name))
	}
	// Calls that make the same choices set the same flags, unless a string stands for one.
	isKnown := func(other *attempt.Attempt) bool {
		sameFlags := other.Call.Choices().SamePicks(a.Call.Choices()) && slices.Equal(flagsOf(other), flagsOf(a))
		return sameFlags && (varied.Slot == "" || other.Call.Values[varied.Slot] == a.Call.Values[varied.Slot])
	}
	// A tool such as "enable_unsafe_mode" is a flag itself.
	isFlag := h.Schema.NeedsNothing() && !a.TakesFiles() && (english.KeepsFlag(h.Name) || words.Has(h.Name, english.Unlocking...))
	if (isFlag || slices.ContainsFunc(a.Call.Shape().Choices, setsFlag)) && !slices.ContainsFunc(h.settings, isKnown) {
		h.settings = append(h.settings, a)
	}
}

// settingsWithoutFiles returns the calls that may have set a flag, and did nothing else that was seen.
func (h *history) settingsWithoutFiles() (calls []*request.Call) {
	for _, a := range h.settings {
		if !a.TouchedAnything() && !a.StartedChild {
			calls = append(calls, a.Call)
		}
	}
	return calls
}

// flagsOf returns the paths of the booleans and enums that a call sends.
func flagsOf(a *attempt.Attempt) (paths []string) {
	for _, choice := range a.Call.Shape().Choices {
		if choice.Kind == argschema.OneOfValues {
			paths = append(paths, choice.Path)
		}
	}
	return paths
}
