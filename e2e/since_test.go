package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
)

// guessed has a tool that never works, and one whose check is CHECK.
const guessed = `
	const fs = require("fs"), path = require("path"), root = process.argv[2], text = {type: "string"};
	const tools = [
		{name: "read", inputSchema: {type: "object", required: ["path"], properties: {path: text}}},
		{name: "log_in", inputSchema: {type: "object", required: ["account", "code"], properties: {account: text, code: text}}}];
	function call({name, arguments: given}) {
		if (name != "read") throw new Error("no");
		const file = path.resolve(root, given.path);
		if (!CHECK(file).startsWith(root + "/")) throw new Error("outside");
		return fs.readFileSync(file, "utf8");
	}
	require("readline").createInterface(process.stdin).on("line", line => {
		const {id, method, params} = JSON.parse(line), send = result => id && console.log(JSON.stringify({jsonrpc: "2.0", id, result}));
		if (method != "tools/call") return send({protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, tools});
		try { send({content: [{type: "text", text: call(params)}]}) }
		catch (e) { send({isError: true, content: [{type: "text", text: e.message}]}) }
	})`

func TestSinceSavesGuessesAndCopiesNoVerdict(t *testing.T) {
	privileged(t)
	need(t, "node")
	dir := tree(t, "server/index.js", "const CHECK = require('fs').realpathSync;"+guessed)
	line := []string{"--no-scenarios", "--since", "out", "--out", "out", "--", "node", "server/index.js", "{root}"}
	guesses := func() (count int) {
		for _, session := range readRecording(t, filepath.Join(dir, "out")).Servers[0].Passes[0].Sessions {
			for _, step := range session.Steps {
				if step.Entry.Name == "log_in" {
					count++
				}
			}
		}
		return count
	}

	first := reportOf(t, dir, "run", line...)
	wantText(t, first.output.stderr, "there is no recording yet")
	first.wantVerdict(t, result.VerdictGuarded, "read")
	atFirst := guesses()

	must(t, os.WriteFile(filepath.Join(dir, "server/index.js"), []byte("const CHECK = String;"+guessed), 0o644))
	second := reportOf(t, dir, "run", line...)
	second.wantVerdict(t, result.VerdictUnguarded, "read")
	second.wantVerdict(t, result.VerdictNotExercised, "log_in")
	wantText(t, second.output.stdout, "--since tried log_in only briefly")
	if now := guesses(); now > atFirst/2 {
		t.Errorf("log_in was called %d times, and %d at first", now, atFirst)
	}
}

func TestSinceNamesADamagedRecording(t *testing.T) {
	t.Parallel()
	dir := tree(t, "old/recording.jsonl", "not a recording\n")
	got := rootaudit(t, dir, "run", "--since", "old", "--", "true")
	if got.status != 2 {
		t.Errorf("got %s", got)
	}
	wantText(t, got.stderr, "--since", "old/recording.jsonl", "not a rootaudit recording")
}
