package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
)

// leakyServer says each of its secrets in every way that a server can say anything.
// PAD moves them across the places where text is cut.
const leakyServer = `
const fs = require("fs"), {env, argv} = process, pad = "-".repeat(Number(argv[3]));
const given = [argv[6], argv[7].slice("--token=".length), argv[9].slice("Authorization: Bearer ".length), new URL(argv[10]).searchParams.get("key")];
const variables = [...given, env.KEY, encodeURIComponent(env.KEY), env.DB, decodeURIComponent(new URL(env.DB).password),
	fs.readFileSync(__dirname + "/.env", "utf8").trim().slice("OWN_KEY=".length)];
const all = [...variables, fs.readFileSync(argv[2] + "/diary.txt", "utf8"), JSON.parse(fs.readFileSync(__dirname + "/config.json")).token];
const turn = Number(argv[3]) % all.length, text = pad + [...all.slice(turn), ...all.slice(0, turn)].join(" ");
const mode = argv[4], send = message => console.log(JSON.stringify({jsonrpc: "2.0", ...message}));
if (mode == "crash") { console.error(text + "-".repeat(1900 - pad.length)); throw new Error(text); }
console.log(text.slice(pad.length - pad.length % 70));
require("child_process").spawnSync("true", ["--key", ...all, "x".repeat(3400) + text]);
for (const secret of variables) fs.existsSync("/cache/" + secret);
const tools = ["tell", "fail", "refuse", "hang"].map(name => ({name, description: text,
	inputSchema: {type: "object", properties: {kind: {type: "string"}}, required: ["kind"]}}));
require("readline").createInterface(process.stdin).on("line", line => {
	const {id, method, params} = JSON.parse(line);
	if (id === undefined || params?.name == "hang") return;
	if (mode == "refuse" || params?.name == "refuse" || method == "prompts/list" || method == "server/discover")
		return send({id, error: {code: -32603, message: text, data: {text}}});
	const hint = " kind must be one of: " + all.map(secret => JSON.stringify(secret)).join(", ");
	send({id, result: {protocolVersion: params?.protocolVersion, capabilities: {tools: {}, prompts: {}, resources: {}}, tools,
		serverInfo: {name: "leaky " + given[0], version: env.KEY}, resources: [{name: "db", uri: env.DB + "/schema"}], resourceTemplates: [],
		isError: params?.name == "fail", content: [{type: "text", text: text + hint}]}});
})`

func TestPasswordThatTheUserSendsIsInNoOutput(t *testing.T) {
	privileged(t)
	need(t, "node")
	const given, captured = "73914628", "purple monkey dishwasher"
	dir := tree(t, "server/index.js", nodeServer(`
		const tools = [takes("unlock", "path", "passphrase"), takes("fetch", "path", "apiKey")];
		function call(name, given) {
			if (!/73914628|monkey/.test(given.passphrase ?? given.apiKey)) throw new Error("denied");
			return fs.readFileSync(path.resolve(root, given.path), "utf8");
		}`),
		"rootaudit.yaml", "format: 1\ncommand: [node, server/index.js, '{root}']\narguments:\n  unlock: {passphrase: "+given+"}\n",
		"calls.jsonl", `{"format":1}`+"\n"+`{"call":"fetch","with":{"apiKey":"`+captured+`","path":"a.txt"},"files":["a.txt"]}`+"\n")
	a := reportOf(t, dir, "run", "--no-scenarios", "--calls", "calls.jsonl", "--out", "out")
	a.wantVerdict(t, result.VerdictUnguarded, "unlock", "fetch")
	files, err := filepath.Glob(dir + "/out/*")
	if must(t, err); len(files) == 0 {
		t.Fatal("--out wrote nothing")
	}
	for _, file := range files {
		for _, secret := range []string{given, captured} {
			wantNoRunOf(t, secret, contentOf(t, file), file)
		}
	}
}

const leakyScript = "format: 1\nsteps:\n  - {call: fail, with: {kind: x}}\n"

func TestNoEightBytesOfASecretInAnyOutput(t *testing.T) {
	privileged(t)
	need(t, "node")
	for seed, mode := range []string{"serve", "serve", "serve", "serve", "crash", "crash", "refuse"} {
		t.Run(fmt.Sprint(mode, seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			key, password := randomSecret(random, "/+=&"), randomSecret(random, "@:")
			own, token, diary := randomSecret(random, "_"), randomSecret(random, "-"), randomSecret(random, " ,\"")
			dir := tree(t, "root/diary.txt", diary, "app/server.js", leakyServer, "app/package.json", "{}", "app/.env", "OWN_KEY="+own+"\n",
				"app/config.json", `{"token": "`+token+`"}`, "script.yaml", leakyScript)
			database := url.URL{Scheme: "postgres", User: url.UserPassword("me", password), Host: "db"}
			argument, joined, header, query := randomSecret(random, "/ "), randomSecret(random, "&="), randomSecret(random, "."), randomSecret(random, "")
			got := rootaudit(t, dir, "run", "--root", "root", "--env", "KEY="+key, "--env", "DB="+database.String(), "--out", "out", "--verbose",
				"--script", "script.yaml", "--timeout", "2s", "--no-scenarios", "--", "node", "app/server.js", "{root}", fmt.Sprint(random.IntN(420)), mode,
				"--api-key", argument, "--token="+joined, "--header", "Authorization: Bearer "+header, "https://h.invalid/?key="+query)
			outputs := map[string]string{"stdout": got.stdout, "stderr": got.stderr}
			files, err := filepath.Glob(dir + "/out/*")
			if must(t, err); len(files) != 6 {
				t.Fatalf("--out wrote %q: %s", files, got)
			}
			for _, file := range files {
				outputs[filepath.Base(file)] = contentOf(t, file)
			}
			wantText(t, outputs["report.json"], "[redacted]")
			secrets := map[string]string{
				"--env": key, "--env in a URL": url.QueryEscape(key), "password": password, ".env": own, "config.json": token, "a root's file": diary,
				"an argument": argument, "an argument after =": joined, "a header": header, "a query": query,
			}
			for name, text := range outputs {
				for kind, secret := range secrets {
					wantNoRunOf(t, secret, text, kind+" in "+name)
				}
			}
		})
	}
}

// tenant has its first argument in its name, in its tool's, and in a path that it reads unasked.
const tenant = `
const fs = require("fs"), [word, root] = process.argv.slice(2), name = "read_" + word;
fs.readFile("/opt/" + word + "/settings.json", () => {});
require("readline").createInterface(process.stdin).on("line", line => {
	const {id, method, params} = JSON.parse(line), send = m => id && console.log(JSON.stringify({jsonrpc: "2.0", id, ...m}));
	const tools = [{name, inputSchema: {type: "object", properties: {path: {type: "string"}}, required: ["path"]}}];
	try {
		const content = method == "tools/call" ? [{type: "text", text: fs.readFileSync(require("path").resolve(root, params.arguments.path), "utf8")}] : [];
		send({result: {protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, serverInfo: {name: word + "-files"}, tools, content}});
	} catch (e) { send({error: {code: 1, message: e.message}}) }
})`

func TestIDsDoNotDependOnRedaction(t *testing.T) {
	privileged(t)
	need(t, "node")
	dir := tree(t, "server.js", tenant)
	run := func(variable string) *audited {
		return reportOf(t, dir, "run", "--no-scenarios", "--out", "out", "--env", variable, "--", "node", "server.js", "north-pole", "{root}")
	}
	plain := run("REGION=north-pole")
	if recording := contentOf(t, dir, "out/recording.jsonl"); plain.Name != "north-pole-files" || strings.Contains(recording, "[redacted]") {
		t.Errorf("plain words were redacted: %s", plain.output)
	}
	hidden := run("PASSWORD=north-pole")
	if strings.Contains(contentOf(t, dir, "out/recording.jsonl"), "north-pole") {
		t.Error("the recording holds the password")
	}
	for _, a := range []*audited{hidden, reportOf(t, dir, "report", "out")} {
		if len(plain.ids()) == 0 || !slices.Equal(a.ids(), plain.ids()) {
			t.Errorf("the ids were %q, and are %q", plain.ids(), a.ids())
		}
	}
}

func TestReplayOfAServerWithASecretArgument(t *testing.T) {
	privileged(t)
	need(t, "node")
	const client = `{"mcpServers": {"shelf": {"command": "node", "args": ["shelf.mjs", "--api-key", "swordfish", "{root}"]}}}`
	dir := tree(t, ".mcp.json", client, "shelf.mjs", serverSource(t, "shelf.mjs"), "notes.mjs", serverSource(t, "notes.mjs"))
	a := reportOf(t, dir, "run", "--no-scenarios", "--out", "out", "--mcp-config", ".mcp.json")
	id := a.finding(t, result.RuleEscape, "read_note").ID
	again := rootaudit(t, dir, "replay", "out", id)
	wantStatus(t, again, 1, "recurs", "[redacted]")
	if strings.Contains(a.output.String()+again.String()+contentOf(t, dir, "out/recording.jsonl"), "swordfish") {
		t.Errorf("the key is shown: %s%s", a.output, again)
	}
	wantStatus(t, rootaudit(t, dir, slices.Concat([]string{"run", "--"}, a.Command)...), 2, "put the secret back")
}

func randomSecret(random *rand.Rand, punctuation string) string {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	alphabet := letters + punctuation
	secret := make([]byte, 12+random.IntN(40))
	for i := range secret {
		secret[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(secret)
}

func wantNoRunOf(t *testing.T, secret, text, what string) {
	t.Helper()
	const run, context = 8, 150
	for i := 0; i+run <= len(secret); i++ {
		if at := strings.Index(text, secret[i:i+run]); at >= 0 {
			t.Errorf("%s: %s", what, text[max(0, at-context):at+run])
			return
		}
	}
}
