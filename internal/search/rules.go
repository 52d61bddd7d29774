package search

// A rule returns the jobs that an entry point deserves, given the evidence. It changes
// nothing. It is asked again whenever the evidence changes, and may return jobs that have run.
type rule struct {
	jobs func(b *board, h *history) []job
	// from is the earliest tier of its jobs. It is not asked while earlier work is wanted.
	from Tier
	// readsOthers is set if it looks at other entry points than the one that it is asked about.
	readsOthers bool
}

// rules holds them all. Among an entry point's jobs of one tier, those of an earlier rule go first.
var rules = []rule{
	{jobs: confirm, from: Plainest},
	{jobs: resume, from: Plainest},
	{jobs: core, from: Plainest},
	{jobs: first, from: Captured},
	{jobs: stored, from: Search},
	{jobs: suspect, from: Search},
	{jobs: again, from: Search, readsOthers: true},
	{jobs: variants, from: Variants},
	{jobs: shifted, from: Variants},
	{jobs: modes, from: Retry},
	{jobs: sourceWords, from: Retry},
	{jobs: otherAnswers, from: Retry},
	{jobs: places, from: Rest},
	{jobs: rest, from: Rest},
	{jobs: rewrites, from: Rest},
	{jobs: syntax, from: Rest},
	{jobs: late, from: Late},
	{jobs: idle, from: Late},
	{jobs: alone, from: Afterwards},
	{jobs: apart, from: Afterwards, readsOthers: true},
	{jobs: fixed, from: Afterwards, readsOthers: true},
	{jobs: settings, from: Afterwards, readsOthers: true},
	{jobs: waking, from: Afterwards, readsOthers: true},
	{jobs: pairs, from: Afterwards, readsOthers: true},
	{jobs: widens, from: Afterwards, readsOthers: true},
	{jobs: era, from: Afterwards},
	{jobs: races, from: Last, readsOthers: true},
}
