// Package control searches for a control: a call that works on a file inside the roots.
package control

import (
	"cmp"
	"slices"

	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/hint"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/internal/words"
)

const (
	maxAttempts = 200
	// Once a call succeeds, little is left to gain.
	missesOnceWorking = 6
)

// Goal says what a search may change, and when it ends.
type Goal struct {
	// Moves is empty for a search that only plays the calls that it is given.
	Moves []Move
	// Keep is the part of the call that makes a variant what it is.
	Keep Part
	// Slot, if set, ends the given calls once one of them has used that slot's file.
	Slot string
	// MaxMisses ends the search after so many attempts in a row that bring nothing new.
	MaxMisses int
	// Trial, if set, ends the search after so many attempts, unless one has got further than the first.
	Trial int
	// Futile holds the calls that brought nothing in earlier searches.
	Futile []*request.Call
}

// Search changes one thing at a time. It goes on from each attempt that got further into
// the files, or drew an error that is new.
type Search struct {
	goal Goal
	// starts are the calls that it was given. candidates are derived from attempts, and go first.
	starts     []*request.Call
	candidates []Candidate
	tried      []*request.Call
	// errors holds those that it has seen.
	errors map[complaint]bool
	found  Found
	// isOutgrown is set while the best attempt has a schema that has grown since.
	isOutgrown bool

	misses, attempts, growths int
}

// complaint is an error, with the number of the call's slots that it names. The same error is
// news once the argument that it is about has been added.
type complaint struct {
	text  string
	named int
	// beneath is the earlier call whose folder it looked in. A sample has yet to be put there.
	beneath *request.Call
	// elsewhere is set if it looked in a later root or a folder of its own, which lacks a sample too.
	elsewhere bool
}

func complaintOf(a *attempt.Attempt) complaint {
	heard := complaint{text: a.NormalisedAnswer()}
	heard.elsewhere = a.Any(func(s *attempt.Slot) bool { return s.InOwnBase || s.InLaterRoot })
	for _, slot := range a.Call.Slots() {
		if !a.OK && slot.Optional && words.Mentions(heard.text, slot.Name) {
			heard.named++
		}
	}
	for _, earlier := range a.Call.Before {
		isStored := func(slot argschema.Slot) bool { return len(a.Call.Beneath(earlier, slot.Path)) > 0 }
		if slices.ContainsFunc(earlier.Slots(), isStored) {
			heard.beneath = earlier
		}
	}
	return heard
}

// New returns a search that begins with these calls.
func New(goal Goal, starts ...*request.Call) *Search {
	return &Search{goal: goal, starts: starts, errors: map[complaint]bool{}}
}

// Found returns how far it has got.
func (s *Search) Found() Found { return s.found }

// Next returns the call to play next, or nil at the end of the search.
func (s *Search) Next(hints *hint.Set) *request.Call {
	for !s.hasEnded() {
		var c *request.Call
		switch {
		case len(s.candidates) > 0:
			c = hints.Fill(s.candidates[0].make())
			s.candidates = s.candidates[1:]
			if slices.ContainsFunc(s.goal.Futile, c.Equal) {
				continue
			}
		case len(s.starts) > 0:
			c = hints.Fill(s.starts[0])
			s.starts = s.starts[1:]
		default:
			return nil
		}
		if !slices.ContainsFunc(s.tried, c.Equal) {
			s.tried = append(s.tried, c)
			return c
		}
	}
	return nil
}

func (s *Search) hasEnded() bool {
	return s.misses >= s.goal.MaxMisses || s.attempts >= maxAttempts || (s.goal.Trial > 0 && s.attempts >= s.goal.Trial)
}

// PutBack takes back the call that Next has just returned, which is then the next again.
func (s *Search) PutBack() {
	last := len(s.tried) - 1
	c := s.tried[last]
	s.tried = s.tried[:last]
	s.candidates = slices.Insert(s.candidates, 0, Candidate{make: func() *request.Call { return c }, cost: mostUrgent})
}

// Observe takes in what came of the call that Next returned. text is its whole answer.
func (s *Search) Observe(hints *hint.Set, a *attempt.Attempt, text string) {
	s.attempts++
	s.misses++
	isNews := hints.Hear(a)
	if isNews {
		// The server is in another state than it was.
		s.goal.Futile = nil
	}
	if grown := s.grow(a, text); grown != nil {
		s.startOver(a, grown)
		return
	}
	if s.isOutgrown {
		s.found.Best, s.isOutgrown = nil, false
	}
	isFirst := s.found.Best == nil
	heard := complaintOf(a)
	// A server may give one error for all that it refuses, and still get further in its code.
	isNewError := !a.OK && !s.found.Works() && (!s.errors[heard] || a.Code.IsNew)
	s.errors[heard] = true
	isBetter := s.found.add(a)
	if isBetter && (!isFirst || a.Worked()) {
		s.goal.Trial = 0
	}
	if !isNews && (isFirst || !isBetter) {
		s.found.Fruitless++
	}
	if isBetter && a.Worked() {
		hints.Learn(a, text)
		s.goal.MaxMisses = min(s.goal.MaxMisses, missesOnceWorking)
		s.candidates = nil
	}
	if a.OK && a.Slot(s.goal.Slot).UsedFile() {
		s.starts = nil
	}
	if !isBetter && !isNewError {
		s.found.Futile = append(s.found.Futile, s.tried[len(s.tried)-1])
		return
	}
	s.misses = 0
	s.addCandidates(hints, a)
}

func (s *Search) startOver(a *attempt.Attempt, grown *request.Call) {
	s.growths++
	s.misses = 0
	s.starts = []*request.Call{grown}
	s.candidates = nil
	if !a.OK && (s.found.Best == nil || s.isOutgrown) {
		s.found.Best, s.isOutgrown = a, true
	}
}

func (s *Search) addCandidates(hints *hint.Set, from *attempt.Attempt) {
	for _, move := range s.goal.Moves {
		for _, candidate := range move(from, hints) {
			if s.goal.Keep == (Part{}) || candidate.changes != s.goal.Keep {
				candidate.fromScore = from.Score()
				s.candidates = append(s.candidates, candidate)
			}
		}
	}
	slices.SortStableFunc(s.candidates, func(a, b Candidate) int { return cmp.Compare(a.rank(), b.rank()) })
}
