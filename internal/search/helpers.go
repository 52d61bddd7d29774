package search

import (
	"context"
	"errors"
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
)

// This file says which jobs a helper may take. The searches and the core probes stay in the main
// process, since what one call leaves there for another may be what shows a fault. Only where
// each call gets a new process anyway does that not matter.

// jobsForEachHelper is how many jobs must wait, to pay for the start of one more process.
const jobsForEachHelper = 4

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
		next := s.bidOf(h, through).job
		isInCore := func(j job) bool { return j != nil && j.head().of == h && j.head().tier <= Core }
		switch {
		case next == nil || h.needsMainProcess || h.isFickle:
		case startsItsOwnProcesses(next):
			if !s.isBusyWith(h) {
				jobs = append(jobs, next)
			}
		case isInCore(next) || isInCore(s.workers[0].job):
			// An escape among those spares most of the other probes.
		case h.keepsOrder():
			jobs = append(jobs, lists.Filter([]job{next}, needsOnlyItsControl)...)
		default:
			jobs = append(jobs, lists.Filter(s.waitingJobs(h, through), needsOnlyItsControl)...)
		}
	}
	slices.SortStableFunc(jobs, s.compareJobs)
	return jobs
}

// keepsOrder reports whether an entry point's jobs must run one after another. After an escape,
// their order decides which probes are spared. And each search builds on the one before it.
func (h *history) keepsOrder() bool { return h.hasEscaped() || h.worksOnce }

// waitingJobs returns an entry point's jobs up to a tier that are wanted, and not under way.
func (s *Scheduler) waitingJobs(h *history, through Tier) (jobs []job) {
	for i, rule := range rules {
		if rule.from <= through {
			jobs = append(jobs, s.wanted(h, i)...)
		}
	}
	return slices.DeleteFunc(jobs, func(j job) bool { return j.head().tier > through || s.isRunning(j) })
}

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

// getReady reports whether a helper's job can run in that helper's process. If not, it needs what
// other calls have left in the main one, where the job is then still wanted.
func (w *worker) getReady(p *player) bool {
	if p.eachAlone {
		return true
	}
	if !w.hasCaughtUp {
		w.hasCaughtUp = true
		p.catchUp()
	}
	control := controlOf(w.job)
	if p.ledger.Works(p.Session(), control.Call.Number) {
		return true
	}
	works, err := p.stillWorks(control)
	if !works {
		w.job.head().of.needsMainProcess = true
	}
	w.hasRetired = err != nil && p.Session() == nil && !errors.Is(err, errSilent)
	return works
}

// catchUp brings a helper's process near the state of the main one, with a call of each tool that may change it.
func (p *player) catchUp() {
	for _, h := range p.histories {
		if !h.IsTool() || h.ReadOnly || h.Deletes || h.home != p.Needs || h.isSlow() || !h.works() {
			continue
		}
		if _, _, err := p.play(h.Entry, h.best().Call.AsSupport(p.world)); err != nil && p.Session() == nil {
			return
		}
	}
}
