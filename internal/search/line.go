package search

import (
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/order"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/control"
	"github.com/rootaudit/rootaudit/internal/search/english"
	"github.com/rootaudit/rootaudit/internal/search/request"
)

// line is a first search for a control, with all the searches that vary what it found.
// Its lists say where each thing was first seen, and only grow.
type line struct {
	lineID
	// start is how far the first search has got, and began the result of its first slice.
	start control.Found
	began *result
	// searches holds those that have ended, the first one first.
	searches []*result
	// attempts holds the best of each search, and the best for each slot.
	attempts []*attempt.Attempt
	// base is what variants start from. It takes in the optional slots that were found
	// to lead to files, so that each flag is tried together with them.
	base *attempt.Attempt

	// slots holds each slot where it could first be varied, and working where a call
	// first succeeded with it. Neither holds numbers.
	slots, working []seenSlot
	choices        []seenChoice
	// modes holds the calls with another flag, enum value or branch. inModes counts the searches
	// that vary those or try a word of the code, which have bounds of their own.
	modes   []mode
	inModes int
	// lists holds those in which a path was seen.
	lists   []seenList
	batches []*batch
	probed  probed

	controls, fruitless int
	// hasStopped is set once its control has failed even as the first call of a process.
	hasStopped bool
}

// lineID says what a line is for, and what it is played under.
type lineID struct {
	purpose purpose
	conditions
	// round and after tell apart the lines of one purpose: a later try, and one after another call.
	round int
	after *request.Entry
}

// purpose is shared by lines of which only the best is gone on with.
type purpose struct {
	protocol string
	// example is the captured call that it starts from. isFree is set if any of its values may change.
	example *request.Example
	isFree  bool
	// repeats is a control of another line, which meets only the core probes here.
	repeats *request.Call
	// setting, if set, is the call of another tool that comes before each of its own.
	setting *request.Call
}

func (id lineID) repeatsCore() bool { return id.purpose.repeats != nil }

type seenSlot struct {
	argschema.Slot
	// in is the attempt in which it was seen.
	in *attempt.Attempt
	// carriers holds the languages that it may hold.
	carriers []*technique.Carrier
}

type seenChoice struct {
	argschema.Choice
	in *attempt.Attempt
	// inBase is set if that was the base then.
	inBase bool
}

type seenList struct {
	path string
	in   *attempt.Attempt
}

func newLine(id lineID) *line { return &line{lineID: id, probed: newProbed()} }

// hasEnded reports whether the first search has.
func (l *line) hasEnded() bool { return len(l.searches) > 0 }

// replaces reports whether a line is better than an earlier one of its purpose.
func (l *line) replaces(earlier *line) bool {
	if l.patience != earlier.patience && !l.began.job.(*find).mustGetFurther {
		// What was seen with too little patience proves nothing.
		return l.patience > earlier.patience
	}
	if earlier.hasStopped && l.after != nil && l.start.Works() {
		return true
	}
	return l.start.Best.Score() > earlier.start.Best.Score()
}

// add takes in a slice of a search.
func (l *line) add(search *find, r *result) {
	isStart := !l.hasEnded()
	if l.began == nil {
		l.began = r
	}
	l.controls += r.controls
	if isStart {
		l.start, l.base = r.found, r.found.Best
	}
	if r.paused != nil {
		if isStart && len(l.batches) == 0 && r.found.Best != nil {
			l.addEarlyTargets(search, &r.found)
		}
		return
	}
	l.searches = append(l.searches, r)
	if search.rule == ruleInMode || search.watchesCode {
		l.inModes++
	} else {
		l.fruitless += r.found.Fruitless
	}
	best := r.found.Best
	if best == nil || (search.onlyInRoots && !best.Slot(search.goal.Slot).InRoot) {
		return
	}
	if search.watchesCode && !r.found.RanNewCode {
		return
	}
	l.attempts = append(l.attempts, best)
	for _, slot := range r.found.Reached() {
		l.attempts = append(l.attempts, r.found.For(slot))
	}
	foundNewSlot := l.addTargets(search, &r.found)
	if best.OK && foundNewSlot && search.goal.Slot == "" && best.Call.Choices().SamePicks(l.base.Call.Choices()) {
		l.base = best
	}
	if !l.repeatsCore() && best.Call.Then == nil {
		l.addSlots(best)
		l.addChoices(best, search, isStart)
		l.addMode(best, search)
	}
}

func (l *line) addSlots(a *attempt.Attempt) {
	for _, slot := range a.Call.Slots() {
		isIt := func(seen seenSlot) bool { return seen.Path == slot.Path }
		if slot.Number != "" {
			continue
		}
		if a.OK && !slices.ContainsFunc(l.working, isIt) {
			l.working = append(l.working, seenSlot{Slot: slot, in: a})
		}
		if slices.ContainsFunc(l.slots, isIt) {
			continue
		}
		carriers := a.Call.Entry.CarriersFor(slot)
		// A slot that is said to hold a path is tried even if no call has succeeded with it.
		isSuspect := l.base.OK && (english.MayTakePath(slot) || len(carriers) > 0)
		if a.OK || slot.Given != nil || isSuspect {
			l.slots = append(l.slots, seenSlot{slot, a, carriers})
		}
	}
}

func (l *line) addChoices(a *attempt.Attempt, search *find, isStart bool) {
	for _, list := range a.Call.Shape().Lists {
		isKnown := slices.ContainsFunc(l.lists, func(seen seenList) bool { return seen.path == list })
		if a.OK && !isKnown && holdsPath(a, list) {
			l.lists = append(l.lists, seenList{list, a})
		}
	}
	for _, choice := range optionalStringsFirst(a.Call.Shape().Choices) {
		covers := func(seen seenChoice) bool {
			// Including an optional boolean tries both of its values.
			triesBoth := seen.Kind == argschema.Optional && seen.Schema.Kind == argschema.Boolean && choice.Kind != argschema.OrNull
			return seen.Path == choice.Path && seen.In == choice.In && (seen.Kind == choice.Kind || triesBoth)
		}
		// A call that fails may have used a file first, so the parts of what it adds are tried too.
		isAdded := search.goal.Keep.IsChoice && strings.HasPrefix(choice.Path, search.goal.Keep.Choice)
		mayAddSlot := choice.Kind == argschema.OneOfBranches || (choice.Kind == argschema.Optional && (isStart || len(choice.Schema.Values) == 0))
		isLongEnum := choice.Kind == argschema.OneOfValues && len(choice.Schema.Values) > manyValues
		isWorthTrying := a.OK || ((isStart || isAdded) && (mayAddSlot || isLongEnum || a.Any((*attempt.Slot).UsedFile)))
		if isWorthTrying && !slices.ContainsFunc(l.choices, covers) {
			l.choices = append(l.choices, seenChoice{choice, a, a == l.base})
		}
	}
}

// holdsPath reports whether the first element of a list has a slot that is a path.
func holdsPath(a *attempt.Attempt, list string) bool {
	return slices.ContainsFunc(a.Call.Slots(), func(slot argschema.Slot) bool {
		inFirst := strings.HasPrefix(slot.Path, list+argschema.FirstItem)
		return inFirst && a.Slot(slot.Path).ReachedPath() && a.Call.Values[slot.Path].Template == nil
	})
}

// optionalStringsFirst puts those first, since the base may grow by them.
func optionalStringsFirst(choices []argschema.Choice) []argschema.Choice {
	mayBeSlot := func(c argschema.Choice) bool { return c.Kind == argschema.Optional && len(c.Schema.Values) == 0 }
	choices = slices.Clone(choices)
	slices.SortStableFunc(choices, func(x, y argschema.Choice) int { return order.Bools(mayBeSlot(y), mayBeSlot(x)) })
	return choices
}
