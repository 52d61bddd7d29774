package search

import (
	"cmp"
	"slices"
	"time"

	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/order"
	"github.com/rootaudit/rootaudit/internal/search/request"
)

// This file picks the next job. It knows no rule by name.

// answer is what a rule last said about an entry point, without the jobs that have run.
type answer struct {
	jobs    []job
	version int
	knew    knowledge
	isKnown bool
}

// wanted returns the jobs that a rule wants for an entry point, the most urgent first.
func (s *Scheduler) wanted(h *history, i int) []job {
	if s.answers[h] == nil {
		s.answers[h] = make([]answer, len(rules))
	}
	b, last := s.board, &s.answers[h][i]
	if last.isKnown && last.version == h.version && (!rules[i].readsOthers || last.knew == b.knowledge) {
		return last.jobs
	}
	jobs := slices.DeleteFunc(rules[i].jobs(b, h), func(j job) bool {
		// A script is played as the user wrote it, and under no other conditions.
		return b.results[j.head().key] != nil || (h.IsScript() && j.head().tier >= Late)
	})
	slices.SortStableFunc(jobs, func(x, y job) int { return cmp.Compare(x.head().tier, y.head().tier) })
	*last = answer{jobs: jobs, version: h.version, knew: b.knowledge, isKnown: true}
	return jobs
}

// wantedThrough returns the jobs up to a tier that any rule wants for an entry point.
func (s *Scheduler) wantedThrough(h *history, through Tier) (jobs []job) {
	for i, rule := range rules {
		if rule.from <= through {
			jobs = append(jobs, s.wanted(h, i)...)
		}
	}
	return slices.DeleteFunc(jobs, func(j job) bool { return j.head().tier > through })
}

// bid is an entry point's most urgent job.
type bid struct {
	job
	of *history
	// rivals counts its jobs of the same tier.
	rivals int
}

// bidOf returns a bid without a job if none up to a tier is wanted that can start now.
func (s *Scheduler) bidOf(h *history, through Tier) (best bid) {
	best.of = h
	if h.Skipped || h.isGivenUp() || (h.keepsOrder() && s.isBusyWith(h)) {
		return best
	}
	for i, rule := range rules {
		if through < rule.from || (best.job != nil && best.head().tier < rule.from) {
			continue
		}
		for _, j := range s.wanted(h, i) {
			switch {
			case j.head().tier > through || h.boundOn(j) != nil || s.isRunning(j):
			case best.job == nil || j.head().tier < best.head().tier:
				best.job, best.rivals = j, 1
			case j.head().tier == best.head().tier:
				best.rivals++
				if s.compareJobs(j, best.job) < 0 {
					best.job = j
				}
			}
		}
	}
	return best
}

// lane is the quick entry points or the slow ones.
type lane struct {
	best bid
	took time.Duration
	// done counts those that have met all their probes.
	done int
}

func (s *Scheduler) laneOf(histories []*history) (l lane) {
	consider := func(offer bid) {
		if offer.job != nil && (l.best.job == nil || s.compare(offer, l.best) < 0) {
			l.best = offer
		}
	}
	for _, h := range histories {
		offer := s.bidOf(h, Rest)
		consider(offer)
		l.took += h.took
		if offer.job == nil && h.isCounted() && !s.isBusyWith(h) {
			l.done++
		}
	}
	if l.best.job == nil {
		// The later rules look at every entry point, so they are not asked before their time.
		for _, h := range histories {
			consider(s.bidOf(h, Last))
		}
	}
	return l
}

// isCounted reports whether the user is told of the entry point's progress.
func (h *history) isCounted() bool { return !h.Skipped && !h.Unlisted && !h.IsScript() }

// next returns the job to run now, or nil.
func (s *Scheduler) next() (job, Progress) {
	all := s.board.histories
	quick := s.laneOf(lists.Filter(all, func(h *history) bool { return !h.isSlow() }))
	slow := s.laneOf(lists.Filter(all, (*history).isSlow))
	progress := Progress{Calls: s.board.calls, Done: quick.done + slow.done, Total: len(lists.Filter(all, (*history).isCounted))}
	chosen := quick.best
	if slow.best.job != nil && (chosen.job == nil || slow.goesBefore(quick)) {
		chosen = slow.best
	}
	if chosen.job != nil {
		progress.Current = chosen.of.Entry.Entry
	}
	return chosen.job, progress
}

// goesBefore lets the slow entry points wait until the quick ones have met their core probes.
// From then on each lane gets half of the time.
func (slow lane) goesBefore(quick lane) bool {
	slowTier, quickTier := slow.best.head().tier, quick.best.head().tier
	if quickTier <= Core {
		return slowTier <= Plainest && slowTier < quickTier
	}
	return slowTier <= Plainest || slow.took < quick.took
}

func (s *Scheduler) compareJobs(a, b job) int {
	x, y := a.head(), b.head()
	return cmp.Or(
		cmp.Compare(x.tier, y.tier),
		cmp.Compare(x.rank, y.rank),
		order.Bools(x.line.Needs != s.needs, y.line.Needs != s.needs),
	)
}

// compare is negative if a is the more urgent. The entry points that delete go last in each tier.
func (s *Scheduler) compare(a, b bid) int {
	if urgency := cmp.Or(s.compareJobs(a.job, b.job), order.Bools(a.of.Deletes, b.of.Deletes)); urgency != 0 {
		return urgency
	}
	tier := a.head().tier
	if tier == Rest {
		return cmp.Compare(a.rivals, b.rivals)
	}
	// Once some have proved slow, those that are said to take a path wait for no others.
	isHurried := s.board.slowEntries >= manySlow
	return cmp.Or(
		cmp.Compare(a.of.callsIn[tier], b.of.callsIn[tier]),
		order.Bools(isHurried && !a.of.namesPath, isHurried && !b.of.namesPath),
		cmp.Compare(turnOf(a.of.Entry), turnOf(b.of.Entry)),
	)
}

// turnOf orders entry points that are alike otherwise. Those that need no arguments list values
// for the others, and what is created must not be deleted before it is used.
func turnOf(e *request.Entry) int {
	const listing, creating, using, deleting = 0, 1, 2, 3
	switch {
	case e.Deletes:
		return deleting
	case e.Schema.NeedsNothing():
		return listing
	case e.Creates:
		return creating
	default:
		return using
	}
}
