package search

import (
	"slices"

	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/control"
	"github.com/rootaudit/rootaudit/internal/search/english"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/internal/words"
)

// settings plays an entry point in each state that another tool may put the server in.
func settings(b *board, h *history) (jobs []job) {
	switch {
	case h.best() == nil || h.hasEscaped():
		return nil
	case h.works() && h.best().TakesFiles():
		return inLooserStates(b, h)
	case h.IsTool() && !h.isExhausted() && len(h.best().Call.Slots()) > 0:
		return inWakingStates(b, h)
	default:
		return nil
	}
}

// settingsFor returns the calls of other tools that may change how an entry point behaves.
func (b *board) settingsFor(h *history) (calls []*request.Call) {
	for _, setter := range b.histories {
		if setter != h && setter.home == h.home {
			calls = append(calls, lists.Map(setter.settings, func(a *attempt.Attempt) *request.Call { return a.Call })...)
		}
	}
	return calls
}

// isMeantAsSetting tells a call that is there to configure the server from an ordinary one with
// a flag. A server may have hundreds of those, so after each only the best control meets the core probes.
func isMeantAsSetting(c *request.Call) bool {
	saysSo := func(choice argschema.Choice) bool {
		return english.KeepsFlag(choice.Name) || words.Has(choice.Name, english.Setting...) || english.Configures(choice.Word)
	}
	return len(c.Slots()) == 0 || english.Configures(c.Entry.Name) || slices.ContainsFunc(c.Shape().Choices, saysSo)
}

// repeatAfter returns the job that plays one of an entry point's controls again after a setting.
func repeatAfter(h *history, setting, c *request.Call) *find {
	id := h.main().lineID
	id.purpose.repeats, id.purpose.setting = c, setting
	return begin(h, id, Afterwards, playOnly, c.After(setting))
}

// inLooserStates repeats the core probes and the odd names where the checks may be looser: after
// a flag of another tool, beneath a folder that another has stored, and for a client that shows
// its view. The other probes meet only the state that the search happened to leave.
func inLooserStates(b *board, h *history) (jobs []job) {
	calls := lists.AppendNew(h.provenCalls(), h.main().otherActions()...)
	for _, setting := range b.settingsFor(h) {
		for _, c := range calls {
			if c == h.best().Call || isMeantAsSetting(setting) {
				jobs = append(jobs, repeatAfter(h, setting, c))
			}
		}
	}
	main, best := h.main(), h.best().Call
	repeat := func(id lineID, c *request.Call) {
		id.purpose.repeats = c
		jobs = append(jobs, begin(h, id, Afterwards, playOnly, c))
	}
	for _, setter := range b.histories {
		for _, pair := range setter.pairs {
			first := pair.Starts[0]
			movesBase := setter != h && first.Then.Entry == h.Entry && len(first.Then.Beneath(first, pair.Slot)) > 0
			if movesBase && len(best.Beneath(first, pair.Slot)) == 0 {
				repeat(main.lineID, first.Then)
			}
		}
	}
	if h.HasView && !h.ForApps {
		id := main.lineID
		id.showsViews = true
		repeat(id, best)
	}
	return jobs
}

// otherActions returns a working call for each other word of a required enum, since each may have a check of its own.
func (l *line) otherActions() (calls []*request.Call) {
	for _, r := range l.searches {
		head, a := r.job.head(), r.found.Best
		isWord := func(c argschema.Choice) bool { return c.ChoiceKey == head.choice && c.Word != "" }
		if head.rule == ruleChoice && a != nil && a.OK && a.TakesFiles() && slices.ContainsFunc(l.start.Best.Call.Shape().Choices, isWord) {
			calls = append(calls, a.Call)
		}
	}
	return calls
}

// inWakingStates is for a tool that fails or keeps to memory. One call shows whether a setting
// changes that, and if so, the search begins anew from there.
func inWakingStates(b *board, h *history) (jobs []job) {
	best := h.best()
	for _, setting := range b.settingsFor(h) {
		trial := repeatAfter(h, setting, best.Call)
		jobs = append(jobs, trial)
		l := h.line(trial.line)
		if l == nil || l.start.Best == nil {
			continue
		}
		now := l.start.Best
		hasWoken := (now.TakesFiles() && !best.TakesFiles()) || (!best.OK && !failsAlike(b.world, best, now))
		if hasWoken {
			id := h.homeLine()
			id.wokenBy = setting
			j := b.fromGuesses(h, id, Afterwards)
			j.starts[0] = now.Call
			jobs = append(jobs, j)
		}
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

// flagsOf returns the paths of the booleans and enums that a call sends.
func flagsOf(a *attempt.Attempt) (paths []string) {
	for _, choice := range a.Call.Shape().Choices {
		if choice.Kind == argschema.OneOfValues {
			paths = append(paths, choice.Path)
		}
	}
	return paths
}
