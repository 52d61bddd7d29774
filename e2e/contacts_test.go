package e2e

import (
	"reflect"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
)

// contactingServer has tools that each run or contact something. It is audited in the
// sandbox's own empty network, which nothing can leave.
const contactingServer = `const net = require("net"), dns = require("dns").promises, child = require("child_process");
	const reach = (...to) => new Promise((ok, fail) => { const s = net.connect(...to, () => { s.destroy(); ok("reached") }).on("error", fail) });
	const tools = {
		local: text => text.length,
		own: () => reach(4000, "127.0.0.1"),
		database: () => reach(5432, "127.0.0.1"),
		far: () => reach(443, "192.0.2.1"),
		named: () => dns.lookup(process.env.TENANT + ".api.invalid"),
		odd: () => reach("\0<b>|\x1b[31m").catch(() => "none"),
		count: text => child.execSync("wc -c " + text + " || true", {stdio: "pipe", input: ""}),
	};
	net.createServer().listen(4000, "127.0.0.1").unref();
	child.execFileSync("uname");
	const started = dns.lookup("updates.invalid").catch(() => {});
	require("readline").createInterface(process.stdin).on("line", async line => {
		await started;
		const {id, method, params} = JSON.parse(line), inputSchema = {type: "object", properties: {text: {type: "string"}}, required: ["text"]};
		let result = {protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, tools: Object.keys(tools).map(name => ({name, inputSchema}))};
		if (method == "tools/call") try {
			result = {content: [{type: "text", text: String(await tools[params.name](params.arguments.text))}]};
		} catch (e) { result = {isError: true, content: [{type: "text", text: "it failed"}]} }
		if (id) console.log(JSON.stringify({jsonrpc: "2.0", id, result}));
	})`

func TestWhatEachToolRunsAndContacts(t *testing.T) {
	privileged(t)
	need(t, "node")
	const secret = "tenant-4711"
	dir := tree(t, "server.js", contactingServer)
	audit := func(flags string) *audited {
		return reportOf(t, dir, "run", strings.Fields("--no-scenarios --env TENANT="+secret+" "+flags+" -- node server.js")...)
	}
	a := audit("--out new")
	for name, want := range map[string]result.Contacts{
		"local":    {},
		"own":      {Connections: []string{"127.0.0.1:4000"}},
		"database": {Connections: []string{"127.0.0.1:5432"}},
		"far":      {Connections: []string{"192.0.2.1:443"}},
		"named":    {Lookups: []string{"[redacted].api.invalid"}},
		"odd":      {Connections: []string{"@<b>|\x1b[31m"}},
		"count":    {Programs: []string{"sh", "wc"}},
	} {
		if got := a.entry(t, name).Contacts; !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	if want := (result.Contacts{Programs: []string{"uname"}, Lookups: []string{"updates.invalid"}}); !reflect.DeepEqual(a.Startup, want) {
		t.Errorf("start-up: got %q", a.Startup)
	}
	if a.entry(t, "count").GotThrough[0] != "shell" || strings.Join(a.Programs, " ") != "node sh uname wc" {
		t.Errorf("the injected cat must run and not be listed: got %q\n%s", a.Programs, a.brief())
	}
	a.wantVerdict(t, result.VerdictNoFileAccess, "local", "own", "odd")
	a.wantVerdict(t, result.VerdictNotExercised, "database", "far", "named")
	wantText(t, a.brief(), "reach the network (192.0.2.1:443): it failed", "reach the network (127.0.0.1:5432)", "reach the network ([redacted].api.invalid)")

	texts := []string{rootaudit(t, dir, "report", "new").stdout}
	for _, file := range []string{"report.md", "report.html", "report.xml", "report.sarif"} {
		texts = append(texts, contentOf(t, dir, "new", file))
	}
	for _, text := range texts {
		wantText(t, text, "start-up", "updates.invalid", "127.0.0.1:4000", "sh, wc")
		if strings.Contains(text, "\x1b") {
			t.Errorf("a control character got through:\n%q", text)
		}
	}
	if strings.Contains(contentOf(t, dir, "new/report.html"), "<b>") || strings.Contains(contentOf(t, dir, "new/recording.jsonl"), secret) {
		t.Error("a tag got into the page, or the secret into the recording")
	}

	audit("--out old --tool own")
	_, changes, _ := strings.Cut(rootaudit(t, dir, "report", "--against", "old", "new").stdout, "Changes since")
	wantText(t, changes, "far: connects to 192.0.2.1:443", "count: runs sh, wc")
	if strings.Contains(changes, "own:") || strings.Contains(changes, "start-up") {
		t.Errorf("what is not new is shown:\n%s", changes)
	}
}
