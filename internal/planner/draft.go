package planner

import (
	"net/url"
	"path"
	"strings"

	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/sequence"
	"github.com/rootaudit/rootaudit/internal/technique"
	"github.com/rootaudit/rootaudit/record"
)

// Request is a Sequence, and the arguments of its main step.
type Request struct {
	sequence.Sequence
	Arguments map[string]any
}

// draft is a control with its markers named. Controls and probes are made from it.
type draft struct {
	control *Control
	world   *sequence.World
	// step is the number of the main step, which the markers hold.
	step  int
	slots []argschema.Slot
	// markers is keyed by each slot's path.
	markers map[string]string
}

// draft names the markers for a Sequence whose first step has this number.
func (c *Control) draft(w *sequence.World, first int) *draft {
	d := &draft{control: c, world: w, step: first + c.entry.request.stepsBefore(), slots: c.slots(), markers: map[string]string{}}
	for i, slot := range d.slots {
		if c.contents[slot.Path].kind == marker {
			d.markers[slot.Path] = w.Name(d.step, technique.FirstMarker+i)
		}
	}
	return d
}

// Request returns the control as a Sequence.
func (c *Control) Request(w *sequence.World) Request {
	d := c.draft(w, 1)
	main := sequence.Step{Role: record.RoleControl, Layout: d.samples("")}
	for _, slot := range d.slots {
		if name, ok := d.markers[slot.Path]; ok {
			main.Marks = append(main.Marks, record.Mark{
				Slot:   slot.Path,
				Marker: name,
				Path:   takesPath(slot) && !strings.HasSuffix(slot.Path, argschema.SecondItem),
				File:   c.entry.requiresFile(slot),
			})
		}
	}
	return d.request(main, nil)
}

// with returns a request that has a technique's layout and value for one slot.
func (d *draft) with(main sequence.Step, slot string, layout technique.Layout) Request {
	if layout.Value == "" {
		main.Layout = append(d.samples(""), layout.Items...)
		return d.request(main, nil)
	}
	main.Layout = append(d.samples(slot), layout.Items...)
	return d.request(main, map[string]string{slot: layout.Value})
}

// request fills in the main step. aimed holds the values that replace the control's.
func (d *draft) request(main sequence.Step, aimed map[string]string) Request {
	c := d.control
	arguments, _ := c.entry.schema.Fill(c.selection, c.entry.given, func(slot argschema.Slot) string {
		source := slot.Path
		if held := c.contents[source]; held.kind == sameAs {
			source = held.text
		}
		value, isAimed := aimed[source]
		if !isAimed {
			value = d.value(source)
		}
		if c.escaped {
			return url.PathEscape(value)
		}
		return value
	})
	main.Entry = c.entry.Entry
	main.Control = c.number
	return Request{Sequence: sequence.Of(c.entry.request.steps(main, arguments)...), Arguments: arguments}
}

// value returns what the control sends in a slot.
func (d *draft) value(slot string) string {
	held := d.control.contents[slot]
	if held.kind != marker {
		return held.text
	}
	return held.spelling.Write(d.world.Roots[0], d.markers[slot]+held.ending)
}

// samples returns what the slots lead to, except those that pass through one slot.
func (d *draft) samples(except string) (items []sequence.Item) {
	for _, slot := range d.slots {
		held := d.control.contents[slot.Path]
		pattern := d.control.pathOf(d.world, slot.Path)
		// A name for the server to create needs its folder, once that is known.
		hasPlace := held.object != sequence.Absent || held.seenAt != ""
		if held.kind == marker && hasPlace && !pattern.has(except) {
			items = append(items, sequence.Item{Path: d.expand(pattern), Object: held.object, Ending: held.ending})
		}
	}
	return sequence.OutermostFirst(items)
}

// expand puts the markers into a pattern.
func (d *draft) expand(pattern pathPattern) string {
	return placeholders.ReplaceAllStringFunc(string(pattern), func(found string) string {
		return d.markers[strings.Trim(found, placeholderStart+placeholderEnd)]
	})
}

// generalise is the reverse of expand.
func (d *draft) generalise(file string) pathPattern {
	for slot, name := range d.markers {
		file = strings.ReplaceAll(file, name, placeholder(slot))
	}
	return pathPattern(file)
}

// aim describes, for the techniques, what the server makes of a slot's value.
func (d *draft) aim(slot string) *technique.Aim {
	c := d.control
	held := c.contents[slot]
	before, after := c.pathOf(d.world, slot).around(slot)
	base, prefix := path.Split(d.expand(before))
	aim := &technique.Aim{
		World:    d.world,
		Step:     d.step,
		Spelling: held.spelling,
		Base:     path.Clean(base),
		Prefix:   prefix,
		Marker:   d.markers[slot],
		Ending:   held.ending,
		Added:    strings.TrimPrefix(d.expand(after), held.ending),
		Object:   held.object,
	}
	for _, other := range c.below(d.world, slot) {
		_, rest := c.pathOf(d.world, other).around(slot)
		aim.Below = append(aim.Below, sequence.Item{Path: d.expand(rest), Object: c.contents[other].object, Ending: c.contents[other].ending})
	}
	return aim
}
