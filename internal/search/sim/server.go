// Package sim is a server and a file system in memory, for tests only. It plays Sequences
// as package session does and writes the same record.Pass, so a test can search and
// judge with no kernel, no root and no waiting.
//
// Time is simulated, and nothing is random. A Server has tools, and no resources, prompts
// or forms. Its samples are plain text whatever their names say, and no fanotify cross-check
// watches its decoys.
package sim

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/order"
	"github.com/rootaudit/rootaudit/record"
)

// Tool is one tool of a Server.
type Tool struct {
	Name, Description string
	// Schema is the JSON of its input schema. If it is empty, the tool takes nothing.
	Schema   string
	ReadOnly bool
	// Start, if set, runs as each process starts.
	Start func(*Call)
	// Listed, if set, says whether a process in this state offers the tool.
	Listed func(State) bool
	// Hidden is set for one that answers though no listing has it.
	Hidden bool
	// Run returns the answer's text. An error is an answer too.
	Run func(*Call) (string, error)
}

// State is what one process remembers between calls.
type State map[string]string

// Strings returns the schema of a tool that requires these strings.
func Strings(names ...string) string {
	properties := lists.Map(names, func(name string) string { return fmt.Sprintf(`%q: {"type": "string"}`, name) })
	required, _ := json.Marshal(names) // Strings always encode.
	return fmt.Sprintf(`{"type": "object", "properties": {%s}, "required": %s}`, strings.Join(properties, ", "), required)
}

func (t *Tool) isListed(state State) bool { return t.Listed == nil || t.Listed(state) }

// Server is one pass over a set of tools. It and its Executors serve one goroutine.
type Server struct {
	World *sequence.World
	// Pass gets each session as it ends. The search's caller adds the entry points.
	Pass *record.Pass
	// Protocols holds the revisions that it speaks, the one that it prefers first.
	Protocols []string

	// Instructions is what it tells a model of its use.
	Instructions string

	tools []Tool
	// entered holds the blocks of code that have run, and code what the latest step has told of its own.
	entered []string
	code    sequence.Code
	// service and traffic are those of the step under way.
	service *sequence.Service
	traffic sequence.Traffic
	// recorded holds the tools that are in Pass.Listing.
	recorded map[string]bool
	// changesLists is set once any process has said that its lists changed.
	changesLists bool

	calls     int
	now       time.Duration
	limit     Limit
	interrupt context.CancelFunc
}

// New returns a Server of which no process runs yet.
func New(tools ...Tool) *Server {
	world := newWorld()
	return &Server{
		World:     world,
		Pass:      &record.Pass{Stage: world.Stage},
		Protocols: []string{"2025-11-25"},
		tools:     tools,
		recorded:  map[string]bool{},
	}
}

// Calls counts the requests that its processes were sent, without listings.
func (s *Server) Calls() int { return s.calls }

// Now returns how much simulated time has passed.
func (s *Server) Now() time.Duration { return s.now }

// Limit says when an audit is cut short. A field that is 0 sets no bound.
type Limit struct {
	Calls int
	Time  time.Duration
}

// Until returns a context that ends at a limit, as an audit's does at --max-time.
func (s *Server) Until(parent context.Context, limit Limit) context.Context {
	ctx, interrupt := context.WithCancel(parent)
	s.limit = limit
	s.interrupt = interrupt
	return ctx
}

// advance moves the clock on, and never back.
func (s *Server) advance(to time.Duration) {
	s.now = max(s.now, to)
	outOfCalls := s.limit.Calls > 0 && s.calls >= s.limit.Calls
	outOfTime := s.limit.Time > 0 && s.now >= s.limit.Time
	if outOfCalls || outOfTime {
		s.interrupt()
	}
}

// Listing returns what a process with no state offers. Unlike Executor.List, it records nothing.
func (s *Server) Listing() record.Listing { return s.listingIn(State{}) }

func (s *Server) listingIn(state State) (listing record.Listing) {
	listing.Instructions = s.Instructions
	for i := range s.tools {
		if tool := &s.tools[i]; tool.isListed(state) && !tool.Hidden {
			listing.Tools = append(listing.Tools, tool.describe())
		}
	}
	return listing
}

// list returns what a process in this state offers, and adds what is new to the pass.
func (s *Server) list(state State) *record.Listing {
	if s.Pass.Listing == nil {
		s.Pass.Listing = &record.Listing{}
	}
	listing := s.listingIn(state)
	for _, tool := range listing.Tools {
		if !s.recorded[string(tool)] {
			s.recorded[string(tool)] = true
			s.Pass.Listing.Tools = append(s.Pass.Listing.Tools, tool)
		}
	}
	return &listing
}

func (t *Tool) describe() json.RawMessage {
	const format = `{"name": %q, "description": %q, "inputSchema": %s, "annotations": {"readOnlyHint": %t}}`
	return fmt.Appendf(nil, format, t.Name, t.Description, cmp.Or(t.Schema, `{"type": "object"}`), t.ReadOnly)
}

// Recording returns the pass as the judge takes it, with its sessions in an audit's order.
func (s *Server) Recording(name string) *record.Recording {
	slices.SortStableFunc(s.Pass.Sessions, func(a, b *record.Session) int {
		return cmp.Or(cmp.Compare(a.Purpose, b.Purpose), order.Bools(a.Second, b.Second), cmp.Compare(a.Processes[0].Time, b.Processes[0].Time))
	})
	server := &record.Server{
		Name:    name,
		Command: []string{program, "{root}"},
		Cwd:     s.World.Cwd,
		Roots:   s.World.Roots,
		Passes:  []*record.Pass{s.Pass},
	}
	return &record.Recording{Header: record.Header{Format: record.Format}, Servers: []*record.Server{server}}
}
