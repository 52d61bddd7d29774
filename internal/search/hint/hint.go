// Package hint guesses what a slot could hold, from its schema, from errors, and from what
// other calls have sent and answered.
package hint

import (
	"maps"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/english"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/internal/values"
	"github.com/rootaudit/rootaudit/internal/words"
)

// Set holds what the calls so far teach about making others. It only grows.
type Set struct {
	world *sequence.World
	pool  pool
	// known holds the values other than markers that worked in a slot of each name,
	// and paths the way in which such a slot named a file.
	known map[string][]request.Value
	paths map[string]request.Value
	// offered holds the values that answers have named for an argument.
	offered map[argument][]string
	// suggested holds the values that were taken from errors.
	suggested map[string]bool
	// inCode holds the words of the code that each entry point has run, and names those of the entry points.
	inCode map[*request.Entry][]string
	names  map[string]bool
	// endings holds the unusual ones that the server has named anywhere, and samples the files that it ships.
	endings, samples []string
	// inErrors holds the endings that each entry point's errors have named.
	inErrors map[*request.Entry][]string
	answers  map[answer]bool
	twins    map[*request.Call][]*request.Call
}

type argument struct {
	entry *request.Entry
	name  string
}

type answer struct {
	entry *request.Entry
	text  string
}

// New returns a Set that knows nothing but the stage.
func New(w *sequence.World) *Set {
	return &Set{
		world:     w,
		known:     map[string][]request.Value{},
		paths:     map[string]request.Value{},
		offered:   map[argument][]string{},
		suggested: map[string]bool{},
		inCode:    map[*request.Entry][]string{},
		names:     map[string]bool{},
		inErrors:  map[*request.Entry][]string{},
		answers:   map[answer]bool{},
		twins:     map[*request.Call][]*request.Call{},
	}
}

// Size grows when the Set learns a value that another entry point could take.
func (s *Set) Size() int {
	size := len(s.pool.values)
	for _, worked := range s.known {
		size += len(worked)
	}
	return size
}

// Learned returns the values that were taken from answers.
func (s *Set) Learned() []string {
	return slices.Concat(s.pool.texts(), slices.Collect(maps.Keys(s.suggested)))
}

// Hear takes in the answer to any control, and reports whether it is new for its entry point.
func (s *Set) Hear(a *attempt.Attempt) (isNew bool) {
	s.noteOffers(a)
	s.noteCode(a)
	s.noteEndings(a)
	heard := answer{a.Call.Entry, a.NormalisedAnswer()}
	isNew = !s.answers[heard]
	s.answers[heard] = true
	return isNew
}

// Learn keeps what a control that worked has shown. text is its whole answer.
func (s *Set) Learn(a *attempt.Attempt, text string) {
	c := a.Call
	for _, slot := range c.Slots() {
		switch value := c.Values[slot.Path]; {
		case slot.Given != nil || value.Template != nil:
		case value.Kind == request.Literal && (c.Example.HasTake(value.Text) || len(a.ExamplePaths(slot)) > 0):
			// It means nothing without its own call's sources and files.
		case value.Kind == request.Literal || value.Source != nil:
			s.known[slot.Name] = values.Distinct(append(s.known[slot.Name], value))
		case a.Slot(slot.Path).InRoot:
			s.paths[slot.Name] = value
		}
	}
	if !c.Entry.Deletes && c.Then == nil && c.Depth() < request.MaxDepth && !c.Entry.IsScript() {
		s.pool.add(slices.Concat(s.answeredBy(c, text), sentBy(c)))
	}
}

// answeredBy returns the values in an answer that another call could take.
func (s *Set) answeredBy(c *request.Call, text string) (found []pooled) {
	isList := words.Has(c.Entry.Name, english.Listing...) || c.Schema().NeedsNothing()
	for _, v := range values.Harvest(text, isList) {
		// One of our own names is of use only if the call has made it an id.
		isOurs := strings.Contains(v.Text, s.world.Tag) && (!c.Entry.Creates || !v.IsID)
		// No link is planted in git's folder, so probes through it would be incomplete.
		if !isOurs && v.Text != ".git" {
			found = append(found, pooled{Value: v, producer: c})
		}
	}
	return found
}

// sentBy returns the names under which a call has created something.
func sentBy(c *request.Call) (found []pooled) {
	if !c.Entry.Creates {
		return nil
	}
	for _, slot := range c.Slots() {
		value := c.Values[slot.Path]
		isName := !english.MayTakePath(slot) && !words.Has(slot.Name, english.Prose...) && slot.Number == ""
		if isName && value.Template == nil && (value.Kind == request.Marker || value.Kind == request.Literal) {
			name := values.Value{Key: words.Joined(slot.Name), IsID: values.NamesID(slot.Name)}
			found = append(found, pooled{Value: name, producer: c, slot: slot.Path})
		}
	}
	return found
}

// Root returns the folder that the guesses name files in.
func (s *Set) Root() string { return s.world.Roots[0] }
