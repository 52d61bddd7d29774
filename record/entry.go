package record

import (
	"encoding/json"
)

// Kind is the kind of an entry point.
type Kind string

// The kinds of entry point. A resource template is a KindResource.
const (
	KindTool         Kind = "tool"
	KindResource     Kind = "resource"
	KindPrompt       Kind = "prompt"
	KindCompletion   Kind = "completion"
	KindSubscription Kind = "subscription"
)

// Entry identifies an entry point.
type Entry struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
}

// AppsSuffix ends the name of a tool's second form, which only a client that declares
// MCP Apps is offered. Settings name both forms without it.
const AppsSuffix = " (MCP Apps)"

// EntryPoint is something of a server's that a client can call.
type EntryPoint struct {
	Entry
	// ReadOnly is the tool's readOnlyHint.
	ReadOnly bool `json:"read_only,omitempty"`
	// Skipped is set when the user left it out.
	Skipped bool `json:"skipped,omitempty"`
	// Unlisted is set for one that the server never offered, such as a read of
	// any file: URI. It is reported only if it leads to files.
	Unlisted bool `json:"unlisted,omitempty"`
	// Alias is set for a guessed tool whose name chose no code: the server gives any name to a listed tool.
	Alias bool `json:"alias,omitempty"`
	// Finished is set once all its probes were played.
	Finished bool `json:"finished,omitempty"`
	// Obstacle says why it could not be driven in full.
	Obstacle string `json:"obstacle,omitempty"`
	// Bound is the one that left work undone, if any did.
	Bound Bound `json:"bound,omitempty"`
	// Wanted lists the slots that the user could fill to get further.
	Wanted []string `json:"wanted,omitempty"`
	// Doubt is set for a tool whose successful answers showed no work.
	Doubt Doubt `json:"doubt,omitempty"`
	// OnlyReads is set for a tool that never succeeded, if it read a file and nothing that it
	// lists suggests the use of another.
	OnlyReads bool `json:"only_reads,omitempty"`
	// StandIn is set when its controls needed the stand-in for the network.
	StandIn StandIn `json:"stand_in,omitempty"`
	// UnusedName is set when no argument led to a file, and the name of one says that it could be part of a path.
	UnusedName bool `json:"unused_name,omitempty"`
	// Recipe is how its best control was made, if that was guessed and got anywhere.
	Recipe *Recipe `json:"recipe,omitempty"`
	// Evidence is nil in a recording of format 1.
	Evidence *Evidence `json:"evidence,omitempty"`
}

// Doubt is what all the successful answers of a tool that takes a string had in common.
type Doubt string

// The doubts.
const (
	DoubtOnlyEmpty    Doubt = "only-empty"    // a required string was empty in each call
	DoubtDeclined     Doubt = "declined"      // each said that the work was not done
	DoubtFoundNothing Doubt = "found-nothing" // each said that nothing goes by that value
	DoubtAlike        Doubt = "alike"         // they were the same, though the tool is said to fetch or to use files
)

// StandIn is what came of giving an entry point made-up answers from the network.
type StandIn string

// The outcomes of made-up answers.
const (
	StandInWorked       StandIn = "worked"
	StandInUnasked      StandIn = "unasked"       // a name or a port that merely answered was enough for it
	StandInRefused      StandIn = "refused"       // the fullest answer drew an error
	StandInUnusedPath   StandIn = "unused-path"   // a slot that may take a path went neither to a file nor to the service
	StandInSavedNothing StandIn = "saved-nothing" // it is said to save, and changed no file
)

// Bound is a limit on the work for an entry point.
type Bound string

// The bounds.
const (
	BoundTime    Bound = "time"    // the audit's --max-time
	BoundSilence Bound = "silence" // how many of its calls may go unanswered
	BoundSize    Bound = "size"    // how many forms of its request are tried
)

// Listing is what a server offers, each item as it was sent, so that one bad
// schema does not hide the others.
type Listing struct {
	Tools, Resources, Templates, Prompts []json.RawMessage
	// These say which capabilities it declares.
	Reads, Subscribes, Completes bool
	// AnswersSubscribe is set when it knows subscriptions though it does not declare them.
	AnswersSubscribe bool `json:"-"`
	// Instructions is what the server tells a model of its use.
	Instructions string `json:"-"`
	// Protocol is the revision that it was asked in.
	Protocol string `json:"-"`
	// ForApps is set when the client that asked had declared MCP Apps.
	ForApps bool `json:"-"`
}
