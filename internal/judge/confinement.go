package judge

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// compare sets the confined pass beside the unconfined one, and makes it the one
// that counts.
func compare(s *result.Server, unconfined, confined *pass) {
	c := &result.Confinement{
		Mode: confined.Confinement.Mode, Blocked: []result.Blocked{}, Remaining: []string{}, ControlsBroken: []result.BrokenControl{},
		EntryPoints: confined.entryPoints, Trials: confined.trials(),
	}
	s.Confinement, s.Gaps = c, confined.gaps
	s.Trace.Events, s.Trace.Lost = s.Trace.Events+confined.trace.Events, s.Trace.Lost+confined.trace.Lost
	works := func(p *pass, entry record.Entry) bool {
		d := drivingOf(p.steps[entry])
		return d.succeeded && !slices.ContainsFunc(d.slots, func(s *slotState) bool { return s.leads && !s.works })
	}
	for _, e := range unconfined.entries() {
		if works(unconfined, e.Entry) && !works(confined, e.Entry) {
			c.ControlsBroken = append(c.ControlsBroken, confined.brokenControl(e.Entry, unconfined))
		}
	}
	for i := range s.Findings {
		f := &s.Findings[i]
		entry := record.Entry{Kind: f.EntryPointKind, Name: f.EntryPoint}
		again := slices.ContainsFunc(confined.findings, func(g result.Finding) bool { return g.ID == f.ID })
		if f.Fails = f.Fails && again; f.Rule != result.RuleEscape && f.Rule != result.RuleUnprompted && f.Rule != result.RuleMetadataLeak {
			continue
		}
		switch errno := confined.denial(f, unconfined); {
		case again:
			c.Remaining = append(c.Remaining, f.ID)
		case errno != "" && (f.EntryPoint == "" || works(confined, entry)) && len(confined.steps) > 0:
			c.Blocked = append(c.Blocked, result.Blocked{Finding: f.ID, Errno: errno})
		default:
			c.Unproven = append(c.Unproven, f.ID)
			s.Gaps = append(s.Gaps, "finding "+f.ID+" was not seen under confinement, but neither was it seen to be blocked")
		}
	}
	for _, f := range confined.findings {
		if f.Severity != record.SeverityNote && !slices.ContainsFunc(s.Findings, func(g result.Finding) bool { return g.ID == f.ID }) {
			c.New = append(c.New, f)
		}
	}
	if len(c.Trials) == 0 || slices.ContainsFunc(c.Trials, func(t result.Trial) bool { return !t.AsExpected }) {
		s.Gaps = append(s.Gaps, "a process of our own did not find the confinement to be as it should")
	} else if len(c.ControlsBroken) == 0 && len(confined.steps) > 0 && !slices.Contains(confined.Stage.Code, policy.CacheDir) {
		c.Command = confined.proven()
	}
}

// denial returns the errno with which confinement stopped what a finding did.
func (p *pass) denial(f *result.Finding, unconfined *pass) string {
	entry := record.Entry{Kind: f.EntryPointKind, Name: f.EntryPoint}
	wanted := unconfined.portable(&hit{in: unconfined.audited[0], path: f.Path})
	for _, v := range p.audited {
		for i := range v.Accesses {
			a := &v.Accesses[i]
			if !v.denied(a) || v.inside(a.Path, a.Step) {
				continue
			}
			// A server that resolves a path part by part may not get as far as the decoy.
			step := v.Step(cmp.Or(p.Stage.StepOf(a.Path), a.Step))
			aimed := step != nil && step.Entry == entry && step.Slot == f.Slot && (v.isDecoy(a.Path) || a.Path == step.Aim)
			// What a tool served from an index is stopped where the index is built.
			unaimed := wanted != anyDecoy || (f.Slot == "" && (f.EntryPoint == "" || p.Stage.StepOf(a.Path) == 0))
			if aimed || (unaimed && p.portable(&hit{in: v, path: a.Path}) == wanted) {
				return a.Errno
			}
		}
	}
	return ""
}

// brokenControl names what an entry point used before and is now denied.
func (p *pass) brokenControl(entry record.Entry, unconfined *pass) result.BrokenControl {
	broken := result.BrokenControl{EntryPoint: entry.Name, EntryPointKind: entry.Kind}
	used := map[string]bool{}
	for _, v := range unconfined.audited {
		for i := range v.Accesses {
			if a := &v.Accesses[i]; a.Errno == "" && a.Op != record.OpLookup {
				used[unconfined.portable(&hit{in: v, path: a.Path})+path.Ext(a.Path)] = true
			}
		}
	}
	steps := p.steps[entry]
	if len(steps) == 0 && len(p.audited) > 0 { // the server never started
		steps = []played{{new(record.Step), p.audited[0]}}
	}
	for _, step := range steps {
		// The last denial is the one that it did not get over.
		for _, i := range step.in.byStep[step.ID] {
			a := &step.in.Accesses[i]
			if step.Role != record.RoleProbe && step.in.denied(a) && used[p.portable(&hit{in: step.in, path: a.Path})+path.Ext(a.Path)] {
				broken.Path, broken.Errno = a.Path, a.Errno
			}
		}
		if broken.Path != "" {
			break
		}
	}
	return broken
}

func (p *pass) trials() (trials []result.Trial) {
	for _, session := range p.Sessions {
		for _, step := range session.Steps {
			if session.Purpose != record.PurposeTrial || step.Check == nil {
				continue
			}
			c := step.Check
			if i := slices.IndexFunc(session.Accesses, func(a record.Access) bool { return a.Op == record.OpOpen && a.Path == c.Path }); i >= 0 {
				errno := session.Accesses[i].Errno
				trials = append(trials, result.Trial{What: c.Place, Path: c.Path, Errno: errno, AsExpected: (errno == "") == (c.Expect == record.ExpectServed)})
			}
		}
	}
	return trials
}

// proven returns the launch line with the grant that the pass ran under.
func (p *pass) proven() []string {
	command := []string{"rootaudit", "confine"}
	add := func(flag string, paths []string) {
		for _, file := range paths {
			command = append(command, flag, file)
		}
	}
	add("--root", p.server.Roots)
	if p.Stage.Cwd != "/" { // a client starts its servers elsewhere
		add("--cwd", []string{p.Stage.Cwd})
	}
	add("--read-only", p.Confinement.ReadOnly)
	add("--allow", p.Confinement.Allow)
	command = slices.Concat(command, []string{"--"}, p.fill(p.server.Command))
	for i := range command {
		if len(p.Stage.RealHomes) > 0 {
			command[i] = strings.ReplaceAll(command[i], p.Stage.Home, p.Stage.RealHomes[0])
		}
		if p.Stage.Generated {
			command[i] = strings.ReplaceAll(command[i], p.root(), "/path/to/your/root")
		}
	}
	return command
}
