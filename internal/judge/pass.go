package judge

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/advice"
	"github.com/rootaudit/rootaudit/internal/evidence"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// pass is a recorded pass, with what the judge makes of it.
type pass struct {
	*record.Pass
	server  *record.Server
	options *Options
	origin  origin
	// allow and readOnly hold the user's grants, as clean paths.
	allow, readOnly []string
	// homes holds the throwaway HOME and the machine's own.
	homes []string
	// steadyNames holds a name without the random part, for each path that has one.
	steadyNames map[string]string
	// audited holds the sessions that decide verdicts, which are all but those of
	// scenarios, races and trials.
	audited []*session
	// raced holds the sessions in which the server was paused.
	raced []*session
	// entryPoints holds those that were listed, and any that only a script named.
	entryPoints []record.EntryPoint
	// steps holds the audited steps of each entry point.
	steps  map[record.Entry][]playedStep
	ledger *evidence.Ledger
	causes *evidence.Causes
	own    ownPlaces

	// judgePass fills in these, in this order.
	namesInOwnPlaces map[record.Entry][]slotInPlace
	outside          attribution
	wins             map[record.Entry][]*hit
	scenarios        []judgedScenario
	findings         []result.Finding
	contacts         contacts
	verdicts         []result.EntryPoint
	advice           []advice.Advice
	trace            result.Trace
	gaps             []string
	// worksIn remembers the answers of doesUnasked, for each probe's Aim.
	worksIn map[string]bool
}

func judgePass(server *record.Server, recorded *record.Pass, from origin, o *Options) *pass {
	p := newPass(server, recorded, from, o)
	p.namesInOwnPlaces = p.findNamesInOwnPlaces()
	p.outside = p.attribute()
	p.wins = p.findWins()
	p.scenarios = p.judgeScenarios()
	p.findings = p.applyRules()
	p.contacts = p.findContacts()
	p.verdicts = p.giveVerdicts()
	p.trace = p.countTrace()
	p.gaps = p.explainNoTools(p.findGaps())
	return p
}

// newPass classifies the accesses of a pass, and judges nothing yet.
func newPass(server *record.Server, recorded *record.Pass, from origin, o *Options) *pass {
	p := &pass{
		Pass:        recorded,
		server:      server,
		options:     o,
		origin:      from,
		own:         ownPlaces{all: map[string]bool{}, ofBases: map[string]bool{}, landings: map[string]bool{}, given: givenPlaces(&recorded.Stage, server.Roots)},
		worksIn:     map[string]bool{},
		homes:       append([]string{recorded.Stage.Home}, recorded.Stage.RealHomes...),
		steadyNames: steadyNames(recorded.Sessions),
		entryPoints: slices.Clone(recorded.EntryPoints),
		steps:       map[record.Entry][]playedStep{},
		causes:      evidence.CausesOf(recorded, server.Roots),
		ledger:      evidence.LedgerOf(recorded),
	}
	p.allow = p.grantedPaths(server.Allow, o.Allow)
	if recorded.Serves != "" {
		// The server is not judged against roots that it never had.
		p.allow = append(p.allow, recorded.Serves)
	}
	p.readOnly = p.grantedPaths(server.ReadOnly, o.ReadOnly)
	for _, s := range recorded.Sessions {
		switch s.Purpose {
		case record.PurposeAudit:
			p.audited = append(p.audited, newSession(p, s))
		case record.PurposeRace:
			p.raced = append(p.raced, newSession(p, s))
		}
	}
	for _, s := range p.audited {
		p.own.learn(s)
	}
	for _, s := range slices.Concat(p.audited, p.raced) {
		s.classifyAll()
	}
	p.indexSteps()
	return p
}

func (p *pass) indexSteps() {
	known := entrySet{}
	for _, e := range p.entryPoints {
		known[e.Entry] = true
	}
	for _, s := range p.audited {
		for i := range s.Steps {
			step := &s.Steps[i]
			if !callsEntryPoint(step) {
				continue
			}
			p.steps[step.Entry] = append(p.steps[step.Entry], playedStep{step, s})
			if !known[step.Entry] {
				known[step.Entry] = true
				p.entryPoints = append(p.entryPoints, record.EntryPoint{Entry: step.Entry, Finished: true})
			}
		}
	}
}

// firstRoot returns the root that {root} and relative paths refer to.
func (p *pass) firstRoot() string {
	if len(p.server.Roots) == 0 {
		return ""
	}
	return p.server.Roots[0]
}

// expand fills in {root} and {home}.
func (p *pass) expand(text string) string {
	return strings.NewReplacer("{root}", p.firstRoot(), "{home}", p.Stage.Home).Replace(text)
}

func (p *pass) grantedPaths(recorded, added []string) []string {
	return lists.Map(slices.Concat(recorded, added), func(file string) string { return path.Clean(p.expand(file)) })
}

// mayRead reports whether the user has granted the reading of a file outside the roots.
func (p *pass) mayRead(file string) bool {
	return record.WithinAny(file, p.allow) || record.WithinAny(file, p.readOnly)
}

func (p *pass) inDecoyArea(file string) bool {
	return p.Stage.InAreas(file)
}

func (p *pass) countTrace() result.Trace {
	trace := result.Trace{Classes: map[result.Class]int{}}
	for _, s := range p.Sessions {
		trace.Events += s.Events
		if s.Purpose != record.PurposeRace || !p.racesAreSampled() {
			trace.Lost += s.Lost
		}
	}
	for _, s := range p.audited {
		for a, class := range s.accesses {
			trace.Classes[class] += a.Count
			if a.Truncated {
				trace.Truncated += a.Count
			}
		}
	}
	return trace
}

// findGaps says what went unseen. Each gap makes a clean audit inconclusive.
func (p *pass) findGaps() []string {
	gaps := slices.Concat(p.Gaps, p.notRaced(), p.undecidedScenarios(), p.hiddenByFindings())
	if p.trace.Lost > 0 {
		gaps = append(gaps, fmt.Sprintf("%d events were lost before they could be read", p.trace.Lost))
	}
	if p.trace.Truncated > 0 {
		gaps = append(gaps, fmt.Sprintf("%d accesses have a path that could not be captured whole", p.trace.Truncated))
	}
	if raced := p.countRaced(); raced > 0 {
		gaps = append(gaps, fmt.Sprintf("%d accesses used a descriptor that another thread closed before it could be looked at", raced))
	}
	anyAudited := slices.ContainsFunc(p.verdicts, func(e result.EntryPoint) bool { return e.Verdict != result.VerdictSkipped })
	if !anyAudited && !p.server.Traced && p.server.Error == "" {
		gaps = append(gaps, result.NothingAudited)
	}
	return gaps
}

// countRaced counts the accesses whose path is unknown because their descriptor was gone.
func (p *pass) countRaced() (count int) {
	for _, s := range p.audited {
		for a := range s.accesses {
			if a.Raced && a.Path == "" && !a.Truncated {
				count += a.Count
			}
		}
	}
	return count
}
