package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rootaudit/rootaudit/internal/config"
	"github.com/rootaudit/rootaudit/record"
)

// job is one server to audit.
type job struct {
	config.Server
	index int
}

func (f *runFlags) servers(cmd *cobra.Command, command []string) ([]job, error) {
	invocation := record.Invocation{Subcommand: cmd.Name(), Config: f.config, MCPConfig: f.client, Accept: f.output.accept}
	if cmd.Flags().Changed("fail-on") {
		invocation.FailOn = f.output.judging.FailOn
	}
	flags, err := f.server.resolve(invocation, environment())
	if err != nil {
		return nil, err
	}
	file, err := f.load(command)
	if err != nil {
		return nil, err
	}
	f.output.take(cmd, file)
	f.output.judging.SomeServers = len(f.names) > 0 && len(f.names) < len(file.Servers)
	f.shard, f.options.Jobs = cmp.Or(f.shard, file.Shard), cmp.Or(f.options.Jobs, file.Jobs)
	f.options.Repeatable = cmd.Flags().Changed("seed") || file.Seed != nil
	if !cmd.Flags().Changed("seed") {
		f.options.Seed = *cmp.Or(file.Seed, new(uint64(rand.Uint32())))
	}
	var jobs []job
	var known []string
	for _, server := range file.Servers {
		known = append(known, server.Name)
		if len(f.names) > 0 && !slices.Contains(f.names, server.Name) {
			continue
		}
		server.Cwd = cmp.Or(server.Cwd, flags.Invocation.Folder)
		server.Apply(flags)
		if err := checkGlobs(server.Scope); err != nil {
			return nil, fmt.Errorf("%s: %w", server.Source, err)
		}
		jobs = append(jobs, job{Server: server, index: len(jobs)})
	}
	for _, name := range f.names {
		if slices.Contains(known, "") {
			return nil, fmt.Errorf("%s has one server, which has no name there; leave out --server", file.Servers[0].Source)
		}
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("no server is named %q; there are: %s", name, strings.Join(known, ", "))
		}
	}
	return jobs, nil
}

func (f *runFlags) load(command []string) (*config.File, error) {
	env := environment()
	switch {
	case len(command) > 0 && (f.config != "" || f.client != "" || len(f.names) > 0), f.config != "" && f.client != "":
		return nil, errors.New("give only one of a command, --config and --mcp-config; --server chooses among a file's servers")
	case len(command) > 0:
		return &config.File{Servers: []config.Server{{Command: command}}}, nil
	case f.client != "":
		return config.LoadClient(f.client, env)
	}
	if _, err := os.Stat(config.DefaultFile); f.config == "" && errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no command, and no %s here\ntry: sudo rootaudit run -- node dist/index.js {root}\nor write the file: rootaudit init -- node dist/index.js {root}", config.DefaultFile)
	}
	return config.Load(cmp.Or(f.config, config.DefaultFile), env)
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
