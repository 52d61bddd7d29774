package search

import (
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/record"
)

// trail keeps the processes that work side by side in one state. It holds the controls that have
// succeeded in any of them since the main one started.
type trail struct {
	main  *record.Session
	calls []trailCall
}

type trailCall struct {
	*request.Call
	playedIn *record.Session
}

// add takes in a control. One that uses a file is taken in once, since most plays only enclose probes,
// and so is only the first of a tool that just reads. Any other may be a switch, for which the order matters.
func (t *trail) add(c *request.Call, seen *sequence.Observation, isInMain bool) {
	if isInMain && t.main != seen.Session {
		*t = trail{main: seen.Session}
	}
	isRepeat := func(known trailCall) bool {
		return known.Number == c.Number || (known.Entry == c.Entry && c.Entry.ReadOnly)
	}
	if seen.OK() && (!seen.Main.ReachedPath() || !slices.ContainsFunc(t.calls, isRepeat)) {
		t.calls = append(t.calls, trailCall{c, seen.Session})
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
	if h != nil && !h.cannotPass() && !p.eachAlone && p.Session() != nil && p.Session() == p.trail.main {
		_ = w.follow(p) // The job meets the same failure, and records it.
	}
}
