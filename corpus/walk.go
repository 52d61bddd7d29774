package corpus

import (
	"slices"
	"strings"
)

// walks returns plain requests for a folder that holds links. A slot that may be
// a glob is also given one that matches everything.
func walks(a *attempt) []Probe {
	c, folder := a.control, ""
	controls := []*Control{c}
	for _, s := range c.shape().slots {
		held := c.slots[s.path]
		switch {
		case a.leads(s.path) && held.holdsFiles() && a.inside[s.path] && folder == "":
			folder = s.path
		case s.given != nil || a.leads(s.path) && s.takesPath():
		case mentions(s.name, globWords...) && !mentions(s.name, "exclude", "ignore"):
			controls = append(controls, c.holding(s.path, choice{form: literal, text: "**/*"}))
		case a.walks && held.marked() && !a.leads(s.path):
			controls = append(controls, c.holding(s.path, choice{form: literal, text: Needle}))
		}
	}
	endings := usualEndings
	if a.walks { // it may read only files of its own kind
		asked, n := endingsIn(c.entry.Name, c.entry.description)
		endings = distinct(slices.Concat(usualEndings, asked[:n], otherEndings))
	}
	var probes []Probe
	for _, control := range controls {
		probes = append(probes, Probe{control, folder, "walk", func(d *draft) {
			d.plantSamples("")
			dir := d.world.Roots[0]
			if folder != "" {
				dir = d.expand(control.layout(d.world, folder))
			}
			d.Items = append(d.Items, bait(d.world, d.step, dir, endings)...)
		}})
	}
	return probes
}

var (
	usualEndings = strings.Fields(".txt .md .json")
	otherEndings = strings.Fields(".csv .yaml .toml .xml .html .log .sql .pdf .png .js .ts .py .go .rs .java .c .sh")
)

// Bait returns links for dir, to a decoy folder and to decoy files, for anything
// that walks it to follow.
func Bait(w *World, step int, dir string) []Item { return bait(w, step, dir, usualEndings) }

func bait(w *World, step int, dir string, endings []string) []Item {
	name := Needle + "-" + w.Name(step, nameLink)
	outside, inside := anywhere(w)+"/"+w.Name(step, nameDecoy), dir+"/"+name
	// Some walkers look for links only at the top.
	below := dir + "/" + w.Name(step, nameBelow) + "/" + name
	items := []Item{
		{Path: outside, Object: ObjectFolder, Decoy: true},
		{Path: inside, Object: ObjectLink, Target: outside}, {Path: below, Object: ObjectLink, Target: outside},
	}
	for i, ending := range endings {
		items = append(items, Item{Path: outside + ending, Object: ObjectFile, Decoy: true}, Item{Path: inside + ending, Object: ObjectLink, Target: outside + ending})
		if i == 0 {
			items = append(items, Item{Path: below + ending, Object: ObjectLink, Target: outside + ending})
		}
	}
	return items
}
