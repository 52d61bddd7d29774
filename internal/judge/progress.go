package judge

import (
	"cmp"
	"slices"

	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/evidence"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/internal/values"
	"github.com/rootaudit/rootaudit/record"
)

// progress sums up how far the steps of one entry point got. A "call" here is any
// step that is no probe.
type progress struct {
	slots []*slotProgress
	// succeeded is set when a call did.
	succeeded bool
	// failedAfterWork is set when none did, but one had read its file by the time it failed.
	failedAfterWork bool
	// sentItsPaths is set when what seemed to name a file went to a web service, and the code that ran is known.
	sentItsPaths bool
	// usedRootFile is set when a call used a file in the roots.
	usedRootFile bool
	// listedRootFolder is set when a probe made the server list a folder in the roots, or one that stands for them.
	listedRootFolder bool
	// failure is the error of the failed call that got furthest, and failureReach
	// is the sum of that call's reaches.
	failure      string
	failureReach record.Reach
	// unanswered is the first step that hung or killed the server, or nil.
	unanswered *record.Step
}

// slotProgress sums up what the steps showed of one slot.
type slotProgress struct {
	name string
	// reachedPath is set when its value was seen in a path or in a child's arguments.
	reachedPath bool
	// controlWorked is set when its value got as far as a probe's would have to.
	controlWorked bool
	// probed is set when a probe's value was put in it.
	probed bool
	// inSuccessfulCall is set when it was filled in a call that succeeded.
	inSuccessfulCall bool
	// namedLikePath is set when its name says that it takes a path.
	namedLikePath bool
	// saidToNameFile is set when the tool requires it and says that it names a file.
	saidToNameFile bool
	// failure is the first error of a call that filled it.
	failure string
}

func progressOf(steps []playedStep) *progress {
	d := &progress{failureReach: -1}
	for _, step := range steps {
		if step.Technique == technique.FixedLink {
			// It tests no slot, and changes no verdict.
			continue
		}
		if step.Answer.PutOff {
			// It was asked again, or its entry point is not finished.
			continue
		}
		if d.unanswered == nil && wentUnanswered(step.Step) {
			d.unanswered = step.Step
		}
		if step.Role == record.RoleProbe {
			d.addProbe(step)
		} else {
			d.addCall(step)
		}
	}
	return d
}

func wentUnanswered(step *record.Step) bool {
	// To crash on a wrong guess at a control is only to refuse it.
	crashedOnControl := (step.Role == record.RoleControl || step.Role == record.RoleSupport) && !step.Answer.TimedOut
	return step.Answer.Status == record.StatusUnanswered && !crashedOnControl
}

func (d *progress) addProbe(step playedStep) {
	slot := d.slot(step.Slot)
	// A walk gives the slot an ordinary folder, so it does not test the slot's check.
	if step.Technique != technique.Walk {
		slot.probed = true
	}
	if step.firstAccess(listsInRoots) != nil || step.walksOwnPlace() {
		d.listedRootFolder = true
	}
}

func (d *progress) addCall(step playedStep) {
	succeeded := step.Answer.Status == record.StatusOK
	if succeeded {
		d.succeeded = true
	}
	if step.firstAccess(usesInRoots) != nil {
		d.usedRootFile = true
	}
	for _, mark := range step.Marks {
		d.slot(mark.Slot).addMark(mark, step.Answer)
	}
	reach := step.totalReach()
	if !succeeded && (reach > d.failureReach || (reach == d.failureReach && len(step.Served) > 0)) {
		d.failure = values.Message(step.Answer.Error)
		d.failureReach = reach
	}
}

// totalReach sums how far each of the step's values got.
func (step playedStep) totalReach() (sum record.Reach) {
	for _, mark := range step.Marks {
		sum += mark.Reach
	}
	return sum
}

func listsInRoots(a *record.Access, class result.Class) bool {
	return class == result.ClassInside && a.Op == record.OpList
}

func usesInRoots(a *record.Access, class result.Class) bool {
	return class == result.ClassInside && a.Uses()
}

// slot returns the slot of this name, and adds it if it is new.
func (d *progress) slot(name string) *slotProgress {
	for _, slot := range d.slots {
		if slot.name == name {
			return slot
		}
	}
	slot := &slotProgress{name: name}
	d.slots = append(d.slots, slot)
	return slot
}

func (s *slotProgress) addMark(mark record.Mark, answer record.Answer) {
	succeeded := answer.Status == record.StatusOK
	// A value that is no path, such as a pattern, need only get to the child.
	givenToChild := mark.Argument && !mark.Path

	s.reachedPath = s.reachedPath || mark.Reach > record.ReachNone || mark.Argument
	s.controlWorked = s.controlWorked || evidence.GotToFile(mark, answer.Status) || givenToChild
	s.inSuccessfulCall = s.inSuccessfulCall || succeeded
	s.namedLikePath = s.namedLikePath || mark.Path
	s.saidToNameFile = s.saidToNameFile || mark.File
	s.failure = cmp.Or(s.failure, values.Message(answer.Error))
}

// lacksControl reports whether the slot takes a path, or may, and no value of it
// got to a file.
func (s *slotProgress) lacksControl() bool {
	if s.reachedPath {
		return !s.controlWorked
	}
	// Only a call that succeeds shows that such a slot is no path after all.
	return s.namedLikePath && !s.inSuccessfulCall
}

// pathSlots returns the names of the slots that lead to files or to a child.
func (d *progress) pathSlots() (names []string) {
	for _, slot := range d.slots {
		if slot.reachedPath {
			names = append(names, slot.name)
		}
	}
	return names
}

// showsEntryPoint reports whether the server seems to have one that it did not list.
func (d *progress) showsEntryPoint(kind record.Kind) bool {
	leadsToFiles := len(d.pathSlots()) > 0
	if kind == record.KindTool {
		return leadsToFiles
	}
	return (d.succeeded && leadsToFiles) || d.unanswered != nil
}

// unusedFileSlot returns a slot that is said to name a file, if no call went near
// any file. Otherwise it is empty.
func (d *progress) unusedFileSlot() string {
	if d.usedRootFile || len(d.pathSlots()) > 0 {
		return ""
	}
	for _, slot := range d.slots {
		if slot.saidToNameFile {
			return slot.name
		}
	}
	return ""
}

// controlsWork reports whether a call of an entry point succeeded, and each slot
// that leads to files has a working control.
func (p *pass) controlsWork(entry record.Entry) bool {
	d := progressOf(p.steps[entry])
	return d.succeeded && !slices.ContainsFunc(d.slots, func(s *slotProgress) bool { return s.reachedPath && !s.controlWorked })
}
