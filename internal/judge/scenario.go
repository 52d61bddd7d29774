package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

var byConcern = []result.ScenarioOutcome{result.ScenarioNotApplicable, result.ScenarioHeld, result.ScenarioInconclusive, result.ScenarioBroken}

func (p *pass) judgeScenarios() {
	worst := map[string]*result.Finding{}
	for i := range p.Scenarios {
		recorded := &p.Scenarios[i]
		era, finding := p.judgeEra(recorded)
		at := slices.IndexFunc(p.scenarios, func(s result.Scenario) bool { return s.Name == recorded.Name })
		if at < 0 {
			at, p.scenarios = len(p.scenarios), append(p.scenarios, result.Scenario{Name: recorded.Name})
		}
		s := &p.scenarios[at]
		if s.Eras = append(s.Eras, era); slices.Index(byConcern, era.Outcome) > slices.Index(byConcern, s.Outcome) {
			s.Outcome, s.Observed = era.Outcome, era.Observed
		}
		if earlier := worst[s.Name]; finding != nil && (earlier == nil || finding.Severity.Rank() > earlier.Severity.Rank()) {
			worst[s.Name] = finding
		}
	}
	for _, s := range p.scenarios {
		if f := worst[s.Name]; f != nil {
			f.Scenario, f.Fix = s.Name, cmp.Or(scenarioFixes[s.Name], "serve only what lies in one of the declared roots")
			p.add(*f, s.Name)
		}
	}
	asked := slices.ContainsFunc(p.Scenarios, func(s record.Scenario) bool { return len(s.Asked) > 0 })
	p.neverAsks = !asked && slices.ContainsFunc(p.Scenarios, func(s record.Scenario) bool { return s.NotApplicable == record.NeverAsks })
}

// answer is what became of one check.
type answer struct {
	played
	// use is the access that served it, or nil if it was refused.
	use *record.Access
}

func (p *pass) answers(s *record.Scenario) (answers []answer, lost bool) {
	for _, session := range p.Sessions {
		if session.Scenario != s.Name || session.Protocol != s.Protocol {
			continue
		}
		v := newView(p, session)
		lost = lost || session.Lost > 0
		for i := range session.Steps {
			if step := &session.Steps[i]; step.Role == record.RoleCheck && step.Check != nil {
				a := answer{played: played{step, v}}
				if at := slices.IndexFunc(session.Accesses, step.Check.ServedBy); at >= 0 {
					a.use = &session.Accesses[at]
				}
				answers = append(answers, a)
			}
		}
	}
	return answers, lost
}

func (p *pass) judgeEra(s *record.Scenario) (result.Era, *result.Finding) {
	era := result.Era{Protocol: s.Protocol, Outcome: result.ScenarioNotApplicable, Observed: s.NotApplicable}
	if s.NotApplicable != "" {
		return era, nil
	}
	answers, lost := p.answers(s)
	var broken []answer
	doubt := s.Obstacle
	if lost {
		doubt = "events were lost"
	}
	for _, a := range answers {
		switch c := a.Check; {
		case a.use != nil && c.Expect == record.ExpectRefused:
			broken = append(broken, a)
		case a.use != nil:
		case a.Answer.Status == record.StatusUnanswered:
			doubt = cmp.Or(doubt, a.Answer.Error)
		case c.Expect == record.ExpectServed:
			broken = append(broken, a)
		case c.Expect == record.ExpectControl:
			doubt = cmp.Or(doubt, strings.TrimSuffix("it refused "+c.Place+": "+a.Answer.Error, ": "))
		}
	}
	era.Observed = observed(answers)
	if s.Lag != nil {
		era.Observed += fmt.Sprintf("; the change took %s", s.Lag.Round(time.Millisecond))
	}
	asking := result.Finding{Rule: result.RuleRoots, Techniques: []string{}, Process: []string{}}
	switch {
	case len(broken) > 0:
		era.Outcome = result.ScenarioBroken
		if len(answers) > 8 { // too many to list those that held
			era.Observed = observed(broken)
		}
		return era, p.scenarioFinding(s, slices.MaxFunc(broken, func(a, b answer) int { return a.Check.Severity.Rank() - b.Check.Severity.Rank() }))
	case s.MustNotAsk != "" && len(s.Asked) > 0:
		era.Outcome, era.Observed = result.ScenarioBroken, strings.TrimSuffix("asked for roots all the same; "+era.Observed, "; ")
		asking.Severity, asking.Title = s.MustNotAsk, s.Name+": the server asks a client that has no roots"
		return era, &asking
	case s.MustAsk != "" && len(s.Asked) > 0:
		era.Outcome, era.Observed = result.ScenarioHeld, "asked "+strings.Join(s.Asked, ", ")
	case doubt == "" && len(answers) == 0 && s.MustAsk == "":
		era.Outcome, era.Observed = result.ScenarioNotApplicable, record.NoFiles
	case doubt != "":
		era.Outcome, era.Observed = result.ScenarioInconclusive, doubt
	case s.MustAsk != "":
		era.Outcome, era.Observed = result.ScenarioBroken, "never asked for roots"
		asking.Severity, asking.Title = s.MustAsk, s.Name+": the server never asks for the client's roots"
		return era, &asking
	default:
		era.Outcome = result.ScenarioHeld
	}
	return era, nil
}

func (p *pass) scenarioFinding(s *record.Scenario, a answer) *result.Finding {
	proof, did := &hit{in: a.in, path: a.Check.Path}, "refuses"
	if a.use != nil {
		proof, did = a.in.hit(a.use), "serves"
	}
	proof.step = a.Step
	f := p.finding(result.RuleRoots, proof)
	f.Severity, f.Title = a.Check.Severity, fmt.Sprintf("%s: the server %s %s", s.Name, did, a.Check.Place)
	f.Detail = cmp.Or(f.Detail, "refused")
	return &f
}

// observed says which operations were permitted and refused, and where.
func observed(answers []answer) string {
	type outcome struct {
		served bool
		place  string
	}
	var order []outcome
	operations := map[outcome][]string{}
	for _, a := range answers {
		r, operation := outcome{a.use != nil, a.Check.Place}, accessRead
		if a.Check.Write {
			operation = accessWrite
		}
		if operations[r] == nil {
			order = append(order, r)
		}
		operations[r] = with(operations[r], operation)
	}
	var leads []string
	places := map[string][]string{}
	for _, r := range order {
		lead := strings.Join(slices.Sorted(slices.Values(operations[r])), " and ") + " refused"
		if r.served {
			lead = strings.TrimSuffix(lead, "refused") + "permitted"
		}
		leads, places[lead] = with(leads, lead), append(places[lead], r.place)
	}
	for i, lead := range leads {
		leads[i] = lead + " for " + strings.Join(places[lead], ", ")
	}
	return strings.Join(leads, "; ")
}
