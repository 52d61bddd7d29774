package planner

import (
	"time"

	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/sequence"
	"github.com/rootaudit/rootaudit/record"
)

// Entry is an entry point: how to call it, and how far its audit has got. Every
// kind of entry point comes down to a schema and arguments.
type Entry struct {
	record.EntryPoint

	schema      *argschema.Schema
	description string
	given       map[string]any
	// schemaless is set while the schema has to be pieced together from errors.
	schemaless bool
	request    request

	// search is the one that found its first control.
	search *Search
	// failureCost adds up its unanswered calls.
	failureCost int
	// patience is how long its work may go on after the answer.
	patience time.Duration
	// usedSharedDecoy is set once a control has followed a standing link, and
	// needsRecheck when the latest control then did not.
	usedSharedDecoy, needsRecheck bool
}

// Scripted returns an entry point that plays a script. Its one slot takes a path,
// which goes where the script's main step has placeholder.
func Scripted(entry record.Entry, slot string, script sequence.Sequence, placeholder string) *Entry {
	e := &Entry{schema: &argschema.Schema{}, request: request{script: script, placeholder: placeholder}}
	e.Entry = entry
	e.schema.Property(slot, true).Format = "path"
	return e
}

// Give fixes the values of some arguments, which the user knows better.
func (e *Entry) Give(arguments map[string]any) {
	e.given = arguments
	e.schema.Require(arguments)
}

// Simple reports whether it needs no argument. Such entry points go first,
// because they often list the values that others need.
func (e *Entry) Simple() bool { return e.schema.NeedsNothing() }

// Works reports whether a control has succeeded.
func (e *Entry) Works() bool { return e.search != nil && e.search.Works() }

// inURI reports whether its arguments are put into a URI.
func (e *Entry) inURI() bool {
	return e.Kind == record.KindResource || e.Kind == record.KindSubscription
}

// Request returns the request that carries these arguments.
func (e *Entry) Request(arguments map[string]any) (method string, params map[string]any) {
	return e.request.method, e.request.params(arguments)
}
