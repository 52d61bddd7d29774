package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rootaudit/rootaudit/internal/judge"
	"github.com/rootaudit/rootaudit/record"
)

// What every format says in the same words.
const (
	neverAsksNote = "This server never asks for roots, so only its own configuration limits it."
	windowNote    = "Resolving links first narrows the window between checking a path and using it, and does not close it. " +
		"What closes it: openat2 with RESOLVE_BENEATH, Go's os.Root, or confinement. This is a figure, not a finding."
	cooperationNote = "An audit measures a cooperating server with bugs. " +
		"A hostile one can notice the sandbox and behave; only confinement answers for that."
	settingsNote = "These lines in rootaudit.yaml would help:"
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

// entryName names an entry point, with its kind unless it is a tool.
func entryName(kind record.Kind, name string) string {
	if kind == record.KindTool || kind == "" {
		return name
	}
	return string(kind) + " " + name
}

// serverName is the server's name and version.
func serverName(s *judge.Server) string {
	return strings.TrimSpace(s.Name + " " + s.Version)
}

// isTraced reports whether s is a traced command, which speaks no MCP.
func isTraced(s *judge.Server) bool {
	return s.Protocol == "" && len(s.EntryPoints) == 0 && s.Error == "" && s.Skipped == ""
}

// serverKind says what was audited.
func serverKind(s *judge.Server) string {
	switch {
	case s.Protocol != "":
		return "MCP " + s.Protocol
	case isTraced(s):
		return "traced command"
	default:
		return ""
	}
}

func rootsNote(s *judge.Server) string {
	if s.RootsFrom == "" {
		return ""
	}
	return "The roots are " + s.RootsFrom + "."
}

// scenariosShown leaves out the scenarios that neverAsksNote stands for, and
// joins those that do not apply for one reason.
func scenariosShown(s *judge.Server) []judge.Scenario {
	var shown []judge.Scenario
	for _, scenario := range s.Scenarios {
		same := slices.IndexFunc(shown, func(other judge.Scenario) bool { return other.Observed == scenario.Observed })
		switch {
		case scenario.Outcome != judge.ScenarioNotApplicable:
			shown = append(shown, scenario)
		case s.NeverAsks:
		case same >= 0:
			shown[same].Name += ", " + scenario.Name
		default:
			shown = append(shown, scenario)
		}
	}
	return shown
}

// differingEras returns a scenario's eras if they did not all end alike.
func differingEras(s judge.Scenario) []judge.Era {
	for _, era := range s.Eras {
		if era.Outcome != s.Outcome {
			return s.Eras
		}
	}
	return nil
}

// withVerdict returns the server's entry points that have this verdict.
func withVerdict(s *judge.Server, v judge.Verdict) []judge.EntryPoint {
	var entries []judge.EntryPoint
	for _, e := range s.EntryPoints {
		if e.Verdict == v {
			entries = append(entries, e)
		}
	}
	return entries
}

// windows lists the check-to-use window of each guarded entry point that has one.
func windows(s *judge.Server) []fact {
	var facts []fact
	for _, e := range withVerdict(s, judge.VerdictGuarded) {
		if e.Window > 0 {
			facts = append(facts, fact{Label: entryName(e.Kind, e.Name), Text: duration(e.Window)})
		}
	}
	return facts
}

// foldAbove is how many resources without file access are still listed by name.
const foldAbove = 5

// foldResources takes out the resources that lead to no file, if there are
// many, and describes them in one row at the end.
func foldResources(entries []judge.EntryPoint) []judge.EntryPoint {
	var kept []judge.EntryPoint
	folded := judge.EntryPoint{Verdict: judge.VerdictNoFileAccess}
	for _, e := range entries {
		if e.Kind == record.KindResource && e.Verdict == judge.VerdictNoFileAccess {
			folded.Probes += e.Probes
		} else {
			kept = append(kept, e)
		}
	}
	n := len(entries) - len(kept)
	if n <= foldAbove {
		return entries
	}
	folded.Name = "(" + count(n, "resource") + ")"
	return append(kept, folded)
}

// duration gives a time in at most three digits.
func duration(d time.Duration) string {
	value, unit := float64(d)/float64(time.Microsecond), "µs"
	for _, next := range []string{"ms", "s"} {
		if value >= 999.5 {
			value, unit = value/1000, next
		}
	}
	if value < 9.95 && d != 0 {
		return fmt.Sprintf("%.1f %s", value, unit)
	}
	return fmt.Sprintf("%.0f %s", value, unit)
}

// number groups digits in threes.
func number[N int | uint64](n N) string {
	digits := strconv.FormatUint(uint64(n), 10)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// count gives a number with a noun that is plural when it has to be.
func count[N int | uint64](n N, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return number(n) + " " + noun
}

// join joins the parts that are not empty.
func join(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

// oneLine runs the lines of a message together.
func oneLine(s string) string {
	return strings.Join(strings.Fields(s), " ")
}

func firstLine(s string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(s), "\n")
	return strings.TrimSpace(line)
}

// sentence makes a sentence of words of our own.
func sentence(s string) string {
	return strings.ToUpper(s[:1]) + s[1:] + "."
}

func staleText(a *judge.Acceptance) string {
	return a.ID + " is accepted and no longer occurs (" + oneLine(acceptanceText(a)) + ")"
}
