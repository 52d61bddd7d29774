package audit

import (
	"fmt"

	"github.com/rootaudit/rootaudit/internal/calls"
)

// startFromCalls hands the planner the calls that capture kept.
func (p *pass) startFromCalls() {
	placed, moved := calls.InRoot(p.Calls, p.layout.Roots[0])
	p.planner.StartFrom(placed)
	if len(moved) == 0 {
		return
	}
	where := moved[0]
	if len(moved) > 1 {
		where += fmt.Sprintf(" and %d more", len(moved)-1)
	}
	p.warn(where + ": a path outside the root was replaced by one inside it")
}

func (p *pass) warnOfCalls() {
	if len(p.planner.Entries()) == 0 {
		return
	}
	for _, warning := range p.planner.CapturedWarnings() {
		p.warn(warning)
	}
}
