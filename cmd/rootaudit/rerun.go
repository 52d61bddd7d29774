package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rootaudit/rootaudit/internal/redact"
)

// notRerun are the flags that a command to reproduce a finding leaves out.
var notRerun = strings.Fields("format out accept write-accept fail-on verbose seed shard jobs server tool skip scenario no-scenarios max-time")

// rerun returns the subcommand and flags as given, without a variable's value that may be a secret.
func rerun(cmd *cobra.Command) []string {
	words := []string{cmd.Name()}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			if name, text, _ := strings.Cut(value, "="); flag.Name == "env" && redact.MayBeSecret(text) {
				value = name
			}
			switch {
			case slices.Contains(notRerun, flag.Name):
			case flag.NoOptDefVal != "" && flag.NoOptDefVal == value:
				words = append(words, "--"+flag.Name)
			case flag.NoOptDefVal != "":
				words = append(words, "--"+flag.Name+"="+value)
			default:
				words = append(words, "--"+flag.Name, value)
			}
		}
	})
	return words
}
