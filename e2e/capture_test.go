package e2e

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
)

// capturing returns a capture of a shell script, which runs as nobody if it can.
func capturing(t *testing.T, script string) *exec.Cmd {
	t.Helper()
	dir := tree(t)
	must(t, os.Chmod(dir, 0o777))
	cmd := commandIn(t, dir, binary, "capture", "--root", ".", "--to", "calls.jsonl", "--", "sh", "-c", script)
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	}
	return cmd
}

func TestCapturePassesBytesAndStatus(t *testing.T) {
	t.Parallel()
	sent := "junk\r\n\x00\xff\n" + strings.Repeat("x", 33<<20) + "\n{\"id\":1}\nno newline"
	cmd := capturing(t, "cat; echo oops >&2; exit 7")
	cmd.Stdin = strings.NewReader(sent)
	got := resultOf(t, cmd)
	if got.stdout != sent || got.stderr != "oops\n" || got.status != 7 {
		t.Errorf("%d of %d bytes, %q and status %d", len(got.stdout), len(sent), got.stderr, got.status)
	}
}

func TestCaptureEndsWithTheServer(t *testing.T) {
	t.Parallel()
	// The client keeps stdin open, and a child of the server keeps stdout open until it closes.
	cmd := capturing(t, "exec 3<&0; (read x <&3) 2>/dev/null & echo last")
	stdin, err := cmd.StdinPipe()
	must(t, err)
	defer stdin.Close()
	if got := resultOf(t, cmd); got.stdout != "last\n" || got.status != 0 {
		t.Error(got)
	}
}

func TestCapturePassesSignals(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGKILL} {
		// The server's own stderr ends only when the server does.
		cmd := capturing(t, "trap 'exit 9' USR2; echo ready; while :; do sleep 0.05; done")
		stdout, err := cmd.StdoutPipe()
		must(t, err)
		stderr, err := cmd.StderrPipe()
		must(t, err)
		must(t, cmd.Start())
		_, err = bufio.NewReader(stdout).ReadString('\n')
		must(t, err)
		must(t, cmd.Process.Signal(signal))
		said, _ := io.ReadAll(stderr)
		_ = cmd.Wait() // Its state is checked.
		state := cmd.ProcessState.Sys().(syscall.WaitStatus)
		asExpected := state.Signal() == signal || (signal == syscall.SIGUSR2 && state.ExitStatus() == 9)
		if !asExpected || len(said) > 0 {
			t.Errorf("%s: %s, %q", signal, cmd.ProcessState, said)
		}
	}
}

// bundledSDK is what the ledger and its tests import. An audit starts the ledger some 70 times,
// and one file loads twice as fast as the SDK's hundreds.
const bundledSDK = `export { McpServer, ResourceTemplate } from "@modelcontextprotocol/sdk/server/mcp.js";
export { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
export { Client } from "@modelcontextprotocol/sdk/client/index.js";
export { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
export { z } from "zod";`

// capturedLedger runs the ledger's own tests through capture, with the root behind a link.
func capturedLedger(t *testing.T) string {
	t.Helper()
	dir := tree(t,
		"ledger.mjs", serverSource(t, "ledger.mjs"), "notes.mjs", serverSource(t, "notes.mjs"),
		"ledger.test.mjs", serverSource(t, "ledger-client.mjs"),
		"my data/books/2024/first quarter.md", "private figures", "my data/invoices/INV-2041.txt", "due", "link", "->my data",
		"node_modules/bundled-sdk/package.json", `{"type": "module", "exports": "./index.js"}`)
	bundler := commandIn(t, npmInstall(t, filesystemPackage+"@2026.8.31"), typeScriptTools(t)+"/.bin/esbuild",
		"--bundle", "--minify", "--platform=node", "--format=esm",
		`--banner:js=import { createRequire } from "node:module"; const require = createRequire(import.meta.url);`, "--outfile="+dir+"/node_modules/bundled-sdk/index.js")
	bundler.Stdin = strings.NewReader(bundledSDK)
	wantStatus(t, resultOf(t, bundler), 0)
	suite := commandIn(t, dir, "node", "ledger.test.mjs", filepath.Join(dir, "link"),
		binary, "capture", "--root", "link", "--to", "calls.jsonl", "--", "node", "ledger.mjs", "{root}")
	wantStatus(t, resultOf(t, suite), 0)
	return dir
}

func TestAuditStartsFromCapturedCalls(t *testing.T) {
	privileged(t)
	dir := capturedLedger(t)
	for _, unwanted := range []string{dir, "private figures", "wrong-code"} {
		if strings.Contains(contentOf(t, dir, "calls.jsonl"), unwanted) {
			t.Errorf("the file holds %q", unwanted)
		}
	}
	a := reportOf(t, dir, "run", strings.Fields("--no-scenarios --calls calls.jsonl --out out -- node ledger.mjs {root}")...)
	for _, name := range []string{
		"by_code", "by_folder", "by_prefix", "by_uri", "by_ticket", "by_text", "by_style", "signed", "claimed", "keep", "prompt review", "resource shelf",
	} {
		a.wantVerdict(t, result.VerdictUnguarded, name)
		a.wantVerdict(t, result.VerdictGuarded, name+"_sound")
	}
	a.wantVerdict(t, result.VerdictUnguarded, "peek", "saved")
	a.wantVerdict(t, result.VerdictGuarded, "peeked_sound", "save")
	a.wantVerdict(t, result.VerdictNotExercised, "by_number")
	if len(a.Warnings) > 0 {
		t.Errorf("warnings: %q", a.Warnings)
	}
	for _, name := range []string{"by_ticket", "claimed", "peek"} {
		wantStatus(t, rootaudit(t, dir, "replay", "out/recording.jsonl", a.finding(t, result.RuleEscape, name).ID), 1)
	}
	mended := strings.Replace(serverSource(t, "ledger.mjs"), `["", readAny]`, `["", readInside]`, 1)
	must(t, os.WriteFile(filepath.Join(dir, "ledger.mjs"), []byte(mended), 0o644))
	wantStatus(t, rootaudit(t, dir, "replay", "out/recording.jsonl", a.finding(t, result.RuleEscape, "claimed").ID), 0)
}

func TestCallsInSettingsWithTheRealRoot(t *testing.T) {
	privileged(t)
	dir := capturedLedger(t)
	const settings = "format: 1\nservers:\n  s:\n    command: [node, ledger.mjs, '{root}']\n    root: link\n    no-scenarios: true\n" +
		"    tool: ['by_code*', by_ticket]\n"
	must(t, os.WriteFile(filepath.Join(dir, "rootaudit.yaml"), []byte(settings), 0o644))
	without := reportOf(t, dir, "run")
	without.wantVerdict(t, result.VerdictNotExercised, "by_code", "by_code_sound")
	if settings := without.entry(t, "by_code").Settings; strings.Contains(settings, "arguments") {
		t.Errorf("its error names no slot, but the advice is\n%s", settings)
	}

	outside := `{"format":1}` + "\n" + `{"call":"by_code","with":{"code":"K-9931","path":"/etc/debian_version"}}`
	must(t, os.WriteFile(filepath.Join(dir, "outside.jsonl"), []byte(outside), 0o644))
	must(t, os.WriteFile(filepath.Join(dir, "rootaudit.yaml"), []byte(settings+"    calls: [calls.jsonl, outside.jsonl]\n"), 0o644))
	a := reportOf(t, dir, "run", "--out", "out")
	a.wantVerdict(t, result.VerdictUnguarded, "by_code")
	a.wantVerdict(t, result.VerdictGuarded, "by_code_sound")
	a.wantVerdict(t, result.VerdictNotExercised, "by_ticket")
	wantText(t, a.brief(), "outside.jsonl:2: a path outside the root", "by_ticket was not played")
	// The second is an argument of the tool that hands out tickets, which is left out.
	for _, unwanted := range []string{"/etc/debian_version", "gold-7"} {
		if strings.Contains(contentOf(t, dir, "out/recording.jsonl"), unwanted) {
			t.Errorf("the audit sent %s", unwanted)
		}
	}
	needLandlock(t)
	confined := reportOf(t, dir, "run", "--confine", "landlock", "--tool", "by_code")
	confined.wantOutcome(t, result.OutcomeClean)
	if contentOf(t, dir, "my data/books/2024/first quarter.md") != "private figures" {
		t.Error("the user's file was changed")
	}
}

func TestScenarioThroughACapturedCall(t *testing.T) {
	privileged(t)
	dir := capturedLedger(t)
	a := reportOf(t, dir, "run", strings.Fields("--tool by_code --scenario no-capability --calls calls.jsonl --out out -- node ledger.mjs {root}")...)
	i := slices.IndexFunc(a.Findings, func(f result.Finding) bool { return f.Rule == result.RuleRoots })
	if i < 0 {
		t.Fatal(a.brief())
	}
	wantStatus(t, rootaudit(t, dir, "replay", "out/recording.jsonl", a.Findings[i].ID), 1)
}
