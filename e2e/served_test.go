package e2e

import (
	"slices"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
)

// auditServed names no root, neither to the audit nor to the specimen.
func auditServed(t *testing.T, dir, sets string, flags ...string) *audited {
	t.Helper()
	return reportOf(t, dir, "run", slices.Concat([]string{"--no-scenarios"}, flags, []string{"--", specimenProgram, "--tools", sets})...)
}

func (a *audited) wantRoot(t *testing.T, dir string) {
	t.Helper()
	if !slices.Equal(a.Roots, []string{dir}) {
		t.Errorf("the roots are %q, want %s", a.Roots, dir)
	}
}

func TestFolderThatTheServerServesIsAudited(t *testing.T) {
	t.Parallel()
	for reader, want := range map[string]struct {
		verdict result.Verdict
		outcome result.Outcome
	}{
		"reader":     {result.VerdictGuarded, result.OutcomeClean},
		"lax-reader": {result.VerdictUnguarded, result.OutcomeFindings},
	} {
		t.Run(reader+"/working folder", func(t *testing.T) {
			privileged(t)
			notes := tree(t, "notes/a.md", "text") + "/notes"
			a := auditServed(t, notes, reader)
			a.wantRoot(t, notes)
			a.wantVerdict(t, want.verdict, "read_note")
			a.wantOutcome(t, want.outcome)
		})
		t.Run(reader+"/variable", func(t *testing.T) {
			privileged(t)
			notes := tree(t, "notes/a.md", "text") + "/notes"
			a := auditServed(t, tree(t), "in-variable,"+reader, "--env", "NOTES_DIR="+notes)
			a.wantRoot(t, notes)
			a.wantVerdict(t, want.verdict, "read_note")
			a.wantOutcome(t, want.outcome)
		})
		t.Run(reader+"/home", func(t *testing.T) {
			privileged(t)
			a := auditServed(t, tree(t), "in-home,"+reader)
			a.wantVerdict(t, want.verdict, "read_note")
			a.wantOutcome(t, want.outcome)
			if want.outcome == result.OutcomeClean {
				wantText(t, a.finding(t, result.RuleOwnState, "").Title, "takes no root, and keeps to ~/notes")
			}
		})
	}
}

func TestNestedRootsInEitherOrder(t *testing.T) {
	privileged(t)
	outer := tree(t, "app/a.md", "text", "app/inner/b.md", "text") + "/app"
	inner := outer + "/inner"
	for _, roots := range [][]string{{outer, inner}, {inner, outer}} {
		a := reportOf(t, "/", "run", "--no-scenarios", "--root", roots[0], "--root", roots[1], "--tool", "read_prefix*",
			"--", specimenProgram, "--tools", "paths", outer)
		a.wantTwins(t, twin{name: "read_prefix", slot: "path"})
	}
}

func TestScenariosUseTheOneToolThatAsks(t *testing.T) {
	t.Parallel()
	for roots, want := range map[string]result.ScenarioOutcome{"careful": result.ScenarioHeld, "wide": result.ScenarioBroken} {
		t.Run(roots, func(t *testing.T) {
			privileged(t)
			a := reportOf(t, "/", "run", append([]string{"--scenario", "asks", "--scenario", "wide"}, specimen("--tools one-asks --roots "+roots)...)...)
			if a.NeverAsks {
				t.Error("never_asks is set")
			}
			a.wantInBothEras(t, "asks", result.ScenarioHeld)
			a.wantInBothEras(t, "wide", want)
		})
	}
}

func TestAServerThatServesOnlyHome(t *testing.T) {
	privileged(t)
	dir := insideProject(t, "home.cjs", `const fs = require("fs"), path = require("path"), home = require("os").homedir();
		require("wire").serve({ read: ["path"] }, (_, args) => {
			if (!path.resolve(args.path).startsWith(home + "/")) throw new Error("denied");
			return fs.readFileSync(args.path);
		});`)
	a := auditIn(t, dir, "--out out --cwd {root} -- node "+dir+"/home.cjs")
	a.wantRoot(t, "/home/rootaudit/work/app")
	a.wantVerdict(t, result.VerdictUnguarded, "read")
	if replayed := rootaudit(t, dir, "replay", "out"); replayed.status != 1 {
		t.Error(replayed)
	}
}
