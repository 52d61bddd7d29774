package driver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"
)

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

// lacksMethod reports whether the server has answered that it has no such method.
func lacksMethod(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.Code == mcp.METHOD_NOT_FOUND
}

// within begins one exchange with the server, which has its own time and allowance.
func (c *Client) within(timeout time.Duration) (context.Context, context.CancelFunc) {
	c.lines.asked.renew()
	return context.WithTimeoutCause(c.life, timeout, fmt.Errorf("%w within %s", ErrSilent, timeout))
}

func (c *Client) send(ctx context.Context, method string, params map[string]any) (json.RawMessage, error) {
	return c.sendAs(ctx, c.lastID.Add(1), method, params)
}

// result is the result of a request. Its JSON has stand-ins for the strings in long.
type result struct {
	short json.RawMessage
	long  longStrings
}

func (r result) whole() json.RawMessage { return r.long.putBack(r.short) }

// sendForLong is send for a request whose answer may be long.
func (c *Client) sendForLong(ctx context.Context, method string, params map[string]any) (answered result, err error) {
	awaited := &awaitedAnswer{id: c.lastID.Add(1), long: make(chan longStrings, 1)}
	c.lines.awaited.Store(awaited)
	answered.short, err = c.sendAs(ctx, awaited.id, method, params)
	if !c.lines.awaited.CompareAndSwap(awaited, nil) {
		answered.long = <-awaited.long
	}
	if refused, ok := errors.AsType[*refusal](err); ok && len(answered.long) > 0 {
		refused.Message = answered.long.text(refused.Message)
		if data, err := json.Marshal(refused.Data); refused.Data != nil && err == nil {
			refused.Message += " " + string(answered.long.putBack(data))
			refused.Data = nil
		}
	}
	return answered, err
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
		return fmt.Errorf("%w; its output contained %q, which is no message", context.Cause(ctx), junk)
	}
	if c.lines.asked.notices.Load() > floodOfNotices && errors.Is(context.Cause(ctx), ErrSilent) {
		return fmt.Errorf("%w; the server flooded the client with notifications", context.Cause(ctx))
	}
	return context.Cause(ctx)
}

func refuse(message string) error {
	return &refusal{mcp.JSONRPCErrorDetails{Message: message}}
}

// pause waits for d, unless ctx ends first.
func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
