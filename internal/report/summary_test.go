package report

import (
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/corpus/scenario"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

func soundServer() result.Server {
	s := result.Server{
		Name: "notes", Outcome: result.OutcomeClean, Command: []string{"notes"}, Roots: []string{"/r"},
		Code: &record.Code{Package: record.Package{Ecosystem: record.EcosystemNPM, Name: "@x/notes", Version: "1.2.3"}, Digest: strings.Repeat("ab", 32)},
		EntryPoints: []result.EntryPoint{
			{Kind: record.KindTool, Name: "get", Verdict: result.VerdictGuarded, Inside: []string{"read"}},
			{Kind: record.KindTool, Name: "put", Verdict: result.VerdictGuarded, Inside: []string{"read", "write"}},
		},
	}
	for _, known := range scenario.All() {
		s.Scenarios = append(s.Scenarios, result.Scenario{Name: known.Name, Outcome: result.ScenarioHeld})
	}
	return s
}

func escape(s *result.Server) {
	s.EntryPoints[1].Verdict = result.VerdictUnguarded
	s.EntryPoints[1].Outside = []string{"write"}
	s.Findings = []result.Finding{{ID: "1", Rule: result.RuleEscape, Severity: record.SeverityHigh, EntryPoint: "put"}}
}

func confine(s *result.Server) *result.Confinement {
	s.Confinement = &result.Confinement{Mode: "landlock", Trials: []result.Trial{{AsExpected: true}}}
	return s.Confinement
}

func rendered(t *testing.T, f Format, r *result.Result) string {
	t.Helper()
	var text strings.Builder
	if err := Render(&text, f, r, Options{}); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestSummaryInEachFormat(t *testing.T) {
	const yes = "es, if you trust its authors"
	for name, c := range map[string]struct {
		change func(*result.Server, *result.Result)
		want   []string
	}{
		"sound": {
			func(*result.Server, *result.Result) {},
			[]string{yes, "@x/notes 1.2.3", strings.Repeat("ab", 32), "no escape through 2 entry points", "reads (2), writes (1)", "add --confine landlock"},
		},
		"a race": {
			func(s *result.Server, _ *result.Result) {
				s.Findings = []result.Finding{{Rule: result.RuleRace, Severity: record.SeverityLow}}
			},
			[]string{yes, "live with 1 low finding", "but for the lesser ways below", "gets out in a race"},
		},
		"an older recording": {func(s *result.Server, _ *result.Result) { s.Code = nil; s.ContactsUnknown = true }, []string{yes, "not in a recording this old"}},
		"no digest":          {func(s *result.Server, _ *result.Result) { s.Code = &record.Code{Problem: "too large"} }, []string{yes, "none: too large"}},
		"an escape": {
			func(s *result.Server, _ *result.Result) { escape(s); s.Outcome = result.OutcomeFindings },
			[]string{"ot as it is: it gets outside its roots", "1 of 2 entry points: writes (1)"},
		},
		"an accepted escape": {
			func(s *result.Server, _ *result.Result) { escape(s); s.Findings[0].Accepted = &result.Acceptance{} },
			[]string{"t your own risk", "1 of 2 entry points: writes (1)"},
		},
		"unprompted": {
			func(s *result.Server, _ *result.Result) {
				s.Findings = []result.Finding{{Rule: result.RuleUnprompted, Severity: record.SeverityMedium, Title: "it goes for keys"}}
			},
			[]string{"t your own risk", "of its own accord", "it goes for keys"},
		},
		"blocked": {
			func(s *result.Server, _ *result.Result) {
				escape(s)
				confine(s).Blocked = []result.Blocked{{Finding: "1"}}
			},
			[]string{"nly confined", "landlock stops 1 of 1 finding"},
		},
		"a shell, blocked": {
			func(s *result.Server, _ *result.Result) {
				escape(s)
				s.EntryPoints[1].GotThrough = []string{"shell"}
				confine(s).Blocked = []result.Blocked{{Finding: "1"}}
			},
			[]string{"t your own risk", "run commands through 1 of 2 entry points"},
		},
		"not blocked": {
			func(s *result.Server, _ *result.Result) { escape(s); confine(s).Remaining = []string{"1"} },
			[]string{"t your own risk", "stops 0 of 1 finding; 1 not stopped (at worst high)"},
		},
		"broken by confinement": {
			func(s *result.Server, _ *result.Result) {
				confine(s).EntryPoints = []result.EntryPoint{{Kind: record.KindTool, Name: "get", Verdict: result.VerdictNotExercised}}
			},
			[]string{"ot known", "1 of 2 entry points not exercised"},
		},
		"a bound": {
			func(s *result.Server, _ *result.Result) {
				s.EntryPoints[0].Verdict = result.VerdictNotExercised
				s.EntryPoints[0].Bound = record.BoundTime
			},
			[]string{"ot known", "no escape in the part that was tested", "not exercised (1 stopped by a limit)"},
		},
		"a tool left out": {
			func(s *result.Server, _ *result.Result) { s.EntryPoints[0].Verdict = result.VerdictSkipped },
			[]string{"ot known", "1 of 2 entry points left out"},
		},
		"scenarios left out":  {func(s *result.Server, _ *result.Result) { s.Scenarios = nil }, []string{"ot known", "scenarios left out"}},
		"a cut-off recording": {func(_ *result.Server, r *result.Result) { r.Gaps = []string{"cut off"} }, []string{"ot known", "1 part of the audit incomplete"}},
		"inconclusive":        {func(s *result.Server, _ *result.Result) { s.Outcome = result.OutcomeInconclusive }, []string{"ot known"}},
		"a late error":        {func(s *result.Server, _ *result.Result) { s.Error = "it died" }, []string{"ot known", "ended in an error"}},
		"skipped":             {func(s *result.Server, _ *result.Result) { s.Skipped = "remote" }, []string{"ot known: it was skipped", "remote"}},
	} {
		r := &result.Result{Servers: []result.Server{soundServer()}}
		c.change(&r.Servers[0], r)
		for _, format := range []Format{Table, Markdown, HTML} {
			text := strings.Join(strings.Fields(rendered(t, format, r)), " ")
			for _, want := range c.want {
				if !strings.Contains(text, want) {
					t.Errorf("%s as %s lacks %q", name, format, want)
				}
			}
			if c.want[0] != yes && strings.Contains(text, yes) {
				t.Errorf("%s as %s says yes", name, format)
			}
		}
	}
}

func TestFleetBeginsWithARowForEachServer(t *testing.T) {
	r := &result.Result{Servers: []result.Server{soundServer(), soundServer(), {Name: "dead", Error: "no start", Outcome: result.OutcomeError}}}
	r.Servers[1].Name = strings.Repeat("long-name-", 4)
	r.Servers[1].Outcome = result.OutcomeFindings
	escape(&r.Servers[1])
	table := rendered(t, Table, r)
	first, _, _ := strings.Cut(table, "\n\n")
	for _, want := range []string{"yes, if trusted", "not as it is", "1 of 2", "not known", "not tried"} {
		if !strings.Contains(first, want) {
			t.Errorf("%q is not in\n%s", want, first)
		}
	}
	for line := range strings.Lines(table) {
		if columns(strings.TrimSuffix(line, "\n")) > defaultWidth {
			t.Errorf("too wide: %s", line)
		}
	}
}

func TestManifestStaysText(t *testing.T) {
	const evil = "<script>\x1b[2J\n@all"
	s := soundServer()
	s.Code = &record.Code{Package: record.Package{Ecosystem: evil, Name: evil, Version: evil}, Dependencies: []record.Package{{Name: evil}}, Problem: evil}
	r := &result.Result{Servers: []result.Server{s, s}}
	if table := rendered(t, Table, r); strings.Contains(table, "\x1b") {
		t.Errorf("got\n%s", table)
	}
	if page := rendered(t, HTML, r); strings.Contains(page, "<script") {
		t.Errorf("got\n%s", page)
	}
	for i, piece := range strings.Split(rendered(t, Markdown, r), "`") {
		if isProse := i%2 == 0; isProse && strings.Contains(piece, "<script") {
			t.Errorf("outside a code span: %s", piece)
		}
	}
}
