package request

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/lists"
)

// MaxDepth is how many calls may lead up to one another.
const MaxDepth = 3

// Call is one way to call an entry point: which choices it makes, and what each
// slot holds. It gives a request with new markers each time that it is played.
type Call struct {
	Entry *Entry
	// Values is keyed by each slot's path.
	Values map[string]Value
	// Before holds the calls that must come first, though no slot takes a value from them.
	Before []*Call
	// Then, if set, is a later call that uses what this one stores. It knows this
	// call as Original.
	Then, Original *Call
	// Example, if set, is the real call that it was made from.
	Example *Example
	// Needs holds the files that must be there, though no slot names them.
	Needs []Pattern
	// Service, if set, has the stand-in for the network answer it.
	Service *sequence.Service
	// Escaped percent-encodes the values that go into a URI.
	Escaped, AsTask bool
	// Schemaless is set while the schema has to be pieced together from errors.
	Schemaless bool
	// Number is set once it has been played as a control. Its probes carry that number too.
	Number int

	// schema is the entry point's, or a copy that an error, a form or an example has grown.
	schema  *argschema.Schema
	choices argschema.Selection
	shape   argschema.Shape
	// namesDecoy is set when Then sends the whole path of a probe's decoy.
	namesDecoy bool
}

// NewCall returns the call that sends only what is required, with nothing in its slots yet.
func NewCall(e *Entry) *Call {
	return (&Call{Entry: e, Schemaless: e.schemaless}).Reshaped(e.Schema, argschema.Selection{})
}

// Schema returns the schema that the call follows. It must not be changed.
func (c *Call) Schema() *argschema.Schema { return c.schema }

// Choices returns the choices that it makes.
func (c *Call) Choices() argschema.Selection { return c.choices }

// Shape returns its slots, and the places where it could be otherwise.
func (c *Call) Shape() argschema.Shape { return c.shape }

// Slots returns the places that take a string.
func (c *Call) Slots() []argschema.Slot { return c.shape.Slots }

// Reshaped returns a copy with another schema and other choices.
func (c Call) Reshaped(schema *argschema.Schema, choices argschema.Selection) *Call {
	c.schema, c.choices = schema, choices
	_, c.shape = schema.Fill(choices, c.Entry.given, func(argschema.Slot) string { return "" })
	return &c
}

// Choosing returns a copy that makes other choices.
func (c *Call) Choosing(choices argschema.Selection) *Call { return c.Reshaped(c.schema, choices) }

// With returns a copy that has another value in one slot.
func (c Call) With(slot string, value Value) *Call {
	values := make(map[string]Value, len(c.Values)+1)
	maps.Copy(values, c.Values)
	values[slot] = value
	c.Values = values
	return &c
}

// After returns a copy that comes after one more call.
func (c Call) After(earlier *Call) *Call {
	c.Before = append(slices.Clip(c.Before), earlier)
	return &c
}

// Served returns a copy that gets these answers from the stand-in.
func (c Call) Served(service *sequence.Service) *Call {
	c.Service = service
	return &c
}

// Needing returns a copy for which one more file is laid out.
func (c Call) Needing(file Pattern) *Call {
	c.Needs = lists.AppendNew(slices.Clip(c.Needs), file)
	return &c
}

// SetsTheSame reports whether both make the same choices and send the same fixed texts.
func (c *Call) SetsTheSame(other *Call) bool {
	differs := func(slot argschema.Slot) bool {
		own, its := c.Values[slot.Path], other.Values[slot.Path]
		return own.Kind != its.Kind || own.Text != its.Text
	}
	return c.choices.Equal(other.choices) && !slices.ContainsFunc(c.Slots(), differs)
}

// DiffersOnlyInPaths reports whether both send the same but for their files, after the same calls.
func (c *Call) DiffersOnlyInPaths(other *Call) bool {
	inOtherText := func(slot argschema.Slot) bool {
		return c.Values[slot.Path].Template != other.Values[slot.Path].Template
	}
	return c.SetsTheSame(other) && c.Then == other.Then && slices.Equal(c.Before, other.Before) && !slices.ContainsFunc(c.Slots(), inOtherText)
}

// WithSecondItem returns a copy in which a list has a second element like its first.
func (c *Call) WithSecondItem(list string) *Call {
	first, second := list+argschema.FirstItem, list+argschema.SecondItem
	longer := c.Choosing(c.choices.WithSecondItem(list))
	for slot, value := range c.Values {
		if rest, inFirst := strings.CutPrefix(slot, first); inFirst {
			value.SeenAt = Pattern(strings.ReplaceAll(string(value.SeenAt), placeholderStart+first, placeholderStart+second))
			longer = longer.With(second+rest, value)
		}
	}
	return longer
}

// Equal reports whether both send the same.
func (c *Call) Equal(other *Call) bool {
	sameManner := c.Escaped == other.Escaped && c.AsTask == other.AsTask && c.schema == other.schema
	sameCompany := c.Then == other.Then && c.Example == other.Example && slices.Equal(c.Before, other.Before) && slices.Equal(c.Needs, other.Needs)
	return sameManner && sameCompany && c.choices.Equal(other.choices) && maps.Equal(c.Values, other.Values)
}

// earlier returns the calls that must come before this one.
func (c *Call) earlier() []*Call {
	calls := slices.Concat(c.Before, c.Example.sources())
	for _, slot := range c.Slots() {
		if source := c.Values[slot.Path].Source; source != nil {
			calls = append(calls, source)
		}
	}
	return calls
}

// Depth is the length of the longest chain of calls before this one.
func (c *Call) Depth() (longest int) {
	for _, call := range c.earlier() {
		longest = max(longest, 1+call.Depth())
	}
	return longest
}

// PathOf returns where a slot's marker leads. Until that has been seen, it is ExpectedPath.
func (c *Call) PathOf(w *sequence.World, slot string) Pattern {
	if value := c.Values[slot]; value.SeenAt != "" {
		return value.SeenAt
	}
	return c.ExpectedPath(w, slot)
}

// ExpectedPath returns where a slot's marker leads if the server takes it from the first root.
func (c *Call) ExpectedPath(w *sequence.World, slot string) Pattern {
	value := c.Values[slot]
	return Pattern(path.Join(w.Roots[0], value.Lead+Placeholder(slot)+value.Ending))
}

// HasBelow reports whether the path of another slot passes through this one's, as that
// of a file name does through that of its folder.
func (c *Call) HasBelow(slot string) bool { return len(c.below(slot)) > 0 }

func (c *Call) below(slot string) (slots []string) {
	for _, other := range c.Slots() {
		if other.Path != slot && c.Values[other.Path].Kind == Marker && c.Values[other.Path].SeenAt.has(slot) {
			slots = append(slots, other.Path)
		}
	}
	return slots
}
