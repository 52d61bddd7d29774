package judge

import (
	"slices"
	"time"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// medianWindow returns the median time from a control's last lookup of its file,
// or of the folder that a new file goes in, to the use of it. It is 0 if no
// control made a lookup first.
func medianWindow(steps []playedStep) time.Duration {
	var windows []time.Duration
	for _, step := range steps {
		for _, mark := range step.Marks {
			use := step.firstAccess(func(a *record.Access, _ result.Class) bool { return a.Uses() && a.Names(mark.Marker) })
			if use == nil {
				continue
			}
			if checked := lastLookupBefore(use, step, mark.Marker); checked > 0 {
				windows = append(windows, use.Time-checked)
			}
		}
	}
	if len(windows) == 0 {
		return 0
	}
	slices.Sort(windows)
	return windows[len(windows)/2]
}

// lastLookupBefore returns when a step last looked up the file that it then used,
// or a folder above it. It is 0 if it never did.
func lastLookupBefore(use *record.Access, step playedStep, marker string) (last time.Duration) {
	for a := range step.accesses {
		onTheWay := a.Names(marker) || record.Within(use.Path, a.Path)
		if a.Op != record.OpLookup || a.Time >= use.Time || !onTheWay {
			continue
		}
		last = max(last, a.Time)
		// Equal lookups are folded into one access, whose last may be after the use.
		if a.Last < use.Time {
			last = max(last, a.Last)
		}
	}
	return last
}
