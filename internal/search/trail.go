package search

import (
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/record"
)

// trail keeps the processes that work side by side in one state. It holds the controls that may
// have changed the state of any of them, since the main one started.
type trail struct {
	main  *record.Session
	calls []trailCall
}

type trailCall struct {
	*request.Call
	playedIn  *record.Session
	succeeded bool
}

// add takes in a control, unless one that is there stands for it.
func (t *trail) add(c *request.Call, seen *sequence.Observation, isInMain bool) {
	if isInMain && t.main != seen.Session {
		*t = trail{main: seen.Session}
	}
	standsForIt := func(known trailCall) bool {
		switch {
		case known.Entry != c.Entry:
			return false
		case !seen.OK():
			// A call may set a flag and then fail. Most failures are guesses that differ only in their
			// texts, so one call stands for all with the same flags and optional arguments.
			return known.Choices().Equal(c.Choices())
		case seen.Main.ReachedPath():
			// Most of these only enclose probes, or name another file.
			return known.succeeded && known.DiffersOnlyInPaths(c)
		default:
			// It may be a switch, for which the order matters.
			return false
		}
	}
	if !slices.ContainsFunc(t.calls, standsForIt) {
		t.calls = append(t.calls, trailCall{Call: c, playedIn: seen.Session, succeeded: seen.OK()})
	}
}

// follow plays the calls of the trail that a worker's process has missed.
func (w *worker) follow(p *player) error {
	current := p.trail
	if w.followed.main != current.main {
		w.followed = trail{}
		if p.isHelper {
			p.Restart()
		}
	}
	missed := current.calls[len(w.followed.calls):]
	w.followed = current
	for _, c := range missed {
		if c.playedIn == p.Session() {
			continue
		}
		if _, _, err := p.play(c.Entry, c.AsSupport(p.world)); err != nil && p.Session() == nil {
			return err
		}
	}
	return nil
}

// catchUp has the main process follow its helpers, before a job that a verdict may rest on.
func (w *worker) catchUp(p *player) {
	h := w.job.head().of
	if h != nil && !h.isAllButSettled() && !p.eachAlone && p.Session() != nil && p.Session() == p.trail.main {
		_ = w.follow(p) // The job meets the same failure, and records it.
	}
}
