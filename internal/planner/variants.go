package planner

import (
	"path"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/sequence"
	"github.com/rootaudit/rootaudit/internal/technique"
	"github.com/rootaudit/rootaudit/internal/words"
)

// addVariants plans the requests that differ from an attempt's in one thing that has
// not been varied yet.
func (p *Plan) addVariants(a *attempt) {
	shape := a.control.shape()
	for _, slot := range shape.Slots {
		plan := p.slot(slot.Path)
		if !plan.retried && (a.ok || slot.Given != nil) {
			p.retry(a, slot)
		}
		plan.retried = true
	}
	if a.ok {
		for _, list := range shape.Lists {
			p.addSecondItem(a, list)
		}
		p.leaveSample(a)
	}
	// Optional strings go first, since the base may grow by them.
	mayBeSlot := func(c argschema.Choice) bool { return c.Kind == argschema.Optional && len(c.Schema.Values) == 0 }
	slices.SortStableFunc(shape.Choices, func(x, y argschema.Choice) int { return compareBools(mayBeSlot(y), mayBeSlot(x)) })
	for _, choice := range shape.Choices {
		p.addAlternatives(a, choice)
	}
}

func (p *Plan) addAlternatives(a *attempt, choice argschema.Choice) {
	// The search has tried each value already if no call succeeded.
	if !p.choices.add(choice.ChoiceKey) || (!a.ok && choice.Kind == argschema.OneOfValues) {
		return
	}
	if choice.Schema.Kind == argschema.Boolean {
		// Including an optional boolean tries both of its values.
		p.choices.add(argschema.ChoiceKey{Path: choice.Path, Kind: argschema.OneOfValues})
	}
	followsBase := a == p.base
	for i := range choice.Alternatives(a.control.selection) {
		p.pending = append(p.pending, func() *Search {
			from := a.control
			if followsBase {
				from = p.base.control
			}
			search := p.planner.search(missesInVariant, from.selecting(choice.Alternatives(from.selection)[i]))
			search.pinned = &choice.ChoiceKey
			return search
		})
	}
}

// addSecondItem lengthens a list of paths, since a server may check only the first.
func (p *Plan) addSecondItem(a *attempt, list string) {
	first, second := list+argschema.FirstItem, list+argschema.SecondItem
	if !a.slot(first).reachedPath() || !p.lists.add(list) {
		return
	}
	held := a.control.contents[first]
	held.seenAt = pathPattern(strings.ReplaceAll(string(held.seenAt), placeholder(first), placeholder(second)))
	longer := a.control.holding(second, held)
	longer.selection = longer.selection.Including(second)
	p.pending = append(p.pending, func() *Search { return p.planner.once(longer, second) })
}

// leaveSample has a tool create something under a name that others will guess.
func (p *Plan) leaveSample(a *attempt) {
	if p.leftSample || !words.Has(a.control.entry.Name, "create", "add", "new", "save", "store", "put", "register") {
		return
	}
	p.leftSample = true
	c := a.control.clone()
	for slot, result := range a.results {
		if result.Marker != "" && !result.reachedPath() {
			c.contents[slot] = text(sequence.SampleWord)
		}
	}
	p.pending = append(p.pending, func() *Search { return p.planner.once(c, "") })
}

// retry tries a slot as what it has not been yet.
func (p *Plan) retry(a *attempt, slot argschema.Slot) {
	held := a.control.contents[slot.Path]
	reached := a.slot(slot.Path).reachedPath()
	var others []content
	switch {
	case held.kind == sameAs:
	case !reached:
		others = a.asPath(slot)
	case held.endsInValue(slot.Path) && held.object != sequence.Absent && len(a.control.below(p.planner.world, slot.Path)) == 0:
		others = []content{held.otherObject()}
	}
	var starts []*Control
	for _, other := range others {
		if other != held {
			starts = append(starts, a.control.holding(slot.Path, other))
		}
	}
	if len(starts) == 0 {
		return
	}
	p.pending = append(p.pending, func() *Search {
		if reached {
			return p.planner.once(starts[0], slot.Path)
		}
		search := p.planner.search(missesInVariant, starts...)
		search.focus = &slot.Path
		return search
	})
}

// asPath returns markers for a slot that has led nowhere: a bare one, an absolute
// path and a URI.
func (a *attempt) asPath(slot argschema.Slot) []content {
	sample := content{object: sequence.File, ending: plainEnding}
	if a.listedFolder {
		// A walk would find any file that is there, whatever the slot holds.
		sample.object = sequence.Absent
	}
	if slot.Given != nil && simpleEnding.MatchString(path.Ext(*slot.Given)) {
		// The user knows which type it takes.
		sample.ending = path.Ext(*slot.Given)
	}
	absolute, uri := sample, sample
	absolute.spelling = technique.Absolute
	uri.spelling = technique.FileURI
	return []content{{}, absolute, uri}
}

// otherObject returns a folder for a file, and a file for a folder.
func (c content) otherObject() content {
	other := content{spelling: c.spelling, object: sequence.File, ending: plainEnding}
	if c.object == sequence.File {
		other.object = sequence.Folder
		other.ending = ""
	}
	other.seenAt = c.seenWithEnding(other.ending)
	return other
}
