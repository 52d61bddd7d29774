package search

import (
	"context"
	"iter"
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
)

// Jobs run side by side, each against a server process of its own. Only the waiting for
// answers overlaps: a job is a coroutine that yields each Sequence, so the board needs no lock.

// worker runs one job at a time.
type worker struct {
	// number is 0 for the worker that has the main process. The others are its helpers.
	number int
	// job is nil while it has none.
	job job
	// resume runs the job until it has a Sequence to play, and returns the function that does that.
	resume     func() (play func(), isRunning bool)
	isAnswered bool
	// followed is as much of the trail as its process has met.
	followed trail
	// hasRetired is set for a helper whose process would not start.
	hasRetired bool
}

// yielding is a Player that lets other jobs go on while it plays.
type yielding struct {
	sequence.Player
	yield func(play func()) bool
}

func (y yielding) Play(s sequence.Sequence) (seen *sequence.Observation, err error) {
	y.yield(func() { seen, err = y.Player.Play(s) })
	return seen, err
}

// start gives a worker a job, and runs that up to its first Sequence.
func (s *Scheduler) start(ctx context.Context, w *worker, j job) {
	head := j.head()
	s.unsettled = min(s.unsettled, head.tier)
	p := s.playerFor(w, head)
	w.job = j
	// The coroutine is always run to its end, so it need not be stopped.
	w.resume, _ = iter.Pull(func(yield func(func()) bool) {
		p.Player = yielding{p.Player, yield}
		r := &result{job: j, knew: s.board.knowledge}
		if !p.isHelper {
			w.catchUp(p)
		} else if !w.takeOver(p) {
			return
		}
		r.err = j.run(p, r)
		if ctx.Err() != nil {
			r.err = sequence.ErrInterrupted
		}
		s.board.add(r)
	})
	s.advance(w)
}

// advance runs a worker's job up to its next Sequence. It reports whether the job has ended instead.
func (s *Scheduler) advance(w *worker) (hasEnded bool) {
	play, isRunning := w.resume()
	if !isRunning {
		w.job = nil
		return true
	}
	w.isAnswered = false
	s.waiting = append(s.waiting, w)
	go func() {
		play()
		s.answered <- w
	}()
	return false
}

// finishOne returns when one of the running jobs has ended.
func (s *Scheduler) finishOne() {
	for len(s.waiting) > 0 {
		i := slices.IndexFunc(s.waiting, func(w *worker) bool { return w.isAnswered })
		// An audit that must repeat takes the answers in the order of the requests.
		if i < 0 || (i > 0 && s.board.options.Repeatable) {
			(<-s.answered).isAnswered = true
			continue
		}
		w := s.waiting[i]
		s.waiting = slices.Delete(s.waiting, i, i+1)
		if s.advance(w) {
			return
		}
	}
}

func (s *Scheduler) isRunning(j job) bool {
	return slices.ContainsFunc(s.waiting, func(w *worker) bool { return w.job.head().key == j.head().key })
}

func (s *Scheduler) isBusyWith(h *history) bool {
	return slices.ContainsFunc(s.waiting, func(w *worker) bool { return w.job.head().of == h })
}
