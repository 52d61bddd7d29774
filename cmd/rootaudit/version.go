package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// releaseVersion is set for a release, with -ldflags "-X main.releaseVersion=v1.2.3".
var releaseVersion string

// version names this build: the release, or else what the go command knew of
// the module's version or commit.
func version() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

// newVersionCommand also gives root the flag --version, which prints the same.
func newVersionCommand(root *cobra.Command) *cobra.Command {
	root.Version = fmt.Sprintf("%s (%s, %s/%s)", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	// Defined here so that cobra does not take -v, which reads as --verbose.
	root.Flags().Bool("version", false, "print the version")
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), root.Name(), "version", root.Version)
			return err
		},
	}
}
