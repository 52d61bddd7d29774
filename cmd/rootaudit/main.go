// Command rootaudit shows which of an MCP server's entry points reach files
// outside its roots.
package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

// exitStatus ends a command with this status and nothing more to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

const couldNotRun = 2

var commands = []func() *cobra.Command{
	newRunCommand, newDemoCommand, newTraceCommand, newReportCommand, newReplayCommand, newAcceptCommand,
	newCaptureCommand, newConfineCommand, newReachCommand, newDoctorCommand, newSpecimenCommand,
}

func main() {
	os.Exit(execute())
}

func execute() int {
	err := newRootCommand().Execute()
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if err != nil {
		complain(err)
		return couldNotRun
	}
	return 0
}

func newRootCommand() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := &cobra.Command{
		Use:           "rootaudit",
		Short:         "Show which of an MCP server's entry points reach files outside its roots",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nsee: %s --help", err, cmd.CommandPath())
	})
	for _, command := range commands {
		root.AddCommand(command())
	}
	root.AddCommand(newVersionCommand(root))
	return root
}
