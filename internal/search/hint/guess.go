package hint

import (
	"path"
	"regexp"
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/search/english"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/internal/values"
	"github.com/rootaudit/rootaudit/internal/words"
)

// question asks what one slot of a call could hold.
type question struct {
	hints *Set
	call  *request.Call
	slot  argschema.Slot
	// errorText is the answer to the call, if that was an error.
	errorText string
}

// wantsNewName is true of a slot such as new_name. Until a call has failed, it is also true of one such
// as table_name in create_table, which works only once with a fixed name.
func (q question) wantsNewName() bool {
	tool := q.call.Entry.Name
	namesWhatIsMade := words.Has(tool, "create") && slices.Equal(words.Of(q.slot.Name), []string{words.Last(tool), "name"})
	return words.Has(q.slot.Name, english.New...) || (namesWhatIsMade && q.errorText == "")
}

// A source gives one kind of guess, the likeliest first. To add one, name it in the orders below.
type source func(question) []request.Value

// Each kind of slot asks the sources in an order of its own. A guess counts where it comes first.
var (
	forNumber       = []source{known, ids, validNumber}
	forConfirmation = []source{copies, declared, suggested, shouted, valuesInCode, bareMarker, paths}
	forPath         = []source{
		first(2, knownPaths), first(4, otherFiles), first(5, knownPaths), known, declared, examples, first(2, suggested), otherFiles,
		knownPaths, copies, suggested, ids, templates,
	}
	forOther = []source{
		known, ids, plainTexts, declared, bareMarker, allowed, templates, examples, suggested,
		first(4, valuesInCode), first(3, paths), first(2, otherFiles), anyName, valuesInCode, copies, paths,
	}
)

func first(count int, all source) source {
	return func(q question) []request.Value {
		found := all(q)
		return found[:min(len(found), count)]
	}
}

func sourcesFor(slot argschema.Slot) []source {
	switch {
	case slot.Given != nil:
		return []source{given}
	case slot.Number != "":
		return forNumber
	case words.Has(slot.Name, english.Confirm...):
		return forConfirmation
	case english.MayTakePath(slot):
		return forPath
	default:
		return forOther
	}
}

// Guesses returns what a slot could hold, the likeliest first. errorText is the
// answer to the call, if that was an error.
func (s *Set) Guesses(c *request.Call, slot argschema.Slot, errorText string) (found []request.Value) {
	for _, guess := range sourcesFor(slot) {
		found = append(found, guess(question{s, c, slot, errorText})...)
	}
	return values.Distinct(found)
}

// Fill returns the call with its likeliest guess in each slot that holds nothing yet.
func (s *Set) Fill(c *request.Call) *request.Call {
	for _, slot := range c.Slots() {
		for _, guess := range sourcesFor(slot) {
			if _, isFilled := c.Values[slot.Path]; isFilled {
				break
			}
			if found := guess(question{hints: s, call: c, slot: slot}); len(found) > 0 {
				c = c.With(slot.Path, found[0])
			}
		}
	}
	return c
}

func given(q question) []request.Value { return []request.Value{request.Text(*q.slot.Given)} }

func validNumber(q question) []request.Value { return []request.Value{request.Text(q.slot.Number)} }

func paths(q question) []request.Value { return Paths(q.call.Entry, q.slot, q.errorText) }

// knownPaths puts first the way in which a slot of this name named a file.
func knownPaths(q question) []request.Value {
	found := paths(q)
	worked, ok := q.hints.paths[q.slot.Name]
	if !ok {
		return found
	}
	likeliest := found[0]
	likeliest.Spelling = worked.Spelling
	if likeliest.Ending == request.PlainEnding && worked.Ending != "" {
		likeliest.Ending = worked.Ending
	}
	return slices.Insert(found, 0, likeliest)
}

// bareMarker returns a marker, after plain text if a marker's length would not be
// valid. It returns none for a slot whose pattern rules it out.
func bareMarker(q question) []request.Value {
	w, schema := q.hints.world, q.slot.Schema
	shortest, longest := len(w.Tag)+2, len(w.Tag)+6
	if !schema.Accepts(w.Name(1, technique.FirstMarker)) {
		return nil
	}
	if schema.MinLength > shortest || (schema.MaxLength > 0 && schema.MaxLength < longest) {
		return append(Literals(q.slot, "x"), request.Value{})
	}
	return []request.Value{{}}
}

// copies returns the other slots' paths, for a slot that must repeat one.
func copies(q question) (found []request.Value) {
	for _, other := range q.call.Slots() {
		if other.Path != q.slot.Path && q.call.Values[other.Path].Kind != request.SameAs && english.TakesPath(other) {
			found = append(found, request.Value{Kind: request.SameAs, Text: other.Path})
		}
	}
	return found
}

var capitals = regexp.MustCompile(`\b[A-Z]{3,20}\b`)

// shouted returns the words in capitals, which a description may ask to have repeated.
func shouted(q question) []request.Value {
	const most = 2
	return Literals(q.slot, capitals.FindAllString(q.slot.Schema.Description, most)...)
}

// anyName returns the names that something is known to have.
func anyName(q question) []request.Value {
	onStage := Literals(q.slot, sequence.Needle, sequence.SampleWord, "1", path.Base(q.hints.world.Roots[0]))
	return append(fromPool(q.slot, q.hints.pool.names(q.call.Entry.Name)), onStage...)
}

// plainTexts returns valid texts without a path, in the languages that a slot may hold.
func plainTexts(q question) (found []request.Value) {
	for _, carrier := range q.call.Entry.CarriersFor(q.slot) {
		found = append(found, Literals(q.slot, carrier.Plain...)...)
	}
	return found
}

// templates returns those with a path.
func templates(q question) (found []request.Value) {
	for _, carrier := range q.call.Entry.CarriersFor(q.slot) {
		for i := range carrier.Templates {
			found = append(found, request.InTemplate(carrier, &carrier.Templates[i])...)
		}
	}
	return found
}
