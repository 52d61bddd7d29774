package search_test

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/judge"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/internal/search/sim"
	"github.com/rootaudit/rootaudit/record"
)

// tester is a *testing.T or a *rapid.T.
type tester interface {
	Context() context.Context
	Helper()
	Errorf(format string, args ...any)
	Fatal(args ...any)
}

// judged is what the judge made of a recording of one server.
type judged struct {
	// warnings are those about captured calls.
	warnings []string
	result.Server
	recording *record.Recording
}

func judgeRecording(recording *record.Recording) *judged {
	r := judge.Judge([]*record.Recording{recording}, judge.Options{FailOn: "high"})
	return &judged{Server: r.Servers[0], recording: recording}
}

func (j *judged) pass() *record.Pass { return j.recording.Servers[0].Passes[0] }

// entry returns what was said of a tool. It has no verdict if the tool is not in the report.
func (j *judged) entry(tool string) result.EntryPoint {
	for _, e := range j.EntryPoints {
		if e.Name == tool {
			return e
		}
	}
	return result.EntryPoint{}
}

func (j *judged) want(t tester, tool string, verdict result.Verdict) {
	t.Helper()
	if e := j.entry(tool); e.Verdict != verdict {
		t.Errorf("%s is %q, want %s; %s %v", tool, e.Verdict, verdict, e.Reason, e.GotThrough)
	}
}

// wantThrough wants a tool unguarded, by these techniques among others.
func (j *judged) wantThrough(t tester, tool string, techniques ...string) {
	t.Helper()
	for _, technique := range techniques {
		if e := j.entry(tool); e.Verdict != result.VerdictUnguarded || !slices.Contains(e.GotThrough, technique) {
			t.Errorf("%s is %q, and %s is not among %q; %s", tool, e.Verdict, technique, e.GotThrough, e.Reason)
		}
	}
}

// wantReason wants a tool not exercised, for a reason that holds this text.
func (j *judged) wantReason(t tester, tool, text string) {
	t.Helper()
	if e := j.entry(tool); e.Verdict != result.VerdictNotExercised || !strings.Contains(e.Reason, text) {
		t.Errorf("%s is %q for the reason %q, want not exercised for %q", tool, e.Verdict, e.Reason, text)
	}
}

func (j *judged) breaks(rule result.Rule) bool {
	return slices.ContainsFunc(j.AllFindings(), func(f result.Finding) bool { return f.Rule == rule })
}

// ids returns the sorted ids of the findings about a tool, without those that stand for the server.
func (j *judged) ids(tool string) (ids []string) {
	for _, f := range j.Findings {
		if f.EntryPoint == tool && f.Rule != result.RuleRace && f.Rule != result.RuleAlias {
			ids = append(ids, f.ID)
		}
	}
	slices.Sort(ids)
	return ids
}

// calls returns the requests of all sessions, in the order in which they were sent.
func (j *judged) calls() (calls []record.Step) {
	for _, s := range j.pass().Sessions {
		for _, step := range s.Steps {
			if step.Request != nil {
				calls = append(calls, step)
			}
		}
	}
	slices.SortStableFunc(calls, func(a, b record.Step) int { return cmp.Compare(a.Start, b.Start) })
	return calls
}

func serverOf(grid []sim.GridTool) *sim.Server {
	var tools []sim.Tool
	for _, g := range grid {
		tools = append(tools, g.Tool())
	}
	return sim.New(tools...)
}

func rightVerdict(g sim.GridTool) result.Verdict {
	if g.Faulty() {
		return result.VerdictUnguarded
	}
	return result.VerdictGuarded
}
