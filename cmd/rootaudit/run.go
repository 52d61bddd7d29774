package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/rootaudit/rootaudit/internal/audit"
	"github.com/rootaudit/rootaudit/internal/config"
	"github.com/rootaudit/rootaudit/internal/judge"
	"github.com/rootaudit/rootaudit/internal/reach"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// runFlags are those of a command that runs something under the tracer.
type runFlags struct {
	server serverFlags
	output outputFlags

	config, client, shard, since string
	names                        []string
	options                      audit.Options
}

// add is for a command that runs something.
func (f *runFlags) add(cmd *cobra.Command) {
	f.addForRun(cmd)
	f.prepareToRun(cmd)
}

func (f *runFlags) prepareToRun(cmd *cobra.Command) {
	f.output.claimFirst(cmd)
	cmd.Flags().Uint32Var(&f.options.RingSize, "ring-size", 0, "bytes in the kernel's buffer of events")
	_ = cmd.Flags().MarkHidden("ring-size") // it was just added
}

// addForRun adds the flags that are the same for every server.
func (f *runFlags) addForRun(cmd *cobra.Command) {
	f.output.add(cmd)
	cmd.Flags().Uint64Var(&f.options.Seed, "seed", 0, "makes an audit repeatable (default: a random one)")
	cmd.Flags().IntVar(&f.options.Jobs, "jobs", 0, "server processes to run side by side (default: one for each processor, up to 8)")
}

func newRunCommand() *cobra.Command { return new(runFlags).runCommand() }

// runCommand returns the command run, which fills f.
func (f *runFlags) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [flags] [-- COMMAND [ARG...]]",
		Short: "Audit a server",
		Long: `Start a server in a throwaway sandbox, drive every entry point, and show which
ones reach files outside the roots. With no command, audit the servers of
--mcp-config, of --config, or of ` + config.DefaultFile + `.

{root} stands for the first root, and {home} for the throwaway HOME.`,
		Example: `  sudo rootaudit run -- node dist/index.js {root}
  sudo rootaudit run --confine landlock --mcp-config .mcp.json`,
		RunE: func(cmd *cobra.Command, args []string) error {
			servers, err := f.servers(cmd, args)
			if err != nil {
				return err
			}
			return f.execute(cmd, servers, (*audit.Auditor).Audit)
		},
	}
	f.addSettings(cmd)
	f.prepareToRun(cmd)
	f.addSince(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.config, "config", "", "audit the servers in this `file`")
	flags.StringVar(&f.client, "mcp-config", "", "audit the servers in an MCP client's configuration `file`")
	flags.StringArrayVar(&f.names, "server", nil, "audit only the server with this `name`; repeatable")
	return cmd
}

// addSettings adds the flags of run that a file for one server has keys for.
func (f *runFlags) addSettings(cmd *cobra.Command) {
	f.addForRun(cmd)
	f.server.addForSandbox(cmd)
	f.server.addForAudit(cmd)
	choiceFlag(cmd, &f.server.Network, "network", "default none, once a package launcher has fetched the server", "none", "startup", "host")
	flags := cmd.Flags()
	flags.StringArrayVar(&f.server.ScriptFiles, "script", nil, "also play the scripted session in this `file`; repeatable")
	flags.StringArrayVar(&f.server.CallFiles, "calls", nil, "also start from the calls that capture kept in this `file`; repeatable")
	flags.StringVar(&f.server.URL, "url", "", "the `URL` at which the command listens, on the sandbox's loopback (default: found by itself)")
	flags.StringArrayVar(&f.server.Setup, "setup", nil, "a shell `command` that prepares the sandbox before the server starts; repeatable")
	flags.StringVar(&f.server.BearerEnv, "bearer-env", "", "send the value of this `variable` of --env as a bearer token")
	flags.StringVar(&f.shard, "shard", "", "audit only part `I/N` of the servers")
}

// execute runs the jobs under the tracer, and reports.
func (f *runFlags) execute(cmd *cobra.Command, jobs []job, do func(*audit.Auditor, context.Context, config.Server) *record.Server) error {
	recording := &record.Recording{Header: record.Header{
		Format: record.Format, Version: version(), Kernel: kernelRelease(), Arch: runtime.GOARCH, Seed: f.options.Seed, Started: time.Now().UTC().Truncate(time.Second),
	}}
	jobs, err := f.divide(jobs, &recording.Header)
	if err != nil {
		return err
	}
	if f.options.Jobs < 0 {
		return errors.New("--jobs cannot be negative")
	}
	if err := needPrivilege(); err != nil {
		return err
	}
	if err := f.output.prepare(); err != nil {
		return err
	}
	progress := newProgress()
	f.options.Progress = progress.show
	f.options.Needs = judge.Needs
	f.options.Findings = func(s *record.Server) []result.Finding { return judgeAlone(recording.Header, s).AllFindings() }
	f.options.Survey = reach.Overview
	f.options.Servers = len(jobs)
	auditor, err := audit.Open(f.options)
	if err != nil {
		progress.stop()
		return fmt.Errorf("%w\nrootaudit doctor says what this machine lacks", err)
	}
	ctx, stop := interruptible(cmd.Context())
	recording.Servers = make([]*record.Server, len(jobs))
	var running errgroup.Group
	running.SetLimit(auditor.Jobs())
	for i, j := range jobs {
		running.Go(func() error {
			server := do(auditor, ctx, j.Server)
			server.Index = j.index
			recording.Servers[i] = server
			return nil
		})
	}
	_ = running.Wait() // a server's failure is in its recording
	auditor.Close()
	progress.stop()
	defer stop()
	return f.output.finish([]*record.Recording{recording})
}
