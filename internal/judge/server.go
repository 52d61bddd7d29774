package judge

import (
	"maps"
	"slices"

	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

func judgeServer(recorded *record.Server, from origin, o *Options) result.Server {
	s := result.Server{
		Name:        recorded.Name,
		OwnName:     recorded.OwnName,
		Variables:   recorded.Variables,
		Replay:      replayCommand(recorded, from),
		Error:       recorded.Error,
		Skipped:     recorded.Skipped,
		Source:      recorded.Source,
		Traced:      recorded.Traced,
		Command:     recorded.Command,
		Image:       recorded.Image,
		Code:        recorded.Code,
		Roots:       append([]string{}, recorded.Roots...),
		RootsFrom:   recorded.RootsFrom,
		Warnings:    recorded.Warnings,
		EntryPoints: []result.EntryPoint{},
		Findings:    []result.Finding{},
		Scenarios:   []result.Scenario{},
		Trace:       result.Trace{Classes: map[result.Class]int{}},
	}
	if len(recorded.Passes) > 0 {
		unconfined := judgePass(recorded, recorded.Passes[0], from, o)
		addUnconfinedPass(&s, unconfined)
		if len(recorded.Passes) > 1 {
			addConfinedPass(&s, unconfined, judgePass(recorded, recorded.Passes[1], from, o))
		}
	} else if s.Skipped == "" && s.Error == "" {
		s.Gaps = []string{"it was not audited"}
	}
	s.Outcome = outcomeOfServer(&s)
	return s
}

func addUnconfinedPass(s *result.Server, p *pass) {
	s.Version = p.Version
	if len(p.Protocols) > 0 {
		s.Protocol = p.Protocols[0]
	}
	s.EntryPoints = append(s.EntryPoints, p.verdicts...)
	s.Findings = append(s.Findings, p.findings...)
	for _, scenario := range p.scenarios {
		s.Scenarios = append(s.Scenarios, scenario.Scenario)
	}
	s.NeverAsks = p.neverAsksForRoots()
	s.Gaps = p.gaps
	s.Trace = p.trace
	s.Programs = p.programs()
	s.Startup = p.contacts.inPhase[result.PhaseStartup].listed()
	s.Background = p.contacts.inPhase[result.PhaseBackground].listed()
	s.ContactsUnknown = p.origin.format == 1
	s.Touches = p.touches
	s.Tag = p.Stage.Tag
	addInside(s, p.Inside)
	s.Advice = p.mergedAdvice()
	for i := range s.EntryPoints {
		p.addReach(&s.EntryPoints[i])
		s.EntryPoints[i].GotThrough = technique.GravestFirst(s.EntryPoints[i].GotThrough)
	}
	p.addMadeUp(s)
}

func outcomeOfServer(s *result.Server) result.Outcome {
	// If confinement was asked for, the verdicts under it are the ones that count.
	verdicts := s.EntryPoints
	if s.Confinement != nil {
		verdicts = s.Confinement.EntryPoints
	}
	notExercised := slices.ContainsFunc(verdicts, func(e result.EntryPoint) bool { return e.Verdict == result.VerdictNotExercised })
	switch {
	case s.Skipped != "":
		return result.OutcomeSkipped
	case s.Error != "":
		return result.OutcomeError
	case slices.ContainsFunc(s.AllFindings(), func(f result.Finding) bool { return f.Fails }):
		return result.OutcomeFindings
	case len(s.Gaps) > 0 || notExercised:
		return result.OutcomeInconclusive
	default:
		return result.OutcomeClean
	}
}

// programs returns the sorted names of the programs that ran.
func (p *pass) programs() []string {
	names := map[string]bool{}
	for _, s := range p.audited {
		for i := range s.Processes {
			if process := &s.Processes[i]; !s.wasAskedFor(process) {
				names[policy.Program(process)] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// touches yields every access of the audited sessions.
func (p *pass) touches(yield func(result.Touch) bool) {
	for _, s := range p.audited {
		for a, class := range s.accesses {
			if !yield(result.Touch{Path: a.Path, Access: kindOf(a).String(), Class: class, Count: a.Count}) {
				return
			}
		}
	}
}

// addReach notes what an entry point was seen to do to files, and the bound that cut it short.
func (p *pass) addReach(e *result.EntryPoint) {
	inside := map[accessKind]bool{}
	for _, step := range p.steps[e.Entry()] {
		for a, class := range step.accesses {
			if class == result.ClassInside {
				inside[kindOf(a)] = true
			}
		}
	}
	outside := map[accessKind]bool{}
	for _, h := range p.outside.escapes[e.Entry()] {
		outside[h.kind] = true
	}
	e.Inside = namesOfUses(inside)
	e.Outside = namesOfUses(outside)
	for _, recorded := range p.entryPoints {
		if recorded.Entry == e.Entry() {
			e.Bound = recorded.Bound
		}
	}
}

func namesOfUses(kinds map[accessKind]bool) []string {
	delete(kinds, accessLookup)
	return lists.Map(slices.Sorted(maps.Keys(kinds)), accessKind.String)
}
