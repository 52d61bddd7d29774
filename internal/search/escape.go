package search

import (
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/evidence"
	"github.com/rootaudit/rootaudit/record"
)

// Once a slot is proven to lead outside, a further probe is played only if it could change
// the finding: its gravest access, which is part of its id, its fix, or the kinds of fault that
// a user accepts.

// provenEscape is what has certainly got through one slot.
type provenEscape struct {
	techniques []string
	gravest    sequence.Impact
}

// hasEscaped reports whether the entry point's verdict is settled.
func (h *history) hasEscaped() bool { return len(h.escapes) > 0 }

// addEscape takes in a probe that used its decoy, unless that may have been background work.
func (b *board) addEscape(h *history, p probe, seen *sequence.Observation) {
	isDecoy := func(a *record.Access) bool { return evidence.UsedDecoy(&b.world.Stage, seen.Main.ID, a) }
	gravest := sequence.Gravest(seen.Accesses, isDecoy)
	byNewChild := slices.ContainsFunc(seen.Accesses, func(a record.Access) bool {
		return isDecoy(&a) && slices.ContainsFunc(seen.Processes, func(child record.Process) bool { return child.ID == a.Process })
	})
	// An indexer may follow a link while the request that names it is refused.
	mayBeBackground := p.Technique.Link && gravest <= sequence.Read && !seen.ReturnedDecoy && !byNewChild
	// These two break other rules than escape.
	isOtherRule := p.Technique.Name == technique.HardLink || p.Technique.Name == technique.FixedLink
	if gravest == sequence.Untouched || mayBeBackground || isOtherRule {
		return
	}
	escape := h.escapes[p.slot()]
	if escape == nil {
		escape = new(provenEscape)
		h.escapes[p.slot()] = escape
		b.options.Escaped(h.Entry.Entry, p.slot(), p.Technique.Name)
	}
	escape.gravest = max(escape.gravest, gravest)
	if !slices.Contains(escape.techniques, p.Technique.Name) {
		escape.techniques = append(escape.techniques, p.Technique.Name)
	}
}

// listsArea reports whether a whole decoy area was listed. The judge counts that, though it is no decoy.
func listsArea(w *sequence.World, seen *sequence.Observation) bool {
	return slices.ContainsFunc(seen.Accesses, func(a record.Access) bool { return a.Op == record.OpList && slices.Contains(w.Areas, a.Path) })
}

// noteWalk remembers a slot that takes no pattern for everything.
func (h *history) noteWalk(p probe, seen *sequence.Observation) {
	lists := func(a record.Access) bool { return a.Op == record.OpList }
	if p.patternIn != "" && !seen.OK() && !slices.ContainsFunc(seen.Accesses, lists) {
		h.refusedPatterns = append(h.refusedPatterns, p.patternIn)
	}
}

// spares reports whether a probe could add nothing to what has escaped.
func (h *history) spares(p probe) bool {
	escape := h.escapes[p.slot()]
	if escape == nil || p.slot() == "" {
		return false
	}
	return slices.Contains(h.refusedPatterns, p.patternIn) || escape.makesNeedless(p)
}

func (e *provenEscape) makesNeedless(p probe) bool {
	t := p.Technique
	switch {
	case e.couldGetGraver(p):
		return false
	case slices.Contains(e.techniques, t.Name):
		return true
	case t.Name == technique.Walk:
		// A walk that follows links needs a fix of its own.
		return false
	case p.inVariant:
		isCovered := technique.Covers(technique.KindsOf(e.techniques), t.Kind)
		return isCovered && !technique.MoreBasic(t.Name, technique.FixFor(e.techniques).Name)
	case t.For != technique.PathSlot || t.Name == technique.HardLink:
		return false
	}
	// The plainest way of each kind of fault is still played, to show how far the escape goes.
	// One that names a whole folder is not, since the server must be started again after it.
	showsMore := p.Decisive && t.ShowsBasicFault() && p.MainStep().Aim == ""
	return !showsMore && slices.ContainsFunc(e.techniques, technique.ShowsNoCheck)
}

// couldGetGraver reports whether a probe's control did more to its file than any escape
// has done, or whether the probe may make a file where none was made yet.
func (e *provenEscape) couldGetGraver(p probe) bool {
	if p.compared != nil && p.compared.Slot(p.slot()).Impact > e.gravest {
		return true
	}
	aimsAtNewFile := slices.ContainsFunc(p.MainStep().Layout, func(item sequence.Item) bool {
		return item.Decoy && (item.Object == sequence.Absent || item.Object == sequence.Nothing)
	})
	return aimsAtNewFile && e.gravest < sequence.Written
}
