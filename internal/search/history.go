package search

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/order"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/request"
)

// history is what the board holds about one entry point.
type history struct {
	*request.Entry
	// home is the kind of process in which it is listed.
	home sequence.Needs
	// namesPath is set when a required argument is said to take a path.
	namesPath bool
	// unlock holds the calls after which it first appeared. isFickle is set once a listing has lacked it.
	unlock   []*request.Call
	isFickle bool
	// isAbsent is set for a guessed tool that the server turns out not to have.
	isAbsent bool
	// isFromCode is set for one that only the server's code names, until a call of it has run code of its own.
	isFromCode bool
	replies    replies
	web        web

	results []*result
	// allLines holds every line that was begun, and lines the best for each purpose.
	allLines, lines []*line
	// version grows with each change.
	version int

	// wasStuck is set if an earlier audit got nowhere with it.
	wasStuck bool
	// leftovers holds the calls of others whose values turned up in its own.
	leftovers []*request.Call
	// pairs holds calls of its own, each with another that uses what it stored.
	pairs []*attempt.Pair
	// settings holds calls of its own that may change how other entry points behave.
	settings []*attempt.Attempt
	escapes  map[string]*provenEscape
	// keptOddities holds, for each slot, those that a call has passed on as they were sent.
	keptOddities map[string][]technique.Oddity
	// listedArea is set if a probe made it list a decoy area, as a tool does that suggests other names.
	listedArea bool
	// refusedPatterns holds the slots in which a pattern for everything drew an error.
	refusedPatterns []string
	// usedStandingLink says of each control that succeeded whether it followed one.
	usedStandingLink         []bool
	askedForRoots, worksOnce bool
	// needsMainProcess is set once a control of its own has failed in a helper's.
	needsMainProcess bool

	calls   int
	callsIn [noTier]int
	took    time.Duration
	// silence is the cost of its unanswered calls. failures says why jobs could not be done.
	silence  int
	failures []error
}

func (h *history) add(r *result) {
	h.version++
	h.results = append(h.results, r)
	h.worksOnce = h.worksOnce || r.worksOnce
	head := r.job.head()
	if len(r.keptOddities) > 0 {
		h.keptOddities[head.slot] = lists.AppendNew(h.keptOddities[head.slot], r.keptOddities...)
	}
	// An entry point that only a call in the first era makes appear is not in the second.
	isElsewhere := head.line.repeatsCore() && head.line.Protocol != h.home.Protocol && errors.Is(r.err, sequence.ErrNotListed)
	if r.err != nil && !head.isOptional && !isElsewhere && !errors.Is(r.err, sequence.ErrInterrupted) {
		h.failures = append(h.failures, r.err)
	}
	if l := h.line(head.line); l != nil && errors.Is(r.err, errControlStopped) {
		l.hasStopped = true
	}
	if search, ok := r.job.(*find); ok && !r.isInDoubt {
		h.addSearch(search, r)
	}
}

func (h *history) addSearch(search *find, r *result) {
	l := h.line(search.line)
	if l == nil {
		l = newLine(search.line)
		h.allLines = append(h.allLines, l)
	}
	l.add(search, r)
	if r.paused == nil && r.found.Best != nil && !l.repeatsCore() {
		h.noteSetting(r.found.Best, search.goal.Keep)
	}
	h.lines = nil
	for _, l := range h.allLines {
		i := slices.IndexFunc(h.lines, func(rival *line) bool { return rival.purpose == l.purpose })
		switch {
		case l.start.Best == nil:
		case i < 0:
			h.lines = append(h.lines, l)
		case l.replaces(h.lines[i]):
			h.lines[i] = l
		}
	}
}

// line returns the line with this id, or nil if none was begun.
func (h *history) line(id lineID) *line {
	for _, l := range h.allLines {
		if l.lineID == id {
			return l
		}
	}
	return nil
}

// inUse reports whether a job is of a line that no other has replaced, or of none.
func (h *history) inUse(j job) bool {
	l := h.line(j.head().line)
	return l == nil || slices.Contains(h.lines, l)
}

// main returns the line that has got furthest where the entry point is at home, or nil.
func (h *history) main() *line { return h.mainIn(h.home.Protocol) }

func (h *history) mainIn(protocol string) *line {
	return h.mainAmong(func(l *line) bool { return l.purpose.protocol == protocol })
}

func (h *history) mainAmong(counts func(*line) bool) (main *line) {
	for _, l := range h.lines {
		if counts(l) && !l.repeatsCore() && (main == nil || compareStarts(l.start.Best, main.start.Best) > 0) {
			main = l
		}
	}
	return main
}

func compareStarts(a, b *attempt.Attempt) int {
	return cmp.Or(
		order.Bools(a.Worked(), b.Worked()),
		// If none works, what a real call was answered says more than what a guess was.
		order.Bools(!a.OK && a.Call.Example != nil, !b.OK && b.Call.Example != nil),
		order.Bools(a.UsedRoot, b.UsedRoot),
		order.Bools(a.Any((*attempt.Slot).ReachedPath), b.Any((*attempt.Slot).ReachedPath)),
	)
}

// best returns the control that the main line starts from, or nil.
func (h *history) best() *attempt.Attempt {
	if main := h.main(); main != nil {
		return main.start.Best
	}
	return nil
}

// works reports whether a first control has succeeded.
func (h *history) works() bool { return h.best() != nil && h.best().OK }

// refusal returns the answer to the control that got furthest, if that was an error.
func (h *history) refusal() string {
	if best := h.best(); best != nil {
		return best.ErrorText()
	}
	return ""
}

// reachedFile reports whether any slot was seen to lead to a file or a child.
func (h *history) reachedFile() bool {
	return h.anyAttempt(func(a *attempt.Attempt) bool { return a.Any((*attempt.Slot).ReachedAnything) })
}

func (h *history) isSlow() bool { return h.calls > 0 && h.took >= time.Duration(h.calls)*slowCall }

var (
	errSilent       = errors.New("too many calls went unanswered")
	errStillAtWork  = errors.New("the server was still at work on its calls when the wait for that ended, so not every probe was followed")
	errManyVariants = fmt.Errorf("its request has over %d variants, and the rest were not tried", maxVariants)
	errManyControls = fmt.Errorf("its search was ended after %d controls, and the rest of its variants were not tried", maxControls)
	errManyFixed    = fmt.Errorf("only %d of the files that calls use and no request names were replaced by a link", maxFixedFiles)
	errManyCaptured = fmt.Errorf("it has over %d different captured calls, and the rest were not played", maxCaptured)
)

// isGivenUp reports whether the entry point is called no more. One control that stops working
// is not enough for that, since the probes of the others may still find an escape.
func (h *history) isGivenUp() bool {
	isLasting := func(err error) bool { return !errors.Is(err, errControlStopped) }
	return h.isAbsent || h.silence >= maxSilence || len(h.failures) >= maxFailures || slices.ContainsFunc(h.failures, isLasting)
}

// boundOn returns the bound that keeps a job from running, or nil.
func (h *history) boundOn(j job) error {
	switch j := j.(type) {
	case *prepare:
		if j.number >= maxCaptured {
			return errManyCaptured
		}
	case *linkFixed:
		if j.isOwed && j.earlier >= maxFixedFiles {
			return errManyFixed
		}
	case *find:
		l := h.line(j.line)
		if l != nil && l.controls >= maxControls {
			return errManyControls
		}
		if l != nil && len(l.searches)-l.inModes > maxVariants {
			return errManyVariants
		}
	}
	return nil
}
