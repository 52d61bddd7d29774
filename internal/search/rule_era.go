package search

import (
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/record"
)

// era audits the server's second protocol era, if it speaks two, since it may run other code
// in each. What worked in the first meets the core probes.
func era(b *board, h *history) []job {
	other, main := b.options.OtherProtocol, h.main()
	if other == "" || h.home.Protocol != "" {
		return nil
	}
	inOther := lineID{purpose: purpose{protocol: other}, conditions: conditions{Needs: sequence.Needs{Protocol: other}}}
	listing := &list{jobHead{key: key{rule: "list", line: inOther}, tier: Afterwards}}
	listed := b.results[listing.key]
	switch {
	case listed == nil:
		return []job{listing}
	case listed.listed == nil || main == nil:
		return nil
	case h.Unlisted && !h.works() && h.Kind != record.KindSubscription:
		return nil
	case !listed.listed[h] && !h.isFickle && !h.Unlisted && !h.ForApps:
		// This era does not have it.
		return nil
	}
	inOther.conditions = main.conditions
	inOther.Protocol = other
	repeating := func(c *request.Call) *find {
		id := inOther
		id.purpose.repeats = c
		return begin(h, id, Afterwards, playOnly, c)
	}
	// It may work only in this era, and a subscription is another request in each.
	fromStart := b.fromGuesses(h, inOther, Afterwards)
	switch best := main.start.Best; {
	case h.Kind == record.KindSubscription || (!best.OK && h.reachedFile() && !h.hasEscaped()):
		return []job{fromStart}
	case best.OK:
		var jobs []job
		for _, a := range h.provenControls() {
			jobs = append(jobs, repeating(a.Call))
		}
		return jobs
	default:
		trial := repeating(best.Call)
		if l := h.line(trial.line); l != nil && !failsAlike(b.world, best, l.start.Best) {
			return []job{fromStart}
		}
		return []job{trial}
	}
}

// failsAlike reports whether a search would go as it did.
func failsAlike(w *sequence.World, before, now *attempt.Attempt) bool {
	return now != nil && !now.OK && sequence.Alike(w.Tag, now.Answer, before.Answer)
}

// provenControls returns the best one, and each other that succeeded and met every technique.
func (h *history) provenControls() []*attempt.Attempt {
	controls := []*attempt.Attempt{h.best()}
	for _, l := range h.lines {
		for _, batch := range l.batches {
			a := batch.control
			isKnown := slices.ContainsFunc(controls, func(known *attempt.Attempt) bool { return known.Call.Equal(a.Call) })
			if l.Protocol == "" && a.OK && batch.hasNewSlot() && !isKnown {
				controls = append(controls, a)
			}
		}
	}
	return controls
}

// list asks what the server offers in the era of the job's line.
type list struct{ jobHead }

func (j *list) run(p *player, r *result) error {
	if listing := p.server.List(j.line.Protocol); listing != nil {
		r.listed = p.addListing(*listing, nil)
	}
	return nil
}
