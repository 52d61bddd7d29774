package search

import (
	"slices"

	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/search/control"
	"github.com/rootaudit/rootaudit/internal/search/english"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/internal/words"
)

const ruleKey = "key"

// truthValues are for a value that is declared as a string.
var truthValues = []string{"true", "false"}

// keysAndValues is for a general "set KEY VALUE", where a variant of one part alone sets little.
// It sends each key with each truth value.
func (l *line) keysAndValues(b *board) (jobs []job) {
	base, h := l.start.Best, l.began.job.head().of
	if !h.IsTool() || h.ReadOnly || base.TakesFiles() || !isMeantAsSetting(base.Call) {
		return nil
	}
	for _, slot := range base.Call.Slots() {
		if words.Has(slot.Name, english.Value...) && takesMarker(slot) {
			for _, text := range truthValues {
				k := key{rule: "truth value", slot: slot.Path, text: text}
				jobs = append(jobs, l.vary(k, Variants, nil, control.Goal{}, base.Call.With(slot.Path, request.Text(text))))
			}
		}
	}
	var planned []*request.Call
	for _, r := range l.searches {
		a := r.found.Best
		if a == nil || r.job.head().rule == ruleKey || !sendsTruthValue(a.Call) || slices.ContainsFunc(planned, a.Call.SetsTheSame) {
			continue
		}
		others := b.withOtherKeys(h, a.Call)
		planned = slices.Concat(planned, others, []*request.Call{a.Call})
		for i, c := range others {
			jobs = append(jobs, l.vary(key{rule: ruleKey, call: a.Call, number: i}, Variants, nil, control.Goal{}, c))
		}
	}
	return jobs
}

// sendsTruthValue reports whether a call has a boolean, or a string that stands for one.
func sendsTruthValue(c *request.Call) bool {
	isBoolean := func(choice argschema.Choice) bool {
		return choice.Kind == argschema.OneOfValues && choice.Schema.Kind == argschema.Boolean
	}
	spellsOne := func(slot argschema.Slot) bool {
		value := c.Values[slot.Path]
		return value.Kind == request.Literal && slices.Contains(truthValues, value.Text)
	}
	return slices.ContainsFunc(c.Shape().Choices, isBoolean) || slices.ContainsFunc(c.Slots(), spellsOne)
}

// withOtherKeys returns the call with each other word of its enums, and with each key that the server has named.
func (b *board) withOtherKeys(h *history, c *request.Call) (calls []*request.Call) {
	for _, choice := range c.Shape().Choices {
		if choice.Word != "" {
			for _, other := range choice.Alternatives(c.Choices()) {
				calls = append(calls, c.Choosing(other))
			}
		}
	}
	for _, slot := range c.Slots() {
		if words.Has(slot.Name, english.Value...) {
			continue
		}
		for _, key := range b.keysFor(h, slot) {
			if key != c.Values[slot.Path] {
				calls = append(calls, c.With(slot.Path, key))
			}
		}
	}
	return calls
}
