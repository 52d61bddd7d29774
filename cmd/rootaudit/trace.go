package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/rootaudit/rootaudit/internal/audit"
	"github.com/rootaudit/rootaudit/internal/config"
	"github.com/rootaudit/rootaudit/record"
)

func needCommand(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("name the command to run, after --")
	}
	return nil
}

func newTraceCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "trace [flags] -- COMMAND [ARG...]",
		Short: "Show what any command touches outside the roots",
		Long: `Run any command in the sandbox, with no MCP, and show what it touches outside
the roots. Its own output goes to stderr, and its changes are thrown away.`,
		Example: "  sudo rootaudit trace --root . -- rg --follow needle",
		Args:    needCommand,
		RunE: func(cmd *cobra.Command, args []string) error {
			jobs, err := f.servers(cmd, args)
			if err != nil {
				return err
			}
			return f.execute(cmd, jobs, func(a *audit.Auditor, ctx context.Context, command config.Server) *record.Server {
				return a.Trace(ctx, command, os.Stdin, os.Stderr)
			})
		},
	}
	f.add(cmd)
	f.server.addForSandbox(cmd)
	choiceFlag(cmd, &f.server.Network, "network", "default none", "none", "host")
	return cmd
}
