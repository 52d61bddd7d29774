package corpus

import (
	"fmt"
	"maps"
	"regexp"
)

// Control is one way to call an entry point: which of its optional parts are sent,
// and what each slot holds. It gives a new request each time that it is played.
type Control struct {
	entry *EntryPoint
	with  map[string]bool
	pick  map[string]int
	slots map[string]choice
	// escaped percent-encodes the values that go into a URI.
	escaped bool
}

// form is how a slot's value is written.
type form int

const (
	relative form = iota
	absolute
	rootless // absolute, where the slash before it is already there
	fileURI
	literal // choice.text itself
	sameAs  // the value of the slot that choice.text names
)

// choice is what a slot holds. In the forms of a path, that is a marker.
type choice struct {
	form form
	text string
	// object is what stands where the value leads, and ending follows the marker.
	object Object
	ending string
	// layout is the path that the value was seen to become, with placeholders
	// for the markers in it.
	layout string
}

func (c choice) marked() bool { return c.form < literal }

func (c choice) holdsFiles() bool { return c.object == ObjectFolder || c.object == ObjectRepository }

func placeholder(slot string) string { return "\x01" + slot + "\x02" }

var placeholders = regexp.MustCompile("\x01[^\x02]*\x02")

func (c *Control) clone() *Control {
	return &Control{c.entry, maps.Clone(c.with), maps.Clone(c.pick), maps.Clone(c.slots), c.escaped}
}

func (c *Control) holding(slot string, value choice) *Control {
	changed := c.clone()
	changed.slots[slot] = value
	return changed
}

func (c *Control) key() string { return fmt.Sprint(c.with, c.pick, c.slots, c.escaped) }
