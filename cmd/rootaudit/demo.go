package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/rootaudit/rootaudit/internal/audit"
	"github.com/rootaudit/rootaudit/internal/specimen"
)

func newDemoCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "demo [landlock|mount]",
		Short: "Audit a built-in server with known faults",
		Long: `Audit a built-in server with known faults. With --confine it is also hostile and
reads credentials, and the report shows what confinement stops. The findings are
expected, so they exit 0 unless --fail-on is given.`,
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		ValidArgs: []string{"landlock", "mount"},
		RunE: func(cmd *cobra.Command, args []string) error {
			self, err := os.Executable()
			if err != nil {
				return err
			}
			if len(args) > 0 { // as in --confine mount, since the flag's value is optional
				if err := cmd.Flags().Set("confine", args[0]); err != nil {
					return err
				}
			}
			command := []string{self, "specimen", "{root}"}
			if f.server.Confine != "" {
				command = append(command, "--hostile")
			}
			jobs, err := f.servers(cmd, command)
			if err != nil {
				return err
			}
			jobs[0].Cwd = "/"
			err = f.execute(cmd, jobs, (*audit.Auditor).Audit)
			if errors.Is(err, exitStatus(1)) && !cmd.Flags().Changed("fail-on") {
				fmt.Fprintln(os.Stderr, "\nThis server's faults are on purpose, so the demo exits 0. To audit your own server:\n  sudo rootaudit run -- node dist/index.js {root}")
				return nil
			}
			return err
		},
	}
	f.add(cmd)
	f.server.addForAudit(cmd)
	cmd.Flags().Lookup("confine").NoOptDefVal = "landlock"
	return cmd
}

func newSpecimenCommand() *cobra.Command {
	var options specimen.Options
	cmd := &cobra.Command{
		Use:    "specimen [flags] [WORKSPACE]",
		Short:  "Be an MCP server of known faults; run it only under rootaudit",
		Hidden: true,
		Args:   cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				options.Workspace = args[0]
			}
			return specimen.Serve(cmd.Context(), options)
		},
	}
	options.AddFlags(cmd.Flags())
	return cmd
}
