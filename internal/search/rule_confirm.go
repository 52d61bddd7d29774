package search

import "github.com/rootaudit/rootaudit/record"

// confirm repeats, with more care, what was played while its control had stopped working.
func confirm(b *board, h *history) (jobs []job) {
	if l := h.main(); l != nil && l.hasStopped && l.after == nil {
		// Its control has used up what some other call left behind, so that call must come first each time.
		jobs = afterEachSetup(b, h, l, Plainest)
	}
	for _, r := range h.results {
		head := r.job.head()
		if r.err != nil || head.care == isolated || !h.inUse(r.job) {
			continue
		}
		tier, moreCare := max(head.tier, Core), head.care+1
		switch j := r.job.(type) {
		case *find:
			if r.isInDoubt {
				again := *j
				again.after, again.tier, again.care = r, tier, moreCare
				again.paused, again.played = nil, 0
				jobs = append(jobs, &again)
			}
		case *probing:
			// One escape settles the verdict, so the refusals need no proof.
			if probes := b.unconfirmed(j, r); len(probes) > 0 && !h.hasEscaped() {
				k := key{rule: "confirm", of: h, line: head.line, after: r}
				jobs = append(jobs, &probing{jobHead: jobHead{key: k, tier: tier, care: moreCare}, batch: j.batch, given: probes})
			}
		}
	}
	return jobs
}

// unconfirmed returns the probes of a job that were refused, and do not count.
func (b *board) unconfirmed(j *probing, r *result) (probes []probe) {
	for _, played := range r.played {
		isSettled := played.step.Outcome == record.OutcomeEscaped || played.step.Answer.Status == record.StatusUnanswered
		if !isSettled && needsControl(j.batch.control, played.probe) && !b.ledger.Counts(played.step) {
			probes = append(probes, played.probe)
		}
	}
	return probes
}
