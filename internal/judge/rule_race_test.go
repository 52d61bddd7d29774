package judge

import (
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/record"
)

func TestARaceInJavaScriptGetsItsOwnFix(t *testing.T) {
	for _, runtime := range []string{"node", "nodejs", "bun", "deno"} {
		recorded := &record.Session{Processes: []record.Process{{ID: 1, Exe: "/usr/bin/" + runtime}}}
		win := &hit{session: &session{Session: recorded}, access: &record.Access{Process: 1}}
		if fix := raceFix([]string{runtime}, win); !strings.Contains(fix, "/proc/self/fd/N") {
			t.Errorf("%s is told to %s", runtime, fix)
		}
	}
}
