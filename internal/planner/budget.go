package planner

import "fmt"

// An entry point's searches share a budget. Only the calls that teach nothing are
// paid from it, and there is a limit on all of them together.
const (
	maxFruitless = 150
	maxControls  = 1500
)

var errOverBudget = fmt.Errorf("its search was ended after %d controls, and the rest of its variants were not tried", maxControls)

type budget struct {
	controls, fruitless int
	// answers holds those that it has had, normalised.
	answers set[string]
}

// spend counts a control, and reports whether the budget is used up. A control has
// taught something if it improved on another, or if its answer is new.
func (b *budget) spend(answer string, improved bool) (spent bool) {
	if b.answers == nil {
		b.answers = set[string]{}
	}
	b.controls++
	if isNew := b.answers.add(answer); !isNew && !improved {
		b.fruitless++
	}
	return b.fruitless >= maxFruitless
}
