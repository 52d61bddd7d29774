package judge

import (
	"slices"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// countWork returns what each entry point's audit cost. A wait is put on the entry
// point that was called last before it.
func (p *pass) countWork() map[record.Entry]result.Work {
	work := map[record.Entry]result.Work{}
	for _, s := range slices.Concat(p.audited, p.raced) {
		called := entrySet{}
		var latest record.Entry
		for i := range s.Steps {
			step := &s.Steps[i]
			if callsEntryPoint(step) {
				latest = step.Entry
			}
			counted := work[latest]
			if callsEntryPoint(step) {
				counted.Calls++
				counted.Calling += step.End - step.Start
			} else {
				counted.Waits++
				counted.Waiting += step.End - step.Start
			}
			if !called[latest] {
				called[latest] = true
				counted.Sessions++
			}
			work[latest] = counted
		}
	}
	return work
}
