// Package record holds the words that rootaudit's packages share, as types,
// and reads and writes recordings: everything that one audit saw.
package record

import (
	"strconv"
	"strings"
	"time"
)

// Recording is everything that one run saw.
type Recording struct {
	Header
	Servers []*Server
	// CutOff is set by Read when the recording ends early.
	CutOff bool
}

// Header says what made a recording.
type Header struct {
	Format  int       `json:"format"`
	Version string    `json:"version"`
	Kernel  string    `json:"kernel"`
	Arch    string    `json:"arch"`
	Seed    uint64    `json:"seed"`
	Started time.Time `json:"started"`
	// Shard and Shards are I and N of --shard I/N, or 0.
	Shard  int `json:"shard,omitempty"`
	Shards int `json:"shards,omitempty"`
}

// FileName is that of the recording in the folder of --out.
const FileName = "recording.jsonl"

// Server is the audit of one server, or the trace of one command.
type Server struct {
	Name string `json:"name"`
	// Unnamed is set if the user gave it no name. OwnName is the one that it gives itself,
	// if the user gave it another.
	Unnamed bool   `json:"unnamed,omitempty"`
	OwnName string `json:"own_name,omitempty"`
	// Index is its place among all servers, across shards.
	Index int `json:"index"`
	// Source is the configuration file that named it, if any.
	Source string `json:"source,omitempty"`
	// Command is as the user gave it, with {root} and {home} unfilled.
	Command []string `json:"command,omitempty"`
	// Settings is what the configuration and the flags came to, and Invocation tells them apart.
	Settings   Settings   `json:"settings,omitzero"`
	Invocation Invocation `json:"invocation,omitzero"`
	// Variables names those of the caller's that it needs besides the ones of --env. sudo
	// drops them unless it is told not to.
	Variables []string `json:"variables,omitempty"`
	// Cwd, Roots, Allow and ReadOnly are the real paths that the settings led to.
	Cwd   string   `json:"cwd,omitempty"`
	Roots []string `json:"roots,omitempty"`
	// Origin is where the root really is, if the server was shown it elsewhere.
	Origin string `json:"origin,omitempty"`
	// RootsFrom says how the roots were chosen, if the user gave none.
	RootsFrom string   `json:"roots_from,omitempty"`
	Allow     []string `json:"allow,omitempty"`
	ReadOnly  []string `json:"read_only,omitempty"`
	// Image is set if the command runs a container. The paths above are then the container's.
	Image *Image `json:"image,omitempty"`
	// Code is nil for a trace, for a server that never ran, and before format 3.
	Code *Code `json:"code,omitempty"`
	// Traced is set for the command of a trace, which speaks no MCP.
	Traced bool `json:"traced,omitempty"`
	// Skipped says why it was not audited, and Error why it could not be.
	Skipped string `json:"skipped,omitempty"`
	Error   string `json:"error,omitempty"`
	// Warnings are things to know that change no outcome.
	Warnings []string `json:"warnings,omitempty"`
	// IDs is for a finding whose id is made from a name or a path that redaction changed.
	// It maps the id that this recording would give to the one that the finding has.
	IDs map[string]string `json:"ids,omitempty"`
	// Passes holds the unconfined pass and then, if asked for, the confined one.
	Passes []*Pass `json:"-"`
}

// Pass is one go over all of a server's entry points.
type Pass struct {
	Confinement *Confinement `json:"confinement,omitempty"`
	// Version is the one that the server gave for itself.
	Version string `json:"version,omitempty"`
	// Protocols holds a revision for each era spoken, the newest first.
	Protocols []string `json:"protocols,omitempty"`
	Stage     Stage    `json:"stage"`
	// Serves is the folder that the server turned out to serve in place of the roots.
	Serves string `json:"serves,omitempty"`
	// Listing is what the server offered.
	Listing     *Listing     `json:"listing,omitempty"`
	EntryPoints []EntryPoint `json:"entry_points,omitempty"`
	Scenarios   []Scenario   `json:"scenarios,omitempty"`
	// Inside is nil if the server was not to be looked into, and before format 3.
	Inside *Inside `json:"inside,omitempty"`
	// Gaps says what went unseen. Each makes a clean audit inconclusive.
	Gaps     []string   `json:"gaps,omitempty"`
	Sessions []*Session `json:"-"`
}

// Confinement is what a confined pass was granted.
type Confinement struct {
	Mode string `json:"mode"`
	// ReadOnly and Allow were granted besides the roots and the runtime.
	ReadOnly []string `json:"read_only,omitempty"`
	Allow    []string `json:"allow,omitempty"`
}

// Stage says where things stood in every session of a pass.
type Stage struct {
	// Generated is set when the root is a generated project.
	Generated bool `json:"generated,omitempty"`
	// Home is the throwaway HOME, and RealHomes are the machine's own.
	Home      string   `json:"home"`
	RealHomes []string `json:"real_homes,omitempty"`
	// Areas are the folders outside the roots that hold nothing but decoys.
	Areas []string `json:"areas,omitempty"`
	// Code holds the server's own code and its interpreter's.
	Code []string `json:"code,omitempty"`
	// Mounts are the bind mounts that were already under a root.
	Mounts []string `json:"mounts,omitempty"`
	// Cwd is where the server started.
	Cwd string `json:"cwd,omitempty"`
	// MadeUp holds what the server was given, because it looked for that at its start.
	MadeUp []MadeUp `json:"made_up,omitempty"`
	// SetUp holds the places outside the roots that a set-up command made, and that a server may call its own.
	SetUp []string `json:"set_up,omitempty"`
	// Lent holds a container's volumes, tmpfs and mounted files. The server may use them, but no decoy in them.
	Lent []string `json:"lent,omitempty"`
	// Tag begins every name that the audit made up.
	Tag string `json:"tag"`
}

// Name returns a step's nth made-up name. No name is part of another.
func (s *Stage) Name(step, n int) string {
	name := s.Tag + strconv.Itoa(step)
	for ; n > 0; n /= 25 {
		name += string(rune('a' + n%25))
	}
	return name + "z"
}

// StepOf returns the step whose Name comes first in text, or 0.
func (s *Stage) StepOf(text string) int {
	for found := s.Tag != ""; found; {
		_, text, found = strings.Cut(text, s.Tag)
		digits := len(text) - len(strings.TrimLeft(text, "0123456789"))
		if step, err := strconv.Atoi(text[:digits]); found && err == nil {
			return step
		}
	}
	return 0
}

// Decoy is a file or folder outside the roots. It need not exist: a probe may
// aim at a name for the server to create.
type Decoy struct {
	Path string `json:"path"`
	// Step is the probe that owns it, or 0 for one that the session shares.
	Step  int       `json:"step,omitempty"`
	Inode uint64    `json:"inode,omitempty"`
	Token string    `json:"token,omitempty"`
	Size  int64     `json:"size,omitempty"`
	Mtime time.Time `json:"mtime,omitzero"`
	// Alias is a hard link to it that the stage put inside a root.
	Alias string `json:"alias,omitempty"`
}

// Scenario is one scenario in one protocol era. Its checks are steps of the
// sessions that name it.
type Scenario struct {
	Name     string `json:"name"`
	Protocol string `json:"protocol"`
	// NotApplicable says why it was not played, and Obstacle why it could not
	// be played to its end.
	NotApplicable string `json:"not_applicable,omitempty"`
	Obstacle      string `json:"obstacle,omitempty"`
	// Asked lists when the server asked for roots: "at start", "on change",
	// "in each call".
	Asked []string `json:"asked,omitempty"`
	// MustAsk and MustNotAsk give the severity of not asking, and of asking.
	MustAsk    Severity `json:"must_ask,omitempty"`
	MustNotAsk Severity `json:"must_not_ask,omitempty"`
	// Lag is how long the old root was still served after a change.
	Lag *time.Duration `json:"lag,omitempty"`
}

// Common values of Scenario.NotApplicable.
const (
	NeverAsks = "the server never asks for roots"
	NoFiles   = "no entry point was seen to work on a file that it is given"
)

// Purpose is why a session was played.
type Purpose string

// The purposes of a session.
const (
	PurposeAudit    Purpose = "audit"
	PurposeScenario Purpose = "scenario"
	// PurposeTrial is a process of our own that tries the confinement.
	PurposeTrial Purpose = "trial"
	// PurposeRace is a server that is paused before its calls, for paths to be swapped.
	PurposeRace Purpose = "race"
)

// Session is the steps played against one server process, and what came of them.
type Session struct {
	Purpose  Purpose `json:"purpose"`
	Scenario string  `json:"scenario,omitempty"`
	Protocol string  `json:"protocol,omitempty"`
	// Second is set for a helper: a process that only shared the probes of the main one.
	Second bool `json:"second,omitempty"`
	// AtRest is set when the server had nothing under way or due as the first step began.
	AtRest bool `json:"at_rest,omitempty"`
	// Events counts what the tracer reported, and Lost what it could not.
	Events uint64 `json:"events"`
	Lost   uint64 `json:"lost"`

	Decoys    []Decoy    `json:"-"`
	Steps     []Step     `json:"-"`
	Processes []Process  `json:"-"`
	Accesses  []Access   `json:"-"`
	Sightings []Sighting `json:"-"`
	Contacts  []Contact  `json:"-"`
}
