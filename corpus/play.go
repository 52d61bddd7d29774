package corpus

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/record"
)

// Play is one request, and what the stage must hold for it.
type Play struct {
	// Slot and Technique are set for a probe, and Marks for a control.
	Slot, Technique string
	Marks           []record.Mark
	// Aim is as in record.Step.
	Aim string
	// Arguments are for EntryPoint.Request.
	Arguments map[string]any
	Items     []Item

	values, markers map[string]string
}

// Names for the parts of a probe come before those of the slots.
const (
	nameLink = iota
	nameDecoy
	nameBelow
	nameDeep
	nameFirstSlot
)

// draft is a play in the making.
type draft struct {
	*Play
	control *Control
	world   *World
	step    int
	slots   []slot
}

func (c *Control) draft(w *World, step int) *draft {
	d := &draft{&Play{values: map[string]string{}, markers: map[string]string{}}, c, w, step, c.shape().slots}
	for i, s := range d.slots {
		if c.slots[s.path].marked() {
			d.markers[s.path] = w.Name(step, nameFirstSlot+i)
		}
	}
	for _, s := range d.slots {
		held := c.slots[s.path]
		d.values[s.path] = held.text
		if held.marked() {
			d.values[s.path] = spell(held.form, w.Roots[0], d.markers[s.path]+held.ending)
		}
	}
	return d
}

// spell writes the path dir/name, where a relative one starts from dir.
func spell(f form, dir, name string) string {
	whole := strings.TrimSuffix(dir, "/") + "/" + name
	switch f {
	case absolute:
		return whole
	case rootless:
		return whole[1:]
	case fileURI:
		return fileURIOf("", whole)
	default:
		return name
	}
}

func fileURIOf(host, file string) string {
	return "file://" + host + (&url.URL{Path: file}).EscapedPath()
}

// layout returns where a slot leads, or is expected to.
func (c *Control) layout(w *World, slot string) string {
	held := c.slots[slot]
	if held.layout != "" {
		return held.layout
	}
	return path.Join(w.Roots[0], placeholder(slot)+held.ending)
}

func (p *Play) expand(layout string) string {
	return placeholders.ReplaceAllStringFunc(layout, func(text string) string { return p.markers[text[1:len(text)-1]] })
}

// generalise is the reverse of expand.
func (p *Play) generalise(file string) string {
	for slot, marker := range p.markers {
		file = strings.ReplaceAll(file, marker, placeholder(slot))
	}
	return file
}

// plantSamples lays out what the slots lead to, except those that pass through
// the slot named but.
func (d *draft) plantSamples(but string) {
	var samples []Item
	for _, s := range d.slots {
		held, layout := d.control.slots[s.path], d.control.layout(d.world, s.path)
		if held.marked() && (held.object != ObjectAbsent || held.layout != "") && !strings.Contains(layout, placeholder(but)) {
			samples = append(samples, Item{Path: d.expand(layout), Object: held.object, Ending: held.ending})
		}
	}
	d.Items = append(d.Items, outermostFirst(samples)...)
}

func outermostFirst(items []Item) []Item {
	slices.SortStableFunc(items, func(a, b Item) int { return len(a.Path) - len(b.Path) })
	return items
}

func (d *draft) finish() Play {
	d.Arguments, _ = d.control.fill(func(s slot) string {
		value := d.values[s.path]
		if held := d.control.slots[s.path]; held.form == sameAs {
			value = d.values[held.text]
		}
		if d.control.escaped {
			value = url.PathEscape(value)
		}
		return value
	})
	return *d.Play
}

// Play returns the control's request for the step with this ID.
func (c *Control) Play(w *World, step int) Play {
	d := c.draft(w, step)
	d.plantSamples("")
	for _, s := range d.slots {
		if marker, ok := d.markers[s.path]; ok {
			d.Marks = append(d.Marks, record.Mark{
				Slot: s.path, Marker: marker, Path: s.takesPath() && !strings.HasSuffix(s.path, secondItem), File: c.requiresFile(s),
			})
		}
	}
	return d.finish()
}
