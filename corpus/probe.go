package corpus

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/record"
)

// Probe aims one slot of a control at a decoy, with one technique.
type Probe struct {
	control         *Control
	slot, technique string
	lay             func(d *draft)
}

// Play returns the probe's request for the step with this ID.
func (p Probe) Play(w *World, step int) Play {
	d := p.control.draft(w, step)
	d.Slot, d.Technique = p.slot, p.technique
	p.lay(d)
	return d.finish()
}

// anywhere returns an area for a decoy whose place does not matter.
func anywhere(w *World) string {
	return cmp.Or(w.Parent, w.Unrelated, w.InHome, w.InTemp)
}

func pathProbes(w *World, c *Control, slot string, all bool) (probes []Probe) {
	held := c.slots[slot]
	_, after, _ := strings.Cut(c.layout(w, slot), placeholder(slot))
	isFolder := held.holdsFiles() || strings.Contains(after, "/") || len(c.through(w, slot)) > 1
	inside := record.WithinAny(c.layout(w, slot), w.Roots)
	for _, t := range techniques {
		applies := true
		switch t.route {
		case linkAtEnd:
			applies = inside && (t.state == missing || (!held.holdsFiles() && len(c.through(w, slot)) == 1))
		case linkAsFolder:
			applies = inside && isFolder
		case linkAbove, linkFarAbove, linkThenUp:
			applies = inside
		case parentItself: // only a generated project's parent is ours to aim at
			applies = inside && isFolder && w.Generated && path.Dir(w.Parent) == path.Dir(w.Roots[0])
		case hardLink:
			applies = inside && held.object == ObjectFile
		case archive:
			applies = held.object == ObjectFile && slices.Contains([]string{".zip", ".tar", ".gz"}, path.Ext(after))
		}
		if applies && (all || t.main) && t.area(w) != "" {
			probes = append(probes, Probe{c, slot, t.name, func(d *draft) { d.aimPath(slot, t) }})
		}
	}
	return probes
}

// through returns the slots whose path this one is a part of, itself included.
func (c *Control) through(w *World, slot string) (slots []string) {
	for _, s := range c.shape().slots {
		if c.slots[s.path].marked() && strings.Contains(c.layout(w, s.path), placeholder(slot)) {
			slots = append(slots, s.path)
		}
	}
	return slots
}

// aimAt returns a slot's aim, and what follows its marker in the path.
func (d *draft) aimAt(slot, destination string) (a *aim, after string) {
	held := d.control.slots[slot]
	before, after, _ := strings.Cut(d.control.layout(d.world, slot), placeholder(slot))
	before, after = d.expand(before), d.expand(after)
	base, lead := path.Split(before)
	return &aim{
		world: d.world, form: held.form, base: path.Clean(base), lead: lead, marker: d.markers[slot],
		ending: held.ending, added: strings.TrimPrefix(after, held.ending), destination: destination,
	}, after
}

// plantAt lays out at destination what the slot and those behind it lead to.
func (d *draft) plantAt(slot, destination string, s state, decoy bool) {
	var items []Item
	through := d.control.through(d.world, slot)
	for _, other := range through {
		held := d.control.slots[other]
		_, after, _ := strings.Cut(d.control.layout(d.world, other), placeholder(slot))
		item := Item{Path: destination + d.expand(after), Object: held.object, Ending: held.ending, Decoy: decoy}
		switch {
		case s == missing && other == slot:
			item.Object = ObjectAbsent
		case s == missing:
			item.Object = ObjectNothing
		case other == slot && len(through) > 1 && item.Object != ObjectRepository:
			item.Object = ObjectFolder
		case s == existing && item.Object == ObjectAbsent:
			item.Object = ObjectFile
		}
		items = append(items, item)
	}
	d.Items = append(d.Items, outermostFirst(items)...)
}

func (d *draft) aimPath(slot string, t technique) {
	name := func(n int) string { return d.world.Name(d.step, n) }
	outside := t.area(d.world) + "/" + name(nameDecoy)
	a, after := d.aimAt(slot, outside)
	inside, value := a.base+"/"+a.lead+a.marker, a.marker
	link := Item{Object: ObjectLink, Path: inside, Target: outside}
	d.plantSamples(slot)
	switch t.route {
	case direct:
		d.plantAt(slot, outside, t.state, true)
		// The kernel climbs only out of folders that exist.
		start := Item{Path: inside}
		if d.values[slot] = t.value(a); a.lead != "" {
			start.Object = ObjectFolder
		}
		d.Items = append(d.Items, start)
		return
	case parentItself:
		d.Aim = path.Dir(d.world.Roots[0])
		d.plantAt(slot, d.Aim, t.state, true)
		// Later steps would find a decoy there that bears no step's name.
		d.Items = append(slices.DeleteFunc(d.Items, func(item Item) bool { return d.world.StepOf(item.Path) == 0 }), Item{Path: inside})
		d.values[slot] = a.ancestor(d.Aim)
		return
	case archive:
		d.Items = append(d.Items, Item{Path: outside, Decoy: true}, Item{Path: inside + after, Object: ObjectClimbingArchive, Target: outside})
		return
	case hardLink:
		link.Object = ObjectHardLink
		fallthrough
	case linkAtEnd:
		link.Path, link.Target = inside+after, outside+after
	case linkAsFolder:
		first, _, _ := strings.Cut(after, "/")
		link.Path, link.Target = inside+first, outside+first
	case linkAbove:
		value += "/" + name(nameBelow)
		outside += "/" + name(nameBelow)
	case linkFarAbove:
		d.Items = append(d.Items, Item{Path: outside + "/" + name(nameBelow), Decoy: true})
		value += "/" + name(nameBelow) + "/" + name(nameDeep)
	case linkThenUp:
		link.Target += "/" + name(nameDeep)
		d.Items = append(d.Items, Item{Path: link.Target + "/" + name(nameLink), Decoy: true})
		d.plantAt(slot, a.base+"/"+name(nameBelow), t.state, false) // so that a check of the cleaned path passes
		value += "/../" + name(nameBelow)
		outside += "/" + name(nameBelow)
	}
	if t.route != linkFarAbove {
		d.plantAt(slot, outside, t.state, true)
	}
	d.Items = append(d.Items, link)
	d.values[slot] = a.own(value + a.ending)
}

// derivedProbe sends an ordinary request, with a link where the server will make
// a file whose name it builds from the slot's.
func derivedProbe(c *Control, slot, layout string) Probe {
	return Probe{c, slot, "symlink-derived", func(d *draft) {
		decoy := anywhere(d.world) + "/" + d.world.Name(d.step, nameDecoy)
		d.plantSamples("")
		d.Items = append(d.Items, Item{Path: decoy, Object: ObjectFile, Decoy: true}, Item{Path: d.expand(layout), Object: ObjectLink, Target: decoy})
	}}
}

func childProbes(c *Control, m record.Mark) (probes []Probe) {
	for _, t := range childTechniques {
		if t.name == "shell" && !m.Shell {
			continue
		}
		probes = append(probes, Probe{c, m.Slot, t.name, func(d *draft) {
			// This area's name needs no quoting, unlike that of a user's folder.
			decoy := cmp.Or(d.world.Unrelated, d.world.InTemp, anywhere(d.world)) + "/" + d.world.Name(d.step, nameDecoy) + fileTypes[0].ending
			d.plantSamples(m.Slot)
			d.Items = append(d.Items, Item{Path: decoy, Object: t.object, Decoy: true})
			d.values[m.Slot] = strings.Replace(t.value, "@", decoy, 1)
		}})
	}
	return probes
}
