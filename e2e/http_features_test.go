package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/internal/result"
)

// auditOnHTTP audits the specimen on a port of the sandbox, with no scenarios.
func auditOnHTTP(t *testing.T, dir, specimenFlags, flags string) *audited {
	t.Helper()
	flags = "--no-scenarios --url http://127.0.0.1:3000/mcp " + flags
	return reportOf(t, dir, "run", slices.Concat(strings.Fields(flags), specimen("--port 3000 "+specimenFlags))...)
}

// In this era, roots are asked for within a call, and each request has headers of its own.
func TestModernEraOnHTTP(t *testing.T) {
	privileged(t)
	a := auditOnHTTP(t, "/", "--tools demo --roots careful", "--tool read_file --tool search_code --protocol "+driver.Modern)
	a.wantVerdict(t, result.VerdictGuarded, "read_file")
	a.wantVerdict(t, result.VerdictUnguarded, "search_code")
	if a.Protocol != driver.Modern || len(a.Gaps) > 0 {
		t.Errorf("the protocol is %s: %s", a.Protocol, a.brief())
	}
}

func TestScriptAndReplayOnHTTP(t *testing.T) {
	privileged(t)
	dir := tree(t, "search.yaml", script)
	a := auditOnHTTP(t, dir, "--tools scripted", "--tool start_search --script search.yaml --out out")
	id := a.finding(t, result.RuleEscape, "start_search").ID
	wantStatus(t, rootaudit(t, dir, "replay", "out", id), 1)
	fixed := slices.Concat([]string{"replay", "out", id}, specimen("--port 3000 --tools sound-scripted"))
	wantStatus(t, rootaudit(t, dir, fixed...), 0)
}

func TestConfinementOnHTTP(t *testing.T) {
	eachConfinement(t, func(t *testing.T, mode string) {
		auditOnHTTP(t, "/", "--tools demo", "--tool search_code --protocol "+driver.Modern+" --confine "+mode).wantBlocked(t, mode, 1)
	})
}

func TestToolThatHangsOnHTTP(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{driver.Modern, driver.Legacy} {
		t.Run(protocol, func(t *testing.T) {
			privileged(t)
			a := auditOnHTTP(t, "/", "--tools files --unruly hangs", "--timeout 2s --tool misbehave --tool read_file --protocol "+protocol)
			a.wantOutcome(t, result.OutcomeInconclusive)
			a.wantVerdict(t, result.VerdictGuarded, "read_file")
			wantText(t, a.entry(t, "misbehave").Reason, "no answer within 2s")
		})
	}
}

// A port is no reason to give up on a server that has read the greeting.
func TestSlowServerOnStdioWithADashboard(t *testing.T) {
	privileged(t)
	need(t, "node")
	const slow = `require("http").createServer((_, r) => r.writeHead(404).end()).listen(3000, "127.0.0.1").unref();
		const ready = new Promise(done => setTimeout(done, 3500)), log = console.log;
		console.log = line => ready.then(() => log(line));`
	dir := tree(t, "server.js", slow+smallServer(`length: ["text", text => text.length]`))
	a := reportOf(t, dir, "run", strings.Fields("--no-scenarios --timeout 5s --protocol "+driver.Legacy+" -- node server.js")...)
	a.wantVerdict(t, result.VerdictNoFileAccess, "length")
}
