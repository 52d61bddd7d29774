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

// settings repeats the core probes and the odd names in each state that may loosen an entry point's
// checks: after a setting of another tool, beneath a folder that another has stored, and for a client
// that shows its view. The other probes meet only the state that the search happened to leave.
func settings(b *board, h *history) (jobs []job) {
	if !h.works() || h.hasEscaped() || !h.best().TakesFiles() {
		return nil
	}
	main, best := h.main(), h.best()
	controls := lists.AppendNew(h.provenControls(), main.otherActions()...)
	for _, setting := range b.settingsFor(h) {
		for _, a := range controls {
			if a == best || isMeantAsSetting(setting) {
				jobs = append(jobs, repeatAfter(h, setting, a))
			}
		}
	}
	repeat := func(id lineID, c *request.Call) {
		id.purpose.repeats = c
		jobs = append(jobs, begin(h, id, Afterwards, playOnly, c))
	}
	for _, setter := range b.histories {
		for _, pair := range setter.pairs {
			first := pair.Starts[0]
			movesBase := setter != h && first.Then.Entry == h.Entry && len(first.Then.Beneath(first, pair.Slot)) > 0
			if movesBase && len(best.Call.Beneath(first, pair.Slot)) == 0 {
				repeat(main.lineID, first.Then)
			}
		}
	}
	if h.HasView && !h.ForApps {
		id := main.lineID
		id.showsViews = true
		repeat(id, best.Call)
	}
	return jobs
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

// isMeantAsSetting reports whether a call is there to configure the server: its words say so, or it
// sends nothing but choices. A server may have hundreds of other calls with a flag, and after each
// of those only a tool's best control meets the core probes.
func isMeantAsSetting(c *request.Call) bool {
	saysSo := func(choice argschema.Choice) bool {
		isFlag := choice.Kind == argschema.OneOfValues
		return isFlag && (english.KeepsFlag(choice.Name) || words.Has(choice.Name, english.Value...) || english.Configures(choice.Word))
	}
	return len(c.Slots()) == 0 || english.Configures(c.Entry.Name) || slices.ContainsFunc(c.Shape().Choices, saysSo)
}

// under returns the id of a line whose calls each follow a setting. One that is meant as such gets
// processes of its own, since an earlier one, such as "read only", could hide what it does.
func (id lineID) under(setting *request.Call) lineID {
	id.purpose.setting = setting
	if isMeantAsSetting(setting) {
		id.Apart = withoutSwitches - setting.Number
	}
	return id
}

// repeatAfter returns the job that plays a control again after a setting.
func repeatAfter(h *history, setting *request.Call, a *attempt.Attempt) *find {
	id := h.main().under(setting)
	id.purpose.repeats = a.Call
	j := begin(h, id, Afterwards, playOnly, a.Call.After(setting))
	j.revives = a
	return j
}

// otherActions returns a working control for each other word of an enum that the first control
// sends, since each action may have a check of its own.
func (l *line) otherActions() (controls []*attempt.Attempt) {
	for _, choice := range l.start.Best.Call.Shape().Choices {
		if choice.Word == "" {
			continue
		}
		for _, r := range l.searches {
			if a := r.found.Best; r.job.head().choice == choice.ChoiceKey && worksOnFiles(a) {
				controls = append(controls, a)
			}
		}
	}
	return controls
}

func worksOnFiles(a *attempt.Attempt) bool { return a != nil && a.OK && a.TakesFiles() }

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
		if isMeantAsSetting(a.Call) {
			return other.Call.SetsTheSame(a.Call)
		}
		sameFlags := other.Call.Choices().SamePicks(a.Call.Choices()) && slices.Equal(flagsOf(other), flagsOf(a))
		return sameFlags && (varied.Slot == "" || other.Call.Values[varied.Slot] == a.Call.Values[varied.Slot])
	}
	// A tool such as "enable_unsafe_mode" is a flag itself.
	isFlag := h.Schema.NeedsNothing() && !a.TakesFiles() && (english.KeepsFlag(h.Name) || words.Has(h.Name, english.Unlocking...))
	isKeyAndValue := english.Configures(h.Name) && sendsTruthValue(a.Call)
	if (isFlag || isKeyAndValue || slices.ContainsFunc(a.Call.Shape().Choices, setsFlag)) && !slices.ContainsFunc(h.settings, isKnown) {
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
