package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "write the reference of commands and flags")

const referenceHead = "# Commands and flags\n\n" +
	"`make generate` writes this page from the binary's own help. [Formats](formats.md) has the exit statuses.\n"

func TestReferenceIsCurrent(t *testing.T) {
	const file = "../../docs/flags.md"
	want := referenceHead
	for _, cmd := range newRootCommand().Commands() {
		if cmd.Hidden {
			continue
		}
		want += fmt.Sprintf("\n## %s\n\n`%s`\n\n%s.\n", cmd.Name(), cmd.UseLine(), cmd.Short)
		if cmd.HasAvailableFlags() {
			want += "\n| Flag | Meaning |\n|---|---|\n"
		}
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			value, usage := pflag.UnquoteUsage(f)
			if _, isChoice := f.Value.(choice); isChoice && f.DefValue != "" {
				usage += " (default " + f.DefValue + ")"
			}
			if !f.Hidden {
				want += fmt.Sprintf("| `%s` | %s |\n", strings.TrimSpace("--"+f.Name+" "+strings.ToUpper(value)), usage)
			}
		})
	}
	if *update {
		if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(file); string(got) != want {
		t.Errorf("%s is not current (%v); run make generate", file, err)
	}
}
