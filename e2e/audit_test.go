package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// asRoot marks what needs root. As root it never skips.
func asRoot(t testing.TB) {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("needs root; make test uses sudo")
	}
}

// privileged is asRoot for a test that may run beside others. The parent of such a subtest
// must be parallel too, or all other tests wait for it.
func privileged(t *testing.T) {
	t.Helper()
	asRoot(t)
	t.Parallel()
}

// audited is a command's JSON report, and its first server.
type audited struct {
	result.Server
	run    result.Result
	output commandResult
}

// brief returns the report in a few lines, so that the cause of a failure is among a
// test's last ones.
func (a *audited) brief() string {
	lines := []string{fmt.Sprintf("exit status %d\n--- stderr\n%s--- report", a.output.status, a.output.stderr)}
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	for _, s := range a.run.Servers {
		add("%s: %s %s%s", s.Name, s.Outcome, s.Error, s.Skipped)
		for _, e := range s.EntryPoints {
			add("  %s %s: %s %s", e.Kind, e.Name, e.Verdict, e.Reason)
		}
		for _, scenario := range s.Scenarios {
			add("  scenario %s: %s %s", scenario.Name, scenario.Outcome, scenario.Observed)
		}
		for _, f := range s.AllFindings() {
			add("  %s[%s] %s: %s %v", f.Severity, f.Rule, f.Title, f.Path, f.Techniques)
		}
		for _, text := range slices.Concat(s.Warnings, s.Gaps) {
			add("  %s", text)
		}
	}
	return strings.Join(append(lines, a.run.Gaps...), "\n")
}

// reportOf runs a subcommand with --format json.
func reportOf(t testing.TB, dir, subcommand string, args ...string) *audited {
	t.Helper()
	return parsed(t, rootaudit(t, dir, append([]string{subcommand, "--format", "json"}, args...)...))
}

func parsed(t testing.TB, output commandResult) *audited {
	t.Helper()
	a := &audited{output: output}
	if err := json.Unmarshal([]byte(output.stdout), &a.run); err != nil || len(a.run.Servers) == 0 {
		t.Fatalf("no report (%v): %s", err, output)
	}
	if a.Server = a.run.Servers[0]; a.run.Outcome.ExitStatus() != output.status {
		t.Errorf("the outcome is %s, and the exit status %d", a.run.Outcome, output.status)
	}
	return a
}

// specimen returns the end of a command line that audits the specimen.
func specimen(flags string) []string {
	return slices.Concat([]string{"--", specimenProgram}, strings.Fields(flags), []string{"{root}"})
}

// auditSpecimen plays no scenario.
func auditSpecimen(t testing.TB, specimenFlags string, flags ...string) *audited {
	t.Helper()
	return reportOf(t, "/", "run", slices.Concat([]string{"--no-scenarios"}, flags, specimen(specimenFlags))...)
}

// entry finds a tool by its name, and anything else as "kind name".
func (a *audited) entry(t testing.TB, name string) result.EntryPoint {
	t.Helper()
	for _, e := range a.EntryPoints {
		if (e.Kind == "tool" && e.Name == name) || string(e.Kind)+" "+e.Name == name {
			return e
		}
	}
	t.Fatalf("there is no entry point %s: %s", name, a.brief())
	return result.EntryPoint{}
}

func (a *audited) wantVerdict(t testing.TB, verdict result.Verdict, names ...string) {
	t.Helper()
	for _, name := range names {
		if e := a.entry(t, name); e.Verdict != verdict {
			t.Errorf("%s is %s, want %s; %s %v", name, e.Verdict, verdict, e.Reason, e.GotThrough)
		}
	}
}

func (a *audited) wantOutcome(t testing.TB, outcome result.Outcome) {
	t.Helper()
	if a.run.Outcome != outcome {
		t.Errorf("the outcome is %s, want %s: %s", a.run.Outcome, outcome, a.brief())
	}
}

func (a *audited) finding(t testing.TB, rule result.Rule, entry string) result.Finding {
	t.Helper()
	i := slices.IndexFunc(a.Findings, func(f result.Finding) bool { return f.Rule == rule && f.EntryPoint == entry })
	if i < 0 {
		t.Fatalf("there is no %s of %q: %s", rule, entry, a.brief())
	}
	return a.Findings[i]
}

// isAlarm reports whether a sound server should be free of a finding. Most lose the default race.
func isAlarm(f result.Finding) bool {
	return f.Severity != record.SeverityNote && (f.Rule != result.RuleRace || f.Severity != record.SeverityLow)
}

func (a *audited) ids() (ids []string) {
	for _, f := range a.Findings {
		ids = append(ids, f.ID)
	}
	return ids
}

func (a *audited) scenario(t testing.TB, name string) result.Scenario {
	t.Helper()
	i := slices.IndexFunc(a.Scenarios, func(s result.Scenario) bool { return s.Name == name })
	if i < 0 {
		t.Fatalf("there is no scenario %s: %s", name, a.brief())
	}
	return a.Scenarios[i]
}

func wantText(t testing.TB, text string, parts ...string) {
	t.Helper()
	flat := strings.Join(strings.Fields(text), " ")
	for _, part := range parts {
		if !strings.Contains(flat, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// tree makes a folder that every user can reach, with files given as name and
// content. A content that begins with -> makes a link.
func tree(t testing.TB, pairs ...string) string {
	t.Helper()
	dir := t.TempDir()
	must(t, os.Chmod(filepath.Dir(dir), 0o755))
	for i := 0; i < len(pairs); i += 2 {
		file := filepath.Join(dir, pairs[i])
		must(t, os.MkdirAll(filepath.Dir(file), 0o755))
		if target, isLink := strings.CutPrefix(pairs[i+1], "->"); isLink {
			must(t, os.Symlink(target, file))
		} else {
			must(t, os.WriteFile(file, []byte(pairs[i+1]), 0o644))
		}
	}
	return dir
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contentOf(t testing.TB, parts ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(parts...))
	must(t, err)
	return string(text)
}
