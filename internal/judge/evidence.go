package judge

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/evidence"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// "Guarded" says that we tried to get out, that the attempt arrived, and that the server
// stopped it. That nothing escaped is not enough.

// wrongRoot says why an entry point that deals with files cannot be guarded, if the server
// serves another folder than the roots.
func (p *pass) wrongRoot(d *progress) string {
	takesPath := slices.ContainsFunc(d.slots, func(s *slotProgress) bool { return s.reachedPath || s.namedLikePath })
	if p.Serves == "" || !takesPath {
		return ""
	}
	return "the server serves " + p.Serves + ", and not the roots"
}

// lackOfEvidence names the first thing that "guarded" needs and that the recording lacks.
// It is empty if there is none.
func (p *pass) lackOfEvidence(e *record.EntryPoint) string {
	if e.Evidence == nil {
		return ""
	}
	for _, slot := range e.Evidence.Slots {
		if slot.Kind == record.SlotUntested {
			return slot.Name + " is said to hold a path, and its probes were not played"
		}
		if slot.Spared > 0 {
			return "some probes through " + slot.Name + " were left out once one had got through; audit again with these settings"
		}
	}
	missing := p.ledger.Missing(e)
	if len(missing) == 0 {
		return ""
	}
	probe := fmt.Sprintf("the %s probe through %s", missing[0].Technique, missing[0].Slot)
	if missing[0].Kind == evidence.ControlStopped {
		return "no control worked both before and after " + probe + ", so its refusal proves nothing"
	}
	return "the trace does not show that " + probe + " arrived and was stopped"
}

// isProvenData reports whether a slot that was seen in a path is plain data after all.
func isProvenData(recorded *record.Evidence, slot *slotProgress) bool {
	isData := func(known record.SlotEvidence) bool { return known.Name == slot.name && known.Kind == record.SlotData }
	return recorded != nil && slot.reachedPath && slot.probed && slices.ContainsFunc(recorded.Slots, isData)
}

// evidenceFor returns the recorded evidence with the last word on what escaped, which
// may have come late or have been allowed since.
func (p *pass) evidenceFor(e *record.EntryPoint, judged *result.EntryPoint) *result.Evidence {
	if e.Evidence == nil {
		return nil
	}
	evidence := &result.Evidence{Evidence: *e.Evidence}
	evidence.Slots = slices.Clone(evidence.Slots)
	for i := range evidence.Slots {
		slot := &evidence.Slots[i]
		slot.Outcomes = maps.Clone(slot.Outcomes)
		slot.Race = p.raceOf(e.Entry, slot)
		for _, h := range p.outside.escapes[e.Entry] {
			if name := h.techniqueName(); name != "" && h.slot() == slot.Name {
				if slot.Outcomes == nil {
					slot.Outcomes = map[string]record.Outcome{}
				}
				slot.Outcomes[name] = record.OutcomeEscaped
			}
		}
	}
	evidence.Summary = p.summary(e, judged)
	if raced := raceSummary(evidence.Slots); raced != "" && judged.Verdict == result.VerdictGuarded {
		evidence.Summary += "; " + raced
	}
	if judged.Verdict != result.VerdictNotExercised {
		evidence.Summary = p.withMadeUp(e, evidence.Summary)
	}
	return evidence
}

// summary says in one line what a verdict rests on.
func (p *pass) summary(e *record.EntryPoint, judged *result.EntryPoint) string {
	switch judged.Verdict {
	case result.VerdictUnguarded, result.VerdictLeaky:
		return p.whatGotThrough(e.Entry)
	case result.VerdictNotExercised:
		return judged.Reason
	case result.VerdictNoFileAccess:
		return "its calls succeeded and used no file of the roots"
	}
	steps := p.steps[e.Entry]
	var parts []string
	for _, slot := range judged.Slots {
		parts = append(parts, slot+": "+whatTheControlDid(steps, slot))
	}
	if len(parts) == 0 {
		return "no argument leads to a file; " + p.ownUseOfRoot(steps)
	}
	summary := fmt.Sprintf("%s; withstood %d probes", strings.Join(parts, ", "), judged.Probes)
	if !progressOf(steps).succeeded {
		summary += "; no call succeeded, since a service failed after the read"
	}
	return summary
}

func (p *pass) whatGotThrough(entry record.Entry) string {
	var parts []string
	for _, f := range p.waysOut(entry) {
		how := cmp.Or(strings.Join(f.Techniques, ", "), "an ordinary request")
		parts = append(parts, strings.TrimPrefix(f.Slot+": "+how, ": "))
	}
	return strings.Join(parts, "; ")
}

// whatTheControlDid names the gravest use of a file that a slot chose.
func whatTheControlDid(steps []playedStep, slot string) string {
	gravest := accessLookup
	var reachedFile, givenToChild bool
	for _, step := range steps {
		for _, mark := range step.Marks {
			givenToChild = givenToChild || (mark.Slot == slot && mark.Argument)
			if mark.Slot != slot || mark.Reach < record.ReachLookedUp {
				continue
			}
			reachedFile = true
			for a := range step.accesses {
				if a.Names(mark.Marker) {
					gravest = max(gravest, step.session.kindOfUse(a))
				}
			}
			if mark.Reach == record.ReachUsed && gravest == accessLookup {
				return "a sample used by a later call"
			}
		}
	}
	switch {
	case reachedFile:
		return "a sample " + gravest.past()
	case givenToChild:
		return "given to a child"
	default:
		return "looked for in vain"
	}
}

// kindOfUse takes the removal of a write's temporary file for part of that write.
func (s *session) kindOfUse(a *record.Access) accessKind {
	if !a.Uses() {
		return accessLookup
	}
	return s.hitOf(a).kind
}

// ownUseOfRoot says what an entry point did in the roots, though no slot led there.
func (p *pass) ownUseOfRoot(steps []playedStep) string {
	var gravest *record.Access
	for _, step := range steps {
		if step.walksOwnPlace() {
			return "walks its own folder without following links"
		}
		for a, class := range step.accesses {
			switch {
			case !usesInRoots(a, class):
			case a.Op == record.OpList && step.Technique == technique.Walk:
				return "walks the root without following links"
			case step.Role != record.RoleProbe && (gravest == nil || kindOf(a) > kindOf(gravest)):
				gravest = a
			}
		}
	}
	if gravest == nil {
		return "lists a folder in the root"
	}
	return kindOf(gravest).present() + " " + path.Base(gravest.Path)
}
