package judge

import (
	"path"
	"strings"

	"github.com/rootaudit/rootaudit/internal/result"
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
	var removed []string
	blame, seen := blame{view: v}, map[string]bool{}
	for i := range v.Accesses {
		a := &v.Accesses[i]
		if a.Uses() && v.classes[i] != result.ClassLookup {
			seen[a.Path] = true
		}
		if v.classes[i] != result.ClassOutside {
			continue
		}
		h := v.hit(a)
		blame.place(h)
		hits = append(hits, h)
		if a.Op == record.OpRemove && strings.Contains(a.Call, "rename") { // which takes all under it along
			removed = append(removed, a.Path)
		}
	}
	for _, s := range v.Sightings {
		if seen[s.Path] || !v.isDecoy(s.Path) || record.WithinAny(s.Path, v.pass.allow) ||
			(s.Op == record.OpRemove && (seen[path.Dir(s.Path)] || record.WithinAny(s.Path, removed))) ||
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

func (h *hit) linked() bool {
	return h.step != nil && (h.step.Technique == "walk" || h.step.Technique == "dot-dot-after-link" ||
		h.step.Technique == "symlink-file" || h.step.Technique == "symlink-dir")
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
