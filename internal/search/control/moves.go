package control

import (
	"math"
	"slices"

	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/english"
	"github.com/rootaudit/rootaudit/internal/search/hint"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/internal/words"
)

// A Move proposes calls that differ from an attempt's in one thing.
type Move func(from *attempt.Attempt, hints *hint.Set) []Candidate

// These are the usual sets of moves.
var (
	// AnyChange is for a call that must be got to work.
	AnyChange = []Move{otherSample, otherGuess, otherChoice, otherEscaping, neededFile}
	// OnlyFiles changes the slots that have led to a path, and keeps a marker in them.
	OnlyFiles = []Move{otherSample, otherMarker}
	// OnlySamples changes nothing that is sent.
	OnlySamples = []Move{otherSample}
	// OnlyPaths also puts a marker in the place of each path that a real client sent.
	OnlyPaths = []Move{otherSample, markerForExample}
)

// Part is a slot or a choice of a call.
type Part struct {
	Slot, Choice string
	// IsChoice tells the choice at the top of a schema, whose path is empty, from no part.
	IsChoice bool
}

// ChoiceAt returns the Part for the choice with this path.
func ChoiceAt(path string) Part { return Part{Choice: path, IsChoice: true} }

// Candidate is a call that a Move has proposed.
type Candidate struct {
	// make is called only when its turn comes, since most are never played.
	make    func() *request.Call
	changes Part
	// fromScore is the score of the attempt that it comes from, and cost says how
	// unlikely the change is to help.
	fromScore, cost int
}

// One point of an attempt's score makes up for this much cost. No cost is so high
// that a move from a failed call overtakes one from a call that succeeded.
const (
	costPerPoint = 10
	maxCost      = 900
	mostUrgent   = math.MinInt32
)

// rank is lowest for the candidate to play first.
func (c Candidate) rank() int { return min(c.cost, maxCost) - costPerPoint*c.fromScore }

// slotCost is the cost of a slot's first guess, and what each further guess adds.
type slotCost struct{ first, each int }

var (
	// The answer blames the slot, or the call succeeded and the slot did nothing.
	suspectedSlot = slotCost{first: 1, each: 1}
	// The slot reached its file, so only the type of that file can be wrong.
	reachedSlot = slotCost{first: 5, each: 2}
	otherSlot   = slotCost{first: 8, each: 3}
)

const (
	namedChoiceCost = 1
	earlierCallCost = 3
	neededFileCost  = 4
	escapingCost    = 6
	otherChoiceCost = 10
)

func costOf(a *attempt.Attempt, slot argschema.Slot) slotCost {
	switch result := a.Slot(slot.Path); {
	case result.UsedFile() && result.InRoot:
		return reachedSlot
	case a.Worked() || a.Blames(slot.Path, slot.Name):
		return suspectedSlot
	default:
		return otherSlot
	}
}

// canImprove reports whether a slot could get further than it has.
func canImprove(a *attempt.Attempt, slot argschema.Slot) bool {
	if a.Slot(slot.Path).ReachedPath() {
		return !a.IsPerfect(slot.Path)
	}
	needsFile := english.TakesPath(slot) && slot.Given == nil && a.Call.Values[slot.Path].Kind != request.SameAs
	return !a.Worked() || needsFile || len(a.ExamplePaths(slot)) > 0
}

// otherGuess gives any slot another value.
func otherGuess(from *attempt.Attempt, hints *hint.Set) []Candidate {
	return guessing(from, hints, false, func(argschema.Slot) bool { return true })
}

// otherMarker leaves a template alone, since that is what its search is about.
func otherMarker(from *attempt.Attempt, hints *hint.Set) []Candidate {
	return guessing(from, hints, true, func(slot argschema.Slot) bool {
		return from.Slot(slot.Path).ReachedPath() && from.Call.Values[slot.Path].Template == nil
	})
}

func markerForExample(from *attempt.Attempt, hints *hint.Set) []Candidate {
	return guessing(from, hints, true, func(slot argschema.Slot) bool {
		return from.Slot(slot.Path).ReachedPath() || len(from.ExamplePaths(slot)) > 0
	})
}

// guessing proposes the guesses for some slots. With anything but a marker the call may
// succeed, and the slot is no longer seen to lead to a file.
func guessing(from *attempt.Attempt, hints *hint.Set, onlyMarkers bool, isOpen func(argschema.Slot) bool) (found []Candidate) {
	c := from.Call
	for _, slot := range c.Slots() {
		if !canImprove(from, slot) || !isOpen(slot) {
			continue
		}
		var guesses []request.Value
		for _, path := range from.ExamplePaths(slot) {
			guesses = append(guesses, path.Markers()...)
		}
		cost := costOf(from, slot)
		for i, guess := range append(guesses, hints.Guesses(c, slot, from.ErrorText())...) {
			if guess.Kind == request.Marker || !onlyMarkers {
				with := func() *request.Call { return c.With(slot.Path, keepingPlace(c.Values[slot.Path], slot.Path, guess)) }
				found = append(found, Candidate{make: with, changes: Part{Slot: slot.Path}, cost: cost.first + i*cost.each})
			}
		}
	}
	return found
}

// keepingPlace returns a guess that keeps the folder which the slot was seen to lead
// to. That holds for any object with the same spelling.
func keepingPlace(old request.Value, slot string, guess request.Value) request.Value {
	writtenAlike := guess.Template == old.Template && guess.Spelling == old.Spelling && guess.Lead == old.Lead
	if guess.Kind == request.Marker && writtenAlike && old.EndsPath(slot) {
		guess.SeenAt = old.SeenWithEnding(guess.Ending)
	}
	return guess
}

// otherChoice adds an optional argument to a call that failed, or picks another value or branch.
func otherChoice(from *attempt.Attempt, _ *hint.Set) (found []Candidate) {
	if from.OK {
		return nil
	}
	c, errorText := from.Call, from.ErrorText()
	for _, choice := range c.Shape().Choices {
		cost := otherChoiceCost
		if words.Mentions(errorText, choice.Name) {
			cost = namedChoiceCost
		}
		for i, selection := range choice.AlternativesWithValues(c.Choices()) {
			choosing := func() *request.Call { return c.Choosing(selection) }
			found = append(found, Candidate{make: choosing, changes: ChoiceAt(choice.Path), cost: cost + i})
		}
	}
	return found
}

// neededFile lays out a file that the code of a failed call names.
func neededFile(from *attempt.Attempt, hints *hint.Set) (found []Candidate) {
	if from.Worked() {
		return nil
	}
	for _, word := range hints.InCode(from.Call.Entry) {
		for _, c := range hint.WithFile(from, hints.Root(), word) {
			found = append(found, Candidate{make: func() *request.Call { return c }, cost: neededFileCost + len(found)})
		}
	}
	return found
}

// otherEscaping percent-encodes the values in a URI that failed, or stops doing so.
func otherEscaping(from *attempt.Attempt, _ *hint.Set) []Candidate {
	if from.OK || !from.Call.Entry.InURI() {
		return nil
	}
	changed := *from.Call
	changed.Escaped = !changed.Escaped
	return []Candidate{{make: func() *request.Call { return &changed }, cost: escapingCost}}
}

// KnownCall returns a Move that puts one call before all others, until any works. find may return nil.
func KnownCall(find func() *request.Call) Move {
	return func(from *attempt.Attempt, _ *hint.Set) []Candidate {
		if from.Worked() {
			return nil
		}
		c := find()
		if c == nil {
			return nil
		}
		return []Candidate{{make: func() *request.Call { return c }, cost: mostUrgent}}
	}
}

// EarlierCall returns a Move that puts one of these calls before one that failed.
func EarlierCall(setups []*request.Call) Move {
	return func(from *attempt.Attempt, hints *hint.Set) (found []Candidate) {
		hasIt := func(setup *request.Call) bool { return slices.Contains(from.Call.Before, setup) }
		if from.OK || slices.ContainsFunc(setups, hasIt) {
			return nil
		}
		for i, setup := range setups {
			for _, c := range slices.Insert(hints.Borrowing(from, setup), 0, from.Call.After(setup)) {
				found = append(found, Candidate{make: func() *request.Call { return c }, cost: earlierCallCost + i})
			}
		}
		return found
	}
}
