package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/rootaudit/rootaudit/internal/audit"
	"github.com/rootaudit/rootaudit/internal/config"
	"github.com/rootaudit/rootaudit/internal/machine"
	"github.com/rootaudit/rootaudit/internal/sandbox"
	"github.com/rootaudit/rootaudit/record"
)

const defaultConfig = "rootaudit.yaml"

// runFlags are those of a command that runs something under the probes.
type runFlags struct {
	server serverFlags
	output outputFlags

	config, client, shard string
	names                 []string
	options               audit.Options
}

func (f *runFlags) add(cmd *cobra.Command) {
	f.output.add(cmd)
	cmd.Flags().Uint64Var(&f.options.Seed, "seed", 0, "makes an audit repeatable (default: a random one)")
	cmd.Flags().IntVar(&f.options.Jobs, "jobs", 0, "sessions to run side by side (default: one for each processor, up to 8)")
	cmd.Flags().Uint32Var(&f.options.RingSize, "ring-size", 0, "bytes in the kernel's buffer of events")
	_ = cmd.Flags().MarkHidden("ring-size") // it was just added
}

func newRunCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [flags] [-- COMMAND [ARG...]]",
		Short: "Audit a server",
		Long: `Start a server in a throwaway sandbox, drive every entry point, and show which
ones reach files outside the roots. With no command, audit the servers of
--mcp-config, of --config, or of ` + defaultConfig + `.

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
	f.add(cmd)
	f.server.addForSandbox(cmd)
	f.server.addForAudit(cmd)
	choiceFlag(cmd, &f.server.Network, "network", "default none, or startup for a package launcher", "none", "startup", "host")
	flags := cmd.Flags()
	flags.StringArrayVar(&f.server.scripts, "script", nil, "also play the scripted session in this `file`; repeatable")
	flags.StringVar(&f.config, "config", "", "audit the servers in this `file`")
	flags.StringVar(&f.client, "mcp-config", "", "audit the servers in an MCP client's configuration `file`")
	flags.StringArrayVar(&f.names, "server", nil, "audit only the server with this `name`; repeatable")
	flags.StringVar(&f.shard, "shard", "", "audit only part `I/N` of the servers")
	return cmd
}

// job is one server to audit.
type job struct {
	config.Server
	index int
	// again holds the flags that lead to it, and its Command follows them if bare.
	again []string
	bare  bool
}

func (f *runFlags) servers(cmd *cobra.Command, command []string) ([]job, error) {
	again := rerun(cmd)
	if err := f.server.resolve(); err != nil {
		return nil, err
	}
	cwd, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	file, err := f.load(command)
	if err != nil {
		return nil, err
	}
	f.output.take(cmd, file)
	f.shard, f.options.Jobs = cmp.Or(f.shard, file.Shard), cmp.Or(f.options.Jobs, file.Jobs)
	if !cmd.Flags().Changed("seed") {
		f.options.Seed = *cmp.Or(file.Seed, new(uint64(rand.Uint32())))
	}
	var jobs []job
	var known []string
	for _, server := range file.Servers {
		if known = append(known, server.Name); len(f.names) > 0 && !slices.Contains(f.names, server.Name) {
			continue
		}
		server.Cwd = cmp.Or(server.Cwd, cwd)
		f.server.apply(&server)
		if err := checkGlobs(&server); err != nil {
			return nil, fmt.Errorf("%s: %w", server.Source, err)
		}
		j := job{Server: server, index: len(jobs), again: again, bare: len(command) > 0}
		if !j.bare {
			j.again = append(slices.Clone(again), "--server", server.Name)
		}
		jobs = append(jobs, j)
	}
	for _, name := range f.names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("no server is named %q; there are: %s", name, strings.Join(known, ", "))
		}
	}
	return jobs, nil
}

func (f *runFlags) load(command []string) (*config.File, error) {
	env := config.Environment{Lookup: os.LookupEnv, Home: sandbox.Caller().Home}
	switch {
	case len(command) > 0 && (f.config != "" || f.client != "" || len(f.names) > 0), f.config != "" && f.client != "":
		return nil, errors.New("give only one of a command, --config and --mcp-config; --server chooses among a file's servers")
	case len(command) > 0:
		return &config.File{Servers: []config.Server{{Command: command}}}, nil
	case f.client != "":
		return config.LoadClient(f.client, env)
	}
	if _, err := os.Stat(defaultConfig); f.config == "" && errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no command, and no %s here\ntry: sudo rootaudit run -- node dist/index.js {root}", defaultConfig)
	}
	return config.Load(cmp.Or(f.config, defaultConfig), env)
}

// divide keeps this shard's servers. They are dealt out in turn, skipped ones aside.
func (f *runFlags) divide(jobs []job, header *record.Header) ([]job, error) {
	if f.shard == "" {
		return jobs, nil
	}
	if _, err := fmt.Sscanf(f.shard+"\n", "%d/%d\n", &header.Shard, &header.Shards); err != nil || header.Shard < 1 || header.Shard > header.Shards {
		return nil, fmt.Errorf("--shard %s: use I/N, with I from 1 to N", f.shard)
	}
	dealt := 0
	return slices.DeleteFunc(jobs, func(j job) bool {
		mine := dealt%header.Shards == header.Shard-1
		if j.Skipped == "" {
			dealt++
		}
		return !mine
	}), nil
}

// execute runs the jobs under the probes, and reports.
func (f *runFlags) execute(cmd *cobra.Command, jobs []job, do func(*audit.Auditor, context.Context, config.Server) *record.Server) error {
	recording := &record.Recording{Header: record.Header{
		Format: record.Format, Version: version(), Kernel: machine.Kernel(), Arch: machine.Arch(), Seed: f.options.Seed, Started: time.Now().UTC().Truncate(time.Second),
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
	auditor, err := audit.Open(f.options)
	if err != nil {
		return fmt.Errorf("%w\nrootaudit doctor says what this machine lacks", err)
	}
	ctx, stop := interruptible(cmd.Context())
	recording.Servers = make([]*record.Server, len(jobs))
	var running errgroup.Group
	running.SetLimit(auditor.Jobs())
	for i, j := range jobs {
		running.Go(func() error {
			server := do(auditor, ctx, j.Server)
			if server.Index, server.Rerun = j.index, j.again; j.bare {
				server.Rerun = slices.Concat(j.again, []string{"--"}, server.Command)
			}
			recording.Servers[i] = server
			return nil
		})
	}
	_ = running.Wait() // a server's failure is in its recording
	auditor.Close()
	progress.clear()
	defer stop()
	return f.output.finish([]*record.Recording{recording}, true)
}
