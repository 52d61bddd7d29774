// Package driver is an MCP client for servers that may misbehave. It speaks
// every protocol revision over pipes that it is given, and bounds every wait.
package driver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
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

// discoverPatience is how long a silent server is given before it is sent
// initialize as well.
const discoverPatience = time.Second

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
}

// Client is a connection to one server. It serves one request at a time.
type Client struct {
	// Protocol is the revision agreed on. Name and Version are the server's own.
	Protocol, Name, Version string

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
}

type capabilities struct {
	Tools, Prompts, Completions *struct{}
	Resources                   *struct{ Subscribe bool }
}

type implementation struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

var self = implementation{"rootaudit", "1"}

// Connect shakes hands with a server. The connection lasts until ctx ends, and
// the cause of that end is given for any request that it cuts short.
func Connect(ctx context.Context, stdin io.WriteCloser, stdout io.Reader, options Options) (*Client, error) {
	c := &Client{options: options, stdin: stdin, acknowledged: make(chan struct{}, 1)}
	c.life, c.end = context.WithCancelCause(ctx)
	c.lines = newLineFilter(stdout, c.end)
	c.transport = transport.NewIO(c.lines, stdin, nil)
	quiet(c.transport)
	c.transport.SetRequestHandler(c.serve)
	c.transport.SetNotificationHandler(func(n mcp.JSONRPCNotification) {
		if n.Method == "notifications/subscriptions/acknowledged" {
			select {
			case c.acknowledged <- struct{}{}:
			default:
			}
		}
	})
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

// Close ends the connection and closes the server's input.
func (c *Client) Close() {
	c.closing.Do(func() {
		c.end(errors.New("the session ended"))
		c.stdin.Close()
	})
}

// Junk returns the first thing on the server's output that was no message.
func (c *Client) Junk() string { return c.lines.firstJunk() }

type greeting struct {
	ProtocolVersion   string
	SupportedVersions []string
	Capabilities      capabilities
	ServerInfo        implementation
	Meta              struct {
		ServerInfo implementation `json:"io.modelcontextprotocol/serverInfo"`
	} `json:"_meta"`
	err error
}

// greet sends one of the two opening requests.
func (c *Client) greet(ctx context.Context, method string, params map[string]any) <-chan greeting {
	answered := make(chan greeting, 1)
	go func() {
		var g greeting
		result, err := c.send(ctx, method, params)
		if g.err = err; err == nil {
			_ = json.Unmarshal(result, &g) // what cannot be read counts as not offered
		}
		if g.ProtocolVersion == "" && slices.Contains(g.SupportedVersions, Modern) {
			g.ProtocolVersion, g.ServerInfo = Modern, g.Meta.ServerInfo
		}
		if g.err == nil && !slices.Contains(Revisions(), g.ProtocolVersion) {
			g.err = fmt.Errorf("it speaks no known protocol revision: %q", append(g.SupportedVersions, g.ProtocolVersion))
		}
		answered <- g
	}()
	return answered
}

func (c *Client) handshake() error {
	ctx, cancel := c.within(c.options.StartTimeout)
	defer cancel()
	initialize := func() greeting {
		version := cmp.Or(c.options.Protocol, Legacy)
		return <-c.greet(ctx, "initialize", map[string]any{"protocolVersion": version, "clientInfo": self, "capabilities": c.declared(version)})
	}
	if c.options.Protocol != "" && c.options.Protocol != Modern {
		return c.greeted(ctx, initialize())
	}
	discovered := c.greet(ctx, "server/discover", c.withMeta(nil))
	if c.options.Protocol == Modern {
		return c.greeted(ctx, <-discovered)
	}
	select {
	case g := <-discovered:
		if g.err != nil {
			g = initialize()
		}
		return c.greeted(ctx, g)
	case <-time.After(discoverPatience):
	}
	// A server that was only slow to start now answers both, in any order.
	g := initialize()
	select {
	case modern := <-discovered:
		if modern.err == nil {
			g = modern
		}
	case <-time.After(discoverPatience / 2):
	}
	return c.greeted(ctx, g)
}

func (c *Client) greeted(ctx context.Context, g greeting) error {
	if g.err != nil {
		return g.err
	}
	c.Protocol, c.capabilities = g.ProtocolVersion, g.Capabilities
	c.Name, c.Version = g.ServerInfo.Name, g.ServerInfo.Version
	if c.Protocol == Modern {
		return nil
	}
	return c.notify(ctx, "notifications/initialized", nil)
}

// declared returns the client's capabilities in a revision.
func (c *Client) declared(version string) map[string]any {
	declared := map[string]any{"sampling": struct{}{}}
	if version >= "2025-06-18" {
		declared["elicitation"] = struct{}{}
	}
	if !c.options.HideRoots {
		declared["roots"] = map[string]bool{"listChanged": true}
	}
	return declared
}

func (c *Client) withMeta(params map[string]any) map[string]any {
	all := map[string]any{"_meta": map[string]any{
		mcp.MetaKeyProtocolVersion: Modern, mcp.MetaKeyClientInfo: self, mcp.MetaKeyClientCapabilities: c.declared(Modern),
	}}
	maps.Copy(all, params)
	return all
}

func (c *Client) within(timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(c.life, timeout, fmt.Errorf("%w within %s", ErrSilent, timeout))
}

// ErrSilent means that a request timed out, and ErrRefused that the server
// answered it with an error.
var (
	ErrSilent  = errors.New("no answer")
	ErrRefused = errors.New("refused")
)

// refusal is an error that the server answered with.
type refusal struct{ mcp.JSONRPCErrorDetails }

func (r *refusal) Unwrap() error { return ErrRefused }

func (r *refusal) Error() string {
	if data, err := json.Marshal(r.Data); r.Data != nil && err == nil {
		return r.Message + " " + string(data)
	}
	return r.Message
}

func (c *Client) send(ctx context.Context, method string, params map[string]any) (json.RawMessage, error) {
	return c.sendAs(ctx, c.lastID.Add(1), method, params)
}

func (c *Client) sendAs(ctx context.Context, id int64, method string, params map[string]any) (json.RawMessage, error) {
	request := transport.JSONRPCRequest{JSONRPC: mcp.JSONRPC_VERSION, ID: mcp.NewRequestId(id), Method: method}
	if params != nil {
		request.Params = params
	}
	var response *transport.JSONRPCResponse
	if err := c.bounded(ctx, func() (err error) {
		response, err = c.transport.SendRequest(ctx, request)
		return err
	}); err != nil {
		return nil, err
	}
	if response.Error != nil {
		return nil, &refusal{*response.Error}
	}
	return response.Result, nil
}

func (c *Client) notify(ctx context.Context, method string, params map[string]any) error {
	n := mcp.JSONRPCNotification{JSONRPC: mcp.JSONRPC_VERSION}
	n.Method, n.Params.AdditionalFields = method, params
	return c.bounded(ctx, func() error { return c.transport.SendNotification(ctx, n) })
}

// exitPatience is how long a closed pipe waits for its better explanation: the
// end of the process.
const exitPatience = 500 * time.Millisecond

// bounded gives up on f when ctx ends, which a write to a full pipe does not.
func (c *Client) bounded(ctx context.Context, f func() error) error {
	done := make(chan error, 1)
	if ctx.Err() == nil {
		go func() { done <- f() }()
	}
	select {
	case err := <-done:
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
		case <-time.After(exitPatience):
			return fmt.Errorf("the server closed its input or output: %w", err)
		}
	case <-ctx.Done():
	}
	if junk := c.Junk(); junk != "" && errors.Is(context.Cause(ctx), ErrSilent) {
		return fmt.Errorf("%w; its output held %q, which is no message", context.Cause(ctx), junk)
	}
	return context.Cause(ctx)
}
