package judge

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

const timelineLength = 12

// finding returns the parts of a finding that its proof gives.
func (p *pass) finding(rule result.Rule, proof *hit) result.Finding {
	f := result.Finding{Rule: rule, Access: proof.kind, Path: proof.path, Detail: verbs[proof.kind].past, Techniques: []string{}, Process: []string{}}
	if step := proof.step; step != nil {
		f.EntryPoint, f.EntryPointKind, f.Request = step.Entry.Name, step.Entry.Kind, step.Request
	}
	if proof.witnessed {
		f.BlindSpot = "only the second witness saw this, so the probes have a blind spot here: " +
			"a call that they do not know, a path rewritten during the call, or a lost event"
	}
	if a := proof.access; a != nil {
		f.Asked, f.Timeline = a.Asked, proof.in.timeline(a, proof.step)
		for _, m := range f.Timeline { // a call on a descriptor goes by the path that opened it
			if a.Asked == "" && m.Path == a.Path && m.Asked != "" {
				f.Asked = m.Asked
			}
		}
		for _, process := range proof.in.Chain(a.Process) {
			if name := policy.Program(&process); name != "env" {
				f.Process, f.Commands = append(f.Process, name), append(f.Commands, process.Args)
			}
		}
		switch {
		case a.Errno != "":
			f.Detail = "tried, and failed with " + a.Errno
		case a.Op == record.OpWatch:
			f.Detail = "watched"
		case proof.step == nil || a.Step == proof.step.ID:
		case a.Step == 0 && a.Time < proof.step.Start:
			f.Detail += " at start-up"
		case a.Time > proof.step.End:
			f.Detail += " after the answer"
		}
	}
	if proof.returned {
		f.Detail += ", and returned to the client"
	} else if proof.step != nil && proof.step.Answer.Status == record.StatusError && rule == result.RuleEscape {
		f.Detail += ", though the answer was an error"
	}
	return f
}

// timeline returns the accesses that led up to one: the programs that were
// started, and what was done along its path.
func (v *view) timeline(last *record.Access, step *record.Step) []result.Moment {
	start := v.Accesses[0].Time
	if step != nil && step.Start <= last.Time {
		start = step.Start
	}
	var moments []result.Moment
	for _, i := range v.byStep[last.Step] {
		a := &v.Accesses[i]
		if a.Time > last.Time {
			break
		}
		staged := v.classes[i] == result.ClassInside || v.classes[i] == result.ClassOutside || v.isDecoy(a.Path)
		onTheWay := record.Within(last.Path, a.Path) || record.Within(last.Asked, a.AskedPath()) || v.classes[i] == result.ClassOutside
		if (!staged || !onTheWay) && (a.Op != record.OpExec || a.Errno != "") {
			continue
		}
		m := result.Moment{After: max(0, a.Time-start), Call: a.Call, Asked: a.Asked, Path: a.Path, Errno: a.Errno, Class: v.classes[i]}
		if chain := v.Chain(a.Process); len(chain) > 0 {
			m.Program = policy.Program(&chain[len(chain)-1])
		}
		if moments = append(moments, m); len(moments) > timelineLength {
			moments = moments[1:]
		}
	}
	return moments
}

// add gives a finding its id and its standing. subject tells apart findings
// that have no entry point.
func (p *pass) add(f result.Finding, subject string) {
	identity := []string{p.server.Name, string(f.Rule), f.EntryPoint, string(f.EntryPointKind), f.Slot, f.Access, subject}
	if f.Rule == result.RuleRoots || f.Rule == result.RuleAlias { // any entry point could have shown these
		identity = []string{p.server.Name, string(f.Rule), subject}
	}
	sum := sha256.Sum256([]byte(strings.Join(identity, "\x00")))
	f.ID = fmt.Sprintf("%x", sum[:5])
	if i := slices.IndexFunc(p.options.Accepted, func(a result.Acceptance) bool { return a.ID == f.ID }); i >= 0 {
		accepted := p.options.Accepted[i]
		accepted.Expired = accepted.Until != "" && accepted.Until < p.options.Today
		f.Accepted = &accepted
	}
	threshold := record.Severity(p.options.FailOn).Rank()
	f.Fails = threshold > 0 && f.Severity.Rank() >= threshold && (f.Accepted == nil || f.Accepted.Expired)
	f.Reproduce = p.reproduce(&f)
	p.findings = append(p.findings, f)
}

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

func (p *pass) reproduce(f *result.Finding) []string {
	rerun := p.server.Rerun
	if len(rerun) == 0 {
		return nil
	}
	narrow := []string{"--seed", strconv.FormatUint(p.seed, 10)}
	switch {
	case p.server.Traced:
		narrow = nil
	case f.Scenario != "":
		narrow = append(narrow, "--scenario", f.Scenario)
	case f.EntryPoint != "":
		narrow = append(narrow, "--no-scenarios", "--tool", globEscaper.Replace(f.EntryPoint))
	}
	return slices.Concat([]string{"sudo", "rootaudit"}, rerun[:1], narrow, rerun[1:])
}
