package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/audit"
	"github.com/rootaudit/rootaudit/internal/judge"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/report"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/internal/words"
	"github.com/rootaudit/rootaudit/record"
)

// mostTechniques is how many a finding's line names.
const mostTechniques = 3

// replayTeller writes what became of each finding.
type replayTeller struct {
	out io.Writer
	// inFull adds the proof to a finding's line.
	inFull   bool
	outcomes []result.Outcome
	// changed is set once a finding does not recur just as it was.
	changed bool
	// errors holds each different reason that a finding could not be played.
	errors []string
}

func (t *replayTeller) say(format string, args ...any) {
	fmt.Fprintln(t.out, report.Plain(fmt.Sprintf(format, args...)))
}

func (t *replayTeller) detail(format string, args ...any) {
	if t.inFull {
		t.say("  "+format, args...)
	}
}

func (t *replayTeller) tell(job *replayJob, all []audit.Replayed) {
	judged := map[*record.Server]*result.Server{}
	var started *record.Server
	for i, replayed := range all {
		old, now := job.Findings[i], replayed.Now
		if replayed.Err != nil {
			t.notPlayed(old, replayed.Err.Error())
			continue
		}
		started = now
		if now.Error != "" {
			t.notPlayed(old, now.Error)
			continue
		}
		if judged[now] == nil {
			judged[now] = job.judged(now)
		}
		t.outcomes = append(t.outcomes, t.played(old, judged[now], replayed))
	}
	if started != nil {
		t.launch(started)
	}
}

func (t *replayTeller) notPlayed(old *result.Finding, reason string) {
	t.outcomes = append(t.outcomes, result.OutcomeError)
	t.errors = lists.AppendNew(t.errors, reason)
	if !t.inFull {
		t.say("%s was not played: %s", old.ID, words.FirstLine(reason))
	}
}

func (t *replayTeller) played(old *result.Finding, now *result.Server, replayed audit.Replayed) result.Outcome {
	open := unaccepted(now.Findings)
	if i := slices.IndexFunc(open, old.RecursAs); i >= 0 {
		f := report.Readable(open[i], now.Tag)
		t.changed = t.changed || slices.ContainsFunc(old.Techniques, func(name string) bool { return !slices.Contains(f.Techniques, name) })
		t.say("%s recurs: %s%s", old.ID, f.Title, techniquesAside(f.Techniques))
		if len(f.Request) > 0 {
			t.detail("request  %s", f.Request)
		}
		if f.Path != "" {
			t.detail("reached  %s", strings.TrimSuffix(f.Path+", "+f.Detail, ", "))
		}
		t.detail("fix      %s", f.Fix)
		return result.OutcomeFindings
	}
	t.changed = true
	doubts := now.DoubtsAbout(old)
	if replayed.Doubt != nil {
		doubts = append([]string{replayed.Doubt.Error()}, doubts...)
	}
	if len(doubts) > 0 {
		t.say("%s was not seen, but that proves nothing: %s", old.ID, doubts[0])
		if refusal := controlError(replayed.Now); refusal != "" {
			t.detail("the server said: %s", refusal)
		}
		return result.OutcomeInconclusive
	}
	if slices.ContainsFunc(now.Findings, old.RecursAs) {
		t.say("%s is left only as far as it is accepted: %s", old.ID, old.Title)
	} else {
		t.say("%s does not recur: %s", old.ID, old.Title)
	}
	t.detail("only this finding was looked for; audit again to see any others")
	return result.OutcomeClean
}

// techniquesAside says what still gets through, which shows how far half a fix has got.
func techniquesAside(names []string) string {
	if len(names) == 0 {
		return ""
	}
	if len(names) > mostTechniques {
		names = append(names[:mostTechniques:mostTechniques], "...")
	}
	return " (" + strings.Join(names, ", ") + ")"
}

// launch writes what was started, since that need not be what the recording names.
func (t *replayTeller) launch(now *record.Server) {
	fmt.Fprintln(t.out, "  command ", report.ShellLine(now.Command))
	if now.Cwd != "" {
		t.say("  folder   %s", now.Cwd)
	}
	if now.Source != "" {
		t.say("  from     %s", now.Source)
	}
}

// finish says what to do next, and returns the exit status.
func (t *replayTeller) finish() error {
	if len(t.errors) > 0 {
		complain(errors.New(strings.Join(t.errors, "\n")))
	}
	outcome, next := result.OutcomeClean, "Nothing else was looked for, so audit again."
	switch {
	case slices.Contains(t.outcomes, result.OutcomeFindings):
		outcome, next = result.OutcomeFindings, "Name one id to see its proof and its fix."
		if !t.changed {
			next = "All is as it was; if you have changed the source, build it."
		}
	case slices.Contains(t.outcomes, result.OutcomeError):
		return exitStatus(couldNotRun)
	case slices.Contains(t.outcomes, result.OutcomeInconclusive):
		outcome, next = result.OutcomeInconclusive, "Check that the server still does its ordinary work, and audit again."
	}
	if !t.inFull {
		mended := lists.Filter(t.outcomes, func(o result.Outcome) bool { return o == result.OutcomeClean })
		t.say("%d of %d mended. %s", len(mended), len(t.outcomes), next)
	}
	return exitStatus(outcome.ExitStatus())
}

// tellNothingToReplay passes only if the recorded run saw all that it should have.
func tellNothingToReplay(w io.Writer, file string, recording *record.Recording) error {
	outcome := judge.Judge([]*record.Recording{recording}, judge.Options{}).Outcome
	line := file + " has no finding that fails the run, so nothing was played."
	if outcome != result.OutcomeClean {
		line += " But that run did not test everything; rootaudit report says why."
	}
	fmt.Fprintln(w, report.Plain(line))
	return exitStatus(outcome.ExitStatus())
}

// controlError returns the first error that a control was answered with.
func controlError(recorded *record.Server) string {
	for _, pass := range recorded.Passes {
		for _, session := range pass.Sessions {
			for _, step := range session.Steps {
				if step.Role == record.RoleControl && step.Answer.Error != "" {
					return step.Answer.Error
				}
			}
		}
	}
	return ""
}
