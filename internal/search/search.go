// Package search decides what to ask a server next. It does no I/O: it hands Sequences to
// a Server, and learns from the Observations.
//
// The board holds all that was played and seen. Each rule is a function from the board to
// the jobs that are still worth running. The Scheduler runs the most urgent of them until
// none is left. It gives no verdicts: Record writes down what each slot is owed and what
// became of each probe, for the judge.
package search

import (
	"context"
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/calls"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/record"
)

// Server is the server under audit. The real one is in host/session, and the other in search/sim.
type Server interface {
	// Player returns that of the processes which meet these needs. It is good until the next call.
	Player(sequence.Needs) sequence.Player
	// Helper returns that of the nth further process of the usual kind, which plays beside the others.
	Helper(n int) sequence.Player
	// List asks what the server offers in another protocol era. It returns nil if it does not speak that.
	List(protocol string) *record.Listing
	// Settle ends every process once it has done its work. It returns their sessions, and
	// the listings that they gave at the end.
	Settle() ([]*record.Session, []record.Listing)
}

// Options says what to audit, and whom to tell. Each field is optional.
type Options struct {
	// Admit is shown each new entry point, to skip it or give it arguments.
	Admit func(*request.Entry)
	// Calls are those that a real client has made, with their root filled in.
	Calls []*calls.Call
	// OtherProtocol is a revision of the era that the server may speak too.
	OtherProtocol string
	// Races has every slot raced, and not only one that reads and one that writes.
	Races bool
	// Earlier saves the guesses that have failed before.
	Earlier Earlier
	// Helpers is how many further processes may play probes beside the main one.
	Helpers int
	// Repeatable keeps the time that answers take from changing the order of work.
	Repeatable bool
	// Progress is told of each job before it runs.
	Progress func(Progress)
	// Escaped is told of the first probe that gets through each slot.
	Escaped func(entry record.Entry, slot, technique string)
}

// Progress says how far an audit has got.
type Progress struct {
	// Done counts the entry points that have met all their probes, of Total.
	Done, Total int
	Calls       int
	// Current is the entry point whose turn it is.
	Current record.Entry
}

// Scheduler runs the jobs of one pass.
type Scheduler struct {
	board  *board
	server Server
	// needs are those of the latest job. A job with the same ones needs no new process.
	needs sequence.Needs
	// unsettled is the earliest tier that has run since the server last settled, or noTier.
	unsettled Tier
	answers   map[*history][]answer

	// workers holds the main one and then its helpers. waiting holds those whose Sequences are
	// being played, the earliest first, and each is sent on answered when that is done.
	workers, waiting []*worker
	answered         chan *worker
}

// New returns a Scheduler that has played nothing yet. listing is the server's first.
func New(w *sequence.World, server Server, listing record.Listing, o Options) *Scheduler {
	s := &Scheduler{board: newBoard(w, o), server: server, unsettled: First, answers: map[*history][]answer{}}
	s.workers = []*worker{{}}
	s.answered = make(chan *worker)
	s.board.addListing(listing, nil)
	s.board.addInstructions(listing.Instructions)
	s.board.addCapturedResources()
	return s
}

// Run runs jobs until none is left, the next is of a later tier than through, or ctx ends.
func (s *Scheduler) Run(ctx context.Context, through Tier) {
	for {
		if ctx.Err() == nil {
			s.employMain(ctx, through)
			s.employHelpers(ctx, through)
		}
		if len(s.waiting) == 0 {
			return
		}
		s.finishOne()
	}
}

// employMain gives the main worker the most urgent job, if it has none.
func (s *Scheduler) employMain(ctx context.Context, through Tier) {
	for main := s.workers[0]; main.job == nil && ctx.Err() == nil; {
		next, progress := s.next()
		tier := noTier
		if next != nil {
			tier = next.head().tier
		}
		switch {
		case min(tier, Last) > through:
			return
		case s.mustSettleBefore(tier) && len(s.waiting) == 0:
			s.Settle()
		case s.mustSettleBefore(tier) || next == nil:
			return
		default:
			s.board.options.Progress(progress)
			s.needs = next.head().line.Needs
			s.start(ctx, main, next)
		}
	}
}

// mustSettleBefore reports whether the next job could change with what the running processes
// do after their answers.
func (s *Scheduler) mustSettleBefore(tier Tier) bool {
	return (tier >= Late && s.unsettled < Late) || (tier == noTier && s.unsettled != noTier)
}

// Settle ends the server's processes, and takes in what they did after their answers.
func (s *Scheduler) Settle() {
	s.unsettled = noTier
	s.needs = sequence.Needs{}
	s.board.addEnded(s.server.Settle())
}

// ScriptResult says how far the probes of a script got.
type ScriptResult struct {
	// Works is set when a control has succeeded. Refusal is the answer to the best one if none has.
	Works   bool
	Refusal string
	// Obstacle says why its probes were not all played, if so.
	Obstacle string
}

// RunScript drives an entry point that plays a script, in processes that meet these needs.
func (s *Scheduler) RunScript(ctx context.Context, e *request.Entry, needs sequence.Needs) ScriptResult {
	h := s.board.addHistory(e)
	h.home = needs
	s.Run(ctx, Afterwards)
	return ScriptResult{Works: h.works(), Refusal: h.refusal(), Obstacle: s.recorded(h).Obstacle}
}

// Entries returns every entry point that any listing has shown.
func (s *Scheduler) Entries() []*request.Entry { return s.board.Entries() }

// KindAt returns the JSON type of an entry point's argument, or "" if that is not known.
func (s *Scheduler) KindAt(entry record.Entry, path string) argschema.Kind {
	e := s.board.Find(entry)
	if e == nil {
		return ""
	}
	if best := s.board.historyOf[e].best(); best != nil && best.Call.Example == nil {
		// Errors may have told more than the listing did.
		return best.Call.Schema().KindAt(path)
	}
	return e.Schema.KindAt(path)
}

// NeedsApps reports whether a Sequence calls what only a client that declares MCP Apps is offered.
func (s *Scheduler) NeedsApps(played sequence.Sequence) bool { return s.board.needsApps(played) }

// AskerForRoots returns an entry point in whose control the server asked for roots, or "".
func (s *Scheduler) AskerForRoots() string {
	if i := slices.IndexFunc(s.board.histories, func(h *history) bool { return h.askedForRoots }); i >= 0 {
		return s.board.histories[i].Name
	}
	return ""
}

// Learned returns the values that were taken from answers.
func (s *Scheduler) Learned() []string { return s.board.hints.Learned() }
