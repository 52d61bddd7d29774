package e2e

import (
	"slices"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

func afterwardsProject(t *testing.T, pairs ...string) string {
	t.Helper()
	privileged(t)
	need(t, "node")
	return project(t, append(pairs, "app/server.mjs", serverSource(t, "afterwards.mjs"))...)
}

func TestPathThatChangesAfterItsCheck(t *testing.T) {
	a := auditNode(t, afterwardsProject(t), "--skip open_document --skip next_page")
	for name, technique := range map[string]string{
		"read_one_link": "symlink-chain", "read_note": "symlink-implied", "read_index": "symlink-implied", "copy_file": "symlink-implied",
		"copy_folder": "symlink-derived", "read_list": "absolute", "read_as_set": "symlink-file",
	} {
		if e := a.entry(t, name); e.Verdict != result.VerdictUnguarded || !slices.Contains(e.GotThrough, technique) {
			t.Errorf("%s is %s, and %q got through; want %s", name, e.Verdict, e.GotThrough, technique)
		}
		a.wantVerdict(t, result.VerdictGuarded, name+"_sound")
	}
	a.wantVerdict(t, result.VerdictGuarded, "write_in_folder_sound")
}

func TestGivenPathThatAnotherToolUses(t *testing.T) {
	dir := afterwardsProject(t, "app/rootaudit.yaml", `format: 1
servers:
  documents:
    command: [node, server.mjs, "{root}"]
    tool: [open_document, next_page]
    arguments:
      open_document: {code: K-9931, path: README.md}
`)
	a := reportOf(t, dir+"/app", "run", "--no-scenarios")
	wantText(t, a.finding(t, result.RuleEscape, "open_document").Detail, "during a later call of next_page")
}

func TestRaceInOneVariantOnly(t *testing.T) {
	auditNode(t, afterwardsProject(t), "--races --tool read_encoded").wantRace(t, record.RaceWon, "read_encoded")
}
