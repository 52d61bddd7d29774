package audit

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/rootaudit/rootaudit/driver"
)

const keptStderr = 2000

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p[max(0, len(p)-keptStderr):]...)
	t.text = t.text[:copy(t.text, t.text[max(0, len(t.text)-keptStderr):])]
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(strings.ToValidUTF8(string(t.text), "?"))
}

const sudoPath = `sudo resets PATH; to keep yours, run: sudo env "PATH=$PATH" rootaudit ...`

func notFound(name, cwd, path string) error {
	if strings.Contains(name, "/") {
		return fmt.Errorf("%s is not an executable file (the working directory is %s)", name, cwd)
	}
	err := fmt.Errorf("%s was not found in PATH (%s)", name, path)
	if os.Getenv("SUDO_USER") != "" {
		err = fmt.Errorf("%w\n%s", err, sudoPath)
	}
	return err
}

// causes guess from a server's last words why it did not start.
var causes = []struct {
	pattern *regexp.Regexp
	cause   string
}{
	{
		regexp.MustCompile(`(?i)ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED|ENOTCACHED|network is unreachable|name resolution|getaddrinfo|dial (tcp|udp)|fetch failed`),
		"the sandbox has no network; --network startup lets a launcher fetch the server first, and --network host gives every session the network",
	},
	{regexp.MustCompile(`(?i)env: .*No such file|command not found|: not found`), "a program is missing from PATH; " + sudoPath},
	{regexp.MustCompile(`(?i)SyntaxError|Unsupported engine|requires (node|python)`), "the interpreter may be another than you meant; " + sudoPath},
	{regexp.MustCompile(`(?i)Cannot find (module|package)|No module named|can't open file`), "its code was not found; check the path, --cwd, and that it is built. HOME is a throwaway one"},
	{regexp.MustCompile(`(?i)EACCES|permission denied`), "it runs as the user who called sudo, and with no capabilities"},
	{regexp.MustCompile(`(?i)environment variable|\benv\b|api[_ ]?key|token|must be set`), "it gets only PATH, the locale and a throwaway HOME; pass more with --env"},
	{regexp.MustCompile(`(?i)usage:|required|must be|missing|no such file|not exist|invalid`), "it may need other arguments; {root} stands for the root"},
}

// startError is a server that did not get through the handshake.
type startError struct {
	cause              error
	executable, stderr string
}

func (e *startError) Unwrap() error { return e.cause }

func (e *startError) Error() string {
	text := fmt.Sprintf("the server did not start: %v\nexecutable: %s", e.cause, e.executable)
	if e.stderr != "" {
		text += "\nits standard error:\n  " + strings.ReplaceAll(e.stderr, "\n", "\n  ")
	}
	for _, row := range causes {
		if row.pattern.MatchString(e.stderr + e.cause.Error()) {
			return text + "\nlikely cause: " + row.cause
		}
	}
	if errors.Is(e.cause, driver.ErrSilent) {
		return text + "\nlikely cause: it does not speak MCP on stdio, waits for the network, which the sandbox lacks, or needs a longer --timeout"
	}
	return text + "\nlikely cause: it is no MCP server on stdio, or needs other arguments"
}
