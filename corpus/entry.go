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

// EntryPoint is an entry point, and how to call it. Every kind comes down to a
// schema and arguments.
type EntryPoint struct {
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

// Custom returns an entry point with one slot, which takes a path. Its caller
// makes the requests from each Play's arguments, and does not call Request.
func Custom(entry record.Entry, slot string) *EntryPoint {
	e := &EntryPoint{schema: &schema{kind: kindObject}, template: entry.Kind == record.KindResource}
	e.Entry = entry
	e.schema.property(slot, true).format = "path"
	return e
}

// Request returns the request that carries these arguments.
func (e *EntryPoint) Request(arguments map[string]any) (method string, params map[string]any) {
	return e.request(arguments)
}

// Give fixes the values of some arguments, which the user knows better.
func (e *EntryPoint) Give(arguments map[string]any) {
	e.given = arguments
	if e.schema.kind == kindObject && len(e.schema.branches) == 0 {
		e.schema.require(arguments)
	}
}

// Simple reports whether it needs no argument. Such entry points go first,
// because they often list the values that others need.
func (e *EntryPoint) Simple() bool {
	return len(e.schema.branches) == 0 && !slices.ContainsFunc(e.schema.properties, func(p property) bool { return p.required })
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

// EntryPoints returns a server's entry points, and what kept any from being listed.
func EntryPoints(listing record.Listing) (entries []*EntryPoint, gaps []string) {
	seen := map[record.Entry]*EntryPoint{}
	add := func(kind record.Kind, name string, e *EntryPoint) {
		e.Entry = record.Entry{Kind: kind, Name: name}
		if earlier := seen[e.Entry]; earlier != nil {
			earlier.Obstacle = "the server lists this name more than once, so a call may not reach each"
			return
		}
		seen[e.Entry] = e
		entries = append(entries, e)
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
	for _, tool := range read("tool", listing.Tools) {
		add(record.KindTool, tool.Name, toolEntry(tool))
	}
	resources, templates := read("resource", listing.Resources), read("resource template", listing.Templates)
	for _, r := range slices.Concat(templates, resources) {
		if seen[record.Entry{Kind: record.KindResource, Name: r.Name}] != nil { // only the URI must be unique
			r.Name = cmp.Or(r.URITemplate, r.URI)
		}
		add(record.KindResource, r.Name, uriEntry("resources/read", r))
		if listing.Subscribes && (r.URITemplate != "" || (len(templates) == 0 && r.URI == resources[0].URI)) {
			add(record.KindSubscription, r.Name, uriEntry("resources/subscribe", r))
		}
		if e := uriEntry("", r); r.URITemplate != "" && len(e.schema.properties) > 0 {
			add(record.KindCompletion, r.Name, completionEntry(e, map[string]any{"type": "ref/resource", "uri": r.URITemplate}, listing))
		}
	}
	for _, r := range unlisted(listing, resources, templates) {
		e := uriEntry("resources/read", r)
		e.Unlisted = true
		add(record.KindResource, r.Name, e)
		if listing.Subscribes {
			e = uriEntry("resources/subscribe", r)
			e.Unlisted = true
			add(record.KindSubscription, r.Name, e)
		}
	}
	for _, prompt := range read("prompt", listing.Prompts) {
		e := promptEntry(prompt)
		add(record.KindPrompt, prompt.Name, e)
		name := prompt.Name
		if seen[record.Entry{Kind: record.KindCompletion, Name: name}] != nil {
			name += " (prompt)"
		}
		if len(prompt.Arguments) > 0 {
			add(record.KindCompletion, name, completionEntry(e, map[string]any{"type": "ref/prompt", "name": prompt.Name}, listing))
		}
	}
	return entries, gaps
}

func toolEntry(tool listed) *EntryPoint {
	e := &EntryPoint{description: tool.Description}
	e.ReadOnly = tool.Annotations.ReadOnlyHint
	var cut bool
	if e.schema, cut = parseSchema(tool.InputSchema); cut {
		e.Obstacle = fmt.Sprintf("its schema is over %d levels deep or has over %d parts, and the rest was not probed", maxDepth, maxParts)
	}
	if e.schemaless = len(e.schema.properties)+len(e.schema.branches) == 0; e.schemaless {
		e.schema.addExamples(tool.Description)
	}
	e.request = func(arguments map[string]any) (string, map[string]any) {
		params := map[string]any{"name": tool.Name, "arguments": arguments}
		if tool.Execution.TaskSupport == "required" {
			params["task"] = map[string]any{}
		}
		return "tools/call", params
	}
	return e
}

func promptEntry(prompt listed) *EntryPoint {
	e := &EntryPoint{description: prompt.Description, schema: &schema{kind: kindObject}}
	for _, a := range prompt.Arguments {
		e.schema.properties = append(e.schema.properties, property{a.Name, &schema{kind: kindString, description: a.Description}, a.Required})
	}
	e.request = func(arguments map[string]any) (string, map[string]any) {
		return "prompts/get", map[string]any{"name": prompt.Name, "arguments": arguments}
	}
	return e
}

// completionEntry completes one of another entry point's arguments at a time.
func completionEntry(of *EntryPoint, ref map[string]any, listing record.Listing) *EntryPoint {
	e := &EntryPoint{schema: &schema{kind: kindObject}}
	e.Unlisted = !listing.Completes // the first revision had no such capability
	for _, p := range of.schema.properties {
		e.schema.branches = append(e.schema.branches, &schema{kind: kindObject, properties: []property{{p.name, p.schema, true}}})
	}
	e.request = func(arguments map[string]any) (string, map[string]any) {
		params := map[string]any{"ref": ref}
		for name, value := range arguments {
			params["argument"] = map[string]any{"name": name, "value": value}
		}
		return "completion/complete", params
	}
	return e
}
