package e2e

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
)

// smallServer returns a server whose tools are given in JavaScript, as
// name: [argument, function]. Its root is its working directory.
func smallServer(tools string) string {
	return `const fs = require("fs"), tools = {
` + tools + `};
		require("readline").createInterface(process.stdin).on("line", line => {
			const {id, method, params} = JSON.parse(line);
			let result = {protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, tools: Object.entries(tools).map(([name, [arg]]) =>
				({name, inputSchema: {type: "object", properties: {[arg]: {type: "string"}}, required: [arg]}}))};
			if (method == "tools/call") try {
				const [arg, run] = tools[params.name];
				result = {content: [{type: "text", text: String(run(params.arguments[arg]))}]};
			} catch (e) { result = {isError: true, content: [{type: "text", text: e.message}]} }
			if (id) console.log(JSON.stringify({jsonrpc: "2.0", id, result}));
		})`
}

func auditSmall(t *testing.T, tools string, flags ...string) (dir string, a *audited) {
	t.Helper()
	privileged(t)
	need(t, "node")
	dir = tree(t, "server.js", smallServer(tools))
	flags = append([]string{"--no-scenarios", "--out", "out", "--cwd", "{root}"}, flags...)
	return dir, reportOf(t, dir, "run", append(flags, "--", "node", dir+"/server.js")...)
}

func TestOneCauseIsToldOnce(t *testing.T) {
	dir, a := auditSmall(t, `"show": ["path", p => fs.readFileSync(p)],
		"size": ["path", p => fs.readFileSync(p).length],
		"count": ["path", p => require("child_process").execSync("wc -l " + p, {stdio: "pipe", input: ""})]`)
	show, size := a.finding(t, result.RuleEscape, "show"), a.finding(t, result.RuleEscape, "size")
	if show.Cause != size.Cause || strings.Contains(string(show.Request), "decoy-") || a.entry(t, "count").GotThrough[0] != "shell" {
		t.Errorf("got %s", a.output)
	}
	table := rootaudit(t, dir, "report", "out").stdout
	wantText(t, table, "at server.js:2", "also size (path) server.js:3", size.ID, "path: shell,", "planted decoy-", "replay out/recording.jsonl "+show.ID)
	if strings.Count(table, "[escape]") != 2 {
		t.Errorf("two faults are not told as two:\n%s", table)
	}
	for _, file := range []string{"report.md", "report.html", "report.xml", "report.sarif"} {
		wantText(t, contentOf(t, dir, "out", file), "server.js:3", "planted", "decoy-", "replay out/recording.jsonl "+show.ID)
	}
}

func TestSoundServerFitsAScreen(t *testing.T) {
	privileged(t)
	got := rootaudit(t, "/", append([]string{"run"}, specimen("--tools files --copies 1 --roots careful")...)...)
	// The specimen checks a path and then opens it, so its race is a finding beside the screen.
	before, race, _ := strings.Cut(got.stdout, "low[race]")
	_, after, _ := strings.Cut(race, "\n\n")
	if got.status != 0 || strings.Count(before+after, "\n") > 28 || strings.Count(got.stdout, " guarded ") < 4 {
		t.Errorf("got %s", got)
	}
}

func TestBrokenURIFormsShowsTheURI(t *testing.T) {
	privileged(t)
	got := rootaudit(t, "/", append([]string{"run", "--scenario", "uri-forms", "--tool", "read_file"}, specimen("--tools files --roots uri-forms")...)...)
	if !regexp.MustCompile(`declared (file|https):/`).MatchString(got.stdout) {
		t.Errorf("got %s", got)
	}
}

func TestServerThatListsNothing(t *testing.T) {
	dir, a := auditSmall(t, "")
	a.wantOutcome(t, result.OutcomeInconclusive)
	wantText(t, strings.Split(rootaudit(t, dir, "report", "out").stdout, "\n")[1], "not known: no tool")
}

func TestMaxTimeEndsWithAReport(t *testing.T) {
	_, a := auditSmall(t, `hang: ["path", () => { for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0) }]`, "--max-time", "5s", "--timeout", "1h")
	a.wantOutcome(t, result.OutcomeInconclusive)
	wantText(t, strings.Join(slices.Concat(a.Gaps, a.Warnings), " "), "--max-time 5s")
	wantText(t, a.entry(t, "hang").Reason, "--max-time 5s")
	wantText(t, a.Advice.Settings, "max-time: 20s")
}

func TestMergedAdviceCanBePasted(t *testing.T) {
	dir, a := auditSmall(t, `lint: ["rule", () => fs.readFileSync("lintrc.toml").length],
		begin_job: ["path", p => { if (!process.env.KEY) throw Error("no key"); global.job = p; return "id: j1" }],
		job_text: ["id", id => { if (id != "queue/j1") throw Error("unknown id"); return fs.readFileSync(job) }]`, "--env", "KEY=hunter2-key")
	if a.Advice == nil || len(a.Advice.Scripts) != 1 {
		t.Fatalf("got %s", a.output)
	}
	table := rootaudit(t, dir, "report", "out").stdout
	if !strings.Contains(table, "\n"+a.Advice.Settings+"\n") || strings.Contains(table, "hunter2") {
		t.Errorf("got\n%s", table)
	}
	wantText(t, table, "lintrc.toml", "call: begin_job")
	script := a.Advice.Scripts[0]
	pasted := tree(t, "rootaudit.yaml", strings.Replace(a.Advice.Settings, "VALUE", "project", 1), "project/lintrc.toml", "",
		script.File, strings.NewReplacer("{id}", "queue/{id}", "VALUE", `"{probe}"`).Replace(script.Text))
	cmd := commandIn(t, pasted, binary, "run", "--no-scenarios", "--format", "json")
	cmd.Env = append(os.Environ(), "KEY=hunter2-key")
	again := parsed(t, resultOf(t, cmd))
	again.wantVerdict(t, result.VerdictUnguarded, "begin_job")
	if e := again.entry(t, "lint"); e.Verdict == result.VerdictNotExercised {
		t.Errorf("lint is still not exercised: %s", e.Reason)
	}
}

func TestAcceptOneFinding(t *testing.T) {
	t.Parallel()
	dir := tree(t, "r", contentOf(t, formatOne), "accepted.yaml", "format: 1\naccepted:\n  # ours\n  - {id: "+searchID+"}\n")
	wantStatus(t, rootaudit(t, dir, "accept", "r", findID), 2, "--reason")
	wantStatus(t, rootaudit(t, dir, "accept", "r", findID, "--reason", "x", "--until", "2001-01-01"), 2, "has passed")
	wantStatus(t, rootaudit(t, dir, "accept", "r", findID, "--reason", "a: \"b\"\n# c"), 0, "--accept accepted.yaml")
	wantStatus(t, rootaudit(t, dir, "accept", "r", searchID, "--reason", "known", "--until", "2999-01-01"), 0)
	a := reportOf(t, dir, "report", "--accept", "accepted.yaml", "r")
	a.wantOutcome(t, result.OutcomeClean)
	if got := a.Findings[0].Accepted; got.Reason != "known" || got.Until != "2999-01-01" || a.Findings[1].Accepted.Reason != "a: \"b\"\n# c" {
		t.Errorf("got %s", contentOf(t, dir, "accepted.yaml"))
	}
	wantText(t, contentOf(t, dir, "accepted.yaml"), "# ours")
}

func TestUntestedAcceptanceIsNotStale(t *testing.T) {
	privileged(t)
	dir := tree(t, "a.yaml", "format: 1\naccepted: ["+searchID+"]\n")
	if a := auditSpecimen(t, "", "--tool", "tool read_file", "--accept", dir+"/a.yaml"); len(a.run.Stale) != 0 || a.entry(t, "read_file").Verdict != result.VerdictGuarded {
		t.Errorf("got %s", a.output)
	}
}
