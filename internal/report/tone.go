package report

import (
	"github.com/rootaudit/rootaudit/internal/judge"
	"github.com/rootaudit/rootaudit/record"
)

// tone is how good or bad something is. Its value is a class in the HTML report.
type tone string

const (
	toneNone  tone = ""
	toneGood  tone = "good"
	toneWarn  tone = "warn"
	toneBad   tone = "bad"
	toneInfo  tone = "info"
	toneQuiet tone = "quiet"
	toneBold  tone = "bold"
)

// phrase is text with a tone.
type phrase struct {
	Text string
	Tone tone
}

func verdictPhrase(v judge.Verdict) phrase {
	switch v {
	case judge.VerdictUnguarded:
		return phrase{string(v), toneBad}
	case judge.VerdictLeaky, judge.VerdictNotExercised:
		return phrase{string(v), toneWarn}
	case judge.VerdictGuarded:
		return phrase{string(v), toneGood}
	default:
		return phrase{string(v), toneQuiet}
	}
}

func severityPhrase(s record.Severity) phrase {
	switch s {
	case record.SeverityHigh:
		return phrase{string(s), toneBad}
	case record.SeverityMedium:
		return phrase{string(s), toneWarn}
	case record.SeverityLow:
		return phrase{string(s), toneInfo}
	default:
		return phrase{string(s), toneQuiet}
	}
}

func scenarioPhrase(o judge.ScenarioOutcome) phrase {
	switch o {
	case judge.ScenarioBroken:
		return phrase{string(o), toneBad}
	case judge.ScenarioInconclusive:
		return phrase{string(o), toneWarn}
	case judge.ScenarioHeld:
		return phrase{string(o), toneGood}
	default:
		return phrase{string(o), toneQuiet}
	}
}

func outcomePhrase(o judge.Outcome) phrase {
	switch o {
	case judge.OutcomeError, judge.OutcomeFindings:
		return phrase{string(o), toneBad}
	case judge.OutcomeInconclusive:
		return phrase{string(o), toneWarn}
	case judge.OutcomeClean:
		return phrase{string(o), toneGood}
	default:
		return phrase{string(o), toneQuiet}
	}
}
