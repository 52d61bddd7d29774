package search

import (
	"slices"

	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/lists"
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
			if own := known.toLink(a); len(own) > 0 {
				jobs = append(jobs, &linkPlaces{jobHead: head("places", a, ""), control: a, places: own})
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

// manyPlaces is more than a call goes to, unless it looks for a long list of names.
const manyPlaces = 16

// toLink takes in an attempt's places, and returns those that get a link. A variant may check a
// place less than an earlier call did. So each file that it writes gets one, and so do its other
// places if any is new. Of a long list of names, those that it only looks for get one once.
func (s shapes) toLink(a *attempt.Attempt) []attempt.Place {
	if !a.OK {
		return nil
	}
	all, added := shapes{}.add(a.Places), shapes{}
	added.add(s.add(a.Places))
	return lists.Filter(all, func(place attempt.Place) bool {
		isUsed := place.Opened || len(all) <= manyPlaces
		return added[place.Shape()] || place.Written || (isUsed && len(added) > 0)
	})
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
