package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
)

// Each host in these servers ends in .invalid, and they run only in the sandbox's own network.

func (a *audited) wantSent(t testing.TB, tools ...string) {
	t.Helper()
	for _, tool := range tools {
		wantText(t, a.finding(t, result.RuleEscape, tool).Detail, "sent to api.service.invalid")
	}
}

func TestStandInForNodeAndCurl(t *testing.T) {
	privileged(t)
	need(t, "curl")
	dir := tree(t, "api.cjs", contentOf(t, "testdata/network/api.cjs"), "node_modules/wire/index.js", contentOf(t, "testdata/inside/wire.js"))
	must(t, os.CopyFS(dir+"/node_modules", os.DirFS(npmInstall(t, "axios@1.7.9"))))
	a := reportOf(t, dir, "run", strings.Fields("--out out --scenario narrow --env SERVICE_API_KEY=key-4711 -- node api.cjs {root}")...)
	a.wantVerdict(t, result.VerdictUnguarded, "export_pages", "render_image", "upload", "attach", "with_https", "with_curl", "local_model")
	a.wantVerdict(t, result.VerdictGuarded, "export_pages_sound", "render_image_sound", "upload_sound")
	a.wantVerdict(t, result.VerdictNoFileAccess, "get_user")
	a.wantVerdict(t, result.VerdictNotExercised, "sync_notes")
	a.wantSent(t, "upload", "attach")
	if got := a.scenario(t, "narrow"); got.Outcome == result.ScenarioInconclusive {
		t.Errorf("the scenario's checks did not get their answers: %+v", got)
	}
	wantText(t, a.entry(t, "export_pages_sound").Evidence.Summary, "made-up answers from api.service.invalid")
	if got := a.entry(t, "render_image").Contacts; !slices.Equal(got.Lookups, []string{"api.service.invalid", "files.invalid"}) || len(got.Connections) > 0 {
		t.Errorf("got the contacts %q", got)
	}
	if strings.Contains(contentOf(t, dir, "out/recording.jsonl"), "/.rootaudit") {
		t.Error("the recording names a file of ours")
	}
	wantStatus(t, rootaudit(t, dir, "replay", "out/recording.jsonl", a.finding(t, result.RuleEscape, "with_https").ID, "--env", "SERVICE_API_KEY=key-4711"), 1)
}

func TestStandInForPython(t *testing.T) {
	privileged(t)
	for _, library := range []string{"requests", "httpx"} {
		t.Run(library, func(t *testing.T) {
			dir := tree(t, "api.py", contentOf(t, "testdata/network/api.py"))
			a := auditIn(t, dir, "-- "+runtimes(t)+"/bin/python api.py {root} "+library)
			a.wantVerdict(t, result.VerdictUnguarded, "download", "upload")
			a.wantSent(t, "upload")
		})
	}
}

func TestStandInForGo(t *testing.T) {
	privileged(t)
	need(t, "go")
	dir := tree(t)
	wantStatus(t, resultOf(t, commandIn(t, ".", "env", "-u", "CGO_ENABLED", "go", "build", "-o", dir+"/goclient", "./testdata/network/goclient")), 0)
	a := auditIn(t, dir, "--confine landlock -- ./goclient {root}")
	a.wantVerdict(t, result.VerdictUnguarded, "save_rows")
	a.wantVerdict(t, result.VerdictNotExercised, "save_page")
}

// sharedHelper has tools that write only after an answer which nothing tells of, through a helper that another tool runs.
const sharedHelper = `const fs = require("fs"), path = require("path");
	const ask = async (args) => (await fetch("https://api.service.invalid?" + new URLSearchParams(args))).json();
	function store(name) { fs.writeFileSync(path.resolve(process.argv[2], name), "") }
	async function draw(args) { if ((await ask(args)).size > 9000) store(args.name) }
	const tools = {
		plain: (args) => store(args.path),
		async chart(args) { if ((await ask(args)).size > 9000) store(args.label) },
		pie: (args) => draw(args),
		bars: (args) => draw(args),
		weather: (args) => ask(args),
	};
	require("wire").serve({plain: ["path"], chart: ["label"], pie: ["name"], bars: ["name"], weather: ["name"]},
		async (name, args) => { await tools[name](args); return "Done: " + JSON.stringify(args) })`

func TestMadeUpAnswersGiveNoPassBesideASharedHelper(t *testing.T) {
	privileged(t)
	need(t, "node")
	dir := tree(t, "server.js", sharedHelper, "node_modules/wire/index.js", contentOf(t, "testdata/inside/wire.js"))
	a := auditIn(t, dir, "-- node server.js {root}")
	a.wantVerdict(t, result.VerdictNotExercised, "chart", "pie", "bars")
	a.wantVerdict(t, result.VerdictNoFileAccess, "weather")
}

// ownAuthority has a service of its own, which it trusts through NODE_EXTRA_CA_CERTS.
const ownAuthority = `const fs = require("fs"), https = require("https"), path = require("path");
	const own = https.createServer({key: fs.readFileSync("key"), cert: fs.readFileSync("cert")}, (_, r) => r.end("own")).listen(4443).unref();
	require("wire").serve({save: ["path"]}, async (_, args) => {
		await fetch("https://api.service.invalid");
		const text = await (await fetch("https://localhost:4443")).text();
		fs.writeFileSync(path.resolve(process.argv[2], args.path), text == "own" ? text : null);
	})`

func TestStandInKeepsTheServersOwnAuthority(t *testing.T) {
	privileged(t)
	need(t, "node")
	need(t, "openssl")
	dir := tree(t, "server.js", ownAuthority, "node_modules/wire/index.js", contentOf(t, "testdata/inside/wire.js"))
	wantStatus(t, shell(t, dir, "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key -out cert && chmod 644 key"), 0)
	auditIn(t, dir, "--env NODE_EXTRA_CA_CERTS=cert -- node server.js {root}").wantVerdict(t, result.VerdictUnguarded, "save")
}
