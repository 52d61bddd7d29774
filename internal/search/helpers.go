package search

import (
	"context"
	"slices"

	"github.com/rootaudit/rootaudit/internal/search/attempt"
)

// This file says which jobs a helper may take. Every search stays in the main process, since
// what one call leaves there for another is part of what is searched for.

// jobsForEachHelper is how many jobs must wait, to pay for the start of one more process.
const jobsForEachHelper = 4

// portableControl returns the control of a job that needs nothing else of its process, or nil.
func portableControl(j job) (control *attempt.Attempt) {
	switch j := j.(type) {
	case *probing:
		control = j.batch.control
	case *oddNames:
		control = j.control
	}
	head := j.head()
	isUsual := head.line.conditions == conditions{noStandingLinks: head.line.noStandingLinks}
	if control == nil || !control.OK || !isUsual || head.care != 0 {
		return nil
	}
	return control
}

// portableJobs returns those that wait for a helper, the most urgent first.
func (s *Scheduler) portableJobs(through Tier) (jobs []job) {
	// The core probes must meet whatever state a switch has left.
	from := Core
	if slices.ContainsFunc(s.board.histories, (*history).isSwitch) {
		from = Search
	}
	for _, h := range s.board.histories {
		if h.Skipped || h.isGivenUp() || h.needsMainProcess || h.worksOnce || h.isFickle {
			continue
		}
		own := s.waitingJobs(h, min(through, Rest))
		// An early escape spares most of the later probes.
		isEarly := func(j job) bool { return j.head().tier <= Core }
		awaitsEarly := slices.ContainsFunc(own, isEarly) || slices.ContainsFunc(s.waiting, func(w *worker) bool { return w.job.head().of == h && isEarly(w.job) })
		for _, j := range own {
			if j.head().tier >= from && (isEarly(j) || !awaitsEarly) && portableControl(j) != nil {
				jobs = append(jobs, j)
			}
		}
	}
	slices.SortStableFunc(jobs, s.compareJobs)
	return jobs
}

// waitingJobs returns an entry point's jobs up to a tier that are wanted, and not under way.
func (s *Scheduler) waitingJobs(h *history, through Tier) (jobs []job) {
	for i, rule := range rules {
		if rule.from > through {
			continue
		}
		for _, j := range s.wanted(h, i) {
			if j.head().tier <= through && !s.isRunning(j) {
				jobs = append(jobs, j)
			}
		}
	}
	return jobs
}

// employHelpers gives a job to each helper that has none, and takes on another if enough are left.
func (s *Scheduler) employHelpers(ctx context.Context, through Tier) {
	for n := 1; n <= s.board.options.Helpers && n <= len(s.workers); n++ {
		if n < len(s.workers) && s.workers[n].hasRetired {
			continue
		}
		for n == len(s.workers) || s.workers[n].job == nil {
			jobs := s.portableJobs(through)
			if len(jobs) == 0 || (n == len(s.workers) && len(jobs) < jobsForEachHelper) {
				return
			}
			if n == len(s.workers) {
				s.workers = append(s.workers, &worker{number: n})
			}
			s.start(ctx, s.workers[n], jobs[0])
		}
	}
}
