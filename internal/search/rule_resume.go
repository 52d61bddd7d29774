package search

// resume goes on with each job that has used its slice. The job keeps the rest of its key, which
// says what it is for.
func resume(_ *board, h *history) (jobs []job) {
	for _, r := range h.results {
		if r.err != nil {
			continue
		}
		switch j := r.job.(type) {
		case *find:
			// A first search that has not got far enough to be in use yet may still do so.
			if r.paused != nil && (h.inUse(j) || !h.line(j.line).hasEnded()) {
				resumed := *j
				resumed.after, resumed.paused = r, r.paused
				resumed.tier = max(j.tier, tierAfter(j.played+r.controls))
				resumed.played += r.controls
				jobs = append(jobs, &resumed)
			}
		case *probing:
			if len(r.left) > 0 && h.inUse(j) {
				resumed := *j
				resumed.after, resumed.given = r, r.left
				jobs = append(jobs, &resumed)
			}
		}
	}
	return jobs
}

// tierAfter lets a search wait longer, the more controls it has played.
func tierAfter(controls int) Tier {
	const promising = 4 * controlsInJob
	if controls < promising {
		return Search
	}
	return Retry
}
