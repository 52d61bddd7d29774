// Package driver is an MCP client for servers that may misbehave. It speaks
// every protocol revision over pipes that it is given, and bounds every wait.
package driver

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

// The newest revision of each era. Modern has no initialize, and no requests
// from the server.
const (
	Modern = "2026-07-28"
	Legacy = "2025-11-25"
)

// Revisions returns those that a Client speaks, the newest first.
func Revisions() []string {
	return []string{Modern, Legacy, "2025-06-18", "2025-03-26", "2024-11-05"}
}

// Options says how to talk to a server.
type Options struct {
	// Protocol is the revision to ask for. If it is empty, the newest that the
	// server speaks is used.
	Protocol string
	// Timeout bounds one request, and StartTimeout the handshake.
	Timeout, StartTimeout time.Duration
	// Roots answers the server's requests for roots, and may take its time.
	Roots func(context.Context) RootsAnswer
	// HideRoots leaves the roots capability undeclared.
	HideRoots bool
	// Apps declares the MCP Apps extension. A server may offer such a client other tools.
	Apps bool

	// Each of these is optional, and may be called on any goroutine.

	// ListChanged is called when the server says that one of its lists has changed.
	ListChanged func()
	// Form is given the schema of each form that is accepted. What it returns
	// replaces the plainest values of those fields.
	Form func(schema json.RawMessage) map[string]any
	// Linked is given the URI of each resource that a result links to or embeds.
	Linked func(uri string)
}

// Client is a connection to one server. It serves one request at a time.
type Client struct {
	// Protocol is the revision agreed on. Name and Version are the server's own.
	Protocol, Name, Version string
	// EraInDoubt is set when a slow server was greeted in both eras and answered
	// both. Which one it now speaks is not known: start it again with a Protocol.
	EraInDoubt bool

	instructions string

	options      Options
	capabilities capabilities
	transport    *transport.Stdio
	lines        *lineFilter
	stdin        io.Closer
	life         context.Context
	end          context.CancelCauseFunc
	lastID       atomic.Int64
	acknowledged chan struct{}
	closing      sync.Once
	// enforcesInterval is set once the server has refused to be polled early.
	enforcesInterval bool
}

// Connect shakes hands with a server. The connection lasts until ctx ends, and
// the cause of that end is given for any request that it cuts short.
func Connect(ctx context.Context, stdin io.WriteCloser, stdout io.Reader, options Options) (*Client, error) {
	c := &Client{options: options, stdin: stdin, acknowledged: make(chan struct{}, 1)}
	c.life, c.end = context.WithCancelCause(ctx)
	c.lines = newLineFilter(stdout, c.end)
	c.transport = transport.NewIO(c.lines, stdin, nil)
	// The transport would log to our standard error.
	transport.WithCommandLogger(slog.New(slog.DiscardHandler))(c.transport)
	c.transport.SetRequestHandler(c.serve)
	c.transport.SetNotificationHandler(c.notified)
	err := c.transport.Start(c.life)
	if err == nil {
		err = c.handshake()
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Client) notified(n mcp.JSONRPCNotification) {
	switch {
	case n.Method == "notifications/subscriptions/acknowledged":
		select {
		case c.acknowledged <- struct{}{}:
		default:
		}
	case strings.HasSuffix(n.Method, "/list_changed") && c.options.ListChanged != nil:
		c.options.ListChanged()
	}
}

// Close ends the connection and closes the server's input.
func (c *Client) Close() {
	c.closing.Do(func() {
		c.end(errors.New("the session ended"))
		c.stdin.Close()
	})
}

// Junk returns the first thing on the server's output that was no message.
func (c *Client) Junk() string {
	if junk := c.lines.junk.Load(); junk != nil {
		return *junk
	}
	return ""
}
