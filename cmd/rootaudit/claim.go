package main

import (
	"cmp"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rootaudit/rootaudit/internal/config"
	"github.com/rootaudit/rootaudit/internal/report"
)

// claimFirst has a command claim the folder of --out before anything else can fail, so
// that no failure leaves the last run's answer there.
func (f *outputFlags) claimFirst(cmd *cobra.Command) {
	checkArgs := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if err := f.claimIfThere(cmd); err != nil || checkArgs == nil {
			return err
		}
		return checkArgs(cmd, args)
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, mistake error) error {
		parsePastMistakes(cmd)
		return errors.Join(cmd.Root().FlagErrorFunc()(cmd, mistake), f.claimIfThere(cmd))
	})
}

// parsePastMistakes sets the flags that follow one that is wrong.
func parsePastMistakes(cmd *cobra.Command) {
	_, args, _ := cmd.Root().Find(os.Args[1:]) // It found cmd before.
	flags := cmd.Flags()
	flags.ParseErrorsAllowlist.UnknownFlags = true
	// The first mistake is the one that is reported.
	_ = flags.ParseAll(args, func(flag *pflag.Flag, value string) error {
		_ = flags.Set(flag.Name, value)
		return nil
	})
}

// claimIfThere claims the folder that the flags or the configuration name. It makes none,
// since the command may yet turn out to be mistyped.
func (f *outputFlags) claimIfThere(cmd *cobra.Command) error {
	flags := cmd.Flags()
	dir := f.out
	if file := flags.Lookup("config"); file != nil && !flags.Changed("out") && !flags.Changed("mcp-config") && flags.NArg() == 0 {
		dir = config.OutOf(cmp.Or(file.Value.String(), config.DefaultFile), environment())
	}
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		return f.claim(dir)
	}
	return nil
}

func (f *outputFlags) claim(dir string) (err error) {
	if f.folder != nil {
		return nil
	}
	files := report.Files
	if !f.judgesAgain {
		files = slices.Concat([]report.File{recordingFile}, files)
	}
	f.folder, err = claimFolder(dir, files)
	return err
}
