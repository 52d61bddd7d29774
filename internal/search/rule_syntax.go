package search

import (
	"path"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/english"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/internal/words"
)

// syntax probes each slot that may hold a pattern or a command line with that language's own ways
// out. It does not wait for a marker to reach a path: a library may compare each part of a pattern
// with a listing.
func syntax(b *board, h *history) (jobs []job) {
	for _, l := range h.lines {
		for _, slot := range l.slots {
			if words.Has(slot.Name, english.Exclude...) || h.escapedByText(slot.Path) {
				continue
			}
			for _, carrier := range slot.carriers {
				control := l.controlIn(carrier, slot)
				if carrier.Syntax == technique.PathSlot || !control.TouchedAnything() {
					continue
				}
				k := key{rule: "syntax", of: h, line: l.lineID, slot: slot.Path, text: carrier.Name}
				probes := syntaxProbes(b.world, control, slot.Path, carrier)
				if len(probes) > 0 {
					// It goes last in its tier, since a plainer escape makes it needless.
					head := jobHead{key: k, tier: Rest, rank: 1}
					jobs = append(jobs, &probing{jobHead: head, batch: &batch{control: control}, given: probes})
				}
			}
		}
	}
	return jobs
}

// escapedByText reports whether a slot got out with no link to help it.
func (h *history) escapedByText(slot string) bool {
	needsNoLink := func(name string) bool { return technique.Find(name).Kind != technique.KindLink }
	return h.escapes[slot] != nil && slices.ContainsFunc(h.escapes[slot].techniques, needsNoLink)
}

// controlIn returns the first of the calls that got furthest with a slot in a language.
func (l *line) controlIn(carrier *technique.Carrier, slot seenSlot) *attempt.Attempt {
	best := slot.in
	for _, a := range l.attempts {
		if a.Call.Values[slot.Path].Carrier != carrier {
			continue
		}
		isFirst := best.Call.Values[slot.Path].Carrier != carrier && a.OK && a.TouchedAnything()
		if isFirst || a.Slot(slot.Path).Reach > best.Slot(slot.Path).Reach {
			best = a
		}
	}
	return best
}

func syntaxProbes(w *sequence.World, control *attempt.Attempt, slot string, carrier *technique.Carrier) []probe {
	d := control.Call.With(slot, request.Value{Carrier: carrier}).Draft(w, 1)
	aim := &technique.Aim{World: w, Step: d.Step, Base: w.Roots[0], Marker: d.Markers[slot], Object: sequence.File}
	if folderSlot, _ := walksOf(w, control); folderSlot != "" && folderSlot != slot {
		aim.Base = d.Expand(control.Call.PathOf(w, folderSlot))
	}
	value := control.Call.Values[slot]
	if value.SeenAt != "" && value.EndsPath(slot) {
		aim.Base = path.Dir(d.Expand(value.SeenAt))
	}
	if value.Carrier == carrier && value.Template != nil && carrier.Syntax == technique.CommandSlot {
		aim.Program, _, _ = strings.Cut(value.Template.Text, " ")
		aim.Spelling, aim.Object = value.Spelling, value.Template.Object
	}
	return inCore(d.Probes(slot, carrier.Syntax, aim, false))
}
