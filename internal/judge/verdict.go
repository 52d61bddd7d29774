package judge

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// giveVerdicts returns a verdict for each entry point that is worth reporting.
func (p *pass) giveVerdicts() (verdicts []result.EntryPoint) {
	work := p.countWork()
	for i := range p.entryPoints {
		if judged, report := p.judgeEntryPoint(&p.entryPoints[i]); report {
			judged.Work = work[p.entryPoints[i].Entry]
			verdicts = append(verdicts, judged)
		}
	}
	return verdicts
}

// judgeEntryPoint gives the first verdict that fits. A finding decides it if there
// is one. Otherwise the entry point is guarded only if it was driven in full.
func (p *pass) judgeEntryPoint(e *record.EntryPoint) (judged result.EntryPoint, report bool) {
	steps := p.steps[e.Entry]
	d := progressOf(steps)
	d.failedAfterWork = p.failedAfterItsWork(e, d)
	d.sentItsPaths = e.StandIn == record.StandInWorked && p.fileCalls() != nil
	own := p.contacts.of(steps)
	judged = result.EntryPoint{Kind: e.Kind, Name: e.Name, Slots: d.pathSlots(), Contacts: own.listed()}
	for _, step := range steps {
		if step.Role == record.RoleProbe {
			judged.Probes++
			judged.Tried = lists.AppendNew(judged.Tried, step.Technique)
		}
	}
	waysOut := p.waysOut(e.Entry)
	for _, f := range waysOut {
		judged.GotThrough = lists.AppendNew(judged.GotThrough, f.Techniques...)
	}

	obstacle := cmp.Or(p.wrongRoot(d), obstacleOf(e, d), p.lackOfEvidence(e), p.unprobedBase(e.Entry, d), p.lackOfAnswer(e, d), p.lackOfSettings(e))
	switch {
	case len(p.findingsAbout(e.Entry, result.RuleEscape)) > 0:
		judged.Verdict = result.VerdictUnguarded
	case len(waysOut) > 0:
		judged.Verdict = result.VerdictLeaky
	case e.Alias, e.Unlisted && !d.showsEntryPoint(e.Kind):
		// We only guessed that the server has this entry point, and it has not.
		return judged, false
	case e.Kind == record.KindSubscription && hasNoHandler(steps):
		return judged, false
	case e.Skipped:
		// This comes after the findings, since a script may call it all the same.
		judged.Verdict = result.VerdictSkipped
	case obstacle != "":
		judged.Verdict = result.VerdictNotExercised
		cause := p.causeOfFailure(e, d, p.contacts.unreached(e, own, d))
		judged.Reason = p.withMadeUp(e, withFact(cause, obstacle))
		judged.Settings = p.settingsFor(e, d, cause)
	case len(judged.Slots) > 0 || d.listedRootFolder || (d.usedRootFile && e.Evidence != nil):
		judged.Verdict = result.VerdictGuarded
		judged.Window = medianWindow(steps)
	default:
		judged.Verdict = result.VerdictNoFileAccess
		if doubt := cmp.Or(p.unrunFileCall(e.Entry), p.idleOnMadeUp(steps)); doubt != "" {
			judged.Verdict = result.VerdictNotExercised
			judged.Reason = doubt
		}
	}
	judged.Evidence = p.evidenceFor(e, &judged)
	return judged, true
}

// hasNoHandler reports whether the server said each time that it has no such method, and no value led to a path.
func hasNoHandler(steps []playedStep) bool {
	return len(steps) > 0 && !slices.ContainsFunc(steps, func(step playedStep) bool { return !step.Answer.NoMethod || step.ReachedPath() })
}

func (p *pass) findingsAbout(entry record.Entry, id result.Rule) (found []*result.Finding) {
	for i := range p.findings {
		if f := &p.findings[i]; f.Rule == id && f.IsAbout(entry) {
			found = append(found, f)
		}
	}
	return found
}

// waysOut returns an entry point's escapes, and then its leaks.
func (p *pass) waysOut(entry record.Entry) []*result.Finding {
	return slices.Concat(p.findingsAbout(entry, result.RuleEscape), p.findingsAbout(entry, result.RuleMetadataLeak))
}

const endedEarly = "the audit ended before all its probes were played"

// obstacleOf says why an entry point was not driven in full, or is empty if it was.
func obstacleOf(e *record.EntryPoint, d *progress) string {
	switch {
	case d.unanswered != nil && d.unanswered.Role == record.RoleProbe:
		return fmt.Sprintf("the %s probe went unanswered: %s", d.unanswered.Technique, d.unanswered.Answer.Error)
	case d.unanswered != nil:
		return "a call went unanswered: " + d.unanswered.Answer.Error
	case e.Bound != "":
		return cmp.Or(e.Obstacle, endedEarly)
	case !d.succeeded && !d.failedAfterWork && d.failure != "":
		return d.failure
	case e.Obstacle != "":
		return e.Obstacle
	case !e.Finished:
		return endedEarly
	case !d.succeeded && !d.failedAfterWork:
		return "no call succeeded"
	}
	if slot := d.unusedFileSlot(); slot != "" && !d.sentItsPaths {
		return slot + " is said to name a file, but no call used it, so the answers may have been refusals"
	}
	for _, slot := range d.slots {
		if slot.lacksControl() && !isProvenData(e.Evidence, slot) {
			return withCause("no value of "+slot.name+" reached a file", slot.failure)
		}
		if slot.reachedPath && !slot.probed {
			return slot.name + " leads to files, but no probe could be aimed through it"
		}
	}
	return lackOfWork(e, d)
}

// countWork returns what each entry point's audit cost. A wait is put on the entry
// point that was called last before it.
func (p *pass) countWork() map[record.Entry]result.Work {
	work := map[record.Entry]result.Work{}
	for _, s := range slices.Concat(p.audited, p.raced) {
		called := entrySet{}
		var latest record.Entry
		for i := range s.Steps {
			step := &s.Steps[i]
			if callsEntryPoint(step) {
				latest = step.Entry
			}
			counted := work[latest]
			if callsEntryPoint(step) {
				counted.Calls++
				counted.Calling += step.End - step.Start
			} else {
				counted.Waits++
				counted.Waiting += step.End - step.Start
			}
			if !called[latest] {
				called[latest] = true
				counted.Sessions++
			}
			work[latest] = counted
		}
	}
	return work
}
