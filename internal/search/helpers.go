package search

import (
	"context"
	"errors"
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/record"
)

// This file says which jobs a helper may take. What one call leaves in a process for another may
// be what shows a fault. So the searches and the core probes stay in the main process, and a helper
// follows its calls and never gets ahead of it. None of that matters where each call gets a new process.

// jobsForEachHelper is how many jobs must wait, to pay for the start of one more process.
const jobsForEachHelper = 3

// employHelpers gives a job to each helper that has none, and takes on more while that pays.
func (s *Scheduler) employHelpers(ctx context.Context, through Tier) {
	isFree := func(w *worker) bool { return w.number > 0 && w.job == nil && !w.hasRetired }
	for {
		i := slices.IndexFunc(s.workers, isFree)
		if i < 0 && len(s.workers) > s.board.options.Helpers {
			return
		}
		jobs := s.jobsForHelpers(min(through, Rest))
		if i < 0 && (len(jobs) >= jobsForEachHelper || slices.ContainsFunc(jobs, startsItsOwnProcesses)) {
			i = len(s.workers)
			s.workers = append(s.workers, &worker{number: i})
		}
		if i < 0 || len(jobs) == 0 {
			return
		}
		s.start(ctx, s.workers[i], jobs[0])
	}
}

// jobsForHelpers returns those that one could start now, the most urgent first.
func (s *Scheduler) jobsForHelpers(through Tier) (jobs []job) {
	for _, h := range s.board.histories {
		jobs = append(jobs, s.jobsToShare(h, through)...)
	}
	slices.SortStableFunc(jobs, s.compareJobs)
	return jobs
}

func (s *Scheduler) jobsToShare(h *history, through Tier) []job {
	next, main := s.bidOf(h, through).job, s.workers[0].job
	if next == nil || h.needsMainProcess || h.isFickle {
		return nil
	}
	if startsItsOwnProcesses(next) {
		return []job{next}
	}
	if main == nil || min(next.head().tier, main.head().tier) <= Core {
		return nil
	}
	jobs := []job{next}
	if !h.keepsOrder() {
		jobs = s.wantedThrough(h, min(through, main.head().tier))
	}
	return lists.Filter(jobs, func(j job) bool {
		return j.head().tier <= main.head().tier && needsOnlyItsControl(j) && !s.isRunning(j)
	})
}

// keepsOrder reports whether an entry point's jobs must run one after another. After an escape,
// their order decides which probes are spared. And each search builds on the one before it.
func (h *history) keepsOrder() bool { return h.hasEscaped() || h.worksOnce }

// startsItsOwnProcesses reports whether each Sequence of a job meets a new one of the usual kind.
func startsItsOwnProcesses(j job) bool {
	return j.head().of.worksOnce && j.head().line.Needs == sequence.Needs{}
}

// needsOnlyItsControl reports whether a job can run in any usual process in which its control works.
func needsOnlyItsControl(j job) bool {
	head, control := j.head(), controlOf(j)
	isUsual := head.line.conditions == conditions{noStandingLinks: head.line.noStandingLinks}
	return control != nil && control.OK && isUsual && head.care == 0
}

// controlOf returns that of a job which only plays probes, or nil.
func controlOf(j job) *attempt.Attempt {
	switch j := j.(type) {
	case *probing:
		return j.batch.control
	case *oddNames:
		return j.control
	default:
		return nil
	}
}

// trail is the controls that have succeeded in one main process, and may have changed its state.
type trail struct {
	session *record.Session
	calls   []*request.Call
}

// addToTrail takes in a control that was played in the main process. One that uses a file is taken in
// once, since most plays only enclose probes, and of a tool that only reads so is just its first. Any
// other may be a switch, for which the order matters.
func (b *board) addToTrail(c *request.Call, seen *sequence.Observation) {
	if b.trail.session != seen.Session {
		b.trail = trail{session: seen.Session}
	}
	isRepeat := func(known *request.Call) bool {
		return known.Number == c.Number || (known.Entry == c.Entry && c.Entry.ReadOnly)
	}
	if seen.OK() && (!seen.Main.ReachedPath() || !slices.ContainsFunc(b.trail.calls, isRepeat)) {
		b.trail.calls = append(b.trail.calls, c)
	}
}

// follow brings a helper's process to the state of the main one.
func (w *worker) follow(p *player) error {
	current := p.trail
	if w.followed.session != current.session {
		p.Restart()
		w.followed = trail{}
	}
	missed := current.calls[len(w.followed.calls):]
	w.followed = current
	for _, c := range missed {
		if _, _, err := p.play(c.Entry, c.AsSupport(p.world)); err != nil && p.Session() == nil {
			return err
		}
	}
	return nil
}

// takeOver plays what a helper's job needs first, and reports whether its control then works. If
// not, that is left to the main process, with the entry point's other jobs.
func (w *worker) takeOver(p *player) (works bool) {
	if p.eachAlone {
		return true
	}
	control := controlOf(w.job)
	err := w.follow(p)
	works = p.ledger.Works(p.Session(), control.Call.Number)
	if !works && err == nil {
		works, err = p.stillWorks(control)
	}
	if !works {
		w.job.head().of.needsMainProcess = true
	}
	w.hasRetired = err != nil && p.Session() == nil && !errors.Is(err, errSilent)
	return works
}
