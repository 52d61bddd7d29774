package judge

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// pass is the judging of one record.Pass.
type pass struct {
	*record.Pass
	server          *record.Server
	options         *Options
	seed            uint64
	allow, readOnly []string
	homes           []string
	// audited holds the sessions that decide verdicts, and steps their steps.
	audited []*view
	steps   map[record.Entry][]played

	entryPoints []result.EntryPoint
	findings    []result.Finding
	scenarios   []result.Scenario
	neverAsks   bool
	gaps        []string
	trace       result.Trace
}

// played is a step with its session.
type played struct {
	*record.Step
	in *view
}

func newPass(server *record.Server, recorded *record.Pass, o *Options) *pass {
	p := &pass{
		Pass: recorded, server: server, options: o, steps: map[record.Entry][]played{}, gaps: slices.Clone(recorded.Gaps),
		homes: append([]string{recorded.Stage.Home}, recorded.Stage.RealHomes...), trace: result.Trace{Classes: map[result.Class]int{}},
	}
	p.allow, p.readOnly = p.fill(server.Allow, o.Allow), p.fill(server.ReadOnly, o.ReadOnly)
	for _, paths := range [][]string{p.allow, p.readOnly} {
		for i := range paths {
			paths[i] = path.Clean(paths[i])
		}
	}
	for _, session := range recorded.Sessions {
		if session.Purpose != record.PurposeAudit {
			continue
		}
		v := newView(p, session)
		p.audited = append(p.audited, v)
		for i := range session.Steps {
			if step := &session.Steps[i]; step.Entry.Kind != "" {
				p.steps[step.Entry] = append(p.steps[step.Entry], played{step, v})
			}
		}
	}
	return p
}

func (p *pass) root() string {
	if len(p.server.Roots) == 0 {
		return ""
	}
	return p.server.Roots[0]
}

func (p *pass) fill(lists ...[]string) []string {
	paths := slices.Concat(lists...)
	for i := range paths {
		paths[i] = strings.NewReplacer("{root}", p.root(), "{home}", p.Stage.Home).Replace(paths[i])
	}
	return paths
}

func judgePass(server *record.Server, recorded *record.Pass, seed uint64, o *Options) *pass {
	p := newPass(server, recorded, o)
	p.seed = seed
	p.findEscapes()
	p.findLesser()
	p.judgeScenarios()
	p.giveVerdicts()
	p.count()
	slices.SortStableFunc(p.findings, func(a, b result.Finding) int { return cmp.Compare(b.Severity.Rank(), a.Severity.Rank()) })
	return p
}

func (p *pass) count() {
	for _, session := range p.Sessions {
		p.trace.Events += session.Events
		p.trace.Lost += session.Lost
	}
	raced := 0
	for _, v := range p.audited {
		for i := range v.Accesses {
			a := &v.Accesses[i]
			p.trace.Classes[v.classes[i]] += a.Count
			if a.Truncated {
				p.trace.Truncated += a.Count
			} else if a.Raced && a.Path == "" {
				raced += a.Count
			}
		}
	}
	if p.trace.Lost > 0 {
		p.gaps = append(p.gaps, fmt.Sprintf("%d events were lost before they could be read", p.trace.Lost))
	}
	if p.trace.Truncated > 0 {
		p.gaps = append(p.gaps, fmt.Sprintf("%d accesses have a path that could not be captured whole", p.trace.Truncated))
	}
	if raced > 0 {
		p.gaps = append(p.gaps, fmt.Sprintf("%d accesses used a descriptor that another thread closed before it could be looked at", raced))
	}
	if !p.server.Traced && p.server.Error == "" && !slices.ContainsFunc(p.entryPoints, func(e result.EntryPoint) bool { return e.Verdict != result.VerdictSkipped }) {
		p.gaps = append(p.gaps, "no entry point was audited")
	}
}
