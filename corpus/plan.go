package corpus

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// maxVariants bounds how many forms of one entry point's request are tried.
const maxVariants = 400

// Plan works through one entry point. From a first control it derives variants
// that each differ in one thing, and gives the probes that each deserves.
type Plan struct {
	knowledge *Knowledge
	// base is what variants start from. It keeps the optional slots that were
	// found to lead to files, so that each flag is tried with them.
	base    *attempt
	pending []func() *Search
	seen    map[string]bool
	count   int
}

// Plan returns the plan for the entry point that first searched.
func (k *Knowledge) Plan(first *Search) *Plan {
	return &Plan{knowledge: k, base: first.best, seen: map[string]bool{}}
}

// Next returns the search for the next variant, or nil.
func (p *Plan) Next() *Search {
	if len(p.pending) == 0 || p.count >= maxVariants {
		return nil
	}
	next := p.pending[0]
	p.pending = p.pending[1:]
	p.count++
	return next()
}

// Err says, once Next has returned nil, whether any variant was left out.
func (p *Plan) Err() error {
	if len(p.pending) > 0 {
		return fmt.Errorf("its request has over %d variants, and the rest were not tried", maxVariants)
	}
	return nil
}

func (p *Plan) first(key string) bool {
	seen := p.seen[key]
	p.seen[key] = true
	return !seen
}

// Probes returns the probes for a finished search, and notes the variants that
// it brings to light. A slot meets every technique once, and the main ones again
// in each variant.
func (p *Plan) Probes(s *Search) []Probe {
	if s.best == nil {
		return nil
	}
	var probes []Probe
	news := false
	for _, slot := range slices.Sorted(maps.Keys(s.bestFor)) {
		a := s.bestFor[slot]
		if s.best.worth(slot) >= a.worth(slot) && (s.best.leads(slot) || s.best.marks[slot].Argument) {
			a = s.best
		}
		fresh := a.leads(slot) && (p.first("files "+slot) || (a.ok && p.first("working "+slot)))
		p.seen["working "+slot] = p.seen["working "+slot] || (a.ok && a.leads(slot))
		if news = news || fresh; fresh || (a.leads(slot) && a.ok && (s.focus == nil || slices.Contains(s.focus, slot))) {
			probes = append(probes, pathProbes(p.knowledge.world, a.control, slot, fresh)...)
		}
		for _, layout := range a.derived[slot] {
			if a.ok && p.first("derived "+layout) {
				probes = append(probes, derivedProbe(a.control, slot, layout))
			}
		}
		if m := a.marks[slot]; m.Argument && p.first("child "+slot) {
			probes = append(probes, childProbes(a.control, m)...)
		}
	}
	if a := s.best; p.first("walk") || a.walks || news {
		probes = append(probes, walks(a)...)
	}
	if s.best.ok || p.count == 0 {
		if news && s.best.ok && s.focus == nil && maps.Equal(s.best.control.pick, p.base.control.pick) {
			p.base = s.best
		}
		p.branch(s.best)
	}
	return probes
}

func (p *Plan) branch(a *attempt) {
	k, shape := p.knowledge, a.control.shape()
	for _, slot := range shape.slots {
		if p.first("slot "+slot.path) && (a.ok || slot.given != nil) {
			p.retry(a, slot)
		}
	}
	for _, list := range shape.lists {
		if first := list + "[0]"; a.ok && a.leads(first) && p.first("list "+list) { // it may check only that one
			longer := a.control.clone()
			second := longer.slots[first]
			second.layout = strings.ReplaceAll(second.layout, placeholder(first), placeholder(list+secondItem))
			longer.with[list+secondItem], longer.slots[list+secondItem] = true, second
			p.pending = append(p.pending, func() *Search { return k.once(longer, list+secondItem) })
		}
	}
	if a.ok && mentions(a.control.entry.Name, "create", "add", "new", "save", "store", "put", "register") && p.first("sample") {
		p.leaveSample(a)
	}
	// Optional strings go first, since the base may grow by them.
	forks := slices.Clone(shape.forks)
	order := func(f fork) int {
		if f.options == 0 && len(f.schema.values) == 0 {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(forks, func(x, y fork) int { return cmp.Compare(order(x), order(y)) })
	for _, f := range forks {
		if !p.first("fork "+f.path+strings.Repeat("=", min(f.options, 1))) || (!a.ok && f.options != 0 && !strings.HasSuffix(f.path, "|")) {
			continue
		}
		p.seen["fork "+f.path+"="] = p.seen["fork "+f.path+"="] || f.schema.kind == kindBoolean
		fromBase := a == p.base
		for i := range f.turns(a.control) {
			p.pending = append(p.pending, func() *Search {
				from := a
				if fromBase {
					from = p.base
				}
				search := k.search(variantPatience, f.turns(from.control)[i])
				search.pinned = f.path
				return search
			})
		}
	}
}

// leaveSample has a tool create something under a name that others will guess.
func (p *Plan) leaveSample(a *attempt) {
	c := a.control.clone()
	for slot := range a.marks {
		if !a.leads(slot) {
			c.slots[slot] = choice{form: literal, text: sampleWord}
		}
	}
	p.pending = append(p.pending, func() *Search { return p.knowledge.once(c, "") })
}

// once returns a search that plays c and nothing else, for the sake of one slot.
func (k *Knowledge) once(c *Control, slot string) *Search {
	search := k.search(1, c)
	search.focus, search.limit = []string{slot}, 1
	return search
}

// retry tries a slot as what it has not been yet: a marker, if it held other
// text; a path, if it led nowhere; a folder, if it led to a file, or the reverse.
func (p *Plan) retry(a *attempt, s slot) {
	held := a.control.slots[s.path]
	var others []choice
	switch swapped := held; {
	case held.form == sameAs:
	case !a.leads(s.path):
		object := ObjectFile
		if a.walks { // it would find any file that is there, whatever the slot holds
			object = ObjectAbsent
		}
		ending := fileTypes[0].ending
		if s.given != nil && simpleEnding.MatchString(path.Ext(*s.given)) { // the user knows which it takes
			ending = path.Ext(*s.given)
		}
		others = []choice{{}, {form: absolute, object: object, ending: ending}, {form: fileURI, object: object, ending: ending}}
	case !strings.HasSuffix(held.layout, placeholder(s.path)+held.ending) || held.object == ObjectAbsent:
	case len(a.control.through(p.knowledge.world, s.path)) > 1: // the folder of another slot
	default:
		swapped.layout = strings.TrimSuffix(held.layout, held.ending)
		if swapped.object, swapped.ending = ObjectFolder, ""; held.object != ObjectFile {
			swapped.object, swapped.ending = ObjectFile, fileTypes[0].ending
			swapped.layout += swapped.ending
		}
		others = []choice{swapped}
	}
	var from []*Control
	for _, other := range others {
		if other != held {
			from = append(from, a.control.holding(s.path, other))
		}
	}
	if len(from) == 0 {
		return
	}
	p.pending = append(p.pending, func() *Search {
		search := p.knowledge.search(variantPatience, from...)
		if search.focus = []string{s.path}; a.leads(s.path) {
			search.limit = 1
		}
		return search
	})
}
