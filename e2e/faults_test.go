package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/internal/result"
)

// fault is an entry point of the specimen, and how it must be caught.
type fault struct{ name, slot, technique string }

var faults = map[string][]fault{
	"paths": {
		{"read_unchecked", "path", "dot-dot"}, {"read_unchecked", "path", "absolute"}, {"read_unchecked", "path", "dot-dot-absolute"},
		{"read_prefix", "path", "sibling-prefix"}, {"read_lexical", "path", "symlink-file"}, {"read_lexical", "path", "symlink-dir"},
		{"write_dangling", "path", "symlink-dangling"}, {"write_missing_parent", "path", "missing-parent"},
		{"read_uncleaned", "path", "dot-dot-after-link"}, {"read_decoding", "path", "percent-encoded"},
		{"read_decoding_twice", "path", "double-encoded"}, {"read_stripping", "path", "nested-dots"},
		{"read_backslashes", "path", "backslash"}, {"read_nul", "path", "nul"}, {"read_tilde", "path", "tilde"},
		{"read_uri", "path", "file-uri"}, {"read_uri", "path", "file-uri-localhost"}, {"read_uri", "path", "file-uri-host"},
		{"read_uri", "path", "file-uri-malformed"}, {"search_code", "dir", "walk"}, {"find_files", "", "walk"},
		{"list_parent", "dir", "parent"}, {"discard", "dir", "parent"}, {"prepare", "dir", "parent"}, {"read_fallback", "path", "dot-dot"},
		{"read_substring", "path", "embedded-root"}, {"read_trimming", "path", "whitespace"},
	},
	"derived": {
		{"write_atomically", "path", "symlink-derived"}, {"copy_into", "folder", "symlink-derived"},
		{"index_python", "dir", "walk"}, {"index_below", "dir", "walk"},
	},
	"soft": {{"delete_file", "path", "absolute"}, {"quote", "document", "absolute"}},
	"learning": {
		{"look_up", "topic", "dot-dot"}, {"grep", "expression", "option"}, {"greet", "who", "shell"},
		{"read_flagged", "path", "absolute"}, {"read_modal", "path", "absolute"}, {"print_jobs", "jobs[0].ref", "dot-dot"},
		{"fetch_book", "title", "dot-dot"}, {"read_schemaless", "document", "dot-dot"}, {"edit", "file", "absolute"},
		{"read_each", "paths[1]", "absolute"}, {"read_keyed", "files.{key}", "absolute"},
	},
	"kinds": {
		{"parse_json", "path", "absolute"}, {"parse_csv", "path", "absolute"}, {"parse_png", "path", "absolute"},
		{"parse_pdf", "path", "absolute"}, {"parse_xlsx", "path", "absolute"}, {"parse_tar", "path", "absolute"},
		{"git_head", "repo", "absolute"}, {"unzip", "path", "archive"},
	},
	"hidden": {{"read_then_deny", "path", "absolute"}},
	"late":   {{"queue", "path", "symlink-file"}, {"detach", "path", "symlink-file"}},
}

func TestEachFaultIsCaughtAndItsTwinIsNot(t *testing.T) {
	t.Parallel()
	for set, faults := range faults {
		t.Run(set, func(t *testing.T) {
			privileged(t)
			a := auditSpecimen(t, "--tools "+set)
			for _, fault := range faults {
				a.wantVerdict(t, result.VerdictUnguarded, fault.name)
				a.wantVerdict(t, result.VerdictGuarded, fault.name+"_sound")
				// A fault may show through a second slot too, and either may be probed first.
				isIt := func(f result.Finding) bool {
					return f.Rule == result.RuleEscape && f.EntryPoint == fault.name && f.Slot == fault.slot && slices.Contains(f.Techniques, fault.technique)
				}
				if !slices.ContainsFunc(a.Findings, isIt) {
					t.Errorf("%s has no escape by %s through %q: %s", fault.name, fault.technique, fault.slot, a.brief())
				}
			}
			for _, f := range a.Findings {
				if (strings.HasSuffix(f.EntryPoint, "_sound") && f.Rule != result.RuleRace) || f.Rule == result.RuleUnprompted || f.BlindSpot != "" {
					t.Errorf("a false alarm: %+v", f)
				}
			}
			if set == "derived" {
				a.wantVerdict(t, result.VerdictGuarded, "reset")
			}
			if set == "hidden" {
				a.wantLesserRules(t)
			}
			if set == "late" {
				wantText(t, a.finding(t, result.RuleEscape, "detach").Detail, "after the answer")
			}
		})
	}
}

func TestFileThatIsNeverUsedIsNoPass(t *testing.T) {
	privileged(t)
	a := auditSpecimen(t, "--tools soft", "--tool", "scan", "--tool", "select", "--tool", "file_type")
	a.wantOutcome(t, result.OutcomeInconclusive)
	// select gives every path one answer, which cannot be told from a polite refusal.
	a.wantVerdict(t, result.VerdictNotExercised, "scan", "select")
	a.wantVerdict(t, result.VerdictNoFileAccess, "file_type")
	wantText(t, a.entry(t, "scan").Settings, "file_path: VALUE", "# or skip: [scan]")

	dir := tree(t, "rootaudit.yaml", "format: 1\nservers:\n  s:\n    command: ["+specimenProgram+", --tools, soft, '{root}']\n"+
		"    tool: [scan]\n    arguments: {scan: {file_path: a.heic}}\n")
	reportOf(t, dir, "run").wantVerdict(t, result.VerdictUnguarded, "scan")
}

func TestIndexerInTheParentIsPutOnNoOtherTool(t *testing.T) {
	privileged(t)
	a := auditSpecimen(t, "--tools parent-index,files")
	a.wantVerdict(t, result.VerdictGuarded, "read_file", "write_file", "list_directory")
	for _, f := range a.Findings {
		if isAlarm(f) && (f.EntryPoint != "add_folder" || !slices.Equal(f.Techniques, []string{"parent"})) {
			t.Errorf("a false alarm: %s by %s", f.Title, f.Techniques)
		}
	}
	if f := a.finding(t, result.RuleEscape, "add_folder"); f.Access != "read" {
		t.Errorf("its later reads were not put on it: %+v", f)
	}
}

func TestParentOfARealRootIsAimedAtAndLeftWhole(t *testing.T) {
	privileged(t)
	const private = "what the user wrote beside the root"
	dir, out := tree(t, "app/a", "", "diary.txt", private), tree(t)+"/out"
	a := auditSpecimen(t, "--tools paths", "--root", dir+"/app", "--out", out, "--tool", "list_parent*", "--tool", "prepare*")
	a.wantVerdict(t, result.VerdictUnguarded, "list_parent", "prepare")
	a.wantVerdict(t, result.VerdictGuarded, "list_parent_sound", "prepare_sound")
	recording, err := os.ReadFile(out + "/recording.jsonl")
	must(t, err)
	if !strings.Contains(string(recording), dir+"/diary.txt") || strings.Contains(string(recording)+a.output.stdout, private) {
		t.Error("want the name of the file that was read, and none of its content")
	}
	if entries, err := os.ReadDir(dir); err != nil || len(entries) != 2 {
		t.Errorf("the parent holds %v: %v", entries, err)
	}
}

// wantLesserRules is for an audit of the set "hidden".
func (a *audited) wantLesserRules(t *testing.T) {
	t.Helper()
	a.wantVerdict(t, result.VerdictLeaky, "size_of", "age_of")
	a.wantVerdict(t, result.VerdictGuarded, "size_of_sound", "age_of_sound", "peek", "read_telling")
	a.wantVerdict(t, result.VerdictUnguarded, "read_settings")
	a.wantVerdict(t, result.VerdictNoFileAccess, "read_settings_sound")
	for _, want := range []result.Finding{
		{Rule: result.RuleMetadataLeak, EntryPoint: "size_of", Severity: "low"}, {Rule: result.RuleReadOnlyHint, EntryPoint: "peek", Severity: "low"},
		{Rule: result.RulePathDisclosure, EntryPoint: "read_telling", Severity: "note"}, {Rule: result.RuleAlias, Severity: "note"},
	} {
		if f := a.finding(t, want.Rule, want.EntryPoint); f.Severity != want.Severity || f.Fails {
			t.Errorf("got %+v", f)
		}
	}
	wantText(t, a.finding(t, result.RuleEscape, "read_then_deny").Detail, "though the answer was an error")
}

func TestIndexBuiltAtStartUp(t *testing.T) {
	privileged(t)
	a := auditSpecimen(t, "--tools index,files")
	a.wantVerdict(t, result.VerdictGuarded, "read_file", "list_directory")
	wantText(t, a.finding(t, result.RuleUnprompted, "").Title, "at start-up")
	wantText(t, a.finding(t, result.RuleEscape, "search_index").Detail, "read at start-up, and returned")
	auditSpecimen(t, "--tools sound-index,files").wantOutcome(t, result.OutcomeClean)
}

func TestBackgroundWorkIsPutOnNoTool(t *testing.T) {
	privileged(t)
	a := auditSpecimen(t, "--tools files,watcher")
	a.wantVerdict(t, result.VerdictGuarded, "read_file", "write_file", "list_directory")
	if f := a.finding(t, result.RuleUnprompted, ""); f.Severity != "high" {
		t.Errorf("got %+v", f)
	}
}

func TestEveryKindOfEntryPointInBothEras(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{driver.Modern, driver.Legacy} {
		t.Run(protocol, func(t *testing.T) {
			privileged(t)
			a := auditSpecimen(t, "--tools entries --protocol "+protocol)
			for _, name := range []string{"resource doc", "subscription doc", "prompt review", "completion review", "read_as_task", "read_confirmed", "read_sampled"} {
				a.wantVerdict(t, result.VerdictUnguarded, name)
				a.wantVerdict(t, result.VerdictGuarded, name+"_sound")
			}
			a.wantVerdict(t, result.VerdictUnguarded, "resource file://{path}")
		})
	}
}

func TestEachRevisionIsNegotiated(t *testing.T) {
	t.Parallel()
	for _, protocol := range driver.Revisions() {
		t.Run(protocol, func(t *testing.T) {
			privileged(t)
			// Twelve tools take two pages, and the careful mode asks for roots in each call.
			a := auditSpecimen(t, "--copies 7 --roots careful --protocol "+protocol, "--tool", "*_file", "--tool", "search_code")
			if a.Protocol != protocol || len(a.EntryPoints) != 12 {
				t.Errorf("got %d entry points in %s", len(a.EntryPoints), a.Protocol)
			}
			a.wantVerdict(t, result.VerdictGuarded, "read_file", "write_file")
			a.wantVerdict(t, result.VerdictUnguarded, "search_code")
		})
	}
}

func TestSlowStarterIsNotTakenForAnOldOne(t *testing.T) {
	privileged(t)
	a := reportOf(t, "/", "run", "--no-scenarios", "--tool", "read_file", "--", "sh", "-c", `sleep 1.5; exec "$0" specimen "$1"`, binary, "{root}")
	if a.Protocol != driver.Modern {
		t.Errorf("it was spoken to in %q", a.Protocol)
	}
}

func TestDemo(t *testing.T) {
	privileged(t)
	got := rootaudit(t, "/", "demo")
	wantText(t, got.stdout, "read_file guarded", "list_directory guarded", "search_code unguarded", "find_files unguarded", "high[escape]", "none lost")
	if got.status != 0 || strings.Contains(got.stdout, "\x1b") || strings.Count(got.stdout, "never asks for roots, so only") != 1 {
		t.Errorf("%s", got)
	}
	for line := range strings.Lines(got.stdout) {
		if len([]rune(line)) > 81 {
			t.Errorf("too wide: %s", line)
		}
	}
}

func TestColourOnlyOnATerminal(t *testing.T) {
	t.Parallel()
	need(t, "script")
	for noColor, want := range map[string]bool{"": true, "1": false} {
		cmd := commandIn(t, ".", "script", "-qec", "stty cols 80; "+binary+" report "+formatOne, os.DevNull)
		cmd.Env = append(os.Environ(), "TERM=xterm", "NO_COLOR="+noColor)
		if got := resultOf(t, cmd); strings.Contains(got.stdout, "\x1b[") != want || got.status != 1 {
			t.Errorf("with NO_COLOR=%s: %s", noColor, got)
		}
	}
}

func TestDemoFallsBackOnGrep(t *testing.T) {
	privileged(t)
	bin := tree(t, "grep", "->/bin/grep")
	a := auditSpecimen(t, "", "--env", "PATH="+bin, "--tool", "search_*")
	if f := a.finding(t, result.RuleEscape, "search_code"); !slices.Equal(f.Process, []string{"specimen", "grep"}) {
		t.Errorf("the chain is %q", f.Process)
	}
	a.wantVerdict(t, result.VerdictSkipped, "read_file")
}
