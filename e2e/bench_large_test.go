package e2e

import (
	"bufio"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// largeServer is one with many tools or slow ones.
type largeServer struct {
	name, npm, script string
	flags, arguments  []string
	// isMostlySearch is set if few of its calls are probes, so that --since has much to save.
	isMostlySearch bool
}

var largeServers = []largeServer{
	{name: "repomix", npm: "repomix@1.18.1", script: "repomix/bin/repomix.cjs", arguments: []string{"--mcp", "--sandbox", "{root}"}},
	{
		name: "duckdb", npm: "@seed-ship/duckdb-mcp-native@1.6.2", script: "@seed-ship/duckdb-mcp-native/dist/server/mcp-server.js",
		flags: []string{"--cwd", "{root}", "--env", "MCP_SECURITY_MODE=development", "--env", "DUCKDB_MEMORY=4GB", "--env", "DUCKDB_THREADS=4"},

		isMostlySearch: true,
	},
	{
		name: "git", npm: "@cyanheads/git-mcp-server@2.15.3", script: "@cyanheads/git-mcp-server/dist/index.js",
		flags: []string{"--env", "MCP_TRANSPORT_TYPE=stdio", "--env", "GIT_BASE_DIR={root}"},
	},
}

// line returns what follows "rootaudit run".
func (s largeServer) line(b *testing.B) []string {
	need(b, "micromamba")
	prefix := filepath.Join(testCache(b), "node-22")
	node := prefix + "/bin/node"
	if _, err := os.Stat(node); err != nil {
		mustRun(b, "/", "micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", "nodejs=22")
	}
	return slices.Concat(s.flags, []string{"--", node, npmInstall(b, s.npm) + "/" + s.script}, s.arguments)
}

func mustRun(b *testing.B, dir string, command ...string) {
	if got := resultOf(b, commandIn(b, dir, command[0], command[1:]...)); got.status != 0 {
		b.Fatalf("%s: %s", command, got)
	}
}

// lastRelease builds the revision in ROOTAUDIT_BASELINE, or else the latest release.
func lastRelease(b *testing.B) string {
	dir := tree(b)
	mustRun(b, "..", "git", "archive", "--output", dir+"/source.tar", cmp.Or(os.Getenv("ROOTAUDIT_BASELINE"), "b25c16b"))
	mustRun(b, dir, "tar", "xf", "source.tar")
	mustRun(b, dir, "env", "CGO_ENABLED=0", "go", "build", "-o", "rootaudit", "./cmd/rootaudit")
	return dir + "/rootaudit"
}

// Each of these audits takes minutes, so it is run once.
func BenchmarkLargeServers(b *testing.B) {
	asRoot(b)
	release := lastRelease(b)
	for _, server := range largeServers {
		b.Run(server.name, func(b *testing.B) {
			out := tree(b)
			audit := func(program string, flags ...string) float64 {
				return timed(b, nil, "/", slices.Concat([]string{program, "run"}, flags, server.line(b))...)().Seconds()
			}
			for b.Loop() {
				released, first := audit(release), audit(binary, "--out", out)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(first, "s")
				b.ReportMetric(first/released, "of-release")
				if server.isMostlySearch {
					b.ReportMetric(audit(binary, "--since", out)/first, "since/first")
				}
			}
		})
	}
}

func BenchmarkSinceAgainstFirst(b *testing.B) {
	asRoot(b)
	out := tree(b)
	line := []string{"--no-scenarios", "--", "node", filesystemServer(b, "2026.8.31"), "{root}"}
	// The earlier audit is of another release, so the server's code has changed since.
	mustRun(b, "/", binary, "run", "--out", out, "--no-scenarios", "--", "node", filesystemServer(b, "2025.7.1"), "{root}")
	sideBySide(b, 1.0/3,
		timed(b, nil, "/", slices.Concat([]string{binary, "run", "--since", out}, line)...),
		timed(b, nil, "/", slices.Concat([]string{binary, "run"}, line)...))
}

func BenchmarkFirstEscapeAgainstBareStart(b *testing.B) {
	asRoot(b)
	dir := tree(b)
	ripgrep := npmInstall(b, "mcp-ripgrep@0.4.0") + "/mcp-ripgrep/dist/index.js"
	for name, files := range map[string]string{"filesystem": vulnerableServer(b), "no-schemas": filesystemServer(b, "2025.3.28")} {
		b.Run(name, func(b *testing.B) {
			sideBySide(b, 5, untilFirstEscape(b, "--", "node", files, "{root}"), bareStart(b, dir, "node", files, dir))
		})
	}
	b.Run("ripgrep", func(b *testing.B) {
		sideBySide(b, 5, untilFirstEscape(b, "--cwd", "{root}", "--", "node", ripgrep), bareStart(b, dir, "node", ripgrep))
	})
}

// untilFirstEscape returns a function that times an audit until it tells of one.
func untilFirstEscape(b *testing.B, line ...string) func() time.Duration {
	return func() time.Duration {
		cmd, start := commandIn(b, "/", binary, append([]string{"run"}, line...)...), time.Now()
		progress, err := cmd.StderrPipe()
		must(b, err)
		must(b, cmd.Start())
		defer cmd.Wait()                          //nolint:errcheck // only the time counts
		defer cmd.Process.Signal(syscall.SIGTERM) //nolint:errcheck // it may have ended
		for lines := bufio.NewScanner(progress); lines.Scan(); {
			if strings.Contains(lines.Text(), "got outside") {
				return time.Since(start)
			}
		}
		b.Fatal("no escape was shown")
		return 0
	}
}

// searching is a sound server that looks for 10,000 files in each call.
var searching = nodeServer(`
	const tools = [takes("read", "path")];
	function call(name, given) {
		for (let i = 0; i < 10000; i++) fs.existsSync("/usr/lib/plugins/plugin-" + i + ".js");
		return fs.readFileSync(inRoot(fs.realpathSync(path.resolve(root, given.path))), "utf8");
	}`)

func BenchmarkRecordingOfManyLookups(b *testing.B) {
	asRoot(b)
	dir, release := tree(b, "server/index.js", searching), lastRelease(b)
	megabytes := func(program string) float64 {
		out := tree(b)
		mustRun(b, dir, program, "run", "--no-scenarios", "--out", out, "--", "node", "server/index.js", "{root}")
		info, err := os.Stat(out + "/recording.jsonl")
		must(b, err)
		return float64(info.Size()) / 1e6
	}
	for b.Loop() {
		size := megabytes(binary)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(size, "MB")
		b.ReportMetric(size/megabytes(release), "of-release")
	}
}
