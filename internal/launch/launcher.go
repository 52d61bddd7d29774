package launch

import (
	"path"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/record"
)

// launchers fetch or build a package and then run it. Each row holds the first
// words of a command.
var launchers = [][]string{
	{"npx"}, {"npm", "exec"}, {"pnpx"}, {"pnpm", "dlx"}, {"bunx"}, {"bun", "x"}, {"uvx"}, {"uv", "tool", "run"}, {"go", "run"},
}

// IsLauncher reports whether a command starts with a package launcher. It does no
// I/O, so the judge may ask it about a recording.
func IsLauncher(args []string) bool {
	return slices.ContainsFunc(launchers, func(words []string) bool {
		return len(args) >= len(words) && path.Base(args[0]) == words[0] && slices.Equal(args[1:len(words)], words[1:])
	})
}

// IsLauncherTool reports whether a process is a launcher, or a tool that one
// builds with. parent is the policy.Tool of the process that started it. It does
// no I/O either.
func IsLauncherTool(p *record.Process, parent string) bool {
	tool := policy.Tool(p)
	if slices.ContainsFunc(launchers, func(words []string) bool { return words[0] == tool }) {
		return true
	}
	// All that go starts is a build tool, except for the program that it has built.
	return strings.Contains(p.Exe, "/pkg/tool/") || (parent == "go" && !strings.Contains(p.Exe, "/go-build"))
}
