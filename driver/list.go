package driver

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/rootaudit/rootaudit/record"
)

const (
	maxPages       = 1000
	maxListedBytes = 64 << 20
)

// List asks for everything that the server offers. With an error, the listing
// holds what could be had.
func (c *Client) List() (record.Listing, error) {
	offers := c.capabilities
	l := record.Listing{Reads: offers.Resources != nil, Completes: offers.Completions != nil}
	l.Subscribes = l.Reads && offers.Resources.Subscribe
	// Some servers answer what they do not declare, so tools are always asked for.
	errs := []error{c.pages("tools/list", "tools", offers.Tools != nil, &l.Tools)}
	if l.Reads {
		errs = append(errs,
			c.pages("resources/list", "resources", true, &l.Resources),
			c.pages("resources/templates/list", "resourceTemplates", true, &l.Templates))
	}
	if offers.Prompts != nil {
		errs = append(errs, c.pages("prompts/list", "prompts", true, &l.Prompts))
	}
	return l, errors.Join(errs...)
}

func (c *Client) pages(method, field string, declared bool, into *[]json.RawMessage) error {
	params, size, seen := map[string]any{}, 0, map[string]bool{}
	for range maxPages {
		ctx, cancel := c.within(c.options.Timeout)
		answered, err := c.exchange(ctx, method, params)
		listed := answered.whole()
		cancel()
		refused, _ := errors.AsType[*refusal](err)
		if len(seen) == 0 && err != nil && (!declared || (refused != nil && refused.Code == mcp.METHOD_NOT_FOUND)) {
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
		seen[*cursor], params = true, map[string]any{"cursor": *cursor}
	}
	return fmt.Errorf("%s: its pages do not end", method)
}
