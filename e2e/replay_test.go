package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
)

// mendable is a server whose variable STATE says how its tool "fetch" behaves.
const mendable = `
	const fs = require("fs"), path = require("path"), root = process.argv[2], state = process.env.STATE;
	const object = (...names) => ({type: "object", required: names, properties: Object.fromEntries(names.map(n => [n, {type: "string"}]))});
	const tools = [{name: "list_shelves", inputSchema: object()}, {name: "fetch", inputSchema: object("shelf", "path")}];
	function call({name, arguments: a}) {
		if (name == "list_shelves") return '{"shelves": [{"name": "north-7"}]}';
		if (a.shelf != "north-7" || state == "broken") throw new Error("no such shelf");
		const file = fs.realpathSync(path.resolve(root, a.path));
		if (state == "mended" && !file.startsWith(root + "/")) throw new Error("outside");
		return fs.readFileSync(file, "utf8");
	}
	require("readline").createInterface(process.stdin).on("line", line => {
		const {id, method, params} = JSON.parse(line), send = m => id && console.log(JSON.stringify({jsonrpc: "2.0", id, ...m}));
		try {
			const content = method == "tools/call" ? [{type: "text", text: call(params)}] : undefined;
			send({result: content ? {content} : {protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, tools}});
		} catch (e) { send({error: {code: 1, message: e.message}}) }
	})`

func wantStatus(t *testing.T, got commandResult, status int, parts ...string) {
	t.Helper()
	wantText(t, got.stdout+got.stderr, parts...)
	if got.status != status {
		t.Errorf("want exit status %d: %s", status, got)
	}
}

func TestReplayBeforeAndAfterAFix(t *testing.T) {
	privileged(t)
	need(t, "node")
	dir := tree(t, "server/index.js", mendable)
	a := reportOf(t, dir, "run", "--no-scenarios", "--out", "out", "--env", "STATE=faulty", "--", "node", "server/index.js", "{root}")
	f := a.finding(t, result.RuleEscape, "fetch")
	if want := []string{"sudo", "rootaudit", "replay", "out/recording.jsonl", f.ID, "--env", "STATE"}; !slices.Equal(f.Reproduce, want) {
		t.Errorf("the printed line is %q", f.Reproduce)
	}
	replay := func(more ...string) commandResult {
		return rootaudit(t, dir, append([]string{"replay", "out", f.ID}, more...)...)
	}
	wantStatus(t, replay("--env", "STATE=faulty"), 1, f.ID+" recurs", "returned to the client")
	wantStatus(t, replay("--env", "STATE=mended"), 0, "does not recur")
	wantStatus(t, replay("--env", "STATE=broken"), 3, "proves nothing", "no such shelf")
	wantStatus(t, replay("--env", "STATE=faulty", "--", "env", "STATE=mended", "node", "server/index.js", "{root}"), 0)
	wantStatus(t, replay(), 2, "add --env STATE=VALUE")
	wantStatus(t, rootaudit(t, dir, "replay", "out", "0123456789"), 2, "has no finding 0123456789", f.ID)
}

func TestEveryKindOfFindingRecurs(t *testing.T) {
	for name, flags := range map[string]string{
		"probes and walks": "--no-scenarios -- BINARY specimen --tools demo {root}",
		"lesser rules":     "--no-scenarios -- BINARY specimen --tools hidden {root}",
		"start-up":         "--no-scenarios -- BINARY specimen --tools index {root}",
		"late work":        "--no-scenarios --tool queue -- BINARY specimen --tools late {root}",
		"a script":         "--no-scenarios --tool *_search --tool get_* --script s.yaml -- BINARY specimen --tools scripted {root}",
		"a scenario":       "--scenario narrow -- BINARY specimen --tools files --roots narrow {root}",
	} {
		t.Run(name, func(t *testing.T) {
			privileged(t)
			dir := tree(t, "s.yaml", script)
			a := reportOf(t, dir, "run", strings.Fields("--out out "+strings.Replace(flags, "BINARY", binary, 1))...)
			a.wantOutcome(t, result.OutcomeFindings)
			for _, f := range a.Findings {
				wantStatus(t, rootaudit(t, dir, f.Reproduce[2:]...), 1, f.ID+" recurs")
			}
		})
	}
}

func TestReplayRefusesFormatOne(t *testing.T) {
	t.Parallel()
	here, err := os.Getwd()
	must(t, err)
	wantStatus(t, rootaudit(t, here, "replay", formatOne, searchID), 2, "has format 1", "audit again")
}
