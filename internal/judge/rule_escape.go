package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

var escapeRule = rule{
	RuleDescription: result.RuleDescription{
		ID:    result.RuleEscape,
		Title: "An entry point reaches files outside the roots",
		Help: "Resolve each path, links included, refuse it unless it lies in a root, and use the resolved path. " +
			"Walk folders without following links, and keep a child process's arguments from being read as options or by a shell.",
		CWE: 22,
	},
	severity:        record.SeverityHigh,
	blockable:       true,
	checkEntryPoint: findEscapes,
}

// findEscapes makes one finding for each slot through which an entry point got out.
func findEscapes(p *pass, e *record.EntryPoint) []draft {
	var drafts []draft
	for slot, hits := range groupBySlot(p.outside.escapes[e.Entry]).all {
		proof := bestProof(hits)
		f := draftFrom(proof)
		f.Slot = slot
		f.Title = f.EntryPoint + " " + proof.kind.present() + " outside the roots"
		f.gravest = gravestKind(hits)
		if f.gravest == accessList {
			f.Severity = record.SeverityMedium
		}
		if !proof.returned && proof.step.Answer.Status == record.StatusError {
			f.Detail += ", though the answer was an error"
		}
		for _, h := range hits {
			if name := h.techniqueName(); name != "" {
				f.Techniques = lists.AppendNew(f.Techniques, name)
			}
		}
		f.Proof.Others = proofPerTechnique(hits)
		f.Fix = escapeFix(&f.Finding, hits)
		if place := p.soleBaseOf(e.Entry, slot); place != "" {
			f.Fix = technique.FixInBase(f.Fix, p.forReader(place))
		}
		describeCarrier(&f, proof)
		drafts = append(drafts, f)
	}
	// Which slot was probed first depends on the number of processes.
	slices.SortFunc(drafts, func(a, b draft) int { return strings.Compare(a.Slot, b.Slot) })
	return drafts
}

// describeCarrier mends the title and the fix of an escape whose path stood inside other text.
func describeCarrier(f *draft, proof *hit) {
	played, ok := sequence.Recorded(proof.step)
	if !ok || !proof.aimed || played.MainStep().Carrier == "" {
		return
	}
	carrier := technique.FindCarrier(played.MainStep().Carrier)
	if carrier.Runs != "" {
		f.Title = fmt.Sprintf("%s runs the caller's %s, and so %s outside the roots", f.EntryPoint, carrier.Runs, proof.kind.present())
	}
	f.Fix = cmp.Or(carrier.Fix, f.Fix)
}

// groupBySlot groups the hits of one entry point so that each fault is told once.
func groupBySlot(hits []*hit) *groups[string, *hit] {
	walkedSlot := slotOfWalk(hits)
	firstAimed := slices.IndexFunc(hits, func(h *hit) bool { return h.aimed })
	walksUnaimed := walkedSlot == "" && slices.ContainsFunc(hits, func(h *hit) bool { return h.aimed && h.techniqueName() == technique.Walk })
	walks := walksUnaimed || walkedSlot != ""
	bySlot := new(groups[string, *hit])
	for _, h := range secondElementsLast(hits, (*hit).slot) {
		slot := h.slot()
		if h.followedLinkInText() && (walksUnaimed || (walks && technique.Find(h.techniqueName()).For == technique.PatternSlot)) {
			// A pattern that names a link follows it as the pattern for everything does.
			continue
		}
		cameUpon := !h.aimed && h.session.pass.inDecoyArea(h.path)
		if slot == "" && (cameUpon || h.techniqueName() == technique.Walk) {
			slot = walkedSlot
			// A shared decoy adds nothing to what a probe's own has shown.
			if slot == "" && !h.aimed && firstAimed >= 0 {
				slot = hits[firstAimed].slot()
			}
		}
		// A list's second element is the same fault as its first.
		if first := strings.Replace(slot, "[1]", "[0]", 1); bySlot.has(first) {
			slot = first
		}
		bySlot.add(slot, h)
	}
	return bySlot
}

// secondElementsLast returns a copy in which a list's second element comes after its first,
// whichever was probed first.
func secondElementsLast[T any](items []T, slotOf func(T) string) []T {
	return slices.SortedStableFunc(slices.Values(items), func(a, b T) int {
		return strings.Count(slotOf(a), "[1]") - strings.Count(slotOf(b), "[1]")
	})
}

// followedLinkInText reports whether the path stood inside other text, and got out by a link.
func (h *hit) followedLinkInText() bool {
	played, ok := sequence.Recorded(h.step)
	return ok && played.MainStep().Carrier != "" && technique.Find(h.techniqueName()).Link
}

// slotOfWalk returns the first slot through which a walk got out, or "".
func slotOfWalk(hits []*hit) string {
	for _, h := range hits {
		if h.techniqueName() == technique.Walk && h.slot() != "" {
			return h.slot()
		}
	}
	return ""
}

// escapeFix names the most basic check that is missing, and what that alone would
// leave open.
func escapeFix(f *result.Finding, hits []*hit) string {
	if len(f.Techniques) == 0 {
		return grantFix(hits)
	}
	basic := technique.FixFor(f.Techniques)
	linksUnresolved := slices.ContainsFunc(f.Techniques, func(name string) bool { return technique.Find(name).NeedsUnresolvedLink })
	childWalks := slices.Contains(f.Techniques, technique.Walk) && len(f.Process) > 1
	switch {
	case basic.Name == technique.SiblingPrefix && linksUnresolved:
		return basic.Fix + ", and resolve every link before that"
	case basic.Name != technique.Walk && childWalks:
		return basic.Fix + "; and do not let " + f.Process[len(f.Process)-1] + " follow links"
	default:
		return basic.Fix
	}
}
