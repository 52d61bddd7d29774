package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rootaudit/rootaudit/internal/confine"
	"github.com/rootaudit/rootaudit/internal/report"
)

func newConfineCommand() *cobra.Command {
	var launch confine.Launch
	var show, cwd string
	cmd := &cobra.Command{
		Use:   "confine --root DIR [flags] -- COMMAND [ARG...]",
		Short: "Run a server confined to its roots; needs no privilege",
		Long: `Run a command that the kernel keeps to its roots, its runtime and a private temp
folder, with Landlock. Put it before the server in an MCP client's configuration.`,
		Example: "  rootaudit confine --root ~/notes -- node server.js ~/notes",
		Args:    needCommand,
		RunE: func(_ *cobra.Command, args []string) (err error) {
			if len(launch.Roots) == 0 {
				return errors.New("name at least one --root")
			}
			for _, paths := range []*[]string{&launch.Roots, &launch.Allow, &launch.ReadOnly} {
				if *paths, err = absolute(*paths...); err != nil {
					return err
				}
			}
			if cwd != "" {
				if err := os.Chdir(strings.Replace(cwd, "{root}", launch.Roots[0], 1)); err != nil {
					return fmt.Errorf("--cwd: %w", err)
				}
			}
			if launch.Command = slices.Clone(args); show == "" {
				return launch.Exec()
			}
			words, err := launch.Bubblewrap()
			if err == nil {
				_, err = fmt.Fprintln(os.Stdout, report.ShellLine(words))
			}
			return err
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringArrayVar(&launch.Roots, "root", nil, "a `directory` that may be read and written; repeatable")
	cmd.Flags().StringVar(&cwd, "cwd", "", "the working `directory`, which this does not grant (default: the current one)")
	addAllowFlags(cmd.Flags(), &launch.Allow, &launch.ReadOnly)
	choiceFlag(cmd, &show, "print", "run nothing, and print the equivalent line for", "bwrap")
	return cmd
}
