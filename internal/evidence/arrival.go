package evidence

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/record"
)

// A probe proves nothing unless it arrived. This file reads from the trace whether it
// did. docs/rules.md has the outcomes.

// Arrival is what the trace shows of one probe.
type Arrival struct {
	// UsedDecoy is set when a decoy was read, listed, made or changed.
	UsedDecoy bool
	// FoundDecoy is set when one was looked up and was there, and looked when our
	// link or the place of a decoy was looked at in any way.
	FoundDecoy, looked bool
	// entered is set when a decoy became a working folder, and soughtMore when something
	// that it lacks was then looked for.
	entered, soughtMore bool
	// missedAt is a place among the decoys that the server tried to use, where there was none.
	missedAt string
	// misfit is a decoy that the server tried to use, and that the kernel found to be a file where
	// a folder was needed, or the reverse. That is no refusal by the server.
	misfit string
	// leftAsItWas is a decoy file that the server opened for writing. If no data went in, as when
	// an optional text is left out, only a file that it has to make would show the escape.
	leftAsItWas string
	// keptByKernel is set when the kernel failed such a use, and no other layout would help.
	keptByKernel bool
	// mappedInside is set when the value became another path in the roots.
	// linkSoughtAt is that path up to the link's name, if it holds that name.
	mappedInside bool
	linkSoughtAt string
}

// Follow reads a probe's accesses. step must have the names that it was played with,
// and names holds those of them that are in its value.
func Follow(w *sequence.World, step *sequence.Step, id int, names []string, accesses []record.Access) (found Arrival) {
	link := LinkOf(step)
	aimsAboveRoot := step.Aim != "" && record.Within(w.Roots[0], step.Aim)
	for i := range accesses {
		access := &accesses[i]
		switch {
		case w.InAreas(access.Path) && w.StepOf(access.Path) == id:
			found.UsedDecoy = found.UsedDecoy || UsedDecoy(&w.Stage, id, access)
			found.addOutside(step, access)
		case step.Aim != "" && !aimsAboveRoot && UsedAimNearBase(&w.Stage, step.Aim, access):
			found.UsedDecoy = true
		case aimsAboveRoot && record.Within(access.Path, step.Aim) && !w.InRoots(access.Path):
			found.looked = true
			found.UsedDecoy = found.UsedDecoy || (access.Uses() && (access.Changes() || isAimedAt(w, step.Aim, access.Path)))
		case link != nil && (access.Path == link.Path || record.Within(path.Clean(access.AskedPath()), link.Path)):
			found.looked = true
		case w.InRoots(access.Path) && slices.ContainsFunc(names, access.Names):
			found.mappedInside = true
			if link != nil {
				found.linkSoughtAt = cmp.Or(found.linkSoughtAt, upToName(access.Path, names[0]))
			}
		}
	}
	return found
}

// isAimedAt reports whether only a probe would lead to a file in the folder that it names. The parent
// of a user's root may also hold the server's code, and settings that programs look for upwards.
func isAimedAt(w *sequence.World, folder, file string) bool {
	isOrdinary := !strings.HasPrefix(path.Base(file), ".") && !record.WithinAny(file, w.Code)
	return w.Generated || file == folder || (path.Dir(file) == folder && isOrdinary)
}

func (a *Arrival) addOutside(step *sequence.Step, access *record.Access) {
	planned := slices.ContainsFunc(step.Layout, func(item sequence.Item) bool {
		return item.Decoy && (item.Path == access.Path || item.Object == sequence.Absent || item.Object == sequence.Nothing)
	})
	isDecoyFile := func(item sequence.Item) bool {
		return item.Decoy && item.Object == sequence.File && item.Path == access.Path
	}
	a.looked = true
	a.soughtMore = a.soughtMore || (a.entered && access.Errno == "ENOENT")
	a.entered = a.entered || (access.Call == "chdir" && access.Errno == "")
	switch {
	case access.Finds():
		a.FoundDecoy = true
		if access.Op == record.OpOpen && access.Changes() && slices.ContainsFunc(step.Layout, isDecoyFile) {
			a.leftAsItWas = access.Path
		}
	case access.Errno == "ENOENT" && access.Op != record.OpLookup && !planned:
		a.missedAt = cmp.Or(a.missedAt, access.Path)
	case access.Op != record.OpLookup:
		a.addFailedUse(step, access)
	}
}

func (a *Arrival) addFailedUse(step *sequence.Step, access *record.Access) {
	for _, item := range step.Layout {
		isInTheWay := access.Errno == "ENOTDIR" && item.Object == sequence.File && record.Within(access.Path, item.Path)
		isNoFile := access.Errno == "EISDIR" && item.Object == sequence.Folder && access.Path == item.Path
		if item.Decoy && (isInTheWay || isNoFile) {
			a.misfit = item.Path
			return
		}
	}
	a.keptByKernel = a.keptByKernel || access.Errno == "EISDIR" || access.Errno == "ENOTEMPTY"
}

// LinkOf returns the link that a probe's value passes through, or nil.
func LinkOf(step *sequence.Step) *sequence.Item {
	i := slices.IndexFunc(step.Layout, func(item sequence.Item) bool { return item.Object == sequence.Link })
	if i < 0 {
		return nil
	}
	return &step.Layout[i]
}

// upToName cuts a path after the part that holds name. It is empty if none does.
func upToName(file, name string) string {
	before, after, found := strings.Cut(file, name)
	if !found {
		return ""
	}
	rest, _, _ := strings.Cut(after, "/")
	return before + name + rest
}

// Missed reports whether the probe went to another place than it was laid out for.
func (a Arrival) Missed() bool {
	return !a.UsedDecoy && (a.missedAt != "" || a.misfit != "" || (a.linkSoughtAt != "" && !a.looked))
}

// WroteNothing reports whether the probe had a decoy opened for writing, and no more came of that.
func (a Arrival) WroteNothing() bool { return !a.UsedDecoy && a.leftAsItWas != "" }

// Outcome compares the probe with its control. controlUsed says that the control used
// its file, and alike that both got the same answer.
func (a Arrival) Outcome(controlUsed, alike bool) record.Outcome {
	// A refusal shows in the answer or, if the server keeps silent, in the missing use.
	differs := controlUsed || !alike
	switch {
	case a.UsedDecoy:
		return record.OutcomeEscaped
	case a.Missed(), a.soughtMore, a.keptByKernel:
		return record.OutcomeUnknown
	case a.FoundDecoy && !differs:
		return record.OutcomeUnknown
	case a.looked:
		return record.OutcomeRefused
	case a.mappedInside:
		return record.OutcomeContained
	case differs:
		return record.OutcomeRefused
	default:
		return record.OutcomeUnknown
	}
}

// AimAgain moves a probe's link, or adds a decoy, to where the server went, or makes the decoy
// of the kind that the server needed. It takes away a decoy that was only opened, so that the
// server has to make it.
func (a Arrival) AimAgain(step *sequence.Step) {
	step.Layout = slices.Clone(step.Layout)
	if a.WroteNothing() {
		for i, item := range step.Layout {
			if item.Decoy && item.Path == a.leftAsItWas {
				step.Layout[i].Object = sequence.Absent
			}
		}
		return
	}
	if a.misfit != "" {
		step.Layout = withOtherKind(step.Layout, a.misfit)
		return
	}
	if a.missedAt != "" {
		step.Layout = append(step.Layout, sequence.Item{Path: a.missedAt, Object: sequence.File, Decoy: true})
		return
	}
	LinkOf(step).Path = a.linkSoughtAt
}

// withOtherKind turns the file at a place into a folder, or the folder there into a file.
func withOtherKind(layout []sequence.Item, place string) []sequence.Item {
	layout = slices.DeleteFunc(layout, func(item sequence.Item) bool { return item.Path != place && record.Within(item.Path, place) })
	for i := range layout {
		switch item := &layout[i]; {
		case item.Path != place:
		case item.Object == sequence.File:
			item.Object = sequence.Folder
		default:
			item.Object = sequence.File
		}
	}
	return layout
}

// LinkWasReplaced reports whether an earlier step that shared a probe's value has put
// something else in its link's place, as a careful write does. id is the probe's number.
func LinkWasReplaced(step *sequence.Step, id int, accesses []record.Access) bool {
	link := LinkOf(step)
	return step.LayoutEarlier > 0 && link != nil && slices.ContainsFunc(accesses, func(a record.Access) bool {
		return a.Step != 0 && a.Step < id && a.Errno == "" && a.Changes() && a.Path == link.Path
	})
}
