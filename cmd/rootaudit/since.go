package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/rootaudit/rootaudit/internal/audit"
)

// addSince adds --since. Its recording is read before the folder of --out is emptied, since
// that may be the same one.
func (f *runFlags) addSince(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.since, "since", "", "go straight to the controls that worked in the audit in this `folder`; every probe is still played")
	claim := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		err := f.readSince()
		return errors.Join(claim(cmd, args), err)
	}
}

func (f *runFlags) readSince() error {
	if f.since == "" {
		return nil
	}
	earlier, err := readRecording(recordingIn(f.since))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		// The first run of a pipeline has nothing in its cache.
		fmt.Fprintf(os.Stderr, "rootaudit: --since %q: there is no recording yet, so every control is searched for\n", f.since)
	case err != nil:
		return fmt.Errorf("--since: %w", err)
	default:
		f.options.Earlier = audit.Recall(earlier)
	}
	return nil
}
