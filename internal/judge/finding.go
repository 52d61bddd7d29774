package judge

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

const (
	// timelineLength is the most accesses that a finding's timeline shows.
	timelineLength = 12
	// idBytes is how much of a hash makes a finding's id.
	idBytes = 5

	blindSpotNote = "only a separate watch on the decoys saw this, so the tracer has a blind spot here: " +
		"a call that it does not know, a path rewritten during the call, or a lost event"
)

// emptyDraft has the lists that are never null in the JSON report.
func emptyDraft() draft {
	return draft{Finding: result.Finding{Techniques: []string{}, Process: []string{}}}
}

// draftFrom returns the parts of a finding that its proof gives.
func draftFrom(proof *hit) draft {
	f := emptyDraft()
	f.Access = proof.kind.String()
	f.Path = proof.path
	f.Detail = detailOf(proof)
	f.Proof = placeOf(proof)
	if proof.sentTo != "" {
		f.Detail += ", and sent to " + proof.sentTo
	}
	if proof.returned {
		f.Detail += ", and returned to the client"
	}
	if proof.sentTo == "" && proof.step != nil && len(proof.step.Served) > 0 {
		f.Detail += ", with made-up answers from " + proof.session.pass.hostOf(proof.step.Served[0])
	}
	if proof.onlyWitnessed {
		f.BlindSpot = blindSpotNote
	}
	if proof.step != nil {
		f.EntryPoint = proof.step.Entry.Name
		f.EntryPointKind = proof.step.Entry.Kind
		f.Request = proof.step.Request
	}
	if proof.access == nil {
		return f
	}
	f.Stack = slices.Clone(proof.session.pass.Inside.StackOf(proof.access))
	f.Timeline = proof.session.timeline(proof.access, proof.step)
	f.Asked = askedPath(proof.access, f.Timeline)
	for _, process := range proof.session.Chain(proof.access.Process) {
		if name := policy.Program(&process); name != "env" {
			f.Process = append(f.Process, name)
			f.Commands = append(f.Commands, process.Args)
		}
	}
	return f
}

// draftOfServer names no entry point, since every one that uses the file would do the same.
func draftOfServer(proof *hit) draft {
	f := draftFrom(proof)
	f.EntryPoint = ""
	f.EntryPointKind = ""
	return f
}

// placeOf says which step to play again to get a hit. For a file in the roots, that
// is the step that laid it out.
func placeOf(h *hit) result.Proof {
	s := h.session
	proof := result.Proof{Session: s.Session, Step: h.step}
	a := h.access
	if a == nil {
		return proof
	}
	if owner := s.Step(s.pass.Stage.StepOf(a.Path)); !h.aimed && callsEntryPoint(owner) && s.inRoots(a.Path, a.Step) {
		proof.Step = owner
	}
	proof.AtStartUp = s.isBeforeFirstStep(a.Time)
	return proof
}

// detailOf says what happened to a hit's file, and when if that was not during
// its step.
func detailOf(h *hit) string {
	a := h.access
	happened := h.kind.past()
	switch {
	case a == nil:
		return happened
	case a.Errno != "":
		return "tried, and failed with " + a.Errno
	case a.Op == record.OpWatch:
		return "watched"
	case h.step == nil || a.Step == h.step.ID:
		return happened
	case a.Step == noStep && a.Time < h.step.Start:
		return happened + " at start-up"
	case a.Time > h.step.End:
		return happened + " " + howMuchLater(h)
	default:
		return happened
	}
}

// howMuchLater says when an access was made that came after its step.
func howMuchLater(h *hit) string {
	if during := h.session.Step(h.access.Step); callsEntryPoint(during) && during.Entry != h.step.Entry && during.Role == record.RoleSupport {
		return "during a later call of " + during.Entry.Name
	}
	return "after the answer"
}

// askedPath returns the path as the server spelled it. A call on a descriptor goes
// by the path that last opened the file.
func askedPath(a *record.Access, timeline []result.Moment) string {
	if a.Asked != "" {
		return a.Asked
	}
	for _, moment := range slices.Backward(timeline) {
		if moment.Path == a.Path && moment.Asked != "" {
			return moment.Asked
		}
	}
	return ""
}

// timeline returns the accesses that led up to last, which is blamed on a step or
// on none.
func (s *session) timeline(last *record.Access, blamed *record.Step) []result.Moment {
	start := s.Accesses[0].Time
	if blamed != nil && blamed.Start <= last.Time {
		start = blamed.Start
	}
	var moments []result.Moment
	for _, i := range s.accessesOfStep[last.Step] {
		a := &s.Accesses[i]
		if a.Time > last.Time {
			break
		}
		if !s.leadsUpTo(last, a, s.classes[i]) {
			continue
		}
		moment := result.Moment{After: max(0, a.Time-start), Call: a.Call, Asked: a.Asked, Path: a.Path, Errno: a.Errno, Class: s.classes[i]}
		if chain := s.Chain(a.Process); len(chain) > 0 {
			moment.Program = policy.Program(&chain[len(chain)-1])
		}
		moments = append(moments, moment)
		if len(moments) > timelineLength {
			moments = moments[1:]
		}
	}
	return moments
}

// leadsUpTo reports whether an access belongs in the timeline of last: it started
// a program, it was outside, or it was a step along the same path.
func (s *session) leadsUpTo(last, a *record.Access, class result.Class) bool {
	if class == result.ClassOutside || (a.Op == record.OpExec && a.Errno == "") {
		return true
	}
	onStage := class == result.ClassInside || s.isDecoy(a.Path)
	return onStage && (record.Within(last.Path, a.Path) || record.Within(last.Asked, a.AskedPath()))
}

// finish makes a finding of a rule's draft, and decides whether it fails the run.
func (p *pass) finish(r *rule, d draft) result.Finding {
	f := d.Finding
	f.Rule = r.ID
	f.IDParts = idParts(r, d)
	f.ID = hashID(p.server.Name, f.IDParts)
	f.ID = cmp.Or(p.server.IDs[f.ID], f.ID)
	f.Severity = cmp.Or(f.Severity, r.severity)
	p.weighForHost(&f)
	f.Fix = cmp.Or(f.Fix, r.fix)
	f.Accepted = p.options.acceptanceOf(&f)
	f.Fails = p.options.fails(&f)
	f.Techniques = technique.GravestFirst(f.Techniques)
	f.Planted = p.plantedFor(&f)
	f.Reproduce = p.reproduce(&f)
	f.Variables = p.server.Variables
	return f
}

// findingID is what users accept a finding by, so it must never change.
func findingID(server string, r *rule, d draft) string { return hashID(server, idParts(r, d)) }

func idParts(r *rule, d draft) []string {
	parts := []string{string(r.ID)}
	if !r.idFromSubjectAlone {
		parts = append(parts, d.EntryPoint, string(d.EntryPointKind), d.Slot, cmp.Or(d.gravest.String(), d.Access))
	}
	return append(parts, d.subject)
}

func hashID(server string, parts []string) string {
	sum := sha256.Sum256([]byte(server + "\x00" + strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:idBytes])
}
