package search

import (
	"slices"

	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/captured"
	"github.com/rootaudit/rootaudit/internal/search/control"
	"github.com/rootaudit/rootaudit/internal/search/request"
)

// first searches for a control: once from guesses, and once from each captured call.
func first(b *board, h *history) (jobs []job) {
	for _, each := range b.preparations(h) {
		jobs = append(jobs, each)
		if r := b.results[each.key]; r != nil && r.prepared != nil {
			jobs = append(jobs, fromCaptured(h, r.prepared)...)
		}
	}
	return append(jobs, b.fromGuesses(h, h.homeLine(), First))
}

// homeLine returns the id of the entry point's first line.
func (h *history) homeLine() lineID {
	return lineID{purpose: purpose{protocol: h.home.Protocol}, conditions: conditions{Needs: h.home}}
}

// fromGuesses begins a line with the likeliest guess in each slot. That comes after the calls
// that a captured one needs, or it might work only by what those have left behind. If it fails,
// the next guess is what got furthest in the earlier audit.
func (b *board) fromGuesses(h *history, id lineID, tier Tier) *find {
	guess := request.NewCall(h.Entry)
	for _, r := range h.results {
		if r.prepared != nil && len(guess.Before) == 0 {
			guess.Before = r.prepared.Start.Before
		}
	}
	recalled := control.KnownCall(func() *request.Call { return b.recalled(h) })
	goal := control.Goal{Moves: append(slices.Clip(control.AnyChange), recalled), MaxMisses: missesAtFirst}
	return begin(h, id, tier, goal, guess)
}

// fromCaptured first changes nothing but the call's paths, since any other value may choose the
// code that runs. That line is probed even if a freer one has to follow it.
func fromCaptured(h *history, prepared *captured.Prepared) []job {
	faithful := h.homeLine()
	faithful.purpose.example = prepared.Start.Example
	free, afresh := faithful, faithful
	free.purpose.isFree = true
	afresh.eachAlone = true
	onlyPaths := control.Goal{Moves: control.OnlyPaths, MaxMisses: missesInVariant}
	anyChange := control.Goal{Moves: control.AnyChange, MaxMisses: missesInVariant}

	jobs := []job{begin(h, faithful, First, onlyPaths, prepared.Start)}
	if h.hasFailed(faithful) {
		jobs = append(jobs, begin(h, free, First, anyChange, prepared.Start))
	}
	if h.hasFailed(free) && prepared.WorksAsWritten {
		// It, or a call that it needs, makes something that cannot be made twice.
		jobs = append(jobs, begin(h, afresh, Search, onlyPaths, prepared.Start))
	}
	return jobs
}

// hasFailed reports whether a line's first search has ended with no call that succeeds.
func (h *history) hasFailed(id lineID) bool {
	l := h.line(id)
	return l != nil && l.hasEnded() && !l.start.Works()
}

// prepare finds out which earlier calls and files a captured call needs.
type prepare struct {
	jobHead
	call *captured.Call
}

// preparations returns a job for each captured call that the entry point's audit starts from.
func (b *board) preparations(h *history) (jobs []*prepare) {
	if h.IsScript() {
		return nil
	}
	distinct := b.captured.Distinct(h.Entry)
	// One beyond the bound is enough to show that work is left.
	for i, call := range distinct[:min(len(distinct), maxCaptured+1)] {
		if fitted := b.captured.Fit(call); fitted != nil {
			k := key{rule: "prepare", of: h, line: h.homeLine(), number: i}
			jobs = append(jobs, &prepare{jobHead{key: k, tier: Captured, rank: -fitted.Number}, fitted})
		}
	}
	return jobs
}

func (j *prepare) run(p *player, r *result) error {
	r.prepared = p.captured.Prepare(j.call, trier{p}, !p.isDisturbed)
	p.addPairs(r.prepared.Pairs)
	return nil
}

// trier is a player as package captured wants it.
type trier struct{ *player }

func (t trier) Try(c *request.Call) *attempt.Attempt {
	a, _, _ := t.try(t.hints.Fill(c), manner{}) // The searches meet the same obstacle, and record it.
	return a
}
