package search

import (
	"context"
	"errors"
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
)

// This file says which jobs a helper may take. What one call leaves in a process for another may be
// what shows a fault. So while an entry point could still pass, its searches and core probes stay in
// the main process, and no helper gets ahead of that. None of this matters where each call gets a new process.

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
		mayLeaveMain := h.isAllButSettled() || workingControlOf(j) != nil
		return mayLeaveMain && needsUsualProcess(j) && j.head().tier <= main.head().tier && !s.isRunning(j)
	})
}

// isAllButSettled reports whether it has escaped, or is likely to stay not exercised. If it comes to
// work after all, its jobs are the main process's again.
func (h *history) isAllButSettled() bool { return h.hasEscaped() || h.isHopeless() }

// keepsOrder reports whether an entry point's jobs must run one after another. After an escape,
// their order decides which probes are spared. And each search builds on the one before it.
func (h *history) keepsOrder() bool { return h.isAllButSettled() || h.worksOnce }

// startsItsOwnProcesses reports whether each Sequence of a job meets a new one of the usual kind.
func startsItsOwnProcesses(j job) bool {
	return j.head().of.worksOnce && j.head().line.Needs == sequence.Needs{}
}

func needsUsualProcess(j job) bool {
	head := j.head()
	return head.line.conditions == conditions{noStandingLinks: head.line.noStandingLinks} && head.care == 0
}

// workingControlOf returns that of a job which only plays probes, if it succeeded, or else nil.
func workingControlOf(j job) (control *attempt.Attempt) {
	switch j := j.(type) {
	case *probing:
		control = j.batch.control
	case *oddNames:
		control = j.control
	}
	if control == nil || !control.OK {
		return nil
	}
	return control
}

// takeOver plays what a helper's job needs first, and reports whether it can go on. If not,
// the job is left to the main process, with the entry point's others.
func (w *worker) takeOver(p *player) (works bool) {
	if p.eachAlone {
		return true
	}
	err := w.follow(p)
	works = err == nil
	if control := workingControlOf(w.job); works && control != nil && !p.ledger.Works(p.Session(), control.Call.Number) {
		works, err = p.stillWorks(control)
	}
	if !works {
		w.job.head().of.needsMainProcess = true
	}
	w.hasRetired = err != nil && p.Session() == nil && !errors.Is(err, errSilent)
	return works
}
