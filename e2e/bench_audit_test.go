package e2e

import (
	"bufio"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// bareStart returns a function that times one start and handshake of a server, outside any sandbox.
func bareStart(b *testing.B, dir string, command ...string) func() time.Duration {
	return func() time.Duration {
		cmd, start := commandIn(b, dir, command[0], command[1:]...), time.Now()
		cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":` +
			`{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}}` + "\n")
		out, err := cmd.StdoutPipe()
		must(b, err)
		must(b, cmd.Start())
		defer cmd.Wait() //nolint:errcheck // only the answer counts
		_, err = bufio.NewReader(out).ReadString('\n')
		must(b, err)
		return time.Since(start)
	}
}

func BenchmarkAuditAgainstBareStart(b *testing.B) {
	asRoot(b)
	dir := tree(b)
	files := filesystemServer(b, "2026.8.31")
	ripgrep := npmInstall(b, "mcp-ripgrep@0.4.0") + "/mcp-ripgrep/dist/index.js"
	audit := func(b *testing.B, args ...string) func() time.Duration {
		return timed(b, nil, dir, slices.Concat([]string{binary, "run"}, args)...)
	}
	b.Run("filesystem", func(b *testing.B) {
		sideBySide(b, 10, audit(b, "--no-scenarios", "--", "node", files, "{root}"), bareStart(b, dir, "node", files, dir))
	})
	b.Run("filesystem-with-scenarios", func(b *testing.B) {
		const slowAnswer = 6 * time.Second
		start := bareStart(b, dir, "node", files, dir)
		sideBySide(b, 1, audit(b, "--", "node", files, "{root}"), func() time.Duration { return slowAnswer + 2*start() })
	})
	b.Run("ripgrep", func(b *testing.B) {
		sideBySide(b, 20, audit(b, "--no-scenarios", "--cwd", "{root}", "--", "node", ripgrep), bareStart(b, dir, "node", ripgrep))
	})
}

func BenchmarkPreloadAgainstNone(b *testing.B) {
	asRoot(b)
	line := []string{"--no-scenarios", "--", "node", filesystemServer(b, "2026.8.31"), "{root}"}
	sideBySide(b, 1.2,
		timed(b, nil, "/", slices.Concat([]string{binary, "run"}, line)...),
		timed(b, nil, "/", slices.Concat([]string{binary, "run", "--no-preload"}, line)...))
}

func BenchmarkRacesAgainstNone(b *testing.B) {
	asRoot(b)
	line := []string{"--no-scenarios", "--", "node", filesystemServer(b, "2026.8.31"), "{root}"}
	sideBySide(b, 2,
		timed(b, nil, "/", slices.Concat([]string{binary, "run", "--races"}, line)...),
		timed(b, nil, "/", slices.Concat([]string{binary, "run"}, line)...))
}

// wordy is a sound server that adds PADDING bytes of prose and figures to every answer, refusals too.
var wordy = nodeServer(`
	const padding = 'Line 12 of a "long" answer, with 3.5 KB in it.\n'.repeat(process.env.PADDING / 47);
	const tools = [takes("read", "path")];
	function call(name, given) {
		try { return fs.readFileSync(inRoot(fs.realpathSync(path.resolve(root, given.path))), "utf8") + padding }
		catch { throw new Error("refused " + padding) }
	}`)

func auditWordy(b *testing.B, peak *float64, padding int) func() time.Duration {
	dir := tree(b, "server/index.js", wordy)
	return timed(b, peak, dir, binary, "run", "--env", "PADDING="+strconv.Itoa(padding), "--", "node", "server/index.js", "{root}")
}

func BenchmarkLongAgainstShortAnswers(b *testing.B) {
	asRoot(b)
	sideBySide(b, 2, auditWordy(b, nil, 1<<20), auditWordy(b, nil, 0))
}

func BenchmarkTenTimesTheAnswer(b *testing.B) {
	asRoot(b)
	var peak float64
	sideBySide(b, 12, auditWordy(b, &peak, 10<<20), auditWordy(b, nil, 1<<20))
	b.ReportMetric(peak, "MB")
}

func BenchmarkImageAgainstHost(b *testing.B) {
	asRoot(b)
	server := filesystemServer(b, "2026.8.31")
	audit := []string{binary, "run", "--no-scenarios", "--"}
	sideBySide(b, 1.2,
		timed(b, nil, "/", append(audit, "docker", "run", "-v", "{root}:/data", filesystemImage(b, server), "/data")...),
		timed(b, nil, "/", append(audit, "node", server, "{root}")...))
}
