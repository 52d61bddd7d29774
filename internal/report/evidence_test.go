package report

import (
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

func TestEvidenceIsShown(t *testing.T) {
	evidence := &result.Evidence{Summary: "path: read tq3ez; 31 probes refused"}
	evidence.Slots = []record.SlotEvidence{{Name: "path", Kind: record.SlotPath, Outcomes: map[string]record.Outcome{"dot-dot": record.OutcomeContained}}}
	r := &result.Result{Outcome: result.OutcomeClean, Servers: []result.Server{{
		Name: "s", Tag: "tq", EntryPoints: []result.EntryPoint{{Kind: record.KindTool, Name: "t", Verdict: result.VerdictGuarded, Evidence: evidence}},
	}}}
	for _, format := range []Format{Table, Markdown, HTML} {
		var text strings.Builder
		if err := Render(&text, format, r, Options{Verbose: true}); err != nil {
			t.Fatal(err)
		}
		for _, want := range []string{"path: read sample-3; 31 probes refused", "path: path", "contained: dot-dot"} {
			if !strings.Contains(text.String(), want) {
				t.Errorf("%s lacks %q:\n%s", format, want, &text)
			}
		}
	}
}
