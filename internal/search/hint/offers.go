package hint

import (
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/english"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/internal/values"
)

// A server tells more about its arguments in its answers than in its schema.

// noteOffers keeps the values that an answer names for an argument.
func (s *Set) noteOffers(a *attempt.Attempt) {
	const most = 12
	offer := func(name string, texts []string) {
		// An answer may repeat the names of earlier calls, and those choose no code.
		texts = lists.Filter(texts, func(text string) bool { return !strings.Contains(text, s.world.Tag) })
		if len(texts) > 0 {
			key := argument{a.Call.Entry, name}
			all := values.Distinct(append(s.offered[key], texts...))
			s.offered[key] = all[:min(len(all), most)]
		}
	}
	if a.OK && a.Any((*attempt.Slot).UsedFile) {
		// The answer may be the content of a file.
		return
	}
	for _, choice := range a.Call.Shape().Choices {
		offer(choice.Name, values.AskedFor(a.Answer, choice.Name))
	}
	for _, slot := range a.Call.Slots() {
		offer(slot.Name, values.AskedFor(a.Answer, slot.Name))
		result := a.Slot(slot.Path)
		if a.Blames(slot.Path, slot.Name) && !result.ReachedPath() && !english.TakesPath(slot) {
			offer(slot.Name, values.Choices(strings.ReplaceAll(values.Message(a.Answer), result.Sent, "")))
		}
	}
}

// suggested returns the values that answers, the error and the description put forward.
func suggested(q question) []request.Value {
	heard := slices.Concat(q.hints.offered[argument{q.call.Entry, q.slot.Name}], values.Suggested(q.errorText))
	q.hints.noteSuggested(heard)
	about := q.slot.Schema.Description
	return Literals(q.slot, slices.Concat(heard, values.Suggested(about), values.Choices(about))...)
}

// allowed returns the values of an enum that only the description declares.
func allowed(q question) []request.Value {
	return Literals(q.slot, values.Allowed(q.slot.Schema.Description)...)
}

// examples returns those that the error and the descriptions show, for a call that has failed.
func examples(q question) []request.Value {
	if q.errorText == "" {
		return nil
	}
	heard := values.Examples(q.errorText, q.slot.Name)
	q.hints.noteSuggested(heard)
	return Literals(q.slot, slices.Concat(heard, values.Examples(q.slot.Schema.Description, q.slot.Name), values.Examples(q.call.Entry.Description, q.slot.Name))...)
}

// noteSuggested remembers the values that a server gave us to send. Shorter ones than
// a key could be are nearly always words of the server's own.
func (s *Set) noteSuggested(texts []string) {
	const shortestKey = 8
	for _, text := range texts {
		if len(text) >= shortestKey {
			s.suggested[text] = true
		}
	}
}

// Named returns the values that a description or an answer names for a slot, as an enum would.
func (s *Set) Named(e *request.Entry, slot argschema.Slot) []request.Value {
	texts := s.offered[argument{e, slot.Name}]
	s.noteSuggested(texts)
	if !english.MayTakePath(slot) {
		texts = slices.Concat(texts, values.Choices(slot.Schema.Description), values.AskedFor(e.Description, slot.Name))
	}
	return Literals(slot, texts...)
}
