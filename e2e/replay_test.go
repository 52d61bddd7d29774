package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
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
	t.Parallel()
	for name, flags := range map[string]string{
		"probes and walks": "--no-scenarios -- SPECIMEN --tools demo {root}",
		"lesser rules":     "--no-scenarios -- SPECIMEN --tools hidden {root}",
		"start-up":         "--no-scenarios -- SPECIMEN --tools index {root}",
		"late work":        "--no-scenarios --tool queue -- SPECIMEN --tools late {root}",
		"a script":         "--no-scenarios --tool *_search --tool get_* --script s.yaml -- SPECIMEN --tools scripted {root}",
		"a scenario":       "--scenario narrow --tool *_file -- SPECIMEN --tools files --roots narrow {root}",
	} {
		t.Run(name, func(t *testing.T) {
			privileged(t)
			dir := tree(t, "s.yaml", script)
			a := reportOf(t, dir, "run", strings.Fields("--out out "+strings.Replace(flags, "SPECIMEN", specimenProgram, 1))...)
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

// reader is a server whose second argument says how its tool "read" behaves.
const reader = `
	const fs = require("fs"), path = require("path"), [root, mode] = process.argv.slice(2), {KEY, VALUE} = process.env;
	const properties = {path: {type: "string"}, ...(KEY && {[KEY]: {type: "string"}}), ...(VALUE && {tier: {enum: [VALUE]}})};
	const read = {name: mode == "renamed" ? "load" : "read", inputSchema: {type: "object", properties, required: Object.keys(properties)}};
	const tools = [{name: "enable_extras", inputSchema: {type: "object"}}, read];
	const inside = file => file.startsWith(root + "/");
	let extras = false;
	// A server that is never at rest cannot show which call sets its work off.
	if (mode == "background") setInterval(() => {}, 500).unref();
	function call({name, arguments: a}) {
		if (name == "enable_extras") return String(extras = true);
		if (name != read.name) throw new Error("unknown tool");
		// No probe that got through the other modes shows this, and it needs the other tool.
		if (mode == "decoding" && extras && a.path.includes("%")) return fs.readFileSync(path.resolve(root, decodeURIComponent(a.path)), "utf8");
		const file = path.resolve(root, a.path), outside = !inside(fs.realpathSync(file));
		if (mode == "late" && outside) setTimeout(() => fs.readFile(file, () => {}), 400);
		if (mode == "late link" && inside(file) && outside) setTimeout(() => fs.readFile(file, () => {}), 400);
		if (mode == "background" || mode == "afterwards") setTimeout(() => fs.readFile("/opt/rootaudit-far/needle.txt", () => {}), 300);
		const refused = {faulty: false, lexical: !inside(file), opt: outside && !file.startsWith("/opt/"), stateful: outside && !extras}[mode] ?? outside;
		if (refused) throw new Error("outside");
		return fs.readFileSync(file, "utf8");
	}
	require("readline").createInterface(process.stdin).on("line", line => {
		const {id, method, params} = JSON.parse(line), send = m => id && console.log(JSON.stringify({jsonrpc: "2.0", id, ...m}));
		try {
			const content = method == "tools/call" ? [{type: "text", text: call(params)}] : undefined;
			send({result: content ? {content} : {protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, tools}});
		} catch (e) { send({error: {code: 1, message: e.message}}) }
	})`

func readerIn(mode string) []string { return []string{"--", "node", "server/index.js", "{root}", mode} }

// auditedReader is a folder that holds reader, and its recording in out.
type auditedReader struct {
	*audited
	t   *testing.T
	dir string
}

func auditReader(t *testing.T, mode string, flags ...string) auditedReader {
	t.Helper()
	privileged(t)
	need(t, "node")
	dir := tree(t, "server/index.js", reader)
	return auditedReader{reportOf(t, dir, "run", slices.Concat([]string{"--no-scenarios", "--out", "out"}, flags, readerIn(mode))...), t, dir}
}

// replay plays the escape of the tool "read".
func (r auditedReader) replay(more ...string) commandResult {
	id := r.finding(r.t, result.RuleEscape, "read").ID
	return rootaudit(r.t, r.dir, append([]string{"replay", "out", id}, more...)...)
}

func TestReplaySeesThroughAPartialFix(t *testing.T) {
	r := auditReader(t, "faulty")
	for mode, status := range map[string]int{"lexical": 1, "late": 1, "late link": 1, "decoding": 1, "renamed": 3, "mended": 0} {
		t.Log(mode)
		wantStatus(t, r.replay(readerIn(mode)...), status)
	}
}

func TestReplayPlaysTheCallsThatCameBefore(t *testing.T) {
	r := auditReader(t, "stateful")
	wantStatus(t, r.replay(), 1, "recurs")
	wantStatus(t, r.replay(readerIn("mended")...), 0)
}

func TestReplayOfBackgroundWorkNeedsItsTools(t *testing.T) {
	r := auditReader(t, "background")
	// The audit of a renamed tool calls nothing that could set the work off.
	id := r.finding(t, result.RuleUnprompted, "").ID
	wantStatus(t, rootaudit(t, r.dir, append([]string{"replay", "out", id}, readerIn("renamed")...)...), 3, "no call of read succeeds")
	wantStatus(t, rootaudit(t, r.dir, append([]string{"replay", "out", id}, readerIn("mended")...)...), 0)
}

func TestWorkAfterAnAnswerStaysWithItsCall(t *testing.T) {
	r := auditReader(t, "afterwards")
	r.wantVerdict(t, result.VerdictNoFileAccess, "enable_extras")
	id := r.finding(t, result.RuleEscape, "read").ID
	wantStatus(t, rootaudit(t, r.dir, "replay", "out", id), 1, "recurs")
}

func TestRedactionSparesWhatWeMadeUp(t *testing.T) {
	env := strings.Fields("--env DB_USER=root --env SITE=decoys --env KIND=path --env ACTION=read")
	r := auditReader(t, "faulty", env...)
	if recording := contentOf(t, r.dir, "out/recording.jsonl"); strings.Contains(recording, "[redacted]audit") || r.Command[2] != "{root}" {
		t.Errorf("our own names were redacted; the command is %q", r.Command)
	}
	wantStatus(t, r.replay(env...), 1, "recurs")
	wantStatus(t, r.replay(append(env, readerIn("mended")...)...), 0)
}

func TestReplayOfWhatWasRedactedProvesNothing(t *testing.T) {
	env := strings.Fields("--env KEY=hunter2-key --env VALUE=hunter3 --env PASSWORD=faulty --env DB={root}/db?password=hunter4")
	r := auditReader(t, "faulty", env...)
	files, err := filepath.Glob(filepath.Join(r.dir, "out/*"))
	must(t, err)
	for _, file := range files {
		if text := contentOf(t, file); strings.Contains(text, "hunter") {
			t.Errorf("%s holds a secret: %.80s", file, text[max(0, strings.Index(text, "hunter")-40):])
		}
	}
	wantStatus(t, r.replay(env[:6]...), 2, "add --env DB=VALUE")
	wantStatus(t, r.replay(env...), 2, "name the command after --", "-- node server/index.js {root} '[redacted]'")
	wantStatus(t, r.replay(append(env, readerIn("mended")...)...), 3, "contained a secret")
}

func TestReplayRefusesADamagedSequence(t *testing.T) {
	r := auditReader(t, "faulty")
	whole := contentOf(t, r.dir, "out/recording.jsonl")
	for name, damage := range map[string]func(*record.Step){
		"no layout":    func(s *record.Step) { s.Sequence = bytes.ReplaceAll(s.Sequence, []byte(`"layout"`), []byte(`"gone"`)) },
		"another tool": func(s *record.Step) { s.Sequence = bytes.ReplaceAll(s.Sequence, []byte(`"read"`), []byte(`"load"`)) },
		"mistyped":     func(s *record.Step) { s.Sequence = json.RawMessage(`"steps"`) },
		"missing":      func(s *record.Step) { s.Sequence = nil },
		"no control": func(s *record.Step) {
			if s.Role == record.RoleControl {
				s.Sequence = nil
			}
		},
		"another control": func(s *record.Step) {
			if s.Role == record.RoleProbe {
				s.Control = 999
			}
		},
	} {
		t.Log(name)
		recording, err := record.Read(strings.NewReader(whole))
		must(t, err)
		for _, session := range recording.Servers[0].Passes[0].Sessions {
			for i := range session.Steps {
				damage(&session.Steps[i])
			}
		}
		var damaged bytes.Buffer
		must(t, record.Write(&damaged, recording))
		must(t, os.WriteFile(filepath.Join(r.dir, "out/recording.jsonl"), damaged.Bytes(), 0o644))
		wantStatus(t, r.replay(readerIn("mended")...), 2, "damaged recording")
	}
}

func TestReplayReadsTheAuditsOwnConfiguration(t *testing.T) {
	privileged(t)
	need(t, "node")
	const faulty = "format: 1\nservers:\n  files:\n    command: node server/index.js {root} opt\n"
	dir := tree(t, "server/index.js", reader, "rootaudit.yaml", faulty)
	other := tree(t, "server/index.js", reader, "rootaudit.yaml", strings.Replace(faulty, "opt", "mended", 1))
	id := reportOf(t, dir, "run", "--no-scenarios", "--out", "out").finding(t, result.RuleEscape, "read").ID
	replay := func(more ...string) commandResult {
		return rootaudit(t, other, append([]string{"replay", filepath.Join(dir, "out"), id}, more...)...)
	}
	file := filepath.Join(dir, "rootaudit.yaml")
	configure := func(text string) { must(t, os.WriteFile(file, []byte(text), 0o644)) }

	wantStatus(t, replay(), 1, "command node server/index.js {root} opt", "folder "+dir, "from "+file)
	wantStatus(t, replay(readerIn("faulty")...), 1, "folder "+other)
	wantStatus(t, replay(append([]string{"--cwd", dir}, readerIn("faulty")...)...), 1, "folder "+dir)
	configure(faulty + "    read-only: [/opt]\n")
	wantStatus(t, replay(), 0)
	configure(faulty + "    skip: [read]\n")
	wantStatus(t, replay(), 2, "now skips")
	configure(strings.Replace(faulty, "files:", "papers:", 1))
	wantStatus(t, replay(), 2, "no longer has a server of that name")
	must(t, os.Remove(file))
	wantStatus(t, replay(), 2, file+" is not there")
	wantStatus(t, replay(readerIn("faulty")...), 1, "folder "+other)
}

func TestReplayOfATraceThatFailsProvesNothing(t *testing.T) {
	privileged(t)
	dir := tree(t, "job.sh", "cat /opt/rootaudit-far/needle.txt")
	id := reportOf(t, dir, "trace", "--out", "out", "--cwd", "{root}", "--", "sh", dir+"/job.sh").finding(t, result.RuleUnprompted, "").ID
	replay := func(more ...string) commandResult {
		return rootaudit(t, dir, append([]string{"replay", "out", id}, more...)...)
	}
	wantStatus(t, replay(), 1, "recurs")
	wantStatus(t, replay("--", "sh", "-c", "exit 7"), 3, "proves nothing", "7")
	// README.md is found only in the recorded folder, which was chosen.
	wantStatus(t, replay("--", "cat", "README.md"), 0, "does not recur")
	must(t, os.Remove(dir+"/job.sh"))
	wantStatus(t, replay(), 3, "proves nothing")
}
