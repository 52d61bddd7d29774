package planner

import (
	"slices"

	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/values"
	"github.com/rootaudit/rootaudit/internal/words"
)

// A call may need several things to exist, such as both ends of a relation, and its
// error need not say which is missing. No change to one slot then gets any further.

// borrowing returns controls in which every slot that led nowhere holds what an
// earlier call was given. In the first they all share one call. In the second each
// has a call of its own.
func (p *Planner) borrowing(a *attempt, lender *Control) []*Control {
	shared, apart := a.control.clone(), a.control.clone()
	borrowed := 0
	for _, slot := range a.control.slots() {
		if slot.Given != nil || slot.Number != "" || a.slot(slot.Path).reachedAnything() || takesPath(slot) {
			continue
		}
		if from := lender.slotToLend(slot); from != "" {
			shared.contents[slot.Path] = content{kind: sentBefore, source: lender, text: from}
			apart.contents[slot.Path] = content{kind: sentBefore, source: p.twin(lender, borrowed), text: from}
			borrowed++
		}
	}
	if borrowed < 2 {
		return nil
	}
	return []*Control{shared, apart}
}

// slotToLend returns the slot with the same name, or else the one that names what
// the control creates. It returns "" if there is neither.
func (c *Control) slotToLend(to argschema.Slot) string {
	slots := c.slots()
	i := slices.IndexFunc(slots, func(slot argschema.Slot) bool { return slot.Name == to.Name })
	if i < 0 && !words.Has(to.Name, proseWords...) {
		i = slices.IndexFunc(slots, func(slot argschema.Slot) bool { return values.NamesThing(slot.Name) })
	}
	if i < 0 {
		return ""
	}
	return slots[i].Path
}

// twin returns the nth copy of a control, which is played as a call of its own. The
// copies are kept, so that two controls with the same one are equal.
func (p *Planner) twin(c *Control, n int) *Control {
	for len(p.twins[c]) <= n {
		p.twins[c] = append(p.twins[c], c.clone())
	}
	return p.twins[c][n]
}
