package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
)

// guessed has a tool that never works, and one whose check is CHECK.
var guessed = nodeServer(`
	const tools = [takes("read", "path"), takes("log_in", "account", "code")];
	function call(name, given) {
		if (name != "read") throw new Error("no");
		return fs.readFileSync(inRoot(CHECK(path.resolve(root, given.path))), "utf8");
	}`)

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
