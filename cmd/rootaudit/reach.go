package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/rootaudit/rootaudit/internal/reach"
	"github.com/rootaudit/rootaudit/internal/report"
)

func newReachCommand() *cobra.Command {
	var question reach.Question
	var options report.Options
	format := "table"
	cmd := &cobra.Command{
		Use:     "reach --root DIR... [flags]",
		Short:   "Show what the roots expose, and what widening them would; needs no privilege",
		Example: "  rootaudit reach --root packages/app --widen .",
		RunE: func(cmd *cobra.Command, more []string) error {
			if len(question.Roots) == 0 {
				return errors.New("name at least one --root")
			}
			question.Roots = append(question.Roots, more...)
			answer, err := reach.Ask(cmd.Context(), question)
			if err != nil {
				return err
			}
			return report.RenderReach(os.Stdout, report.Format(format), answer, forStdout(options))
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&question.Roots, "root", nil, "a `directory` that a server would be given; repeatable")
	flags.StringArrayVar(&question.Widen, "widen", nil, "show the price of this `directory` as a root; repeatable")
	flags.StringArrayVar(&question.ReadOnly, "read-only", nil, "a `directory` that may be read, such as a package store; repeatable")
	flags.BoolVar(&question.Machine, "machine", false, "also count the files that this user could read anywhere")
	flags.BoolVarP(&options.Verbose, "verbose", "v", false, "list everything, and shorten nothing")
	choiceFlag(cmd, &format, "format", "what goes to stdout", "table", "json")
	return cmd
}
