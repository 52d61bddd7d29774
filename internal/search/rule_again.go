package search

import (
	"slices"

	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/control"
	"github.com/rootaudit/rootaudit/internal/search/english"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/internal/words"
)

// again is for an entry point that does not work, or touches no file. It may need a value that
// another has given since, a call that must come first, or a root with no links in it.
func again(b *board, h *history) (jobs []job) {
	for _, l := range h.lines {
		switch {
		case l != h.mainIn(l.purpose.protocol) || !l.hasEnded():
		case !l.start.Works():
			jobs = append(jobs, searchAgain(b, h, l.purpose.protocol)...)
		case h.IsTool() && l.patience == 0 && (!l.start.Best.TouchedAnything() || len(h.leftovers) > 0):
			jobs = append(jobs, afterOthers(b, h, l)...)
		}
	}
	return jobs
}

// searchAgain begins anew from guesses, for as long as there is something new to guess with.
func searchAgain(b *board, h *history, protocol string) []job {
	rounds := slices.DeleteFunc(slices.Clone(h.allLines), func(l *line) bool { return l.purpose != purpose{protocol: protocol} })
	if len(rounds) == 0 || len(rounds) >= maxSearches || h.isExhausted() || (h.Unlisted && len(h.leftovers) == 0) {
		return nil
	}
	latest := rounds[len(rounds)-1]
	knew := latest.began.knew
	hasNews := knew.controls < b.knowledge.controls || (len(rounds) == 2 && knew.values < b.knowledge.values)
	if !latest.hasEnded() || (len(rounds) > 1 && !hasNews) {
		return nil
	}
	id := latest.lineID
	id.round++
	id.noStandingLinks = true
	j := b.fromGuesses(h, id, Retry)
	if best := latest.start.Best; best != nil {
		// Errors may have added to the schema.
		j.starts[0] = j.starts[0].Reshaped(best.Call.Schema(), argschema.Selection{})
	}
	j.goal.Moves = append(slices.Clip(j.goal.Moves), control.EarlierCall(b.setupsFor(h)))
	for _, earlier := range rounds[1:] {
		j.goal.Futile = append(j.goal.Futile, earlier.start.Futile...)
	}
	if len(rounds) == 1 {
		j.tier = Search
		j.goal.MaxMisses = missesWithSetups
	}
	return []job{j}
}

// afterOthers plays a control again once the others have run, and after each call that it may
// need. It may then have values to list, or a stored path to use.
func afterOthers(b *board, h *history, l *line) (jobs []job) {
	c := l.start.Best.Call
	id := l.lineID
	for round, tier := range []Tier{Search, Retry} {
		id.after, id.round = h.Entry, round
		jobs = append(jobs, begin(h, id, tier, playOnly, c))
	}
	return append(jobs, afterEachSetup(b, h, l, Search)...)
}

// afterEachSetup begins a line for each call that the control may need before it.
func afterEachSetup(b *board, h *history, l *line, tier Tier) (jobs []job) {
	c := l.start.Best.Call
	id := l.lineID
	for _, setup := range b.setupsFor(h) {
		if !slices.Contains(c.Before, setup) {
			id.after, id.round = setup.Entry, 0
			jobs = append(jobs, begin(h, id, tier, playOnly, c.After(setup)))
		}
	}
	return jobs
}

// setupsFor returns the calls that may have to come before an entry point's: those that it was
// seen to need, and then those that create or unlock something, the ones first that share a word
// with its name or its error. One that does not work is also tried after the tools that take the
// same things as it does, and after the switches.
func (b *board) setupsFor(h *history) []*request.Call {
	hints := words.Of(h.Name + " " + h.refusal())
	isStuck := !h.works() || !h.best().Worked()
	var related, alike, unrelated, switches []*request.Call
	for _, other := range b.histories {
		switch {
		case other == h || !other.IsTool() || !other.works():
		case other.Deletes && (!isStuck || !words.Has(h.Name, english.Restoring...)):
		case unlocks(other.Entry) && words.Has(other.Name, hints...), other.Deletes:
			related = append(related, other.best().Call)
		case isStuck && mayPrepare(other, h):
			alike = append(alike, other.best().Call)
		case unlocks(other.Entry):
			unrelated = append(unrelated, other.best().Call)
		case isStuck && other.isSwitch() && other.Schema.NeedsNothing():
			switches = append(switches, other.best().Call)
		}
	}
	alike = alike[:min(len(alike), maxAlike)]
	setups := slices.DeleteFunc(slices.Concat(h.leftovers, related, alike, unrelated, switches), func(c *request.Call) bool { return c.Depth() >= request.MaxDepth })
	return setups[:min(len(setups), maxSetups)]
}

// mayPrepare reports whether a tool changes something that another then takes: a thing by the
// same argument, or a file that the other has read and not understood.
func mayPrepare(first, then *history) bool {
	own, its := then.best(), first.best()
	if own == nil || first.ReadOnly || english.OnlyTells(first.Name) {
		return false
	}
	if own.Any(func(s *attempt.Slot) bool { return s.Read }) && its.Any(func(s *attempt.Slot) bool { return s.Wrote }) {
		return true
	}
	return slices.ContainsFunc(its.Call.Slots(), func(slot argschema.Slot) bool {
		isSame := func(other argschema.Slot) bool { return other.Name == slot.Name }
		return !english.TakesPath(slot) && !words.Has(slot.Name, english.Prose...) && slices.ContainsFunc(own.Call.Slots(), isSame)
	})
}
