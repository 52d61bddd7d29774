package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/rootaudit/rootaudit/internal/config"
	"github.com/rootaudit/rootaudit/internal/glob"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/internal/sequence"
	"github.com/rootaudit/rootaudit/internal/session"
	"github.com/rootaudit/rootaudit/record"
)

// Replay plays one finding of a recorded server again. server holds the settings to
// start it with now, and the Auditor must have the recording's seed.
//
// It returns the new recording, for the judge to say whether the finding recurs.
// doubt says why its absence would prove nothing, if so.
func (a *Auditor) Replay(ctx context.Context, server config.Server, old *record.Server, f *result.Finding) (now *record.Server, doubt error) {
	if _, hasSequence := sequenceWith(f.Proof); f.Scenario != "" || (!hasSequence && !f.Proof.AtStartUp) {
		// No one Sequence shows it, so the part of the audit that did is made again.
		return a.Audit(ctx, narrowed(server, old.Passes[0], f)), nil
	}
	server.Protocol = f.Proof.Session.Protocol
	now = a.examine(ctx, server, false, func(t *target) error {
		t.origin = storedIn(old).Origin
		if t.origin != "" {
			if err := t.prepare(); err != nil {
				return err
			}
		}
		if err := t.prefetch(ctx); err != nil {
			return err
		}
		p := t.newPass(nil)
		defer p.finish()
		executor := p.sessions.Executor(ctx, p.setup)
		defer executor.Stop()
		if err := p.firstStart(executor); err != nil {
			return err
		}
		// The listing says which tools declare that they only read.
		p.discover(executor)
		doubt = replayProof(executor, old.Passes[0], f.Proof)
		return nil
	})
	return now, doubt
}

// narrowed returns settings that call only what the recorded audit did and, for a
// scenario, only what that scenario called.
func narrowed(server config.Server, old *record.Pass, f *result.Finding) config.Server {
	server.NoScenarios = f.Scenario == ""
	if f.Scenario != "" {
		server.Scenarios = []string{f.Scenario}
	}
	for _, s := range old.Sessions {
		for _, step := range s.Steps {
			name := glob.Escape(step.Entry.Name)
			if s.Scenario == f.Scenario && name != "" && !slices.Contains(server.Tools, name) {
				server.Tools = append(server.Tools, name)
			}
		}
	}
	if len(server.Tools) == 0 {
		server.Skip = []string{"*"}
	}
	return server
}

// sequenceWith returns the recorded Sequence that a proof's step is part of.
func sequenceWith(proof result.Proof) (sequence.Sequence, bool) {
	if proof.Step == nil {
		return sequence.Sequence{}, false
	}
	for i := range proof.Session.Steps {
		step := &proof.Session.Steps[i]
		if played, ok := sequence.Recorded(step); ok {
			first := step.ID - played.Main()
			if first <= proof.Step.ID && proof.Step.ID < first+len(played.Steps) {
				return played, true
			}
		}
	}
	return sequence.Sequence{}, false
}

// replayProof plays control, probe, control.
func replayProof(executor *session.Executor, old *record.Pass, proof result.Proof) (doubt error) {
	probe, ok := sequenceWith(proof)
	if !ok {
		// It came at start-up, which has just been.
		executor.Finish()
		return nil
	}
	control := controlOf(old, probe.MainStep())
	openingErr := replayControl(executor, control)
	seen, err := executor.Play(probe)
	if err == nil && seen.Status == record.StatusUnanswered {
		err = errors.New("the probe went unanswered: " + seen.Text)
	}
	closingErr := replayControl(executor, control)
	if proof.Late || probe.KeepLayout {
		executor.Finish()
	}
	return cmp.Or(openingErr, err, closingErr)
}

// controlOf returns the recorded control that a step was made from. It is nil for a
// script that has none.
func controlOf(old *record.Pass, main *sequence.Step) (control *record.Step) {
	for _, s := range old.Sessions {
		for i := range s.Steps {
			step := &s.Steps[i]
			same := step.Role == record.RoleControl && step.Control == main.Control && step.Entry == main.Entry
			if same && (control == nil || (control.Answer.Status != record.StatusOK && step.Answer.Status == record.StatusOK)) {
				control = step
			}
		}
	}
	return control
}

// replayControl returns an error unless a control gets as far as it did when it was recorded.
func replayControl(executor *session.Executor, recorded *record.Step) error {
	control, ok := sequence.Recorded(recorded)
	if !ok {
		return nil
	}
	seen, err := executor.Play(control)
	if err != nil {
		return err
	}
	if !seen.OK() && recorded.Answer.Status == record.StatusOK {
		return errors.New("its control no longer succeeds")
	}
	for i, mark := range seen.Marks {
		if i < len(recorded.Marks) && mark.Reach < recorded.Marks[i].Reach {
			return fmt.Errorf("its control no longer gets to the file that %s names", mark.Slot)
		}
	}
	return nil
}
