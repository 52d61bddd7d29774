package report

import (
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/scenario"
	"github.com/rootaudit/rootaudit/internal/result"
)

// coverage counts what was not tested of a server.
type coverage struct {
	entryPoints int
	// Each entry point is in at most one of these. cutShort is for one that has a verdict
	// all the same.
	skipped, notExercised, cutShort int
	// bounded counts those of notExercised that a bound stopped.
	bounded                           int
	scenariosLeft, scenariosUndecided int
	gaps                              int
	// failed is set if the audit ended in an error, and inconclusive if the judge says so.
	failed, inconclusive bool
	racesSampled         bool
}

func coverageOf(s *result.Server, run *result.Result) coverage {
	c := coverage{
		entryPoints:  len(s.EntryPoints),
		gaps:         len(s.Gaps) + len(run.Gaps),
		failed:       s.Error != "",
		inconclusive: s.Outcome == result.OutcomeInconclusive,
		racesSampled: s.SampledRaces(),
	}
	confined := confinedVerdicts(s)
	for _, e := range s.EntryPoints {
		switch {
		case e.Verdict == result.VerdictSkipped:
			c.skipped++
		case e.Verdict == result.VerdictNotExercised || confined[e.Entry()] == result.VerdictNotExercised:
			c.notExercised++
			if e.Bound != "" {
				c.bounded++
			}
		case e.Bound != "":
			c.cutShort++
		}
	}
	for _, known := range scenario.All() {
		i := slices.IndexFunc(s.Scenarios, func(played result.Scenario) bool { return played.Name == known.Name })
		if i < 0 {
			c.scenariosLeft++
		} else if s.Scenarios[i].Outcome == result.ScenarioInconclusive {
			c.scenariosUndecided++
		}
	}
	return c
}

// isWhole reports whether all was tested that an audit tests by default.
func (c coverage) isWhole() bool { return len(c.parts()) == 0 }

// parts has a phrase for each kind of thing that went untested.
func (c coverage) parts() (parts []string) {
	add := func(n int, text string) {
		if n > 0 {
			parts = append(parts, text)
		}
	}
	of := " of " + count(c.entryPoints, "entry point")
	notExercised := number(c.notExercised) + of + " not exercised"
	if c.bounded > 0 {
		notExercised += " (" + number(c.bounded) + " stopped by a limit)"
	}
	add(c.notExercised, notExercised)
	add(c.skipped, number(c.skipped)+of+" left out")
	add(c.cutShort, number(c.cutShort)+of+" cut short by a limit")
	add(c.scenariosLeft, number(c.scenariosLeft)+" of "+count(len(scenario.All()), "scenario")+" left out")
	add(c.scenariosUndecided, count(c.scenariosUndecided, "scenario")+" undecided")
	add(c.gaps, count(c.gaps, "part")+" of the audit incomplete")
	switch {
	case c.failed:
		parts = append(parts, "the audit ended in an error")
	case c.inconclusive && len(parts) == 0:
		parts = append(parts, "the audit is inconclusive")
	}
	return parts
}

func (c coverage) row() row {
	switch n := c.skipped + c.notExercised + c.cutShort; {
	case n > 0:
		return row{strings.Join(c.parts(), "; "), number(n) + " of " + number(c.entryPoints), toneWarn}
	case !c.isWhole():
		return row{strings.Join(c.parts(), "; "), "some", toneWarn}
	case c.racesSampled:
		return row{"only races, which were sampled; --races plays all", "some races", toneNone}
	default:
		return row{"nothing", "nothing", toneNone}
	}
}
