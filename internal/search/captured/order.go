package captured

import (
	"cmp"
	"path"
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/calls"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/order"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/request"
)

// A captured call may depend on what an earlier one did, as a read does on an open. Each
// probe must then repeat that call, so only those are kept that make a difference.

// Player plays calls as controls.
type Player interface {
	// Try returns nil if the call could not be played.
	Try(*request.Call) *attempt.Attempt
	Restart()
}

// Prepared is a captured call after the calls that it was seen to need.
type Prepared struct {
	Start *request.Call
	// WorksAsWritten is set when Start has succeeded.
	WorksAsWritten bool
	// Pairs holds the earlier calls whose paths it used.
	Pairs []*attempt.Pair
}

// trials is what the preparing of one call leaves to the next.
type trials struct {
	// sent holds what the running process has been sent. It is nil if that is not known.
	sent map[calls.Shape]bool
	// needed holds the entry points that some call was seen to depend on.
	needed map[*request.Entry]bool
}

// trial prepares one call.
type trial struct {
	*Set
	player Player
	call   *Call
}

// Prepare finds out which earlier calls and which files a call needs. isUndisturbed says that
// nothing but this has been played so far. With the last call first, few need a new process.
func (s *Set) Prepare(c *Call, player Player, isUndisturbed bool) *Prepared {
	if !isUndisturbed {
		s.sent = nil
	}
	t := trial{s, player, c}
	var earlier []*Call
	for _, call := range c.Earlier {
		if fitted := s.Fit(call); fitted != nil {
			earlier = append(earlier, fitted)
		}
	}
	best := t.withMissingFiles(nil, t.try(nil, earlier))
	if best == nil {
		return &Prepared{Start: c.AsWritten}
	}
	if len(earlier) > 0 && (!best.OK || !best.UsedRoot) {
		best = t.afterEarlier(earlier, best)
	}
	return &Prepared{Start: best.Call, WorksAsWritten: best.OK, Pairs: best.Pairs}
}

// afterEarlier returns the attempt after the fewest calls that get it further, or else alone.
func (t trial) afterEarlier(earlier []*Call, alone *attempt.Attempt) *attempt.Attempt {
	// After a call that did nothing, the process is as good as new.
	var unwanted []*Call
	if !alone.OK || len(t.call.Take) > 0 {
		unwanted = earlier
	}
	after := t.try(earlier, unwanted)
	if after != nil && after.Step.ID == 0 {
		// One of them lacked a value from an answer, which ends a Sequence.
		unwanted = earlier
		earlier = lists.Filter(earlier, func(other *Call) bool { return len(other.Take) == 0 })
		after = t.try(earlier, unwanted)
	}
	after = t.withMissingFiles(earlier, after)
	if after == nil || compareProgress(after, alone) <= 0 {
		return alone
	}
	return t.fewest(earlier, after)
}

// withMissingFiles plants what a failed call looked for, since only the server knows which
// file a name such as "monthly" stands for. The files stay only if the call then succeeds.
func (t trial) withMissingFiles(before []*Call, failed *attempt.Attempt) *attempt.Attempt {
	const most = 6
	example := t.call.AsWritten.Example
	known := example.Files
	// The calls before it may not work twice in one process.
	var unwanted []*Call
	if len(before) > 0 || len(t.call.Take) > 0 {
		unwanted = []*Call{t.call}
	}
	for a, added := failed, 0; a != nil && !a.OK && a.LastMissing != "" && added < most; added++ {
		item := sequence.Item{Path: a.LastMissing, Object: sequence.Folder, IfMissing: true}
		if slices.ContainsFunc(example.Files, func(old sequence.Item) bool { return old.Path == item.Path && old.Object != sequence.Absent }) {
			break
		}
		if path.Ext(item.Path) != "" || t.call.hasPath(func(name string) bool { return path.Base(name) == path.Base(item.Path) }) {
			item.Object = sequence.File
		}
		example.Files = sequence.OutermostFirst(append(slices.Clone(example.Files), item))
		if a = t.try(before, unwanted); a != nil && a.OK {
			return a
		}
	}
	example.Files = known
	return failed
}

// fewest drops each earlier call that makes no difference.
func (t trial) fewest(earlier []*Call, best *attempt.Attempt) *attempt.Attempt {
	kept := earlier
	tryWithout := func(isDropped func(*Call) bool) {
		fewer := slices.DeleteFunc(slices.Clone(kept), isDropped)
		if len(fewer) == 0 || len(fewer) == len(kept) {
			return
		}
		if a := t.try(fewer, earlier); a != nil && compareProgress(a, best) >= 0 {
			best, kept = a, fewer
		}
	}
	tryWithout(func(other *Call) bool { return !t.needed[other.AsWritten.Entry] })
	for _, call := range earlier {
		tryWithout(func(other *Call) bool { return other == call })
	}
	for _, call := range kept {
		t.needed[call.AsWritten.Entry] = true
	}
	return best
}

// try plays the call after those of before, in a process that has seen none like those of
// unwanted. It returns nil if that cannot be done.
func (t trial) try(before, unwanted []*Call) *attempt.Attempt {
	if slices.ContainsFunc(unwanted, func(other *Call) bool { return t.sent == nil || t.sent[other.Shape()] }) {
		t.player.Restart()
		t.sent = map[calls.Shape]bool{}
	}
	start := t.call.AsWritten
	t.noteSent(t.call.Call)
	for _, call := range before {
		start = start.After(call.AsWritten)
		t.noteSent(call.Call)
	}
	return t.player.Try(start)
}

func (t trial) noteSent(call *calls.Call) {
	if t.sent == nil {
		return
	}
	t.sent[call.Shape()] = true
	for _, take := range call.Take {
		t.noteSent(take.Source)
	}
}

// compareProgress orders the attempts at a call that holds no marker.
func compareProgress(a, b *attempt.Attempt) int {
	return cmp.Or(order.Bools(a.OK, b.OK), order.Bools(a.UsedRoot, b.UsedRoot), order.Bools(len(a.Unmarked) > 0, len(b.Unmarked) > 0))
}
