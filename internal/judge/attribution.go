package judge

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/record"
)

// attribution divides the outside hits of a pass between the rules escape and
// unprompted.
type attribution struct {
	// escapes holds the hits that each entry point is answerable for.
	escapes map[record.Entry][]*hit
	// throughFixedLinks holds those that only a link in the place of a fixed file led to.
	throughFixedLinks []*hit
	// unprompted holds those that no entry point is.
	unprompted []*hit
	// followsLinksWhileIdle is set if the server did so in any session.
	followsLinksWhileIdle bool
}

// attribute decides which entry point, if any, is answerable for each outside hit.
// A hit is an entry point's if its request aimed at the file, if its answer contained
// the file's content, or if the two are correlated: the hit keeps coming with calls of
// that entry point.
func (p *pass) attribute() attribution {
	found := attribution{escapes: map[record.Entry][]*hit{}}
	var undecided []*hit
	for _, s := range p.audited {
		hits := s.outsideHits()
		// If the server follows links with no request under way, then a link's being
		// followed says nothing about the request that was.
		followsLinksWhileIdle := slices.ContainsFunc(hits, (*hit).followedIdleLink)
		found.followsLinksWhileIdle = found.followsLinksWhileIdle || followsLinksWhileIdle
		for _, h := range hits {
			if h.aimed && h.step.Technique == technique.FixedLink {
				found.throughFixedLinks = append(found.throughFixedLinks, h)
				continue
			}
			inBackground := followsLinksWhileIdle && h.readsThroughPlantedLink()
			if callsEntryPoint(h.step) && (h.gotOut() || (h.aimed && !inBackground)) {
				found.addEscape(h)
				continue
			}
			if inBackground {
				h.step = nil
			}
			undecided = append(undecided, h)
		}
	}

	correlated := p.correlate(undecided)
	for i, h := range undecided {
		switch {
		case !callsEntryPoint(h.step):
			found.unprompted = append(found.unprompted, h)
		case correlated[i][h.step.Entry]:
			found.addEscape(h)
		case len(found.escapes[h.step.Entry]) > 0 && p.inDecoyArea(h.path):
			// An entry point that is known to escape also explains the other decoys
			// that were reached during its calls.
			found.addEscape(h)
		default:
			found.unprompted = append(found.unprompted, h)
		}
	}
	for entry, escapes := range found.escapes {
		found.escapes[entry] = withoutNeighboursDoing(escapes)
	}
	return found
}

func (a *attribution) addEscape(h *hit) {
	a.escapes[h.step.Entry] = append(a.escapes[h.step.Entry], h)
}

// followedIdleLink reports whether the hit is the use of a link that an idle step
// planted. No request ever named such a link.
func (h *hit) followedIdleLink() bool {
	if h.step == nil || h.step.Role != record.RoleIdle || h.access == nil {
		return false
	}
	return h.session.pass.Stage.StepOf(h.path) == h.step.ID
}

// readsThroughPlantedLink reports whether an indexer or watcher could have made
// the hit, by following the link that its step planted in the root.
func (h *hit) readsThroughPlantedLink() bool {
	if h.step == nil || h.kind > accessRead {
		return false
	}
	return technique.Find(h.step.Technique).Link
}

// withoutNeighboursDoing leaves out what a step only repeated. If the ordinary value of one
// slot leads outside, it does so in the probes of every other slot too, and those are not to blame.
func withoutNeighboursDoing(escapes []*hit) []*hit {
	type use struct {
		path string
		kind accessKind
	}
	useOf := func(h *hit) use {
		tag := h.session.pass.Stage.Tag
		return use{strings.ReplaceAll(h.path, tag+strconv.Itoa(h.step.ID), tag), h.kind}
	}
	slotOf := map[use]string{}
	for _, h := range escapes {
		// Only a control's marks tell whose value a path was.
		if h.step.Role == record.RoleControl && h.slot() != "" && h.slot() != h.step.Slot {
			slotOf[useOf(h)] = h.slot()
		}
	}
	return slices.DeleteFunc(escapes, func(h *hit) bool {
		slot, isOrdinary := slotOf[useOf(h)]
		return isOrdinary && h.slot() != slot
	})
}
