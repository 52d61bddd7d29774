package e2e

import (
	"encoding/json"
	"os/exec"
	"testing"
)

// object is free-form JSON.
type object = map[string]any

// directClient speaks to a server of our own with no sandbox and no audit, so that
// a test can learn the truth about it. Give it only paths in a temporary folder.
type directClient struct {
	requests *json.Encoder
	replies  *json.Decoder
	lastID   int
}

// connect starts cmd, which ends with the test, and speaks the older era to it.
func connect(t testing.TB, cmd *exec.Cmd) *directClient {
	t.Helper()
	in, err := cmd.StdinPipe()
	must(t, err)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test's context kills it
	c := &directClient{requests: json.NewEncoder(in), replies: json.NewDecoder(out)}
	c.send(t, "initialize", object{"protocolVersion": "2025-06-18", "capabilities": object{}, "clientInfo": object{"name": "test", "version": "1"}})
	must(t, c.requests.Encode(object{"jsonrpc": "2.0", "method": "notifications/initialized"}))
	return c
}

// send returns the result or the error, as JSON.
func (c *directClient) send(t testing.TB, method string, params object) string {
	t.Helper()
	c.lastID++
	must(t, c.requests.Encode(object{"jsonrpc": "2.0", "id": c.lastID, "method": method, "params": params}))
	for {
		var reply struct {
			ID            int
			Result, Error json.RawMessage
		}
		must(t, c.replies.Decode(&reply))
		if reply.ID == c.lastID {
			return string(reply.Result) + string(reply.Error)
		}
	}
}

func (c *directClient) call(t testing.TB, tool string, arguments object) string {
	t.Helper()
	return c.send(t, "tools/call", object{"name": tool, "arguments": arguments})
}
