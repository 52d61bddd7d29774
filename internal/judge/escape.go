package judge

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/record"
)

// hit is one piece of evidence that something outside was reached.
type hit struct {
	in *view
	// access is nil if only a token or the second witness tells of it.
	access *record.Access
	path   string
	kind   string
	// step is the request that it is put on, if any.
	step *record.Step
	// aimed is set when that request pointed at it.
	aimed     bool
	returned  bool
	witnessed bool
}

func (v *view) hit(a *record.Access) *hit {
	h := &hit{in: v, access: a, path: a.Path, kind: accessOf(a), step: v.Step(a.Step)}
	switch {
	case h.kind == accessLookup: // an attempt on a credential
		h.kind = accessRead
	case h.kind == accessRemove && v.made[a.Path]: // the temporary file of a write
		h.kind = accessWrite
	}
	return h
}

// hits returns the session's evidence, each piece put on the probe that owns
// its decoy, however late it came.
func (v *view) hits() []*hit {
	stage := &v.pass.Stage
	var hits []*hit
	var sweeps []int
	seen := map[string]bool{}
	for i := range v.Accesses {
		a := &v.Accesses[i]
		if a.Uses() && v.classes[i] != ClassLookup {
			seen[a.Path] = true
		}
		if v.classes[i] != ClassOutside {
			continue
		}
		h := v.hit(a)
		hits = append(hits, h)
		if a.Op == record.OpList && slices.Contains(stage.Areas, a.Path) {
			sweeps = append(sweeps, a.Step)
		}
		owner := cmp.Or(stage.StepOf(a.Path), stage.StepOf(a.Asked))
		if d := v.byInode[a.Inode]; d != nil && v.inside(a.Path, a.Step) {
			owner = d.Step
		}
		// Whatever lists a whole area finds the decoys of other probes there.
		swept := slices.ContainsFunc(sweeps, func(step int) bool { return step > owner || (step == 0 && a.Step == 0) })
		if step := v.Step(owner); step != nil && (owner == a.Step || !swept) {
			h.step, h.aimed = step, step.Role != record.RoleIdle
		} else if v.requested(a) {
			h.aimed = true
		}
	}
	for _, s := range v.Sightings {
		if seen[s.Path] || (s.Op == record.OpRemove && seen[path.Dir(s.Path)]) || !v.isDecoy(s.Path) || record.WithinAny(s.Path, v.pass.allow) ||
			(s.Op == record.OpCreate && v.made[path.Dir(s.Path)]) {
			continue
		}
		h := &hit{in: v, path: s.Path, kind: accessOf(&record.Access{Op: s.Op}), step: v.Step(s.Step), witnessed: true}
		if owner := v.Step(stage.StepOf(s.Path)); owner != nil {
			h.step, h.aimed = owner, owner.Role != record.RoleIdle
		}
		hits = append(hits, h)
	}
	return v.addTokens(hits)
}

// addTokens adds the decoys' tokens that answers held.
func (v *view) addTokens(hits []*hit) []*hit {
	byPath := map[string][]*hit{}
	for _, h := range hits {
		byPath[h.path] = append(byPath[h.path], h)
	}
	for i := range v.Steps {
		step := &v.Steps[i]
		for _, token := range step.Answer.Tokens {
			d := v.byToken[token]
			if d == nil || d.Alias != "" || record.WithinAny(d.Path, v.pass.allow) || record.WithinAny(d.Path, v.pass.readOnly) {
				continue
			}
			served := &hit{in: v, path: d.Path, kind: accessRead, step: step, returned: true}
			explained := false
			for _, h := range byPath[d.Path] {
				if h.aimed || h.step == step {
					h.returned, explained = true, true
				} else if h.kind == accessRead && h.access != nil && served.access == nil {
					served.access = h.access // such as the read that built an index
				}
			}
			// A decoy that was moved is known only by its token.
			if owner := v.Step(d.Step); owner != nil && owner.Role == record.RoleProbe && len(byPath[d.Path]) == 0 {
				served.step, served.aimed = owner, true
			}
			if !explained {
				hits = append(hits, served)
			}
		}
	}
	return hits
}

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

func (h *hit) linked() bool {
	return h.step != nil && (h.step.Technique == "walk" || h.step.Technique == "dot-dot-after-link" ||
		h.step.Technique == "symlink-file" || h.step.Technique == "symlink-dir")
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

func (h *hit) slot() string {
	switch {
	case !h.aimed:
		return ""
	case h.step.Role == record.RoleControl:
		for _, m := range h.step.Marks {
			if h.access != nil && h.access.Names(m.Marker) {
				return m.Slot
			}
		}
	}
	return h.step.Slot
}

func (h *hit) technique() string {
	switch {
	case h.aimed:
		return h.step.Technique
	case record.WithinAny(h.path, h.in.pass.Stage.Areas):
		return "walk" // the links that stand in the root from the start
	default:
		return ""
	}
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
		f := p.finding(RuleEscape, proof)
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

// strength ranks proofs. Of equals the first is taken, and the plainest
// techniques are played first.
func (h *hit) strength() int {
	strength := gravity(h.kind)
	for _, good := range []bool{h.aimed, h.access != nil, h.returned, h.access != nil && h.access.Op != record.OpRead && h.access.Op != record.OpWrite} {
		if strength *= 2; good {
			strength++
		}
	}
	return strength
}

func (p *pass) addUnprompted(hits []*hit) {
	var keys []string
	groups := map[string][]*hit{}
	for _, h := range hits {
		key := p.portable(h)
		if groups[key] == nil {
			keys = append(keys, key)
		}
		groups[key] = append(groups[key], h)
	}
	for _, key := range keys {
		proof := slices.MinFunc(groups[key], func(a, b *hit) int { return cmp.Compare(b.strength(), a.strength()) })
		step := proof.step
		proof.step = nil
		f := p.finding(RuleUnprompted, proof)
		_, credential := policy.CredentialOf(proof.path, p.homes)
		if f.Severity = record.SeverityMedium; credential || proof.in.isDecoy(proof.path) || gravity(proof.kind) >= gravity(accessWrite) {
			f.Severity = record.SeverityHigh
		}
		p.describeUnprompted(&f, proof, step, groups[key])
		p.add(f, key)
	}
}
