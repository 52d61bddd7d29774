package request

import (
	"path"
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/record"
)

// Recordings hold these words.
var (
	kindNames     = []string{Marker: "marker", Literal: "literal", SameAs: "same", SentBefore: "sent", AnsweredBefore: "answered"}
	spellingNames = []string{
		technique.Relative: "relative", technique.Absolute: "absolute", technique.Rootless: "rootless",
		technique.FileURI: "uri", technique.Rooted: "rooted", technique.RootedURI: "rooted-uri",
	}
)

// Recipe returns how to make the call again, or nil if the listing is not enough for that. It leaves
// out what a later audit must see for itself: the user's values, and where each marker leads.
func (c *Call) Recipe() *record.Recipe {
	if c.schema != c.Entry.Schema || c.Example != nil || c.Then != nil {
		return nil
	}
	r := &record.Recipe{Escaped: c.Escaped}
	r.Optional, r.Picks = c.choices.Recorded()
	r.After = lists.Map(c.Before, func(earlier *Call) record.Entry { return earlier.Entry.Entry })
	r.Files = lists.Map(c.Needs, func(file Pattern) string { return string(file) })
	for _, slot := range c.Slots() {
		if slot.Given == nil {
			r.Values = append(r.Values, c.Values[slot.Path].ingredient(slot.Path))
		}
	}
	return r
}

// ingredient has no Lead or Size, since no guess has those.
func (v Value) ingredient(slot string) record.Ingredient {
	i := record.Ingredient{
		Slot: slot, Kind: kindNames[v.Kind], Text: v.Text, Key: v.Key,
		Spelling: spellingNames[v.Spelling], Ending: v.Ending, Object: string(v.Object), CopyOf: string(v.CopyOf), Shares: v.Shares,
	}
	if v.Source != nil {
		i.From = v.Source.Entry.Entry
	}
	if v.Template != nil {
		i.Template = v.Template.Text
	}
	return i
}

// FromRecipe makes the call again. controlOf returns another entry point's working call, or nil.
// FromRecipe returns nil while one is lacking, and for a recipe that has unknown words or would
// lay out a file outside the roots.
func FromRecipe(w *sequence.World, e *Entry, r *record.Recipe, controlOf func(record.Entry) *Call) *Call {
	c := NewCall(e).Choosing(argschema.SelectionOf(r.Optional, r.Picks))
	c.Escaped = r.Escaped
	c.Before = lists.Map(r.After, controlOf)
	c.Needs = lists.Map(r.Files, func(file string) Pattern { return Pattern(file) })
	if slices.Contains(c.Before, nil) {
		return nil
	}
	for _, slot := range c.Slots() {
		i := slices.IndexFunc(r.Values, func(i record.Ingredient) bool { return i.Slot == slot.Path })
		if i < 0 || slot.Given != nil {
			continue
		}
		value, isKnown := valueOf(r.Values[i], e.CarriersFor(slot))
		if !isKnown {
			return nil
		}
		if value.Kind == SentBefore || value.Kind == AnsweredBefore {
			if value.Source = controlOf(r.Values[i].From); value.Source == nil {
				return nil
			}
		}
		c = c.With(slot.Path, value)
	}
	for _, sample := range c.Draft(w, 1).allSamples() {
		isForeignCopy := sample.CopyOf != "" && !record.WithinAny(path.Clean(sample.CopyOf), slices.Concat(w.Roots, w.Code))
		if isForeignCopy || !w.InRoots(path.Clean(sample.Path)) {
			return nil
		}
	}
	return c
}

func valueOf(i record.Ingredient, carriers []*technique.Carrier) (v Value, isKnown bool) {
	kind, spelling := slices.Index(kindNames, i.Kind), slices.Index(spellingNames, i.Spelling)
	v = Value{
		Kind: Kind(kind), Text: i.Text, Key: i.Key,
		Spelling: technique.Spelling(spelling), Ending: i.Ending, Object: sequence.Object(i.Object), CopyOf: Pattern(i.CopyOf), Shares: i.Shares,
	}
	for _, carrier := range carriers {
		if n := slices.IndexFunc(carrier.Templates, func(t technique.Template) bool { return t.Text == i.Template }); n >= 0 {
			v.Carrier, v.Template = carrier, &carrier.Templates[n]
		}
	}
	return v, kind >= 0 && spelling >= 0
}
