package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/audit"
	"github.com/rootaudit/rootaudit/internal/config"
	"github.com/rootaudit/rootaudit/internal/judge"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/reach"
	"github.com/rootaudit/rootaudit/internal/report"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

type replayFlags struct {
	server         serverFlags
	failOn, accept string
}

func newReplayCommand() *cobra.Command {
	var f replayFlags
	cmd := &cobra.Command{
		Use:   "replay [RECORDING] [ID...] [flags] [-- COMMAND [ARG...]]",
		Short: "Play findings again, against the server as it is now",
		Long: `Play each finding that would fail the run, or those named, and print a line for
each. RECORDING may be the folder of --out, and is by default the one that
` + config.DefaultFile + ` names.

A finding gets its control, a probe for each technique that got through, and the
control again. If that shows nothing, they are played after the calls that came
before them, and then its entry point is audited with every probe. The exit status
is 1 if any recurs, 0 if all are gone, and 3 if that is not proven.

It runs the set-up and the command that the recording names, or else COMMAND.
Replay only recordings that you trust.`,
		Example: "  sudo rootaudit replay out\n  sudo rootaudit replay out/recording.jsonl 3f9a1c07b2",
		RunE:    f.replay,
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.server.Env, "env", nil, "set `K=V`, or pass on K; repeatable")
	flags.StringVar(&f.server.Cwd, "cwd", "", "the working `directory` (default: the recorded one, or with COMMAND the current one)")
	flags.StringVar(&f.server.URL, "url", "", "the `URL` at which the command listens (default: the recorded one)")
	flags.StringArrayVar(&f.server.Setup, "setup", nil, "a shell `command` to run in place of the recorded set-up; repeatable")
	flags.StringVar(&f.accept, "accept", "", "leave out the findings that this `file` accepts (default: the run's)")
	choiceFlag(cmd, &f.failOn, "fail-on", "the least severity to play, if not the run's", failOnWords...)
	return cmd
}

// replayJob holds the chosen findings of one server.
type replayJob struct {
	audit.Replay
	header record.Header
	// judging accepts what the run does, unless the findings were named.
	judging judge.Options
}

func (f *replayFlags) replay(cmd *cobra.Command, args []string) error {
	var command []string
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, command = args[:dash], args[dash:]
	}
	file, ids, err := recordingAndIDs(args)
	if err != nil {
		return err
	}
	recording, err := readRecording(recordingIn(file))
	if err != nil {
		return err
	}
	jobs, err := f.choose(file, recording, ids)
	if err != nil {
		return err
	}
	if len(jobs) == 0 {
		return tellNothingToReplay(cmd.OutOrStdout(), file, recording)
	}
	if recording.Format < sequence.FirstFormat {
		return fmt.Errorf("%s has format %d, which does not keep what was laid out for each request; audit again with --out", file, recording.Format)
	}
	if err := f.settle(jobs, command); err != nil {
		return err
	}
	if err := needPrivilege(); err != nil {
		return err
	}
	auditor, err := audit.Open(audit.Options{Seed: recording.Seed, Survey: reach.Overview})
	if err != nil {
		return fmt.Errorf("%w\nrootaudit doctor says what this machine lacks", err)
	}
	defer auditor.Close()
	ctx, stop := interruptible(cmd.Context())
	defer stop()

	teller := &replayTeller{out: cmd.OutOrStdout(), inFull: len(ids) == 1}
	for _, job := range jobs {
		all := job.play(ctx, auditor)
		if recording.CutOff {
			for i := range all {
				all[i].Doubt = errors.New("the recording is cut off, so some of what got through may be missing")
			}
		}
		teller.tell(job, all)
	}
	return teller.finish()
}

// choose returns the findings with these ids or, if there are none, those that fail.
func (f *replayFlags) choose(file string, recording *record.Recording, ids []string) (jobs []*replayJob, err error) {
	var known []result.Finding
	for _, server := range recording.Servers {
		job := &replayJob{Replay: audit.Replay{Old: server}, header: recording.Header}
		if len(ids) == 0 {
			if job.judging, err = f.judgingOf(server); err != nil {
				return nil, err
			}
		}
		for _, finding := range judgeWith(job.judging, recording.Header, server).AllFindings() {
			if finding.Fails || slices.Contains(ids, finding.ID) {
				job.Findings = append(job.Findings, &finding)
			}
			known = append(known, finding)
		}
		if len(job.Findings) > 0 {
			jobs = append(jobs, job)
		}
	}
	for _, id := range ids {
		if !slices.ContainsFunc(known, func(finding result.Finding) bool { return finding.ID == id }) {
			return nil, noSuchFinding(file, id, known)
		}
	}
	return jobs, nil
}

// judgingOf returns what decides now whether a recorded finding fails. As with the server's
// settings, our flags win over the audit's, and those over what its file says today.
func (f *replayFlags) judgingOf(server *record.Server) (options judge.Options, err error) {
	invocation := server.Invocation
	file, err := audit.SettingsOfRun(server, environment())
	if err != nil {
		return options, err
	}
	options.Today = time.Now().Format(time.DateOnly)
	options.FailOn = cmp.Or(f.failOn, invocation.FailOn, file.FailOn, defaultFailOn)
	if !slices.Contains(failOnWords, options.FailOn) {
		return options, fmt.Errorf("%w: its fail_on is %q", record.ErrDamaged, options.FailOn)
	}
	// Where the run's file is gone, more is played, and never less.
	options.Accepted, err = loadAccepted(cmp.Or(f.accept, acceptFileOfRun(invocation, file)), f.accept == "")
	return options, err
}

// settle works out how to start each server now.
func (f *replayFlags) settle(jobs []*replayJob, command []string) error {
	if len(jobs) > 1 && (len(command) > 0 || f.server.URL != "") {
		return errors.New("the findings are of several servers, and a command or --url is for one; name the ids of that one")
	}
	given, err := f.server.resolve(record.Invocation{}, environment())
	if err != nil {
		return err
	}
	given.Command = command
	for _, job := range jobs {
		job.Server, err = audit.ServerToReplay(job.Old, given, environment())
		if errors.Is(err, audit.ErrCommandRedacted) {
			return fmt.Errorf("%w:\n  -- %s", err, report.ShellLine(job.Server.Command))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (j *replayJob) judged(now *record.Server) *result.Server {
	// It goes by the recorded name, which may have been redacted.
	now.IDs = j.Old.IDs
	return judgeWith(j.judging, j.header, now)
}

func (j *replayJob) play(ctx context.Context, auditor *audit.Auditor) []audit.Replayed {
	if j.Old.Traced {
		now := auditor.Trace(ctx, j.Server, os.Stdin, os.Stderr)
		return slices.Repeat([]audit.Replayed{{Now: now, Doubt: endedWorse(j.Old, now)}}, len(j.Findings))
	}
	j.Judge = func(now *record.Server) []result.Finding { return unaccepted(j.judged(now).Findings) }
	return auditor.Replay(ctx, j.Replay)
}

func unaccepted(findings []result.Finding) []result.Finding {
	return lists.Filter(findings, func(f result.Finding) bool { return !f.IsAccepted() })
}

// endedWorse returns a warning that a trace has now and had not before. A command
// that fails is one, and it may have failed before it got to the file.
func endedWorse(old, now *record.Server) error {
	for _, warning := range now.Warnings {
		if !slices.Contains(old.Warnings, warning) {
			return errors.New(warning + ", unlike before")
		}
	}
	return nil
}
