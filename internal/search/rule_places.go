package search

import (
	"slices"

	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/request"
)

// places puts a link wherever a working control went that depends on a slot's value, or that a
// listing found. It also has each path slot name other things, to see where the server goes then.
func places(_ *board, h *history) (jobs []job) {
	known := shapes{}
	// A line that got no further may still have gone elsewhere, as a listing does once it has entries.
	for _, l := range h.allLines {
		if l.repeatsCore() {
			continue
		}
		head := func(rule string, a *attempt.Attempt, slot string) jobHead {
			return jobHead{key: key{rule: rule, of: h, line: l.lineID, call: a.Call, slot: slot}, tier: Rest}
		}
		for _, a := range l.attempts {
			if !a.OK {
				continue
			}
			if added := known.add(a.Places); len(added) > 0 {
				jobs = append(jobs, &linkPlaces{jobHead: head("places", a, ""), control: a, places: added})
			}
		}
		for _, batch := range l.batches {
			for _, t := range batch.targets {
				if a := batch.control; t.isNew && slices.Contains(h.lines, l) && a.OK && a.Slot(t.slot).InRoot && !h.lacksCheck(t.slot) {
					jobs = append(jobs, &linkPlaces{jobHead: head("other places", a, t.slot), control: a})
				}
			}
		}
	}
	return jobs
}

// lacksCheck reports whether a slot has escaped in a way that shows it to have no check at all.
func (h *history) lacksCheck(slot string) bool {
	escape := h.escapes[slot]
	return escape != nil && slices.ContainsFunc(escape.techniques, technique.ShowsNoCheck)
}

// shapes holds those of the places that need no further probe.
type shapes map[attempt.Shape]bool

// add returns the places that are new. It leaves those of a fixed name to the rule fixed.
func (s shapes) add(places []attempt.Place) (added []attempt.Place) {
	for _, place := range places {
		if place.Target != technique.FixedFile && !s[place.Shape()] {
			s[place.Shape()] = true
			added = append(added, place)
		}
	}
	return added
}

// placeProbes returns the call as it is, with a link at a place.
func placeProbes(p *player, c *request.Call, place attempt.Place) []probe {
	d := c.Draft(p.world, 1)
	probes := inCore(d.Probes(place.Slot, place.Target, &technique.Aim{World: p.world, Step: d.Step, Place: place.Place}, false))
	if place.IsFolder && place.Target != technique.StoredPath {
		for _, each := range probes {
			technique.MoveBehindLink(each.MainStep().Layout, place.Path)
		}
	}
	return probes
}
