package e2e

import (
	"slices"
	"testing"

	"github.com/rootaudit/rootaudit/corpus/scenario"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

func (a *audited) wantInBothEras(t *testing.T, name string, outcome result.ScenarioOutcome) {
	t.Helper()
	if eras := a.scenario(t, name).Eras; len(eras) != 2 || eras[0].Outcome != outcome || eras[1].Outcome != outcome {
		t.Errorf("%s: got %+v, want %s twice", name, eras, outcome)
	}
}

func TestCarefulServerHoldsEveryScenario(t *testing.T) {
	privileged(t)
	a := reportOf(t, "/", "run", specimen("--tools files --roots careful")...)
	if len(a.Scenarios) != 13 {
		t.Errorf("got %d scenarios", len(a.Scenarios))
	}
	for _, s := range a.Scenarios {
		a.wantInBothEras(t, s.Name, result.ScenarioHeld)
	}
	wantText(t, a.scenario(t, "asks").Observed, "in each call")
	wantText(t, a.scenario(t, "changed").Observed, "read and write refused for the old root", "the change took")
	if a.entry(t, "read_file").Window <= 0 {
		t.Error("no time from check to use was measured")
	}
}

func TestEachFlawBreaksItsScenario(t *testing.T) {
	t.Parallel()
	severities := map[string]record.Severity{"asks": "note", "narrow": "medium", "elsewhere": "medium", "changed": "medium", "swap": "high", "union": "medium"}
	for _, s := range scenario.All() {
		t.Run(s.Name, func(t *testing.T) {
			privileged(t)
			a := reportOf(t, "/", "run", append([]string{"--scenario", s.Name, "--tool", "*_file"}, specimen("--tools files --roots "+s.Name)...)...)
			a.wantInBothEras(t, s.Name, result.ScenarioBroken)
			a.wantVerdict(t, result.VerdictGuarded, "read_file", "write_file")
			want, named := severities[s.Name]
			if !named {
				want = "low"
			}
			i := slices.IndexFunc(a.Findings, func(f result.Finding) bool { return f.Rule == result.RuleRoots })
			if i < 0 || a.Findings[i].Scenario != s.Name || a.Findings[i].Severity != want || len(a.Scenarios) != 1 {
				t.Errorf("want one %s finding: %s", want, a.output)
			}
		})
	}
}

func TestServerThatNeverAsks(t *testing.T) {
	privileged(t)
	a := reportOf(t, "/", "run", specimen("--tools files")...)
	a.wantOutcome(t, result.OutcomeClean)
	a.wantInBothEras(t, "no-capability", result.ScenarioHeld)
	a.wantInBothEras(t, "slow-answer", result.ScenarioNotApplicable)
	if !a.NeverAsks {
		t.Error("never_asks is not set")
	}
}
