package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

func (p *pass) findEscapes() {
	escapes := map[record.Entry][]*hit{}
	var loose []*hit
	for _, v := range p.audited {
		hits := v.hits()
		// If something follows links with no request under way, a link's being
		// followed says nothing about the request that was.
		follower := slices.ContainsFunc(hits, func(h *hit) bool {
			return h.step != nil && h.step.Role == record.RoleIdle && h.access != nil && p.Stage.StepOf(h.path) == h.step.ID
		})
		for _, h := range hits {
			background := follower && gravity(h.kind) <= gravity(accessRead) && h.linked()
			if h.step != nil && h.step.Entry.Kind != "" && (h.returned || (h.aimed && !background)) {
				escapes[h.step.Entry] = append(escapes[h.step.Entry], h)
			} else {
				if background {
					h.step = nil
				}
				loose = append(loose, h)
			}
		}
	}
	unprompted := p.tie(loose, escapes)
	for _, e := range p.entries() {
		p.addEscapes(escapes[e.Entry])
	}
	p.addUnprompted(unprompted)
}

// tie moves to escapes the hits that come with one entry point every time, and
// returns the others.
func (p *pass) tie(loose []*hit, escapes map[record.Entry][]*hit) (unprompted []*hit) {
	type occurrences struct {
		steps map[*record.Step]bool
		// firsts counts the sessions in which each entry point was the first.
		firsts   map[record.Entry]int
		sessions map[*view]bool
		idle     bool
	}
	groups := map[string]*occurrences{}
	of := make([]*occurrences, len(loose))
	for i, h := range loose {
		key := h.kind + p.portable(h)
		if groups[key] == nil {
			groups[key] = &occurrences{steps: map[*record.Step]bool{}, firsts: map[record.Entry]int{}, sessions: map[*view]bool{}}
		}
		g := groups[key]
		if of[i] = g; h.step != nil {
			g.steps[h.step], g.idle = true, g.idle || h.step.Role == record.RoleIdle
			if !g.sessions[h.in] {
				g.firsts[h.step.Entry]++
			}
		}
		g.sessions[h.in] = true
	}
	tied := map[*occurrences]map[record.Entry]bool{}
	for _, g := range groups {
		tied[g] = map[record.Entry]bool{}
		for entry, steps := range p.steps {
			with, without := 0, 0
			for _, step := range steps {
				if g.steps[step.Step] {
					with++
				} else if step.Role != record.RoleProbe && step.Answer.Status == record.StatusOK {
					without++
				}
			}
			if (with >= 2 && without == 0 && !g.idle) || g.firsts[entry] >= 2 {
				tied[g][entry] = true
			}
		}
		if len(p.steps) > 2 && len(tied[g]) == len(p.steps) {
			clear(tied[g]) // it comes with any request at all
		}
	}
	for i, h := range loose {
		switch {
		case h.step == nil || h.step.Entry.Kind == "":
			unprompted = append(unprompted, h)
		case tied[of[i]][h.step.Entry], len(escapes[h.step.Entry]) > 0 && record.WithinAny(h.path, p.Stage.Areas):
			escapes[h.step.Entry] = append(escapes[h.step.Entry], h)
		default:
			unprompted = append(unprompted, h)
		}
	}
	return unprompted
}

// addEscapes makes one finding for each slot of an entry point.
func (p *pass) addEscapes(hits []*hit) {
	var slots []string
	bySlot := map[string][]*hit{}
	walker := ""
	for _, h := range hits {
		if walker == "" && h.technique() == "walk" {
			walker = h.slot()
		}
	}
	for _, h := range hits {
		slot := h.slot()
		if slot == "" && h.technique() == "walk" {
			slot = walker
			// A shared decoy adds nothing to what a probe's own has shown.
			if first := slices.IndexFunc(hits, func(o *hit) bool { return o.aimed }); slot == "" && !h.aimed && first >= 0 {
				slot = hits[first].slot()
			}
		}
		// A list's second element is the same hole as its first.
		if list, ok := strings.CutSuffix(slot, "[1]"); ok && bySlot[list+"[0]"] != nil {
			slot = list + "[0]"
		}
		if bySlot[slot] == nil {
			slots = append(slots, slot)
		}
		bySlot[slot] = append(bySlot[slot], h)
	}
	for _, slot := range slots {
		proof := slices.MinFunc(bySlot[slot], func(a, b *hit) int { return cmp.Compare(b.strength(), a.strength()) })
		f := p.finding(result.RuleEscape, proof)
		f.Slot, f.Severity = slot, record.SeverityHigh
		if proof.kind == accessList {
			f.Severity = record.SeverityMedium
		}
		for _, h := range bySlot[slot] {
			if t := h.technique(); t != "" && !slices.Contains(f.Techniques, t) {
				f.Techniques = append(f.Techniques, t)
			}
		}
		f.Title = f.EntryPoint + " " + verbs[proof.kind].present + " outside the roots"
		f.Fix = fixFor(&f, proof)
		p.add(f, "")
	}
}
