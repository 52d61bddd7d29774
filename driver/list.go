package driver

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/rootaudit/rootaudit/record"
)

const (
	maxPages       = 1000
	maxListedBytes = 64 << 20
	// subscribePatience is the wait for a server that may ignore what it did not declare.
	subscribePatience = 2 * time.Second
)

// List asks for everything that the server offers. With an error, the listing
// holds what could be had.
func (c *Client) List() (record.Listing, error) { return c.list(c.options.Apps) }

// ListForApps is List for a client that declares MCP Apps, whatever Options says. It is
// for the modern era only, where each request declares its own capabilities.
func (c *Client) ListForApps() (record.Listing, error) { return c.list(true) }

func (c *Client) list(apps bool) (record.Listing, error) {
	offers := c.capabilities
	l := record.Listing{ForApps: apps, Reads: offers.Resources != nil, Completes: offers.Completions != nil}
	l.Instructions = c.instructions
	common := map[string]any{}
	if c.Protocol == Modern {
		common["_meta"] = c.meta(apps)
	}
	l.Subscribes = l.Reads && offers.Resources.Subscribe
	// Some servers answer what they do not declare, so tools are always asked for.
	errs := []error{c.pages("tools/list", common, "tools", offers.Tools != nil, &l.Tools)}
	if l.Reads {
		errs = append(errs,
			c.pages("resources/list", common, "resources", true, &l.Resources),
			c.pages("resources/templates/list", common, "resourceTemplates", true, &l.Templates))
	}
	if offers.Prompts != nil {
		errs = append(errs, c.pages("prompts/list", common, "prompts", true, &l.Prompts))
	}
	return l, errors.Join(errs...)
}

func (c *Client) pages(method string, common map[string]any, field string, declared bool, into *[]json.RawMessage) error {
	params, size, seen := maps.Clone(common), 0, map[string]bool{}
	for range maxPages {
		ctx, cancel := c.within(c.options.Timeout)
		answered, err := c.exchange(ctx, method, params)
		listed := answered.whole()
		cancel()
		if len(seen) == 0 && err != nil && (!declared || lacksMethod(err)) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", method, err)
		}
		var page map[string]json.RawMessage
		var items []json.RawMessage
		if json.Unmarshal(listed, &page) != nil || (json.Unmarshal(page[field], &items) != nil && declared) {
			return fmt.Errorf("%s: the answer holds no list of %s", method, field)
		}
		*into = append(*into, items...)
		var cursor *string
		_ = json.Unmarshal(page["nextCursor"], &cursor) // absent on the last page
		// An empty cursor is one like any other only in the modern era.
		if cursor == nil || (*cursor == "" && (c.Protocol != Modern || seen[""])) {
			return nil
		}
		if size += len(listed); seen[*cursor] || size > maxListedBytes {
			break
		}
		seen[*cursor] = true
		params["cursor"] = *cursor
	}
	return fmt.Errorf("%s: its pages do not end", method)
}

// TrySubscribe reports whether the server knows subscriptions, whatever it has declared:
// the Python SDK says that it does not even when it has a handler. After an error the
// Client is of no more use.
func (c *Client) TrySubscribe(uri string) (known bool, err error) {
	ctx, cancel := c.within(min(c.options.Timeout, subscribePatience))
	defer cancel()
	_, err = c.subscribe(ctx, map[string]any{"uri": uri})
	if errors.Is(err, ErrRefused) {
		return !lacksMethod(err), nil
	}
	return err == nil, err
}
