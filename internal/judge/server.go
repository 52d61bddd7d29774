package judge

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/record"
)

func judgeServer(recorded *record.Server, seed uint64, o *Options) Server {
	s := Server{
		Name: recorded.Name, Error: recorded.Error, Skipped: recorded.Skipped, Source: recorded.Source, Traced: recorded.Traced,
		Command: recorded.Command, Roots: append([]string{}, recorded.Roots...), RootsFrom: recorded.RootsFrom,
		Warnings: recorded.Warnings, EntryPoints: []EntryPoint{}, Findings: []Finding{}, Scenarios: []Scenario{},
		Trace: Trace{Classes: map[Class]int{}},
	}
	var counted *pass
	if len(recorded.Passes) > 0 {
		unconfined := judgePass(recorded, recorded.Passes[0], seed, o)
		s.take(unconfined)
		counted = unconfined
		if len(recorded.Passes) > 1 {
			counted = judgePass(recorded, recorded.Passes[1], seed, o)
			s.compare(unconfined, counted)
		}
	}
	switch {
	case s.Skipped != "":
		s.Outcome = OutcomeSkipped
	case s.Error != "":
		s.Outcome = OutcomeError
	case counted == nil:
		s.Outcome, s.Gaps = OutcomeInconclusive, []string{"it was not audited"}
	case slices.ContainsFunc(s.AllFindings(), func(f Finding) bool { return f.Fails }):
		s.Outcome = OutcomeFindings
	case len(s.Gaps) > 0 || slices.ContainsFunc(counted.entryPoints, func(e EntryPoint) bool { return e.Verdict == VerdictNotExercised }):
		s.Outcome = OutcomeInconclusive
	default:
		s.Outcome = OutcomeClean
	}
	return s
}

func (s *Server) take(p *pass) {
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
	s.Programs, s.audited = slices.Sorted(maps.Keys(programs)), p.audited
}

// AllFindings returns the findings, with those that only confinement brought.
func (s *Server) AllFindings() []Finding {
	if s.Confinement == nil {
		return s.Findings
	}
	return slices.Concat(s.Findings, s.Confinement.New)
}

// Touched returns each distinct path, access and class, sorted by path. It may
// be very long, so it is made only for the reports that show it.
func (s *Server) Touched() []Touch {
	counts := map[Touch]int{}
	for _, v := range s.audited {
		for i := range v.Accesses {
			a := &v.Accesses[i]
			counts[Touch{Path: a.Path, Access: accessOf(a), Class: v.classes[i]}] += a.Count
		}
	}
	touched := make([]Touch, 0, len(counts))
	for touch, count := range counts {
		touch.Count = count
		touched = append(touched, touch)
	}
	slices.SortFunc(touched, func(a, b Touch) int {
		if a.Path != b.Path {
			return cmp.Compare(a.Path, b.Path)
		}
		return cmp.Or(cmp.Compare(a.Access, b.Access), cmp.Compare(a.Class, b.Class))
	})
	return touched
}
