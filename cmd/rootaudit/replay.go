package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rootaudit/rootaudit/internal/audit"
	"github.com/rootaudit/rootaudit/internal/config"
	"github.com/rootaudit/rootaudit/internal/launch"
	"github.com/rootaudit/rootaudit/internal/report"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/internal/sandbox"
	"github.com/rootaudit/rootaudit/internal/sequence"
	"github.com/rootaudit/rootaudit/record"
)

func newReplayCommand() *cobra.Command {
	var flags serverFlags
	cmd := &cobra.Command{
		Use:   "replay RECORDING ID [flags] [-- COMMAND [ARG...]]",
		Short: "Play one finding again, against the server as it is now",
		Long: `Play a finding's control, its probe and its control again, with the calls that came
before them. The exit status is 1 if it recurs, 0 if the control works and it does
not recur, and 3 if the control does not work.

It runs the command that the recording names, or else COMMAND. Replay only
recordings that you trust.`,
		Example: "  sudo rootaudit replay out/recording.jsonl 3f9a1c07b2",
		Args:    needFinding,
		RunE: func(cmd *cobra.Command, args []string) error {
			old, err := findFinding(args[0], args[1])
			if err != nil {
				return err
			}
			if old.recording.Format < sequence.FirstFormat {
				return fmt.Errorf("%s has format %d, which does not keep what was laid out for each request; audit again with --out", args[0], old.recording.Format)
			}
			if err := flags.resolve(); err != nil {
				return err
			}
			server, err := replaySettings(old.server, flags.Env, args[2:])
			if err != nil {
				return err
			}
			return replay(cmd, old, server)
		},
	}
	cmd.Flags().StringArrayVar(&flags.Env, "env", nil, "set `K=V`, or pass on K; repeatable")
	return cmd
}

// replaySettings completes the recorded settings with what a recording must not hold.
func replaySettings(recorded *record.Server, env, command []string) (config.Server, error) {
	server := audit.SettingsOf(recorded)
	if configured, ok := configuredAs(recorded); ok {
		server.Command = configured.Command
		server.Env = launch.Override(configured.Env, server.Env...)
		server.Secrets = configured.Secrets
	}
	if len(command) > 0 {
		server.Command = command
	}
	server.Env = launch.Override(server.Env, env...)
	for _, name := range recorded.Env {
		if !slices.Contains(launch.Names(server.Env), name) {
			return server, fmt.Errorf("the server was given the variable %s, whose value no recording keeps; add --env %[1]s=VALUE", name)
		}
	}
	if len(server.Command) == 0 {
		return server, errNoCommand
	}
	return server, nil
}

// configuredAs returns what the server's configuration file says now, if it came
// from one that is still there.
func configuredAs(recorded *record.Server) (config.Server, bool) {
	if recorded.Source == "" {
		return config.Server{}, false
	}
	env := config.Environment{Lookup: os.LookupEnv, Home: sandbox.Caller().Home}
	for _, load := range []func(string, config.Environment) (*config.File, error){config.Load, config.LoadClient} {
		file, err := load(recorded.Source, env)
		if err != nil {
			continue
		}
		for _, server := range file.Servers {
			if server.Name == recorded.Name && server.Problem == "" {
				return server, true
			}
		}
	}
	return config.Server{}, false
}

func replay(cmd *cobra.Command, old *recordedFinding, server config.Server) error {
	if err := needPrivilege(); err != nil {
		return err
	}
	auditor, err := audit.Open(audit.Options{Seed: old.recording.Seed})
	if err != nil {
		return fmt.Errorf("%w\nrootaudit doctor says what this machine lacks", err)
	}
	defer auditor.Close()
	ctx, stop := interruptible(cmd.Context())
	defer stop()

	var now *record.Server
	var doubt error
	if old.server.Traced {
		now = auditor.Trace(ctx, server, os.Stdin, os.Stderr)
	} else {
		now, doubt = auditor.Replay(ctx, server, old.server, &old.Finding)
	}
	if now.Error != "" {
		return errors.New(now.Error)
	}
	outcome := tellReplay(cmd.OutOrStdout(), &old.Finding, judgeAlone(old.recording.Header, now), now, doubt)
	return exitStatus(outcome.ExitStatus())
}

// tellReplay writes what became of the finding.
func tellReplay(w io.Writer, old *result.Finding, now *result.Server, recorded *record.Server, doubt error) result.Outcome {
	say := func(format string, args ...any) { fmt.Fprintln(w, report.Plain(fmt.Sprintf(format, args...))) }
	if i := slices.IndexFunc(now.Findings, old.RecursAs); i >= 0 {
		f := report.Readable(now.Findings[i], now.Tag)
		say("%s recurs: %s", old.ID, f.Title)
		if len(f.Request) > 0 {
			say("  request  %s", f.Request)
		}
		if f.Path != "" {
			say("  reached  %s", strings.TrimSuffix(f.Path+", "+f.Detail, ", "))
		}
		say("  fix      %s", f.Fix)
		return result.OutcomeFindings
	}
	doubts := now.DoubtsAbout(old)
	if doubt != nil {
		doubts = append([]string{doubt.Error()}, doubts...)
	}
	if len(doubts) == 0 {
		say("%s does not recur: %s", old.ID, old.Title)
		say("Only this finding was played. Audit again to try the other techniques.")
		return result.OutcomeClean
	}
	say("%s was not seen, but that proves nothing: %s", old.ID, doubts[0])
	if refusal := controlError(recorded); refusal != "" {
		say("  the server said: %s", refusal)
	}
	return result.OutcomeInconclusive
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
