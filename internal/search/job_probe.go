package search

import (
	"errors"
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/evidence"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/record"
)

// probing plays a slice of probes between two plays of their control.
type probing struct {
	jobHead
	batch *batch
	// The probes are those of the batch from one tier through another, unless they are given.
	from, through Tier
	given         []probe
}

// playedProbe is a probe with its main step, which holds the outcome.
type playedProbe struct {
	probe
	session *record.Session
	step    *record.Step
}

// probing returns the job for some probes of the line's nth batch.
func (l *line) probing(n int, tier, from, through Tier) *probing {
	k := key{rule: "probe", of: l.began.job.head().of, line: l.lineID, number: n, part: from}
	return &probing{jobHead: jobHead{key: k, tier: tier}, batch: l.batches[n], from: from, through: through}
}

func (j *probing) probes(w *sequence.World) []probe {
	if j.given != nil {
		return j.given
	}
	return slices.DeleteFunc(j.batch.probes(w), func(p probe) bool { return p.tier < j.from || p.tier > j.through })
}

// needsControl reports whether the refusal of a probe means anything only while its control succeeds.
func needsControl(control *attempt.Attempt, p probe) bool {
	return control.OK && (p.slot() != "" || control.ListedFolder)
}

func (j *probing) run(p *player, r *result) error {
	control := j.batch.control
	mayRevive, mustClose := true, false
	probes := j.probes(p.world)
	most := probesInJob
	if j.tier == Rest {
		most = probesInRest
	}
	for i, next := range probes {
		if j.of.spares(next) {
			r.spared = append(r.spared, next)
			continue
		}
		if len(r.played) == most {
			r.left = probes[i:]
			break
		}
		var err error
		if mayRevive && (needsControl(control, next) || next.compared != nil) {
			// An escape needs no control, so the probe is played in any case.
			if mayRevive, err = j.open(p, r); err != nil {
				return err
			}
		}
		if err := p.playProbe(j.of, next, r); err != nil {
			return err
		}
		if j.mayHaveWidened(next, r) {
			if err := j.close(p, r); err != nil {
				return err
			}
			p.Restart()
		}
		// A walk is an ordinary request. Once the verdict is settled, its success is proof enough.
		mustClose = mustClose || next.Technique.Name != technique.Walk || !j.of.hasEscaped() || !r.lastSucceeded()
	}
	if !mustClose {
		return nil
	}
	return j.close(p, r)
}

func (r *result) lastSucceeded() bool {
	return len(r.played) > 0 && r.played[len(r.played)-1].step.Answer.Status == record.StatusOK
}

// open makes sure that the control has worked in the process that the next probe will meet.
// It reports whether that may be needed, and possible, again.
func (j *probing) open(p *player, r *result) (mayRepeat bool, err error) {
	control := j.batch.control
	switch {
	case p.eachAlone && control.OK:
		return false, p.checkAlone(control, r)
	case p.eachAlone || p.ledger.Works(p.Session(), control.Call.Number):
		return true, nil
	case !control.OK:
		// It got to its file and then failed, which is not worth a new process.
		return p.stillWorks(control)
	default:
		return p.revive(control)
	}
}

// close plays the control again, to show that the server has not come to refuse everything.
func (j *probing) close(p *player, r *result) error {
	if p.patience > 0 && p.Session() != nil {
		// The links have been left standing, for the work that comes after the answers.
		if _, err := p.Play(sequence.Of(sequence.Step{Role: record.RoleSettling, Patience: p.patience})); err != nil {
			return err
		}
	}
	control := j.batch.control
	isUseful := control.OK || slices.ContainsFunc(r.played, func(played playedProbe) bool { return played.compared != nil })
	if p.eachAlone || !isUseful || p.Session() == nil {
		return nil
	}
	works, err := p.stillWorks(control)
	if !works && control.OK && !p.lostControls[control.Call.Number] {
		// The next job must not meet a server that refuses everything.
		p.Restart()
	}
	return err
}

// playProbe adds a probe to r. If it went to another place than it was laid out for, it is
// aimed there and played again.
func (p *player) playProbe(h *history, next probe, r *result) error {
	const mostAims = 3
	w, planned := p.world, next.Sequence
	planned.KeepLayout = p.patience > 0
	for aims := 1; ; aims++ {
		seen, step, err := p.play(h.Entry, planned)
		if errors.Is(err, sequence.ErrLayout) {
			// The other probes can still be played.
			if next.isNeeded(next.compared != nil && next.compared.Slot(next.slot()).Created) {
				r.unplayable = err
			}
			return nil
		}
		if err != nil || step.ID == 0 {
			return err
		}
		if next.compared != nil {
			p.probedIn[stepID{seen.Session, step.ID}] = next.compared.Call
		}
		played := planned.Renumber(w.Tag, seen.First-1)
		arrived := follow(w, next, played, seen)
		h.noteWalk(next, seen)
		h.listedArea = h.listedArea || listsArea(w, seen)
		isJudged := next.compared != nil && next.Decisive
		switch {
		case arrived.UsedDecoy:
			step.Outcome = record.OutcomeEscaped
			p.addEscape(h, next, seen)
			if step.Aim != "" {
				// The server has got into the folder that holds the other steps' decoys, and may stay there.
				p.Restart()
			}
		case next.compared != nil && evidence.LinkWasReplaced(played.MainStep(), step.ID, seen.Accesses):
			planned = planned.Renumber(w.Tag, 0)
			planned.MainStep().LayoutEarlier = 0
			continue
		case (arrived.WroteNothing() || (arrived.Missed() && isJudged)) && aims < mostAims:
			arrived.AimAgain(played.MainStep())
			planned = played.Renumber(w.Tag, 1-seen.First)
			continue
		case isJudged:
			control := next.compared
			alike := seen.OK() == control.OK && sequence.Alike(w.Tag, seen.Text, control.Answer)
			step.Outcome = arrived.Outcome(control.Slot(next.slot()).UsedFile(), alike)
		}
		r.played = append(r.played, playedProbe{next, seen.Session, step})
		if step.Outcome == record.OutcomeUnknown && arrived.FoundDecoy && seen.OK() {
			return p.testForExistence(h, next)
		}
		return nil
	}
}

// follow reads the trace of a probe. played has the names that its session gave.
func follow(w *sequence.World, p probe, played sequence.Sequence, seen *sequence.Observation) evidence.Arrival {
	names := make([]string, len(p.Names))
	for i, name := range p.Names {
		names[i] = sequence.RenumberText(name, w.Tag, seen.First-1)
	}
	return evidence.Follow(w, played.MainStep(), seen.Main.ID, names, evidence.Since(seen.Main.ID, seen.Accesses))
}
