package judge

import (
	"compress/gzip"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

var update = flag.Bool("update", false, "write what the golden recordings are expected to give")

const goldenSuffix = ".jsonl.gz"

func readRecording(t *testing.T, name string) *record.Recording {
	t.Helper()
	file, err := os.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	r, err := record.Read(text)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestGoldenRecordings(t *testing.T) {
	broken := map[result.Rule]bool{}
	recordings, _ := filepath.Glob("testdata/*" + goldenSuffix) // If there are none, no rule is broken.
	for _, recording := range recordings {
		name := strings.TrimSuffix(recording, goldenSuffix)
		server := judged(readRecording(t, recording))
		t.Run(filepath.Base(name), func(t *testing.T) {
			file := name + ".txt"
			got := summary(&server)
			if *update {
				if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if want, err := os.ReadFile(file); err != nil || got != string(want) {
				t.Errorf("got\n%s\nwant (%v)\n%s", got, err, want)
			}
			// This holds whatever -update has written.
			for _, f := range server.Findings {
				if strings.HasSuffix(f.EntryPoint, "_sound") {
					t.Errorf("a false alarm: %s", f.Title)
				}
			}
		})
		for _, f := range server.Findings {
			broken[f.Rule] = true
		}
	}
	for _, r := range rules {
		if !broken[r.ID] {
			t.Errorf("no recording breaks the rule %s", r.ID)
		}
	}
}

// summary returns the judge's decisions as text that is easy to review.
func summary(s *result.Server) string {
	var text strings.Builder
	line := func(format string, args ...any) {
		text.WriteString(strings.TrimRight(fmt.Sprintf(format, args...), " ") + "\n")
	}
	line("outcome: %s", s.Outcome)
	for _, gap := range s.Gaps {
		line("gap: %s", gap)
	}
	for _, e := range s.EntryPoints {
		if e.Verdict != result.VerdictSkipped {
			line("%s %s: %s %v %s", e.Kind, e.Name, e.Verdict, e.Slots, e.Reason)
		}
		for setting := range strings.Lines(e.Settings) {
			line("  | %s", strings.TrimSuffix(setting, "\n"))
		}
	}
	for _, scenario := range s.Scenarios {
		line("scenario %s: %s: %s", scenario.Name, scenario.Outcome, scenario.Observed)
	}
	if c := s.Confinement; c != nil {
		line("%s: blocked %v, remaining %v, unproven %v, controls broken %v", c.Mode, c.Blocked, c.Remaining, c.Unproven, c.ControlsBroken)
		line("proven: %s", strings.Join(c.Command, " "))
	}
	for _, f := range s.AllFindings() {
		line("\n%s %s[%s] %s", f.ID, f.Severity, f.Rule, f.Title)
		line("  slot     %s", f.Slot)
		line("  by       %s", strings.Join(f.Techniques, ", "))
		line("  reached  %s", f.Path)
		line("  detail   %s", f.Detail)
		line("  fix      %s", f.Fix)
	}
	return text.String()
}
