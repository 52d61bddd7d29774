package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rootaudit/rootaudit/internal/machine"
)

func newDoctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Say whether this machine can run an audit, and if not, why",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			out, able := cmd.OutOrStdout(), true
			for _, check := range machine.Checks() {
				fmt.Fprintf(out, "%-8s %-10s %s\n", check.State, check.Name, check.Found)
				if check.Remedy != "" {
					fmt.Fprintf(out, "%19s fix: %s\n", "", check.Remedy)
				}
				able = able && check.State != machine.Failed
			}
			if !able {
				fmt.Fprintln(out, "\nAn audit cannot run like this.")
				return cmp.Or(needPrivilege(), error(exitStatus(couldNotRun)))
			}
			fmt.Fprintln(out, "\nAn audit can run here. Try: sudo rootaudit demo")
			return nil
		},
	}
}
