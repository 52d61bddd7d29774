package search

import (
	"context"
	"errors"
	"slices"

	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
)

// This file says which jobs a helper may take. The searches and the core probes stay in the main
// process, since what one call leaves there for another may be what shows a fault.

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
	for _, h := range s.board.histories {
		if h.Skipped || h.isGivenUp() || h.needsMainProcess || h.worksOnce || h.isFickle {
			continue
		}
		waiting := s.waitingJobs(h, min(through, Rest))
		// The core probes go first, since an escape spares most of the others.
		isCore := func(j job) bool { return j != nil && j.head().of == h && j.head().tier <= Core }
		if isCore(s.workers[0].job) || slices.ContainsFunc(waiting, isCore) {
			continue
		}
		jobs = append(jobs, lists.Filter(waiting, func(j job) bool { return portableControl(j) != nil })...)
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

// worksInHelper reports whether the control of a helper's job works in that helper's process. If
// not, it needs what other calls have left in the main one, where the job is then still wanted.
func (s *Scheduler) worksInHelper(w *worker, p *player) bool {
	if !w.hasBegun {
		w.hasBegun = true
		p.catchUp()
	}
	control := portableControl(w.job)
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
