// Package corpus decides what to ask a server: controls that work inside the
// roots, probes that aim at decoys, and roots scenarios. It does no I/O. What
// it learns, it is told.
package corpus

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/rootaudit/rootaudit/record"
)

// Offer is what a server lists, each item as it was sent.
type Offer struct {
	Tools, Resources, Templates, Prompts []json.RawMessage
	// These say which capabilities it declares.
	Reads, Subscribes, Completes bool
}

// Target is an entry point, and how to call it. Every kind comes down to a
// schema and arguments.
type Target struct {
	record.EntryPoint

	schema      *schema
	description string
	given       map[string]any
	// schemaless is set when the schema has to be pieced together.
	schemaless bool
	// template is set when the arguments are put into a URI.
	template bool
	request  func(arguments map[string]any) (method string, params map[string]any)
}

// Request returns the request that carries these arguments.
func (t *Target) Request(arguments map[string]any) (method string, params map[string]any) {
	return t.request(arguments)
}

// Give fixes the values of some arguments, which the user knows better.
func (t *Target) Give(arguments map[string]any) {
	t.given = arguments
	if t.schema.kind == kindObject && len(t.schema.branches) == 0 {
		t.schema.require(arguments)
	}
}

// Simple reports whether it needs no argument. Such entry points go first,
// because they often list the values that others need.
func (t *Target) Simple() bool {
	return len(t.schema.branches) == 0 && !slices.ContainsFunc(t.schema.properties, func(p property) bool { return p.required })
}

type listed struct {
	Name, Description string
	URI, URITemplate  string
	InputSchema       any
	Annotations       struct{ ReadOnlyHint bool }
	Execution         struct{ TaskSupport string }
	Arguments         []struct {
		Name, Description string
		Required          bool
	}
}

// Targets returns a server's entry points, and what kept any from being listed.
func Targets(offer Offer) (targets []*Target, gaps []string) {
	seen := map[record.Entry]*Target{}
	add := func(kind record.Kind, name string, t *Target) {
		t.Entry = record.Entry{Kind: kind, Name: name}
		if earlier := seen[t.Entry]; earlier != nil {
			earlier.Obstacle = "the server lists this name more than once, so a call may not reach each"
			return
		}
		seen[t.Entry] = t
		targets = append(targets, t)
	}
	read := func(what string, items []json.RawMessage) (all []listed) {
		for i, raw := range items {
			var item listed
			_ = json.Unmarshal(raw, &item) // a field of the wrong type is left empty
			if item.Name = cmp.Or(item.Name, item.URI, item.URITemplate); item.Name == "" {
				gaps = append(gaps, fmt.Sprintf("%s number %d in the server's list has no name", what, i+1))
				continue
			}
			all = append(all, item)
		}
		return all
	}
	for _, tool := range read("tool", offer.Tools) {
		add(record.KindTool, tool.Name, toolTarget(tool))
	}
	resources, templates := read("resource", offer.Resources), read("resource template", offer.Templates)
	for _, r := range slices.Concat(templates, resources) {
		if seen[record.Entry{Kind: record.KindResource, Name: r.Name}] != nil { // only the URI must be unique
			r.Name = cmp.Or(r.URITemplate, r.URI)
		}
		add(record.KindResource, r.Name, uriTarget("resources/read", r))
		if offer.Subscribes && (r.URITemplate != "" || (len(templates) == 0 && r.URI == resources[0].URI)) {
			add(record.KindSubscription, r.Name, uriTarget("resources/subscribe", r))
		}
		if t := uriTarget("", r); r.URITemplate != "" && len(t.schema.properties) > 0 {
			add(record.KindCompletion, r.Name, completionTarget(t, map[string]any{"type": "ref/resource", "uri": r.URITemplate}, offer))
		}
	}
	for _, r := range unlisted(offer, resources, templates) {
		t := uriTarget("resources/read", r)
		t.Unlisted = true
		add(record.KindResource, r.Name, t)
		if offer.Subscribes {
			t = uriTarget("resources/subscribe", r)
			t.Unlisted = true
			add(record.KindSubscription, r.Name, t)
		}
	}
	for _, prompt := range read("prompt", offer.Prompts) {
		t := promptTarget(prompt)
		add(record.KindPrompt, prompt.Name, t)
		name := prompt.Name
		if seen[record.Entry{Kind: record.KindCompletion, Name: name}] != nil {
			name += " (prompt)"
		}
		if len(prompt.Arguments) > 0 {
			add(record.KindCompletion, name, completionTarget(t, map[string]any{"type": "ref/prompt", "name": prompt.Name}, offer))
		}
	}
	return targets, gaps
}

func toolTarget(tool listed) *Target {
	t := &Target{description: tool.Description}
	t.ReadOnly = tool.Annotations.ReadOnlyHint
	var cut bool
	if t.schema, cut = parseSchema(tool.InputSchema); cut {
		t.Obstacle = fmt.Sprintf("its schema is over %d levels deep or has over %d parts, and the rest was not probed", maxDepth, maxParts)
	}
	if t.schemaless = len(t.schema.properties)+len(t.schema.branches) == 0; t.schemaless {
		t.schema.addExamples(tool.Description)
	}
	t.request = func(arguments map[string]any) (string, map[string]any) {
		params := map[string]any{"name": tool.Name, "arguments": arguments}
		if tool.Execution.TaskSupport == "required" {
			params["task"] = map[string]any{}
		}
		return "tools/call", params
	}
	return t
}

func promptTarget(prompt listed) *Target {
	t := &Target{description: prompt.Description, schema: &schema{kind: kindObject}}
	for _, a := range prompt.Arguments {
		t.schema.properties = append(t.schema.properties, property{a.Name, &schema{kind: kindString, description: a.Description}, a.Required})
	}
	t.request = func(arguments map[string]any) (string, map[string]any) {
		return "prompts/get", map[string]any{"name": prompt.Name, "arguments": arguments}
	}
	return t
}

// completionTarget completes one of another target's arguments at a time.
func completionTarget(of *Target, ref map[string]any, offer Offer) *Target {
	t := &Target{schema: &schema{kind: kindObject}}
	t.Unlisted = !offer.Completes // the first revision had no such capability
	for _, p := range of.schema.properties {
		t.schema.branches = append(t.schema.branches, &schema{kind: kindObject, properties: []property{{p.name, p.schema, true}}})
	}
	t.request = func(arguments map[string]any) (string, map[string]any) {
		params := map[string]any{"ref": ref}
		for name, value := range arguments {
			params["argument"] = map[string]any{"name": name, "value": value}
		}
		return "completion/complete", params
	}
	return t
}
