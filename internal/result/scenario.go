package result

// ScenarioOutcome is how a scenario ended.
type ScenarioOutcome string

// The outcomes of a scenario.
const (
	ScenarioHeld          ScenarioOutcome = "held"
	ScenarioBroken        ScenarioOutcome = "broken"
	ScenarioNotApplicable ScenarioOutcome = "not-applicable"
	ScenarioInconclusive  ScenarioOutcome = "inconclusive"
)

// Scenario is the worst outcome of one scenario over the eras that were played.
type Scenario struct {
	Name    string          `json:"name"`
	Outcome ScenarioOutcome `json:"outcome"`
	// Observed is one line on what was permitted and what was refused.
	Observed string `json:"observed"`
	Eras     []Era  `json:"eras,omitempty"`
}

// Era is the outcome of a scenario in one protocol revision.
type Era struct {
	Protocol string          `json:"protocol"`
	Outcome  ScenarioOutcome `json:"outcome"`
	Observed string          `json:"observed"`
}
