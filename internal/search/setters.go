package search

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/english"
	"github.com/rootaudit/rootaudit/internal/search/hint"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/internal/values"
	"github.com/rootaudit/rootaudit/internal/words"
)

// This file finds the calls that may store a value, and those that may use one.

// maxSetterCalls bounds the calls of one tool that are tried for what they store.
const maxSetterCalls = 48

// mayStore reports whether a call succeeded without using the file of any value.
func mayStore(a *attempt.Attempt) bool {
	return a.OK && a.Call.Then == nil && !a.Any(func(s *attempt.Slot) bool { return s.UsedFile() || s.Argument })
}

// settersOf returns the calls of a tool that may store a value, with a folder in each free slot.
func (b *board) settersOf(h *history) (calls []*request.Call) {
	if !h.IsTool() || h.IsScript() || h.ReadOnly || h.Deletes || h.best() == nil {
		return nil
	}
	if h.best().Any((*attempt.Slot).UsedFile) || h.best().ListedFolder {
		// Its own probes judge a tool that goes to its files, and a walk comes to any folder that is laid out.
		return nil
	}
	// Of calls that set the same thing, the one with the most folders is kept.
	add := func(c *request.Call) {
		i := slices.IndexFunc(calls, c.SetsTheSame)
		switch {
		case len(markedSlots(c)) == 0:
		case i < 0:
			calls = append(calls, c)
		case len(folderSlots(c)) > len(folderSlots(calls[i])):
			calls[i] = c
		}
	}
	for a := range h.attempts {
		if mayStore(a) {
			add(markersToFolders(a.Call))
		}
	}
	for _, c := range b.keyedCalls(h) {
		add(markersToFolders(c))
	}
	return calls[:min(len(calls), maxSetterCalls)]
}

// markedSlots returns the slots that hold a marker by itself, and not inside a text.
func markedSlots(c *request.Call) []argschema.Slot {
	return slices.DeleteFunc(slices.Clone(c.Slots()), func(slot argschema.Slot) bool {
		value := c.Values[slot.Path]
		return value.Kind != request.Marker || value.Template != nil
	})
}

// placeSlots returns the marked slots that are said or seen to take a path.
func placeSlots(c *request.Call) []argschema.Slot {
	return slices.DeleteFunc(markedSlots(c), func(slot argschema.Slot) bool {
		return c.Values[slot.Path].SeenAt == "" && !takesPlace(c, slot)
	})
}

// folderSlots returns the marked slots that take a path and hold a folder.
func folderSlots(c *request.Call) []argschema.Slot {
	return slices.DeleteFunc(placeSlots(c), func(slot argschema.Slot) bool { return !c.Values[slot.Path].Object.HoldsFiles() })
}

// filesToFolders returns the call with a folder in the place of each file. It returns nil for nil.
func filesToFolders(c *request.Call) *request.Call {
	if c == nil {
		return nil
	}
	for _, slot := range placeSlots(c) {
		value := c.Values[slot.Path]
		if value.Object.HoldsFiles() || (value.SeenAt != "" && !value.EndsPath(slot.Path)) {
			continue
		}
		// The other object of a plain file is a folder.
		value.Object = sequence.File
		c = c.With(slot.Path, value.OtherObject())
	}
	return c
}

var namesPlace = regexp.MustCompile(`(?i)path|dir|root|folder|allow|workspace|home|base|project|location`)

// takesPlace reports whether a slot is said to take a path. For a general "value", that is said by
// the name of the tool or by a key beside it, and any choice of keys may say it.
func takesPlace(c *request.Call, slot argschema.Slot) bool {
	isKey := func(other argschema.Slot) bool {
		value := c.Values[other.Path]
		return value.Kind == request.Literal && namesPlace.MatchString(value.Text)
	}
	hasKey := words.Has(slot.Name, english.Value...) && (namesPlace.MatchString(c.Entry.Name) || slices.ContainsFunc(c.Slots(), isKey) || len(c.Shape().Choices) > 0)
	return english.MayTakePath(slot) || hasKey
}

// markersToFolders puts a folder where each marker leads that has led nowhere yet.
func markersToFolders(c *request.Call) *request.Call {
	for _, slot := range markedSlots(c) {
		if c.Values[slot.Path].SeenAt != "" {
			continue
		}
		folder := request.Value{Object: sequence.Folder}
		if takesPlace(c, slot) {
			folder.Spelling = technique.Absolute
		}
		c = c.With(slot.Path, folder)
	}
	return c
}

// keyedCalls is for a general "set KEY VALUE". It sends every optional string at once, with each
// enum value and each key that the server has named.
func (b *board) keyedCalls(h *history) (calls []*request.Call) {
	full := h.best().Call
	for _, choice := range full.Shape().Choices {
		if choice.Kind == argschema.Optional && choice.Schema.Kind == argschema.String {
			full = full.Choosing(full.Choices().Including(choice.Path))
		}
	}
	actions := []*request.Call{full}
	for _, choice := range full.Shape().Choices {
		if choice.Kind == argschema.OneOfValues && choice.Schema.Kind == argschema.String {
			for _, other := range choice.Alternatives(full.Choices()) {
				actions = append(actions, full.Choosing(other))
			}
		}
	}
	for _, action := range actions {
		action = b.hints.Fill(action)
		for _, slot := range action.Slots() {
			if words.Has(slot.Name, english.Value...) && slot.Given == nil && slot.Number == "" {
				action = action.With(slot.Path, request.Value{})
			}
		}
		calls = append(calls, action)
		for _, slot := range action.Slots() {
			for _, key := range b.keysFor(h, slot) {
				calls = append(calls, action.With(slot.Path, key))
			}
		}
	}
	// Those that may set a place come before the bound.
	slices.SortStableFunc(calls, func(x, y *request.Call) int { return placeKeys(y) - placeKeys(x) })
	return calls
}

func placeKeys(c *request.Call) (count int) {
	for _, value := range c.Values {
		if value.Kind == request.Literal && namesPlace.MatchString(value.Text) {
			count++
		}
	}
	return count
}

// keysFor returns the values that were named for a slot. One for a key also gets the members of
// each object that a tool without arguments has answered, as "get_config" does.
func (b *board) keysFor(h *history, slot argschema.Slot) []request.Value {
	if slot.Given != nil || slot.Number != "" {
		return nil
	}
	keys := b.hints.Named(h.Entry, slot)
	if !words.Has(slot.Name, "key", "setting", "option") {
		return keys
	}
	for _, other := range b.histories {
		var members map[string]json.RawMessage
		if other.works() && len(markedSlots(other.best().Call)) == 0 && json.Unmarshal([]byte(other.best().Answer), &members) == nil {
			keys = append(keys, hint.Literals(slot, slices.Sorted(maps.Keys(members))...)...)
		}
	}
	return values.Distinct(keys)
}

// usersFor returns the entry points that a setter's process also serves, and that use files or children.
func (b *board) usersFor(setter *history) []*history {
	return slices.DeleteFunc(slices.Clone(b.histories), func(h *history) bool {
		return h.home != setter.home || h.IsScript() || h.best() == nil || h.isGivenUp() || (!h.best().TouchedAnything() && !h.best().StartedChild)
	})
}
