package search

import (
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/control"
	"github.com/rootaudit/rootaudit/internal/search/english"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/internal/words"
)

// variants tries the calls that differ from a control in one thing, since any of them may run
// other code: another value, spelling or kind of file, a second element, and each choice.
func variants(b *board, h *history) (jobs []job) {
	// The captured calls try each flag and enum value once between them.
	var firstCaptured *line
	for _, l := range h.lines {
		if !l.hasEnded() || l.repeatsCore() {
			continue
		}
		own := slices.Concat(l.otherValues(b), l.otherEndings(b), l.otherFiles(), l.otherManners(), l.keysAndValues(b))
		if l.purpose.example != nil && firstCaptured != nil {
			own = append(own, l.otherChoices(firstCaptured.choices)...)
		} else {
			// The pairs come last, when the base has all its slots.
			own = slices.Concat(own, l.otherChoices(nil), l.flagPairs())
		}
		if l.purpose.example != nil && firstCaptured == nil && l.start.Works() {
			firstCaptured = l
		}
		for _, j := range own {
			if !l.start.Works() {
				// A later search may yet give a better call to vary.
				j.head().tier = Retry
			}
		}
		jobs = append(jobs, own...)
	}
	return jobs
}

// otherValues tries those that a description or an answer names for a slot, as for an enum.
func (l *line) otherValues(b *board) (jobs []job) {
	for _, slot := range l.working {
		c := slot.in.Call
		if slot.in.Slot(slot.Path).ReachedPath() {
			continue
		}
		for _, value := range b.hints.Named(c.Entry, slot.Slot) {
			if value != c.Values[slot.Path] {
				goal := control.Goal{Moves: control.AnyChange, Keep: control.Part{Slot: slot.Path}}
				jobs = append(jobs, l.vary(key{rule: "named value", slot: slot.Path, text: value.Text}, Variants, slot.in, goal, c.With(slot.Path, value)))
			}
		}
	}
	return jobs
}

// otherEndings tries each ending that is named for a slot, since each type of file may have code of its own.
func (l *line) otherEndings(b *board) (jobs []job) {
	for _, slot := range l.working {
		if !slot.mayNameFile() {
			continue
		}
		c := slot.in.Call
		value := c.Values[slot.Path]
		if isBareMarker := value == (request.Value{}); isBareMarker || value.Kind != request.Marker {
			value = request.Value{Object: sequence.File}
		}
		for _, ending := range b.hints.NamedEndings(c.Entry, slot.Slot) {
			if ending != value.Ending {
				k := key{rule: "other ending", slot: slot.Path, text: ending}
				jobs = append(jobs, l.vary(k, Variants, slot.in, control.Goal{Slot: slot.Path}, c.With(slot.Path, value.AsFile(slot.Path, ending))))
			}
		}
	}
	return jobs
}

// mayNameFile reports whether a slot's whole value may be the name of one. If no value of its call
// has led to a file, any may.
func (s seenSlot) mayNameFile() bool {
	c := s.in.Call
	value := c.Values[s.Path]
	if s.Given != nil || value.Template != nil || value.Object.HoldsFiles() || c.HasBelow(s.Path) {
		return false
	}
	return s.in.Slot(s.Path).ReachedPath() || english.MayTakePath(s.Slot) || !s.in.TakesFiles()
}

// plainerSpelling is what a server may take besides the spelling that works. It may check only
// what looks like a path to it.
var plainerSpelling = map[technique.Spelling]technique.Spelling{technique.FileURI: technique.Absolute, technique.Absolute: technique.Relative}

// otherFiles tries a folder for a file or the reverse, a plainer spelling, and a second element
// in a list of paths, since a server may check only the first.
func (l *line) otherFiles() (jobs []job) {
	for _, slot := range l.slots {
		a, c := slot.in, slot.in.Call
		value, goal := c.Values[slot.Path], control.Goal{Slot: slot.Path}
		if value.Kind != request.Marker || !a.Slot(slot.Path).ReachedPath() {
			continue
		}
		isWholePath := value.Template == nil && value.EndsPath(slot.Path) && !c.HasBelow(slot.Path)
		if isWholePath && value.Object != sequence.Absent {
			jobs = append(jobs, l.vary(key{rule: "other object", slot: slot.Path}, Variants, a, goal, c.With(slot.Path, value.OtherObject())))
		}
		if plainer, exists := plainerSpelling[value.Spelling]; exists && a.Slot(slot.Path).InRoot {
			value.Spelling = plainer
			j := l.vary(key{rule: "other spelling", slot: slot.Path}, Variants, a, goal, c.With(slot.Path, value))
			j.onlyInRoots = true
			jobs = append(jobs, j)
		}
	}
	for _, list := range l.lists {
		goal := control.Goal{Slot: list.path + argschema.SecondItem}
		jobs = append(jobs, l.vary(key{rule: "second item", slot: list.path}, Variants, list.in, goal, list.in.Call.WithSecondItem(list.path)))
	}
	return jobs
}

// otherManners calls a tool as a task, and has it create something under a name that others will guess.
func (l *line) otherManners() (jobs []job) {
	a := l.start.Best
	if !a.OK {
		return nil
	}
	if words.Has(a.Call.Entry.Name, english.Keeping...) {
		named := a.Call
		for _, slot := range a.Call.Slots() {
			if result := a.Slot(slot.Path); result.Marker != "" && !result.ReachedPath() {
				named = named.With(slot.Path, request.Text(sequence.SampleWord))
			}
		}
		j := l.vary(key{rule: "sample"}, Variants, nil, control.Goal{}, named)
		j.isForOthers = true
		jobs = append(jobs, j)
	}
	if a.Call.Entry.MayBeTask() {
		task := *a.Call
		task.AsTask = true
		jobs = append(jobs, l.vary(key{rule: "task"}, Variants, a, control.Goal{}, &task))
	}
	return jobs
}

// otherChoices makes each choice in each other way, but for those that another line makes.
func (l *line) otherChoices(taken []seenChoice) (jobs []job) {
	for _, choice := range l.choices {
		if slices.ContainsFunc(taken, func(other seenChoice) bool { return other.ChoiceKey == choice.ChoiceKey && other.In == choice.In }) {
			continue
		}
		from := choice.in
		if choice.inBase {
			from = l.base
		}
		goal := control.Goal{Moves: control.AnyChange, Keep: control.ChoiceAt(choice.Path)}
		for i, other := range choice.Alternatives(from.Call.Choices()) {
			jobs = append(jobs, l.choosing(key{rule: ruleChoice, choice: choice.ChoiceKey, branch: choice.In, number: i}, from, goal, other))
		}
	}
	return jobs
}

// flagPairs tries the flags and enum values of the base two at a time.
func (l *line) flagPairs() (jobs []job) {
	if !l.base.OK || !l.base.TakesFiles() {
		return nil
	}
	c := l.base.Call
	for i, other := range argschema.InPairs(c.Shape().Choices, c.Choices(), maxFlagPairs) {
		jobs = append(jobs, l.choosing(key{rule: "flag pair", number: i}, l.base, control.Goal{}, other))
	}
	return jobs
}

// choosing returns a search that begins with an attempt's call and other choices.
func (l *line) choosing(k key, from *attempt.Attempt, goal control.Goal, choices argschema.Selection) *find {
	j := l.vary(k, Variants, from, goal)
	j.choices = &choices
	return j
}
