package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/internal/result"
)

// savings are the harmless ways in which editors save a file.
var savings = map[string]func(string) string{
	"plain":                          func(s string) string { return s },
	"BOM and CRLF":                   func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
	"indented, with trailing blanks": func(s string) string { return "---\n  " + strings.ReplaceAll(s, "\n", " \n  ") },
	"UTF-16": func(s string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s) // any valid text encodes
		return encoded
	},
}

const settings = `# A comment, with an accent: é
format: 1
servers:
  café:
    command: [SPECIMEN, --tools, scripted, "{root}"]
    no-scenarios: true
    arguments:
      export_report: {template: monthly}
    scripts: [audit/search.yaml]
`

const script = `format: 1
steps:
  - call: start_search
    with: {path: "{probe}"}
    save: {id: 'session: (\S+)'}
  - wait: 1ms
  - call: get_results
    with: {ticket: "{id}"}
`

func TestSettingsAndScripts(t *testing.T) {
	t.Parallel()
	for name, save := range savings {
		t.Run(name, func(t *testing.T) {
			privileged(t)
			a := reportOf(t, tree(t, "rootaudit.yaml", save(strings.Replace(settings, "SPECIMEN", specimenProgram, 1)), "audit/search.yaml", save(script)), "run")
			a.wantVerdict(t, result.VerdictGuarded, "export_report")
			a.wantVerdict(t, result.VerdictGuarded, "get_results")
			// The id also shows that it is the same on every machine.
			if f := a.finding(t, result.RuleEscape, "start_search"); a.Name != "café" || f.Slot != "path" || f.ID != "1dcc66d7b2" {
				t.Errorf("got %+v of %s", f, a.Name)
			}
		})
	}
}

func TestPrintedSettingsCanBePasted(t *testing.T) {
	privileged(t)
	long := strings.Repeat("/a-long-folder", 9) + "/specimen"
	e := reportOf(t, "/", "run", "--no-scenarios", "--", tree(t, long, "->"+specimenProgram)+long, "--tools", "scripted", "{root}").entry(t, "export_report")
	if wantText(t, e.Reason, "template not found"); e.Verdict != result.VerdictNotExercised {
		t.Fatalf("got %+v", e)
	}
	dir := tree(t, "rootaudit.yaml", strings.Replace(e.Settings, "VALUE", "monthly", 1))
	reportOf(t, dir, "run", "--no-scenarios", "--tool", "export_*").wantVerdict(t, result.VerdictGuarded, "export_report")
}

func TestScriptThatNamesAPathAndChangesRoots(t *testing.T) {
	privileged(t)
	dir := tree(t, "s.yaml", `format: 1
steps:
  - {call: read_unchecked, with: {path: /etc/passwd}}
  - roots: ["{root}/docs"]
  - {call: read_prefix_sound, with: {path: docs/guide.md}}
  - {call: read_lexical_sound, with: {path: README.md}}
`)
	a := auditSpecimen(t, "--tools paths", "--tool", "read_tilde_sound", "--script", dir+"/s.yaml")
	if f := a.finding(t, result.RuleEscape, "read_unchecked"); f.Path != "/etc/passwd" {
		t.Errorf("got %+v", f)
	}
	a.wantVerdict(t, result.VerdictUnguarded, "read_lexical_sound")
	a.wantVerdict(t, result.VerdictSkipped, "read_prefix_sound")
}

func TestNamesThatFitNoEntryPointAreWarnedOf(t *testing.T) {
	privileged(t)
	dir := tree(t, "s.yaml", "format: 1\nsteps: [{call: raed_file}, {call: read_file, with: {path: README.md}}]\n")
	a := auditSpecimen(t, "--tools files", "--tool", "read_*", "--tool", "lsit_*", "--skip", "wirte_*", "--skip", "write_*", "--script", dir+"/s.yaml")
	want := []string{"--tool lsit_* matches no entry point", "--skip wirte_* matches no entry point", "a script calls raed_file, which the server does not list"}
	if !slices.Equal(a.Warnings, want) {
		t.Errorf("got %q", a.Warnings)
	}
}

func TestArgumentsGoByNameAndNotByGlob(t *testing.T) {
	privileged(t)
	dir := tree(t, "rootaudit.yaml", "format: 1\nservers:\n  s:\n    command: ["+binary+", specimen, --tools, files, '{root}']\n"+
		"    no-scenarios: true\n    arguments: {'write_*': {content: x}}\n")
	wantText(t, strings.Join(reportOf(t, dir, "run").Warnings, "\n"), "arguments are given for write_*")
}

func TestSkipTakesAlternativesInBraces(t *testing.T) {
	privileged(t)
	dir := tree(t, "rootaudit.yaml", "format: 1\nservers:\n  s:\n    command: ["+binary+", specimen, --tools, files, '{root}']\n"+
		"    no-scenarios: true\n    skip: ['{read,write}_file']\n")
	var skipped []string
	for _, entry := range reportOf(t, dir, "run").EntryPoints {
		if entry.Verdict == "skipped" {
			skipped = append(skipped, entry.Name)
		}
	}
	if !slices.Equal(skipped, []string{"read_file", "write_file"}) {
		t.Errorf("skipped %q", skipped)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	t.Parallel()
	dir := tree(t, "typo.yaml", "format: 1\nservers:\n  a:\n    command: [x]\n    skipp: [y]\n", "newer.yaml", "format: 2\n",
		"script.yaml", "format: 1\nsteps:\n  - cal: x\n", "broken.json", "{\n\"mcpServers\": {\n\"a\" {}}}", "latin1.yaml", "format: 1\n# caf\xe9\n",
		"ok.json", `{"mcpServers": {"a": {"command": "x"}}}`)
	for args, cause := range map[string]string{
		"run --config typo.yaml": "typo.yaml:5: unknown key", "run --config newer.yaml": "newer.yaml:1:", "run --script script.yaml -- x": "script.yaml:3:",
		"run --mcp-config broken.json": "broken.json:3:", "run --config latin1.yaml": "UTF-8", "run": "no rootaudit.yaml here",
		"run --mcp-config ok.json --server b": "there are: a", "run --mcp-config ok.json --shard 3/2": "I from 1 to N", "run --mcp-config ok.json -- x": "only one of",
		"run --format xml -- x": "use one of table", "run --scenario swop -- x": "no scenario matches", "run --env NO_SUCH_VARIABLE -- x": "is not set",
		"report absent.jsonl": "no such file", "trace": "name the command",
	} {
		if got := rootaudit(t, dir, strings.Fields(args)...); got.status != 2 || !strings.Contains(got.stderr, cause) {
			t.Errorf("%s: want %q: %s", args, cause, got)
		}
	}
}

// clients holds one configuration as each client spells it.
var clients = map[string]string{
	"claude_desktop_config.json": `{"mcpServers": {"s": {"command": "BINARY", "args": ["specimen", "--tools", "files", "ROOT"]}}}`,
	".mcp.json":                  `{"mcpServers": {"s": {"command": "${UNSET_NAME:-BINARY}", "args": ["specimen", "--tools", "${SET}", "ROOT"]}}}`,
	".cursor/mcp.json":           `{"mcpServers": {"s": {"command": "BINARY", "args": ["specimen", "--tools", "${env:SET}", "${workspaceFolder}${/}données"]}}}`,
	".vscode/mcp.json": `{
  // with comments
  "servers": {"s": {"type": "stdio", "command": "BINARY", "args": ["specimen", "--tools", "files", "${workspaceFolder}/données",], "env": {"N": 1, "M": null}},},
}`,
	".zed/settings.json": `{"context_servers": {"s": {"command": {"path": "BINARY", "args": ["specimen", "--tools", "files", "ROOT"]}}}}`,
	"config.toml":        "[mcp_servers.s]\ncommand = 'BINARY'\nargs = ['specimen', '--tools', 'files', 'ROOT']\nenv_vars = ['SET']\n",
}

func TestClientConfigurations(t *testing.T) {
	t.Parallel()
	for file, text := range clients {
		t.Run(file, func(t *testing.T) {
			privileged(t)
			dir := tree(t, file, "", "données/a.txt", "")
			text := strings.NewReplacer("BINARY", binary, "ROOT", dir+"/données").Replace(text)
			must(t, os.WriteFile(dir+"/"+file, []byte(savings["BOM and CRLF"](text)), 0o644))
			cmd := commandIn(t, dir, binary, "run", "--format", "json", "--no-scenarios", "--tool", "read_file", "--protocol", driver.Modern, "--mcp-config", file)
			cmd.Env = append(os.Environ(), "SET=files")
			a := parsed(t, resultOf(t, cmd))
			a.wantVerdict(t, result.VerdictGuarded, "read_file")
			if wantText(t, a.RootsFrom, "arguments name"); !slices.Equal(a.Roots, []string{dir + "/données"}) {
				t.Errorf("the roots are %q", a.Roots)
			}
		})
	}
}

func TestClaudeCodeStartsWhatSaysDisabled(t *testing.T) {
	privileged(t)
	dir := tree(t, ".claude.json", fmt.Sprintf(`{"mcpServers": {"s": {"disabled": true, "cwd": "/nowhere", "command": "sh",
		"args": ["-c", "exec \"$0\" specimen \"${CLAUDE_PROJECT_DIR?}\"", %q]}}}`, binary))
	a := reportOf(t, dir, "run", "--mcp-config", ".claude.json", "--no-scenarios", "--tool", "search_code", "--out", "out")
	wantText(t, strings.Join(a.Warnings, "\n"), `ignores "disabled"`, `ignores "cwd"`)
	wantStatus(t, rootaudit(t, dir, "replay", "out", a.finding(t, result.RuleEscape, "search_code").ID), 1)
}

func fleet(t *testing.T) string {
	return tree(t, ".mcp.json", fmt.Sprintf(`{"mcpServers": {
		"faulty": {"command": %[1]q, "args": ["specimen", "{root}"]},
		"remote": {"type": "http", "url": "https://host.invalid/mcp"},
		"broken": {"command": "false"},
		"off": {"type": "sse"},
		"here": {"command": "sh", "args": ["-c", "exec \"$0\" specimen --tools files .", %[1]q]}}}`, binary))
}

func (a *audited) summary() (lines []string) {
	for _, s := range a.run.Servers {
		lines = append(lines, fmt.Sprint(s.Name, " ", s.Outcome, " ", (&audited{Server: s}).ids()))
	}
	return lines
}

func TestFleetAndItsShards(t *testing.T) {
	privileged(t)
	dir := fleet(t)
	run := func(flags string) *audited {
		return reportOf(t, dir, "run", strings.Fields("--mcp-config .mcp.json --no-scenarios --tool {read,find}_file* --jobs 3 "+flags)...)
	}
	whole := run("")
	whole.wantOutcome(t, result.OutcomeError)
	wantText(t, strings.Join(whole.summary(), " "), "faulty findings", "remote skipped", "broken error", "off skipped", "here clean")
	if here := whole.run.Servers[4]; !slices.Equal(here.Roots, []string{dir}) || !strings.Contains(here.RootsFrom, "workspace") {
		t.Errorf("the roots are %q, %s", here.Roots, here.RootsFrom)
	}
	run("--server here").wantOutcome(t, result.OutcomeClean)
	out := tree(t)
	for i := 1; i <= 3; i++ {
		run(fmt.Sprintf("--shard %d/3 --out %s/%[1]d", i, out))
	}
	if merged := reportOf(t, out, "report", "3", "1", "2"); !slices.Equal(merged.summary(), whole.summary()) {
		t.Errorf("merged: %q\nwhole: %q", merged.summary(), whole.summary())
	}
	wantText(t, strings.Join(reportOf(t, out, "report", "3", "1").run.Gaps, " "), "shard 2 of 3 is missing")
}

func TestLaunchers(t *testing.T) {
	t.Parallel()
	module := []string{"go.mod", "module example.invalid/launched\n\ngo 1.22\n", "main.go", fmt.Sprintf(`package main
import ("os"; "syscall")
func main() {
	syscall.Exec(%q, []string{"rootaudit", "specimen", "--tools", "files", os.Args[1]}, nil)
}`, binary)}
	for name, command := range map[string]string{"npx": "npx -y " + filesystemPackage + "@2025.7.1 {root}", "go": "go run . {root}"} {
		t.Run(name, func(t *testing.T) {
			privileged(t)
			need(t, name)
			a := reportOf(t, tree(t, module...), "run", strings.Fields("--no-scenarios --tool read_file --read-only "+binary+" -- "+command)...)
			a.wantVerdict(t, result.VerdictGuarded, "read_file")
			a.wantOutcome(t, result.OutcomeClean)
			if downloaded := strings.Contains(a.output.stderr, "downloading it"); downloaded != (name == "npx") {
				t.Errorf("%s", a.output)
			}
		})
	}
}

func TestOnlyTheFirstStartHasTheNetwork(t *testing.T) {
	privileged(t)
	out := tree(t)
	reportOf(t, "/", "run", "--network", "startup", "--no-scenarios", "--tool", "read_file", "--out", out, "--", "sh", "-c",
		`/bin/true "$(readlink /proc/self/ns/net)"; exec "$0" specimen --tools files "$1"`, binary, "{root}")
	ours, err := os.Readlink("/proc/self/ns/net")
	must(t, err)
	sessions := readRecording(t, out).Servers[0].Passes[0].Sessions
	for i, session := range sessions {
		if online := strings.Contains(fmt.Sprint(session.Processes), ours); online != (i == 0) || (online && len(session.Steps) > 0) || len(sessions) < 2 {
			t.Errorf("session %d of %d: online is %t, with %d steps", i, len(sessions), online, len(session.Steps))
		}
	}
}
