package judge

import (
	"maps"
	"slices"

	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

func judgeServer(recorded *record.Server, seed uint64, o *Options) result.Server {
	s := result.Server{
		Name: recorded.Name, Error: recorded.Error, Skipped: recorded.Skipped, Source: recorded.Source, Traced: recorded.Traced,
		Command: recorded.Command, Roots: append([]string{}, recorded.Roots...), RootsFrom: recorded.RootsFrom,
		Warnings: recorded.Warnings, EntryPoints: []result.EntryPoint{}, Findings: []result.Finding{}, Scenarios: []result.Scenario{},
		Trace: result.Trace{Classes: map[result.Class]int{}},
	}
	var counted *pass
	if len(recorded.Passes) > 0 {
		unconfined := judgePass(recorded, recorded.Passes[0], seed, o)
		take(&s, unconfined)
		counted = unconfined
		if len(recorded.Passes) > 1 {
			counted = judgePass(recorded, recorded.Passes[1], seed, o)
			compare(&s, unconfined, counted)
		}
	}
	switch {
	case s.Skipped != "":
		s.Outcome = result.OutcomeSkipped
	case s.Error != "":
		s.Outcome = result.OutcomeError
	case counted == nil:
		s.Outcome, s.Gaps = result.OutcomeInconclusive, []string{"it was not audited"}
	case slices.ContainsFunc(s.AllFindings(), func(f result.Finding) bool { return f.Fails }):
		s.Outcome = result.OutcomeFindings
	case len(s.Gaps) > 0 || slices.ContainsFunc(counted.entryPoints, func(e result.EntryPoint) bool { return e.Verdict == result.VerdictNotExercised }):
		s.Outcome = result.OutcomeInconclusive
	default:
		s.Outcome = result.OutcomeClean
	}
	return s
}

func take(s *result.Server, p *pass) {
	s.Version, s.Gaps, s.Trace = p.Version, p.gaps, p.trace
	if len(p.Protocols) > 0 {
		s.Protocol = p.Protocols[0]
	}
	s.EntryPoints, s.Findings = append(s.EntryPoints, p.entryPoints...), append(s.Findings, p.findings...)
	s.Scenarios, s.NeverAsks = append(s.Scenarios, p.scenarios...), p.neverAsks
	programs := map[string]bool{}
	for _, v := range p.audited {
		for i := range v.Processes {
			programs[policy.Program(&v.Processes[i])] = true
		}
	}
	s.Programs, s.Touches = slices.Sorted(maps.Keys(programs)), p.touches
}

func (p *pass) touches(yield func(result.Touch) bool) {
	for _, v := range p.audited {
		for i := range v.Accesses {
			a := &v.Accesses[i]
			if !yield(result.Touch{Path: a.Path, Access: accessOf(a), Class: v.classes[i], Count: a.Count}) {
				return
			}
		}
	}
}
