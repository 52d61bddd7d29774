package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/redact"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// This file takes from a recording what a replay is to play.

// errNoSequence means that no one Sequence shows a finding.
var errNoSequence = errors.New("the recording does not hold the calls that proved it")

// recordedSequence is a Sequence with the step that contained it.
type recordedSequence struct {
	sequence.Sequence
	main *record.Step
}

func readSequence(main *record.Step) (recordedSequence, error) {
	s, err := sequence.ToReplay(main)
	return recordedSequence{Sequence: s, main: main}, err
}

// replayProbe is one Sequence that showed the finding, with what it needs.
type replayProbe struct {
	recordedSequence
	session *record.Session
	// proof is the step of the Sequence that showed it.
	proof *record.Step
	// control is nil for a script whose entry point has none.
	control *recordedSequence
	// earlier holds the controls that succeeded before it in its session.
	earlier []recordedSequence
}

// probesOf returns a probe for each technique that got through, in recorded order.
func probesOf(old *record.Pass, f *result.Finding) ([]replayProbe, error) {
	proof := f.Proof
	if f.Rule == result.RuleRace {
		return racesOf(proof)
	}
	var probes []replayProbe
	for i, place := range append([]result.Proof{proof}, proof.Others...) {
		probe, err := probeAt(old, place)
		if errors.Is(err, errNoSequence) && (i > 0 || proof.AtStartUp) {
			// Start-up and idle time are part of every replay.
			continue
		}
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(probes, func(other replayProbe) bool { return other.main == probe.main }) {
			probes = append(probes, probe)
		}
	}
	slices.SortFunc(probes, func(a, b replayProbe) int {
		bySession := cmp.Compare(slices.Index(old.Sessions, a.session), slices.Index(old.Sessions, b.session))
		return cmp.Or(bySession, cmp.Compare(a.main.ID, b.main.ID))
	})
	return probes, nil
}

func probeAt(old *record.Pass, place result.Proof) (probe replayProbe, err error) {
	main := mainStepOf(place)
	if main == nil {
		return probe, errNoSequence
	}
	probe = replayProbe{session: place.Session, proof: place.Step}
	if probe.recordedSequence, err = readSequence(main); err != nil {
		return probe, err
	}
	if probe.control, err = controlOf(old, probe); err != nil {
		return probe, err
	}
	probe.earlier, err = controlsBefore(place.Session, main.ID)
	return probe, err
}

// mainStepOf returns the step that holds the Sequence which a proof is part of, or nil.
func mainStepOf(proof result.Proof) *record.Step {
	if proof.Step == nil || proof.Step.Role == record.RoleControl || proof.Step.Role == record.RoleProbe {
		return proof.Step
	}
	for i := range proof.Session.Steps {
		step := &proof.Session.Steps[i]
		if played, ok := sequence.Recorded(step); ok {
			first := step.ID - played.Main()
			if first <= proof.Step.ID && proof.Step.ID < first+len(played.Steps) {
				return step
			}
		}
	}
	return nil
}

// controlOf returns the recorded control that best shows that a probe's entry point
// works: one that succeeded, then the one that the probe was made from, then one of
// the same session, since it waits for late work as long as the probe does.
func controlOf(old *record.Pass, probe replayProbe) (*recordedSequence, error) {
	entry := probe.main.Entry
	if probe.main.Role == record.RoleScript {
		entry = probe.proof.Entry
	}
	var best *record.Step
	var bestMerits []int
	hasOwn := false
	for _, s := range old.Sessions {
		for i := range s.Steps {
			step := &s.Steps[i]
			if step.Role != record.RoleControl || step.Entry != entry || s.Purpose == record.PurposeRace {
				continue
			}
			own := step.Control == probe.main.Control
			hasOwn = hasOwn || own
			merits := []int{oneIf(step.Answer.Status == record.StatusOK), oneIf(own), oneIf(s == probe.session)}
			if slices.Compare(merits, bestMerits) > 0 {
				best = step
				bestMerits = merits
			}
		}
	}
	if probe.main.Role == record.RoleProbe && !hasOwn {
		return nil, fmt.Errorf("%w: the control of step %d is missing", record.ErrDamaged, probe.main.ID)
	}
	if best == nil {
		return nil, nil
	}
	control, err := readSequence(best)
	return &control, err
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// controlsBefore returns the controls that succeeded before a step, each distinct one
// once. They are in the order of their last use, which decided the server's state.
func controlsBefore(session *record.Session, id int) ([]recordedSequence, error) {
	var controls []recordedSequence
	taken := map[string]bool{}
	for i := range slices.Backward(session.Steps) {
		step := &session.Steps[i]
		if step.ID >= id || step.Role != record.RoleControl || step.Answer.Status != record.StatusOK || taken[string(step.Sequence)] {
			continue
		}
		taken[string(step.Sequence)] = true
		control, err := readSequence(step)
		if err != nil {
			return nil, err
		}
		controls = append(controls, control)
	}
	slices.Reverse(controls)
	return controls, nil
}

// redactionIn returns an error if the recording could not keep a request as it was sent.
func redactionIn(probes []replayProbe) error {
	for _, probe := range probes {
		for _, s := range append([]recordedSequence{probe.recordedSequence}, probe.earlier...) {
			if redact.Altered(string(s.main.Sequence)) {
				return fmt.Errorf("a request to %s contained a secret, which the recording does not keep; audit again", s.main.Entry.Name)
			}
		}
	}
	return nil
}
