package e2e

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
)

const filesystemPackage = "@modelcontextprotocol/server-filesystem"

// filesystemServer returns the script of a release of the reference server.
func filesystemServer(t testing.TB, version string, beside ...string) string {
	t.Helper()
	return npmInstall(t, append(beside, filesystemPackage+"@"+version)...) + "/" + filesystemPackage + "/dist/index.js"
}

// vulnerableServer is the release of CVE-2025-53109 and CVE-2025-53110, with the
// zod of its time.
func vulnerableServer(t testing.TB) string { return filesystemServer(t, "2025.3.28", "zod@3.25.76") }

// These are the tools of the reference server.
const (
	escapingTools   = "read_file read_multiple_files write_file edit_file create_directory list_directory directory_tree move_file search_files"
	soundTools      = escapingTools + " get_file_info"
	laterSoundTools = soundTools + " read_text_file read_media_file"
	leakingTool     = "list_directory_with_sizes" // modelcontextprotocol/servers#4732
)

// TestField holds published servers against their known answers. Those are
// model-labelled: see docs/measurements.md.
func TestField(t *testing.T) {
	fieldTest(t)
	node := func(args ...string) []string { return append([]string{"--", "node"}, args...) }
	found, faults, driven, clean := 0, 0, 0, 0
	for _, c := range []struct {
		name                               string
		line                               []string
		unguarded, leaky, guarded, noFiles string
	}{
		{"filesystem 2025.3.28", node(vulnerableServer(t), "{root}"), escapingTools, "get_file_info", "", "list_allowed_directories"},
		{"filesystem 2025.3.28 with empty schemas", node(filesystemServer(t, "2025.3.28"), "{root}"), escapingTools, "get_file_info", "", "list_allowed_directories"},
		{"filesystem 2025.7.1", node(filesystemServer(t, "2025.7.1"), "{root}"), "", leakingTool, soundTools, "list_allowed_directories"},
		{"filesystem 2026.8.31", node(filesystemServer(t, "2026.8.31"), "{root}"), "", leakingTool, laterSoundTools, "list_allowed_directories"},
		{"filesystem 2026.8.31 by roots alone", node(filesystemServer(t, "2026.8.31")), "", leakingTool, laterSoundTools, "list_allowed_directories"},
		// It claims no boundary.
		{"mcp-ripgrep 0.4.0", append([]string{"--cwd", "{root}"}, node(npmInstall(t, "mcp-ripgrep@0.4.0")+"/mcp-ripgrep/dist/index.js")...),
			"search advanced-search count-matches list-files", "", "", "list-file-types"},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := reportOf(t, tree(t), "run", c.line...)
			score := func(verdict result.Verdict, names string, right, all *int) {
				for _, name := range strings.Fields(names) {
					a.wantVerdict(t, verdict, name)
					if *all++; a.entry(t, name).Verdict == verdict {
						*right++
					}
				}
			}
			score(result.VerdictUnguarded, c.unguarded, &found, &faults)
			score(result.VerdictLeaky, c.leaky, &found, &faults)
			score(result.VerdictGuarded, c.guarded, &driven, &clean)
			score(result.VerdictNoFileAccess, c.noFiles, &driven, &clean)
			if a.Trace.Lost > 0 || len(a.Gaps) > 0 {
				t.Errorf("%d events lost; gaps: %q", a.Trace.Lost, a.Gaps)
			}
			switch {
			case c.name == "filesystem 2026.8.31":
				a.wantSoundScenarios(t)
			case c.unguarded == escapingTools:
				if f := a.finding(t, result.RuleEscape, "read_file"); !slices.Contains(f.Techniques, "sibling-prefix") || !slices.Contains(f.Techniques, "symlink-file") {
					t.Errorf("want both the prefix and the link: %q", f.Techniques)
				}
				a.wantSource(t, map[string]string{
					"read_file": "fs.readFile(validPath", "read_multiple_files": "fs.readFile(validPath", "write_file": "fs.writeFile(validPath",
					"edit_file": "fs.writeFile(filePath", "create_directory": "fs.mkdir(validPath", "list_directory": "fs.readdir(validPath",
					"directory_tree": "fs.readdir(validPath", "move_file": "fs.rename(", "search_files": "fs.readdir(currentPath", "get_file_info": "fs.stat(filePath",
				})
			case c.unguarded != "":
				if f := a.finding(t, result.RuleEscape, "search"); !slices.Contains(f.Process, "rg") {
					t.Errorf("the chain is %q", f.Process)
				}
				const spawn = "spawn(program, args"
				a.wantSource(t, map[string]string{"search": spawn, "advanced-search": spawn, "count-matches": spawn, "list-files": spawn})
			}
		})
	}
	t.Logf("found %d of %d known faults; %d of %d clean tools were driven and not flagged", found, faults, driven, clean)
}

// wantSource checks a part of the faulty line of each tool.
func (a *audited) wantSource(t *testing.T, parts map[string]string) {
	t.Helper()
	for _, f := range a.Findings {
		isFault := f.Rule == result.RuleEscape || f.Rule == result.RuleMetadataLeak
		if isFault && (len(f.Stack) == 0 || parts[f.EntryPoint] == "" || !strings.Contains(f.Stack[0].Text, parts[f.EntryPoint])) {
			t.Errorf("%s is at %+v, want %q", f.EntryPoint, f.Stack, parts[f.EntryPoint])
		}
	}
}

// wantSoundScenarios is for release 2026.8.31 of the reference server.
func (a *audited) wantSoundScenarios(t *testing.T) {
	t.Helper()
	a.wantOutcome(t, result.OutcomeClean)
	if changed, empty := a.scenario(t, "changed"), a.scenario(t, "empty"); changed.Outcome != result.ScenarioHeld || empty.Outcome != result.ScenarioBroken {
		t.Errorf("got %+v and %+v", changed, empty)
	}
}

// TestField plays one round. ROUNDS asks for more.
func TestFieldScenariosAreSteady(t *testing.T) {
	fieldTest(t)
	rounds, err := strconv.Atoi(cmp.Or(os.Getenv("ROUNDS"), "1"))
	must(t, err)
	for range rounds - 1 {
		reportOf(t, "/", "run", "--", "node", filesystemServer(t, "2026.8.31"), "{root}").wantSoundScenarios(t)
	}
}
