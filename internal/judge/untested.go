package judge

import (
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/glob"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// undecidedScenarios returns a gap for each reason why scenarios came to no outcome.
func (p *pass) undecidedScenarios() (gaps []string) {
	if len(p.Gaps) > 0 {
		// The audit is inconclusive already, most often for the same cause.
		return nil
	}
	var byReason groups[string, string]
	for _, s := range p.scenarios {
		// A scenario that is broken in one era has its finding, whatever came of the other.
		if s.Outcome == result.ScenarioInconclusive {
			byReason.add(s.Observed, s.Name)
		}
	}
	for reason, names := range byReason.all {
		gaps = append(gaps, "scenarios not decided: "+strings.Join(names, ", ")+": "+reason)
	}
	for _, protocol := range p.Protocols {
		played := slices.ContainsFunc(p.Scenarios, func(s record.Scenario) bool { return s.Protocol == protocol })
		if len(p.Scenarios) > 0 && !played {
			gaps = append(gaps, "the server speaks "+protocol+", but did not start for the scenarios in it")
		}
	}
	return gaps
}

// hiddenByFindings returns a gap for each entry point that was not driven in full, if its
// verdict does not say so and its findings do not fail the run.
func (p *pass) hiddenByFindings() (gaps []string) {
	for i := range p.entryPoints {
		e := &p.entryPoints[i]
		findings := p.waysOut(e.Entry)
		if e.Skipped || len(findings) == 0 || slices.ContainsFunc(findings, func(f *result.Finding) bool { return f.Fails }) {
			continue
		}
		if obstacle := obstacleOf(e, progressOf(p.steps[e.Entry])); obstacle != "" {
			gaps = append(gaps, e.Name+" may have more faults than were found: "+obstacle)
		}
	}
	return gaps
}

// unmatchedTools returns a gap for each pattern of --tool that chose nothing. The flag goes
// to every server of a run, so a match in one of them is enough.
func unmatchedTools(servers []recordedServer) (gaps []string) {
	var listed groups[string, record.EntryPoint]
	for _, s := range servers {
		if s.Error != "" || len(s.Passes) == 0 {
			continue
		}
		for _, pattern := range s.Settings.Tools {
			for _, e := range s.Passes[0].EntryPoints {
				listed.add(pattern, e)
			}
		}
	}
	for pattern, entryPoints := range listed.all {
		if !slices.ContainsFunc(entryPoints, func(e record.EntryPoint) bool { return glob.MatchEntry([]string{pattern}, e.Entry) }) {
			gaps = append(gaps, "nothing was tested for --tool "+pattern+"; correct it or remove it")
		}
	}
	return gaps
}
