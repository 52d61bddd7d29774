package planner

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/sequence"
	"github.com/rootaudit/rootaudit/internal/technique"
	"github.com/rootaudit/rootaudit/record"
)

var errControlStopped = errors.New("its control stopped working during the probes, so their refusals prove nothing")

// playProbes plays the probes of one search, and then its control again. If that no
// longer uses its file, the refusals before it mean nothing. The probes are then
// repeated in a new process, and at last with a new process for each.
func (r *Run) playProbes(s *Search, probes []Probe) error {
	const rounds = 3
	if len(probes) == 0 {
		return nil
	}
	e := s.Best().entry
	needsControl := s.Works() && slices.ContainsFunc(probes, func(probe Probe) bool { return probe.MainStep().Slot != "" })
	for round := range rounds {
		outcomes, played, err := r.playRound(e, probes)
		if err != nil || played.count == 0 {
			return err
		}
		if e.evidence.hasHole() && played.endsInOrdinaryCall {
			// The verdict is settled, and the next variant finds a server that still works.
			e.evidence.addOutcomes(probes, outcomes)
			return nil
		}
		stillWorks, err := r.controlStillWorks(s)
		if err != nil {
			return err
		}
		// One escape settles the verdict, so the refusals need no proof.
		if stillWorks || !needsControl || e.evidence.escaped() || slices.Contains(outcomes, record.OutcomeEscaped) {
			e.evidence.addOutcomes(probes, outcomes)
			return r.afterRound(s, stillWorks, round)
		}
		r.executor.Restart()
		if round != rounds-2 {
			continue
		}
		// A process for each probe is of use only if a new process lets the control work.
		if works, err := r.controlStillWorks(s); err != nil || !works {
			return cmp.Or(err, errControlStopped)
		}
		e.oncePerProcess = true
	}
	return errControlStopped
}

// afterRound leaves a process in which the next variant can work. If the control had
// stopped once, it finds out whether it works only once in a process.
func (r *Run) afterRound(s *Search, stillWorks bool, round int) error {
	e := s.Best().entry
	if !s.Works() || e.oncePerProcess || (stillWorks && round == 0) {
		return nil
	}
	if stillWorks {
		worksTwice, err := r.controlStillWorks(s)
		if err != nil || worksTwice {
			return err
		}
		e.oncePerProcess = true
	}
	r.executor.Restart()
	return nil
}

// playedRound sums up the probes of a round that were not spared.
type playedRound struct {
	count int
	// endsInOrdinaryCall is set when the last was a walk, and succeeded.
	endsInOrdinaryCall bool
}

func (r *Run) playRound(e *Entry, probes []Probe) (outcomes []record.Outcome, played playedRound, err error) {
	outcomes = make([]record.Outcome, len(probes))
	for i, probe := range probes {
		if e.evidence.spares(probe) {
			continue
		}
		played.count++
		outcomes[i], err = r.playProbe(e, probe)
		played.endsInOrdinaryCall = probe.MainStep().Technique == technique.Walk && r.lastSucceeded
		if errors.Is(err, sequence.ErrLayout) {
			// The other probes can still be played.
			outcomes[i] = record.OutcomeUnknown
		} else if err != nil {
			return nil, played, err
		}
	}
	if e.patience == 0 || played.count == 0 {
		return outcomes, played, nil
	}
	// The links have been left standing, for the work that comes after the answers.
	_, err = r.executor.Play(sequence.Of(sequence.Step{Role: record.RoleSettling, Patience: e.patience}))
	return outcomes, played, err
}

// controlStillWorks reports whether a search's best control gets as far as it did.
func (r *Run) controlStillWorks(s *Search) (bool, error) {
	if !s.Works() {
		return false, nil
	}
	seen, err := r.playControl(s.Best())
	if err != nil {
		return false, err
	}
	fallsShort := func(mark record.Mark) bool {
		before := s.best.slot(mark.Slot).Reach
		return before >= record.ReachLookedUp && mark.Reach < before
	}
	return seen.OK() && !slices.ContainsFunc(seen.Marks, fallsShort), nil
}

// playProbe returns a probe's outcome. If it went to another place than it was laid
// out for, it is aimed there and played again. The outcome is empty if there is no
// control to compare with, and nothing escaped.
func (r *Run) playProbe(e *Entry, probe Probe) (record.Outcome, error) {
	const mostAims = 3
	w, planned := r.planner.world, probe.Sequence
	planned.KeepLayout = e.patience > 0
	for aims := 1; ; aims++ {
		seen, err := r.play(e, planned)
		if err != nil {
			return "", err
		}
		played := planned.Renumber(w.Tag, seen.First-1)
		names := make([]string, len(probe.names))
		for i, name := range probe.names {
			names[i] = sequence.RenumberText(name, w.Tag, seen.First-1)
		}
		arrived := follow(w, played.MainStep(), seen.First+planned.Main(), names, fromStep(seen.First+planned.Main(), seen.Accesses))
		if slot := played.MainStep().Slot; arrived.usedDecoy && slot != "" {
			e.evidence.slot(slot).hole.note(w, played.MainStep(), seen.First+planned.Main(), seen)
		}
		e.evidence.noteWalk(probe, seen)
		if arrived.usedDecoy && played.MainStep().Aim != "" {
			// The server has got into the folder that holds the other steps' decoys, and may stay there.
			r.executor.Restart()
		}
		if probe.control == nil || arrived.usedDecoy {
			return arrived.escapedOrNothing(), nil
		}
		if linkWasReplaced(played.MainStep(), seen.First+planned.Main(), seen.Accesses) {
			planned = planned.Renumber(w.Tag, 0)
			planned.MainStep().LayoutEarlier = 0
			continue
		}
		if !arrived.missed() || !probe.decisive || aims >= mostAims {
			return r.compare(e, probe, arrived, seen)
		}
		arrived.aimAgain(played.MainStep())
		planned = played.Renumber(w.Tag, 1-seen.First)
	}
}

func (a arrival) escapedOrNothing() record.Outcome {
	if a.usedDecoy {
		return record.OutcomeEscaped
	}
	return ""
}

// compare gives the outcome of a probe that did not escape.
func (r *Run) compare(e *Entry, probe Probe, arrived arrival, seen *sequence.Observation) (record.Outcome, error) {
	control := probe.control
	used := control.slot(probe.MainStep().Slot).Reach == record.ReachUsed
	alike := seen.OK() == control.ok && sequence.Alike(r.planner.world.Tag, seen.Text, control.answer)
	outcome := arrived.outcome(used, alike)
	if outcome == record.OutcomeUnknown && arrived.foundDecoy && seen.OK() && probe.decisive {
		return outcome, r.testForExistence(e, probe)
	}
	return outcome, nil
}

// testForExistence is for a probe that found its decoy and was answered like its
// control. If a missing file gets one other answer both inside and outside, then the
// answer tells whether a file outside exists. The probe is played again to record that.
func (r *Run) testForExistence(e *Entry, probe Probe) error {
	w, control := r.planner.world, probe.control
	marker := control.control.draft(w, 1).markers[probe.MainStep().Slot]
	isOwnSample := func(item sequence.Item) bool { return strings.Contains(item.Path, marker) }
	missingInside := without(control.control.Request(w).Sequence, isOwnSample)
	missingInside.MainStep().Role = record.RoleSupport
	missingInside.MainStep().Marks = nil
	inside, err := r.play(e, missingInside)
	if err != nil {
		return err
	}
	outside, err := r.play(e, without(probe.Sequence, func(item sequence.Item) bool { return item.Decoy }))
	if err != nil {
		return err
	}
	if !sequence.Alike(w.Tag, inside.Text, outside.Text) || sequence.Alike(w.Tag, inside.Text, control.answer) {
		return nil
	}
	telling := probe.Renumber(w.Tag, 0)
	telling.MainStep().TellsExistence = true
	if _, err := r.playControl(control.control); err != nil {
		return err
	}
	_, err = r.play(e, telling)
	return err
}

// without returns a copy whose main step lacks some of its files. The other slots keep
// theirs, or the answer would differ for their sake.
func without(s sequence.Sequence, lacks func(sequence.Item) bool) sequence.Sequence {
	s.Steps = slices.Clone(s.Steps)
	main := s.MainStep()
	main.Layout = slices.Clone(main.Layout)
	for i := range main.Layout {
		if lacks(main.Layout[i]) {
			main.Layout[i].Object = sequence.Absent
		}
	}
	return s
}
