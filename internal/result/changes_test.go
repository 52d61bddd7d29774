package result

import "testing"

func TestScenarioThatHeldWithoutSomeToolsFixesNothing(t *testing.T) {
	finding := &Finding{Rule: RuleRoots, Scenario: "narrow"}
	for verdict, want := range map[Verdict]bool{VerdictGuarded: true, VerdictSkipped: false} {
		s := &Server{Scenarios: []Scenario{{Name: "narrow", Outcome: ScenarioHeld}}, EntryPoints: []EntryPoint{{Verdict: verdict}}}
		if got := s.wouldHaveShown(finding); got != want {
			t.Errorf("with a %s tool: got %t", verdict, got)
		}
	}
}
