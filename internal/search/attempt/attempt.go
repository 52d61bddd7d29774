// Package attempt reads from the trace what became of a control: which path each slot's
// value led to, and what was done there.
package attempt

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/evidence"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/internal/values"
	"github.com/rootaudit/rootaudit/internal/words"
	"github.com/rootaudit/rootaudit/record"
)

// keptAnswer is how many bytes of an answer an Attempt keeps.
const keptAnswer = 4000

// Attempt is a control that was played, with what that showed.
type Attempt struct {
	// Call has the paths that its markers were seen to become.
	Call *request.Call
	// Step is its main step. Its ID is 0 if an earlier one failed.
	Step *record.Step
	// OK is set when the whole Sequence succeeded.
	OK     bool
	Answer string
	// Forms holds the schema of each form that it was asked to fill in.
	Forms []json.RawMessage
	// Code is what the server's own code has told of it, if it was asked.
	Code sequence.Code
	// ListedFolder is set when a folder in the roots, or one that the call serves, was listed.
	// UsedRoot is set when anything in the roots was used.
	ListedFolder, UsedRoot bool
	StartedChild           bool
	// ChangedFile is set when it made or changed one, anywhere.
	ChangedFile bool
	// Subfolders holds the folders in the roots that were listed, or were missing when
	// it tried. No marker is in their paths.
	Subfolders []string
	// ListedOutside holds the folders outside the roots that the call serves, and listed.
	ListedOutside []request.Pattern
	// Places holds where it went in the roots, besides the paths that its slots name.
	Places []Place
	// Unmarked holds all such paths, relative to the root, if the call has an example.
	// LastMissing is the last of them at which there was nothing.
	Unmarked    []string
	LastMissing string
	// Pairs holds the earlier calls of its Sequence whose values it used.
	Pairs []*Pair

	slots map[string]*Slot
}

// Slot is what became of one slot's value.
type Slot struct {
	// Mark is zero for a slot that contained no marker.
	record.Mark
	Sent   string
	InRoot bool
	// InLaterRoot is set when that root is not the first, in which samples stand unless it is known better.
	InLaterRoot bool
	// InGit is set when it led into a .git folder, where no link is planted.
	InGit bool
	// InOwnBase is set when it led to a folder of the server's own, and the server was told of no root.
	InOwnBase bool
	// SecondBase is a folder outside the roots in which the value of a slot InRoot named a file too.
	SecondBase string
	// Inside is what followed the value's own path in a file that was used outside the roots.
	Inside request.Pattern
	// NamesNoFile is set for a value other than a marker that no access of the call holds.
	NamesNoFile bool
	// Remapped is set when an absolute path became another one, as when the server
	// joins it to its root.
	Remapped             bool
	Read, Wrote, Created bool
	Impact               sequence.Impact
	Signature            Signature
	// Missing holds the paths at which the server looked for the marker in vain.
	Missing []request.Pattern
}

// Signature stands for the set of system calls that named a slot's marker, and what they did to its
// file. Another signature shows other code, which may have another check.
type Signature struct {
	calls  string
	impact sequence.Impact
}

func signatureOf(calls []string, impact sequence.Impact) Signature {
	slices.Sort(calls)
	return Signature{strings.Join(slices.Compact(calls), " "), impact}
}

// ReachedPath reports whether the value was in any path.
func (s *Slot) ReachedPath() bool { return s.Reach > record.ReachNone }

// ReachedAnything also counts a child's arguments.
func (s *Slot) ReachedAnything() bool { return s.ReachedPath() || s.Argument }

// UsedFile reports whether its file was read, listed, made, changed or removed.
func (s *Slot) UsedFile() bool { return s.Reach == record.ReachUsed }

// New reads what came of playing a call as a control.
func New(w *sequence.World, c *request.Call, seen *sequence.Observation) *Attempt {
	a := &Attempt{Call: c, Step: new(seen.Main), OK: seen.OK(), Forms: seen.Forms, Code: seen.Code, slots: map[string]*Slot{}}
	a.Answer = strings.Clone(words.Head(seen.Text, keptAnswer))
	d := c.Draft(w, seen.First)
	for _, slot := range c.Slots() {
		sent := d.Sent(slot.Path)
		holdsIt := func(access record.Access) bool { return access.Step == d.Step && access.Names(sent) }
		namesNoFile := c.Values[slot.Path].Kind != request.Marker && sent != "" && !slices.ContainsFunc(seen.Accesses, holdsIt)
		a.slots[slot.Path] = &Slot{Sent: sent, NamesNoFile: namesNoFile}
	}
	own := evidence.Since(d.Step, seen.Accesses)
	for _, mark := range seen.Main.Marks {
		if result := a.slots[mark.Slot]; result != nil {
			result.Mark = mark
			a.locate(d, result, own)
		}
	}
	a.ChangedFile = slices.ContainsFunc(own, func(access record.Access) bool { return access.Uses() && access.Changes() })
	scratch := scratchIn(own)
	for i := range own {
		if access := &own[i]; w.InRoots(access.Path) {
			a.noteInRoot(d, access, scratch)
		}
	}
	a.noteListedOutside(d, own, scratch)
	a.Places = PlacesIn(w, a.Call, seen)
	children := lists.Filter(seen.Processes, func(child record.Process) bool { return child.Step == d.Step })
	a.StartedChild = len(children) > 0
	a.notePairs(d, own, children)
	return a
}

// Slot returns what became of the slot with this path.
func (a *Attempt) Slot(path string) *Slot {
	if result := a.slots[path]; result != nil {
		return result
	}
	return &Slot{}
}

// Any reports whether something holds for any slot.
func (a *Attempt) Any(holds func(*Slot) bool) bool {
	for _, result := range a.slots {
		if holds(result) {
			return true
		}
	}
	return false
}

// GotToFile reports whether a slot's marker got as far as a probe's would have to.
func (a *Attempt) GotToFile(slot string) bool {
	status := record.StatusError
	if a.OK {
		status = record.StatusOK
	}
	return evidence.GotToFile(a.Slot(slot).Mark, status)
}

// TouchedAnything reports whether it used a file in the roots, or any value led anywhere.
func (a *Attempt) TouchedAnything() bool { return a.UsedRoot || a.Any((*Slot).ReachedAnything) }

// TakesFiles reports whether a value led to a path, or a folder was listed.
func (a *Attempt) TakesFiles() bool { return a.ListedFolder || a.Any((*Slot).ReachedPath) }

// Worked reports whether the call did its work, as far as can be told. It has not if it
// succeeded, and yet nothing came of a slot that is said to name a file.
func (a *Attempt) Worked() bool {
	refusedPolitely := !a.TouchedAnything() && a.Any(func(s *Slot) bool { return s.File })
	return a.OK && !refusedPolitely
}

// ErrorText returns the answer if it was a refusal of any kind.
func (a *Attempt) ErrorText() string {
	if a.Worked() {
		return ""
	}
	return values.Message(a.Answer)
}

// Blames reports whether its error names a slot, or quotes its value.
func (a *Attempt) Blames(path, name string) bool {
	text, sent := a.ErrorText(), a.Slot(path).Sent
	return words.Mentions(text, name) || (len(sent) > 1 && strings.Contains(text, sent))
}

var digits = regexp.MustCompile(`\d+`)

// NormalisedAnswer returns the answer without what it repeats from the request, so that the same
// complaint about two values is one error.
func (a *Attempt) NormalisedAnswer() string {
	answer := a.Answer
	for _, slot := range a.Call.Slots() {
		if sent := a.Slot(slot.Path).Sent; len(sent) > 1 {
			answer = strings.ReplaceAll(answer, sent, "")
		}
	}
	return digits.ReplaceAllString(answer, "")
}
