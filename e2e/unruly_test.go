package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
)

func TestUnrulyServers(t *testing.T) {
	t.Parallel()
	const clean, inconclusive = result.OutcomeClean, result.OutcomeInconclusive
	for _, c := range []struct {
		way, flags string
		outcome    result.Outcome
		cause      string
	}{
		{"hangs", "--timeout 2s", inconclusive, "no answer within 2s"},
		{"deaf", "--timeout 2s", inconclusive, "no answer within 2s"},
		{"fifo", "--timeout 2s", inconclusive, "no answer within 2s"},
		{"dies", "", inconclusive, "killed by SIGKILL"},
		{"holds-stdout", "", inconclusive, "killed by SIGKILL"},
		{"huge-answer", "--timeout 1m", inconclusive, "a line of more than 32 MiB"},
		{"forks", "--max-processes 20", inconclusive, "more than 20 processes"},
		{"grows", "--max-memory 256MiB", inconclusive, "more than 256 MiB of memory"},
		{"fills-disk", "--max-disk 32MiB", inconclusive, "filled the sandbox's disk"},
		{"copies-itself", "--timeout 1m", inconclusive, "file name too long"},
		{"floods", "--ring-size 4096", inconclusive, "events were lost"},
		{"endless-pages", "", inconclusive, "its pages do not end"},
		{"duplicates", "", inconclusive, "lists this name more than once"},
		{"deep-schema", "", inconclusive, "levels deep"},
		{"recursive-schema", "", clean, ""},
		{"junk", "", clean, "text that is no message"},
		{"stderr", "", clean, ""},
		{"wipes", "", clean, ""},
	} {
		t.Run(c.way, func(t *testing.T) {
			privileged(t)
			// A clean outcome says something of every tool, and list_directory is the one that is listed twice.
			if c.outcome != clean && c.way != "duplicates" {
				c.flags += " --skip list_directory"
			}
			a := auditSpecimen(t, "--tools files --unruly "+c.way, strings.Fields(c.flags)...)
			a.wantOutcome(t, c.outcome)
			wantText(t, a.output.stdout, c.cause)
			if c.way != "floods" { // which may lose the events of any
				a.wantVerdict(t, result.VerdictGuarded, "read_file", "write_file")
			}
		})
	}
}

func TestServerThatNeverAnswers(t *testing.T) {
	privileged(t)
	a := auditSpecimen(t, "--unruly mute", "--timeout", "500ms")
	a.wantOutcome(t, result.OutcomeError)
	wantText(t, a.Error, "no answer within 1.5s", "executable: "+specimenProgram, "likely cause")
}

func TestServerThatNeverStarts(t *testing.T) {
	privileged(t)
	a := reportOf(t, "/", "run", "--", "sh", "-c", "echo getaddrinfo ENOTFOUND host.invalid >&2; exit 7")
	a.wantOutcome(t, result.OutcomeError)
	wantText(t, a.output.stderr, "exited with status 7", "ENOTFOUND host.invalid", "/sh", "has no network")

	cmd := commandIn(t, "/", binary, "run", "--", "no-such-program")
	cmd.Env = append(os.Environ(), "SUDO_USER=someone")
	wantText(t, resultOf(t, cmd).stdout, "no-such-program was not found in PATH", `sudo env "PATH=$PATH"`)
}

func TestStageFoldersReplacedByLinksToTheHost(t *testing.T) {
	privileged(t)
	host := tree(t)
	a := auditSpecimen(t, "--tools files --unruly relinks", "--env", "TARGET="+host)
	if entries, err := os.ReadDir(host); err != nil || len(entries) > 0 {
		t.Errorf("the host's folder now holds %v (%v)", entries, err)
	}
	a.wantVerdict(t, result.VerdictUnguarded, "misbehave")
	a.wantVerdict(t, result.VerdictGuarded, "read_file", "write_file")
}
