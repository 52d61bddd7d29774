package search

import (
	"errors"
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/record"
)

// maxRewrites is how many of the paths that one odd name became are probed.
const maxRewrites = 4

// rewrites sends odd names through each path slot that has held so far. Where the server makes
// another path of one, it probes that. A flag or a setting may switch a rewrite on, or move it
// behind the check, and change no system call. So until the verdict is settled, each call that sends
// anything else gets them too.
func rewrites(_ *board, h *history) (jobs []job) {
	for _, l := range h.lines {
		if s := l.purpose.setting; s != nil && l.repeatsCore() && !isMeantAsSetting(s) {
			continue
		}
		served := map[string][]*request.Call{}
		for n, batch := range l.batches {
			for _, t := range batch.targets {
				a := batch.control
				isPlainPath := t.kind == technique.PathSlot && t.blind == nil && a.Call.Values[t.slot].Template == nil
				isOtherCall := t.isNew || (!h.hasEscaped() && !slices.ContainsFunc(served[t.slot], a.Call.DiffersOnlyInPaths))
				if !isPlainPath || !isOtherCall || !a.GotToFile(t.slot) || h.escapes[t.slot] != nil {
					continue
				}
				served[t.slot] = append(served[t.slot], a.Call)
				k := key{rule: "rewrites", of: h, line: l.lineID, slot: t.slot, number: n}
				jobs = append(jobs, &oddNames{jobHead{key: k, tier: max(Rest, batch.foundIn)}, a})
			}
		}
	}
	return jobs
}

// oddNames plays a control with odd names in the slot of its key.
type oddNames struct {
	jobHead
	control *attempt.Attempt
}

// fate is what became of an odd name.
type fate int

const (
	// turnedDown is for a name that led nowhere, or less far than the control's.
	turnedDown fate = iota
	kept
	rewritten
)

// errNoMoreNames ends the job early: a probe got through, or the server died of a name.
var errNoMoreNames = errors.New("no more odd names are needed")

func (j *oddNames) run(p *player, r *result) error {
	if !p.eachAlone && j.control.OK && !p.ledger.Works(p.Session(), j.control.Call.Number) {
		if _, err := p.revive(j.control); err != nil {
			return err
		}
	}
	if err := j.sendAll(p, r); !errors.Is(err, errNoMoreNames) {
		return err
	}
	return nil
}

// sendAll sends the oddities of each group together, and then one at a time where one may have hidden another.
func (j *oddNames) sendAll(p *player, r *result) error {
	for queue := j.parted(j.groups()); len(queue) > 0; queue = queue[1:] {
		group := queue[0]
		became, err := j.send(p, r, technique.Combined(group...))
		switch {
		case err != nil:
			return err
		case became == kept:
			r.keptOddities = append(r.keptOddities, group...)
		case len(group) > 1:
			queue = slices.AppendSeq(queue, slices.Chunk(group, 1))
		}
	}
	return nil
}

// groups returns the oddities that can share a name.
func (j *oddNames) groups() [][]technique.Oddity {
	groups := [][]technique.Oddity{technique.InName, technique.InMissingName}
	if j.takesRelativePaths() {
		groups[1] = append(slices.Clone(groups[1]), technique.Mention)
		groups = append(groups, []technique.Oddity{technique.Quoted})
	}
	return slices.AppendSeq(groups, slices.Chunk(technique.SuggestedBy(j.description()), 1))
}

// parted takes out of each group the oddities that the slot has never kept, to be sent alone.
// Until it has kept any, nothing is known of it, and the groups stay whole.
func (j *oddNames) parted(groups [][]technique.Oddity) (parts [][]technique.Oddity) {
	known := j.of.keptOddities[j.slot]
	if len(known) == 0 {
		return groups
	}
	for _, group := range groups {
		var together []technique.Oddity
		for _, odd := range group {
			if slices.Contains(known, odd) {
				together = append(together, odd)
			} else {
				parts = append(parts, []technique.Oddity{odd})
			}
		}
		if len(together) > 0 {
			parts = append(parts, together)
		}
	}
	return parts
}

// takesRelativePaths reports whether a value with a sign before it could pass the slot's check.
func (j *oddNames) takesRelativePaths() bool {
	return j.of.anyAttempt(func(a *attempt.Attempt) bool {
		return a.Call.Values[j.slot].Spelling.IsRelative() && a.GotToFile(j.slot)
	})
}

func (j *oddNames) description() string {
	text := j.control.Call.Entry.Description
	for _, slot := range j.control.Call.Slots() {
		if slot.Path == j.slot {
			text += " " + slot.Schema.Description
		}
	}
	return text
}

// aim returns the draft of a call whose first step has this number, and its aim with an odd name.
func (j *oddNames) aim(w *sequence.World, c *request.Call, first int, odd technique.Oddity) (*request.Draft, *technique.Aim) {
	d := c.Draft(w, first)
	aim := d.Aim(j.slot)
	aim.Odd = odd
	return d, aim
}

// send plays one odd name, and probes what it became.
func (j *oddNames) send(p *player, r *result, odd technique.Oddity) (fate, error) {
	// It has a number of its own, so that its failure is not held against the control.
	p.controls++
	call := *j.control.Call
	call.Number = p.controls
	d, aim := j.aim(p.world, &call, 1, odd)
	planned := d.OddControl(j.slot, aim)
	planned.MainStep().Patience = p.patience
	seen, _, err := p.play(call.Entry, planned)
	switch {
	case errors.Is(err, sequence.ErrLayout):
		return turnedDown, nil
	case err != nil:
		return turnedDown, err
	case seen.Status == record.StatusUnanswered && odd.IsMissing:
		return turnedDown, errNoMoreNames
	}
	var paths []string
	for _, access := range seen.Accesses {
		paths = append(paths, access.Path)
	}
	_, aim = j.aim(p.world, &call, seen.First, odd)
	files, wasKept := aim.Rewrites(paths)
	// The path that is used comes after those that are checked.
	for _, file := range slices.Backward(files[max(0, len(files)-maxRewrites):]) {
		if err := j.probe(p, r, odd, sequence.RenumberText(file, p.world.Tag, 1-seen.First)); err != nil {
			return rewritten, err
		}
	}
	switch {
	case len(files) > 0:
		return rewritten, nil
	case wasKept && (odd.IsMissing || seen.OK() == j.control.OK):
		return kept, nil
	default:
		return turnedDown, nil
	}
}

// probe aims at a decoy by way of the path that an odd name became.
func (j *oddNames) probe(p *player, r *result, odd technique.Oddity, file string) error {
	d, aim := j.aim(p.world, j.control.Call, 1, odd)
	aim.File = file
	for _, next := range inCore(d.Probes(j.slot, technique.RewrittenSlot, aim, false)) {
		if err := p.playProbe(j.of, next, r); err != nil {
			return err
		}
	}
	if j.of.escapes[j.slot] != nil {
		return errNoMoreNames
	}
	return nil
}
