package judge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/advice"
	"github.com/rootaudit/rootaudit/internal/failure"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/quote"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/internal/values"
	"github.com/rootaudit/rootaudit/record"
)

// causeOfFailure says why an entry point was not exercised, as far as the recording shows.
// unreached holds the hosts that its calls tried in vain.
func (p *pass) causeOfFailure(e *record.EntryPoint, d *progress, unreached []string) failure.Cause {
	var cause failure.Cause
	if step, found := p.stuckCall(e, d); found && d.unanswered == nil {
		cause = p.evidenceOfCall(e, step, unreached).Cause()
	} else if len(unreached) > 0 {
		cause = failure.Cause{Kind: failure.Network, Names: unreached[:1]}
	}
	switch {
	case cause.Kind == failure.Network:
		// More time would not bring it.
		return cause
	case d.unanswered != nil && d.unanswered.Answer.TimedOut:
		return failure.Cause{Kind: failure.Timeout}
	case d.unanswered != nil:
		return failure.Cause{}
	case e.Bound == record.BoundTime:
		return failure.Cause{Kind: failure.MaxTime}
	case e.Bound == record.BoundSize && len(e.Wanted) > 0:
		return failure.Cause{Kind: failure.Variants, Names: e.Wanted}
	case cause.Kind == failure.Unknown && d.succeeded && d.unusedFileSlot() != "":
		return failure.Cause{Kind: failure.Slot, Names: []string{d.unusedFileSlot()}}
	default:
		return cause
	}
}

// stuckCall returns the call that shows best what held an entry point back. If others
// succeeded, it must be about something that those did not get done.
func (p *pass) stuckCall(e *record.EntryPoint, d *progress) (stuck playedStep, found bool) {
	neverWorked := func(mark record.Mark) bool {
		slot := d.slot(mark.Slot)
		return slot.lacksControl() || (!slot.inSuccessfulCall && slices.Contains(e.Wanted, mark.Slot))
	}
	refusesPolitely := d.succeeded && (d.unusedFileSlot() != "" || lackOfWork(e, d) != "")
	furthest := record.Reach(-1)
	for _, step := range p.steps[e.Entry] {
		if step.Role == record.RoleProbe || step.Answer.PutOff || step.Technique == technique.FixedLink {
			continue
		}
		failed := step.Answer.Status != record.StatusOK
		isStuck := failed && (!d.succeeded || slices.ContainsFunc(step.Marks, neverWorked))
		reach := step.totalReach()
		if (isStuck || refusesPolitely) && (reach > furthest || (reach == furthest && len(step.Served) > 0)) {
			stuck, furthest = step, reach
		}
	}
	return stuck, furthest >= 0
}

func (p *pass) evidenceOfCall(e *record.EntryPoint, step playedStep, unreached []string) *failure.Evidence {
	evidence := p.evidenceOfStart(step.session)
	evidence.AtStart, evidence.Accesses = evidence.Accesses, nil
	evidence.Words = values.Message(step.Answer.Error)
	evidence.Request = cmp.Or(string(step.Request), "{}")
	evidence.Unreached = unreached
	for a := range step.accesses {
		evidence.Accesses = append(evidence.Accesses, *a)
	}
	for _, name := range e.Wanted {
		slot := failure.SentSlot{Name: name}
		if i := slices.IndexFunc(step.Marks, func(mark record.Mark) bool { return mark.Slot == name }); i >= 0 {
			slot.Marker = step.Marks[i].Marker
			slot.TakesPath = step.Marks[i].Path
		}
		evidence.Slots = append(evidence.Slots, slot)
	}
	for _, other := range p.entryPoints {
		if other.Kind == record.KindTool && other.Entry != e.Entry {
			evidence.OtherTools = append(evidence.OtherTools, other.Name)
		}
	}
	return evidence
}

func (p *pass) evidenceOfStart(s *session) *failure.Evidence {
	evidence := &failure.Evidence{Stage: &p.Stage, Roots: p.server.Roots, Variables: []string{"PATH", "HOME"}}
	for _, variable := range p.server.Settings.Env {
		name, _, _ := strings.Cut(variable, "=")
		evidence.Variables = append(evidence.Variables, name)
	}
	evidence.Accesses = lists.Filter(s.Accesses, func(a record.Access) bool { return a.Step == noStep && s.isBeforeFirstStep(a.Time) })
	return evidence
}

// withFact puts what the trace shows of a cause before an obstacle, unless that tells it already.
func withFact(cause failure.Cause, obstacle string) string {
	fact := cause.Fact(quote.Plain)
	if fact == "" || (cause.Kind != failure.Network && strings.Contains(obstacle, cause.Name())) {
		return obstacle
	}
	return withCause(fact, obstacle)
}

// explainNoTools adds to the gap of a server that lists no tool what it lacked at its start.
func (p *pass) explainNoTools(gaps []string) []string {
	listsTool := slices.ContainsFunc(p.entryPoints, func(e record.EntryPoint) bool { return e.Kind == record.KindTool && !e.Unlisted })
	notSetUp := slices.Index(gaps, failure.NotSetUp)
	if listsTool || len(p.audited) == 0 || (notSetUp < 0 && !slices.Contains(gaps, result.NothingAudited)) {
		return gaps
	}
	evidence := p.evidenceOfStart(p.audited[0])
	evidence.Unreached = failure.Unreached(p.audited[0].Contacts)
	if notSetUp >= 0 {
		evidence.Words = failure.NotSetUp
	}
	cause := evidence.Cause()
	fact := cause.Fact(quote.Plain)
	switch {
	case fact == "":
		return gaps
	case notSetUp < 0:
		return append(gaps, "it lists no tool, and at its start "+fact)
	}
	gaps[notSetUp] += "; at its start " + fact
	switch remedy, _ := p.remedyForFile(cause); remedy {
	case advice.GiveRoot:
		gaps[notSetUp] += "; set it up in a folder, and give that as --root, or add --setup CMD"
	case advice.GiveHome:
		gaps[notSetUp] += "; set it up with a folder as its HOME, and add --env HOME=DIR --allow DIR, or add --setup CMD"
	}
	return gaps
}
