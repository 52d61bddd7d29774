package corpus

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/record"
)

// How many attempts in a row may bring nothing new.
const (
	firstPatience   = 48
	variantPatience = 12
	// Once a call succeeds, little is left to gain.
	workingPatience = 6
	maxAttempts     = 200
	maxInferences   = 16
)

// Search looks for a control that works, by changing one thing at a time. It
// goes on from whichever attempt got furthest into the files, or drew an error
// that is new.
type Search struct {
	knowledge *Knowledge
	moves     []move
	tried     map[string]bool
	errors    map[string]bool
	best      *attempt
	// bestFor holds each slot's best attempt, which need not be the best of all.
	bestFor map[string]*attempt
	// pinned is the fork that makes a variant what it is.
	pinned string
	// focus, if set, holds the only slots that are worth changing.
	focus                []string
	patience, stale      int
	limit, count, infers int
}

type move struct {
	make func() *Control
	// The least goes first.
	cost int
}

// Search begins to look for an entry point's first control.
func (k *Knowledge) Search(e *EntryPoint) *Search {
	return k.search(firstPatience, blank(e))
}

func blank(e *EntryPoint) *Control {
	return &Control{entry: e, with: map[string]bool{}, pick: map[string]int{}, slots: map[string]choice{}}
}

func (k *Knowledge) search(patience int, from ...*Control) *Search {
	s := &Search{knowledge: k, patience: patience, limit: maxAttempts, tried: map[string]bool{}, errors: map[string]bool{}, bestFor: map[string]*attempt{}}
	for _, c := range from {
		s.moves = append(s.moves, move{make: func() *Control { return c }})
	}
	return s
}

// Next returns the control to play next, or nil at the end of the search.
func (s *Search) Next() *Control {
	for len(s.moves) > 0 && s.stale < s.patience && s.count < s.limit {
		slices.SortStableFunc(s.moves, func(a, b move) int { return cmp.Compare(a.cost, b.cost) })
		c := s.moves[0].make()
		s.moves = s.moves[1:]
		slots := c.shape().slots
		for _, slot := range slots {
			if _, chosen := c.slots[slot.path]; !chosen {
				c.slots[slot.path] = s.knowledge.candidates(c, slot, slots, "")[0]
			}
		}
		if key := c.key(); !s.tried[key] {
			s.tried[key] = true
			return c
		}
	}
	return nil
}

// Works reports whether any attempt succeeded.
func (s *Search) Works() bool { return s.best != nil && s.best.ok }

// Best returns the control that got furthest, or nil if none was played.
func (s *Search) Best() *Control {
	if s.best == nil {
		return nil
	}
	return s.best.control
}

// Observe takes in what came of playing c. The play's marks must have been followed.
func (s *Search) Observe(c *Control, play *Play, o *Observation) {
	a := newAttempt(s.knowledge.world, c, play, o)
	s.count++
	s.stale++
	if e := c.entry; !a.ok && e.schemaless && s.infers < maxInferences && e.infer(o.Text) {
		s.infers++
		s.stale, s.moves, s.tried = 0, []move{{make: c.clone}}, map[string]bool{}
		s.best = cmp.Or(s.best, a)
		return
	}
	if a.ok && c.entry.schemaless { // its controls are shared from here on
		c.entry.schemaless = false
	}
	for slot := range a.marks {
		if rival := s.bestFor[slot]; (a.leads(slot) || a.marks[slot].Argument) &&
			(rival == nil || cmp.Or(a.worth(slot)-rival.worth(slot), a.score()-rival.score()) > 0) {
			s.bestFor[slot] = a
		}
	}
	better := s.best == nil || a.score() > s.best.score()
	complaint := s.gist(a)
	novel := !a.ok && !s.Works() && !s.errors[complaint]
	s.errors[complaint] = true
	if better && a.ok && !a.idle {
		s.knowledge.harvest(c.entry, o.Text)
		s.knowledge.remember(a)
		s.patience, s.moves = min(s.patience, workingPatience), slices.DeleteFunc(s.moves, func(m move) bool { return m.cost != 0 })
	}
	if better {
		s.best = a
	}
	if better || novel {
		s.stale = 0
		s.expand(a)
	}
}

var digits = regexp.MustCompile(`\d+`)

// gist returns an error without what was merely repeated from the request.
func (s *Search) gist(a *attempt) string {
	text := a.text
	for _, slot := range a.control.shape().slots {
		if value := a.values[slot.path]; len(value) > 1 {
			text = strings.ReplaceAll(text, value, "")
		}
	}
	return digits.ReplaceAllString(text, "")
}

func (s *Search) expand(a *attempt) {
	// Cost 0 is kept for the controls that a search begins with.
	base := -1000 - 10*a.score()
	add := func(cost int, f func() *Control) { s.moves = append(s.moves, move{f, base + min(cost, 900)}) }
	c, shape := a.control, a.control.shape()
	errorText := ""
	if !a.ok || a.idle {
		errorText = a.text
	}
	named := func(name string) bool {
		return strings.Contains(strings.Join(words(errorText[:min(len(errorText), 256)]), ""), strings.Join(words(name), ""))
	}
	for _, slot := range shape.slots {
		if a.satisfied(slot) || (s.focus != nil && !a.leads(slot.path)) {
			continue
		}
		held := c.slots[slot.path]
		for i, variant := range a.plantings(slot.path) {
			add(i, func() *Control { return c.holding(slot.path, variant) })
		}
		suspicion := 8
		switch value := a.values[slot.path]; {
		case a.marks[slot.path].Reach == record.ReachUsed && a.inside[slot.path]:
			suspicion = 5
		case (a.ok && !a.idle) || (len(value) > 1 && strings.Contains(errorText, value)) || named(slot.name):
			suspicion = 1
		}
		for i, candidate := range s.knowledge.candidates(c, slot, shape.slots, errorText) {
			// The place that was learnt holds for any object with the same spelling.
			if candidate.marked() && candidate.form == held.form && strings.HasSuffix(held.layout, placeholder(slot.path)+held.ending) {
				candidate.layout = strings.TrimSuffix(held.layout, held.ending) + strings.TrimSuffix(candidate.ending, "/")
			}
			add(suspicion+i*(1+suspicion/4), func() *Control { return c.holding(slot.path, candidate) })
		}
	}
	if a.ok || s.focus != nil {
		return
	}
	for _, f := range shape.forks {
		if f.path == s.pinned {
			continue
		}
		cost := 10
		if named(f.name) && f.name != "" {
			cost = 1
		}
		for i, turn := range f.turns(c) {
			add(cost+i, func() *Control { return turn })
		}
	}
	if c.entry.template {
		add(6, func() *Control {
			escaped := c.clone()
			escaped.escaped = !c.escaped
			return escaped
		})
	}
}

// plantings returns choices that put something where the server found nothing.
func (a *attempt) plantings(slot string) (found []choice) {
	held := a.control.slots[slot]
	if !a.leads(slot) {
		return nil
	}
	missed := a.missed[slot]
	for _, layout := range distinct(slices.Concat([]string{held.layout}, missed[:min(len(missed), 3)])) {
		for _, object := range []Object{held.object, ObjectFile, ObjectFolder} {
			if object != ObjectAbsent && !strings.Contains(layout, "bin/"+placeholder(slot)) { // a search of PATH
				found = append(found, choice{form: held.form, object: object, ending: held.ending, layout: layout})
			}
		}
	}
	return distinct(found)
}

// turns returns the controls that take a fork another way.
func (f fork) turns(c *Control) (found []*Control) {
	if f.options == 0 {
		turn := c.clone()
		turn.with[f.path] = true
		if f.schema.kind == kindBoolean && len(f.schema.hints) > 0 {
			turn.pick[f.path] = 1 // the default is what leaving it out has tried
		} else if f.schema.kind == kindBoolean {
			other := turn.clone()
			other.pick[f.path] = 1
			found = append(found, other)
		}
		return append(found, turn)
	}
	for i := range f.options {
		if i != c.pick[f.path] {
			turn := c.clone()
			turn.pick[f.path] = i
			found = append(found, turn)
		}
	}
	return found
}

// Wanted lists the slots that the user could fill to get a search further.
func (s *Search) Wanted() []string {
	if s.best == nil {
		return nil
	}
	var all, blamed []string
	a, shape := s.best, s.best.control.shape()
	for _, slot := range shape.slots {
		if a.marks[slot.path].Reach >= record.ReachLookedUp {
			continue
		}
		all = append(all, slot.path)
		if value := a.values[slot.path]; strings.Contains(strings.ToLower(a.text), strings.ToLower(slot.name)) || (value != "" && strings.Contains(a.text, value)) {
			blamed = append(blamed, slot.path)
		}
	}
	if len(blamed) > 0 {
		return blamed
	}
	return all
}
