package hint

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/search/english"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/internal/values"
	"github.com/rootaudit/rootaudit/internal/words"
)

// These guesses are what other calls have sent or answered.

// known returns what worked in a slot of this name, and what other calls offer for it.
func known(q question) []request.Value {
	e, name := q.call.Entry, q.slot.Name
	isOwn := func(v request.Value) bool { return v.Source != nil && v.Source.Entry == e }
	worked := slices.DeleteFunc(slices.Clone(q.hints.known[name]), isOwn)
	switch {
	case q.wantsNewName() && !values.NamesID(name):
		return nil
	case words.Has(name, slices.Concat(english.Prose, english.Search)...) && !values.NamesID(name):
		// Free text is never chosen from a list.
		return worked
	case e.Creates && words.Has(name, "name", "title", "label") && len(words.Of(name)) == 1:
		// What it creates needs a name of its own.
		return worked
	default:
		return slices.Concat(worked, fromPool(q.slot, q.hints.pool.suiting(e.Name, name)))
	}
}

// unknownThing matches an error about an id or a name that the server does not know.
var unknownThing = regexp.MustCompile(`(?i)not found|unknown|no such|invalid|expired|does ?n.t exist|does not exist|no \w+ (with|for|named)`)

// ids returns those that other calls have given, for a slot whose name, format
// or error says that it may want one.
func ids(q question) []request.Value {
	if !values.NamesID(q.slot.Name) && q.slot.Schema.Format != "uuid" && !unknownThing.MatchString(q.errorText) {
		return nil
	}
	asker := q.call.Entry.Name
	return fromPool(q.slot, q.hints.pool.ids(asker, q.slot.Name+" "+asker+" "+q.errorText))
}

// fromPool turns pooled values into values for a slot.
func fromPool(slot argschema.Slot, offers []pooled) (found []request.Value) {
	for _, v := range offers {
		_, notNumeric := strconv.ParseFloat(v.Text, 64)
		safe := Literals(slot, v.Text)
		switch {
		case slot.Number != "" && notNumeric != nil:
		case v.slot != "":
			found = append(found, request.Value{Kind: request.SentBefore, Source: v.producer, Text: v.slot})
		case len(safe) > 0 && safe[0].Text == v.Text:
			found = append(found, request.Value{Kind: request.AnsweredBefore, Source: v.producer, Text: v.Text, Key: v.Key})
		default:
			found = append(found, safe...)
		}
	}
	return found
}
