package search

import (
	"errors"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/control"
	"github.com/rootaudit/rootaudit/internal/search/request"
)

// find plays a slice of a search for a control.
type find struct {
	jobHead
	goal   control.Goal
	starts []*request.Call
	// paused, if set, is the search to go on with, which has played so many controls.
	paused *control.Search
	played int
	// parent, if set, is the attempt that the starts are variants of.
	parent *attempt.Attempt
	// revives, if set, is a control that the server is first brought to accept.
	revives *attempt.Attempt
	// choices, if set, stands for one start: the parent's call with these choices.
	choices *argschema.Selection

	// suspect, if set, has a path in the goal's slot. It is probed even if that reaches no file.
	suspect *request.Call
	// onlyInRoots is set when it deserves no probes unless the goal's slot leads into the roots.
	onlyInRoots bool
	// isForOthers is set when it is played only for what it leaves behind or shows. Only a new slot is probed.
	isForOthers bool
	// mustGetFurther is set when its line is of use only if it gets further than the one before.
	mustGetFurther bool
	// mustReach is set when a real client's value in the goal's slot was seen to lead to a file.
	mustReach bool
	// watchesCode is set when it is played to see which code runs.
	watchesCode bool
}

// begin returns the job that begins a line.
func begin(h *history, id lineID, tier Tier, goal control.Goal, start *request.Call) *find {
	return &find{jobHead: jobHead{key: key{rule: "begin", of: h, line: id}, tier: tier}, goal: goal, starts: []*request.Call{start}}
}

// playOnly is the goal of a search that changes nothing.
var playOnly = control.Goal{MaxMisses: missesInVariant}

// vary returns a job that plays starts as controls, as variants of parent, and goes on from them
// as far as goal allows. k need only tell it from the line's others.
func (l *line) vary(k key, tier Tier, parent *attempt.Attempt, goal control.Goal, starts ...*request.Call) *find {
	k.of, k.line = l.began.job.head().of, l.lineID
	goal.MaxMisses = missesInVariant
	if l.fruitless >= maxFruitless {
		goal.MaxMisses = missesOnceFutile
	}
	return &find{jobHead: jobHead{key: k, tier: tier}, goal: goal, starts: starts, parent: parent}
}

// about returns the goal of a search for the sake of one slot.
func about(slot string) control.Goal { return control.Goal{Moves: control.OnlyFiles, Slot: slot} }

func (j *find) run(p *player, r *result) error {
	if err := j.prepare(p, r); err != nil {
		return err
	}
	search := j.paused
	if search == nil {
		search = j.newSearch()
	}
	hasEnded, err := j.playSlice(p, search, r)
	r.found = search.Found()
	if !hasEnded {
		r.paused = search
		return err
	}
	// A variant that fails says nothing if the server has come to refuse its parent too.
	best := r.found.Best
	if best == nil || best.OK || len(r.found.Reached()) > 0 || j.parent == nil || !j.parent.OK || p.eachAlone {
		return nil
	}
	works, err := p.stillWorks(j.parent)
	r.isInDoubt = !works && err == nil
	return err
}

func (j *find) newSearch() *control.Search {
	goal := j.goal
	if j.of.isHopeless() {
		goal.Trial = trialInSearch
		if j.parent != nil {
			goal.Trial = max(trialInVariant, len(j.starts))
		}
	}
	if j.of.isExhausted() && j.parent != nil {
		goal.Moves = control.OnlySamples
	}
	if j.choices != nil {
		return control.New(goal, j.parent.Call.Choosing(*j.choices))
	}
	return control.New(goal, j.starts...)
}

func (j *find) prepare(p *player, r *result) (err error) {
	switch {
	case j.paused != nil:
	case j.revives != nil && !p.eachAlone && !p.ledger.Works(p.Session(), j.revives.Call.Number):
		_, err = p.revive(j.revives)
	case j.care == revived:
		_, err = p.revive(j.parent)
	case j.care == isolated:
		err = p.checkAlone(j.parent, r)
	}
	return err
}

// playSlice reports whether the search has ended.
func (j *find) playSlice(p *player, search *control.Search, r *result) (hasEnded bool, err error) {
	isHurried := j.tier == First
	for {
		c := search.Next(p.hints)
		isSecondTry := j.parent == nil && j.line.round > 0
		if c == nil || j.of.isAbsent || (isSecondTry && j.of.isExhausted()) {
			return true, nil
		}
		if r.controls >= controlsInJob || (isHurried && r.controls > 0 && j.of.took >= slowCall) {
			search.PutBack()
			return false, nil
		}
		r.controls++
		a, seen, err := p.try(c, manner{isHurried: isHurried, watchesCode: j.watchesCode || j.of.isInTheDark()})
		switch {
		case errors.Is(err, sequence.ErrLayout):
			r.unplayable = err
		case err != nil || seen.WasPutOff:
			search.PutBack()
			return false, err
		default:
			search.Observe(p.hints, a, seen.Text)
			p.addPairs(a.Pairs)
		}
	}
}
