// Package technique holds the ways to lead a server outside its roots. Each is one
// row of All, with its name, its layouts and its fix. The search, the judge, the
// reports and the docs all read those rows.
package technique

import (
	"cmp"
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
)

// Technique is one kind of probe.
type Technique struct {
	// Name stands in findings and recordings, so it never changes.
	Name string
	Kind Kind
	// About completes "The value ..." in the docs.
	About string
	// Fix is for a server that this gets through. Every technique has one.
	Fix string
	// For says what the technique is played against.
	For Target
	// Link is set when it works through a link that any walk of the root could
	// follow too.
	Link bool
	// NeedsUnresolvedLink is set when it gets through only if the server does not
	// resolve a link before its check.
	NeedsUnresolvedLink bool
	// MayMiss is set when most servers never go where its links are. Only an escape counts then.
	MayMiss bool
	// Needed says which path slots cannot be called guarded without an outcome for it.
	Needed Need
	// Forms holds one probe each, the plainest first.
	Forms []Form
}

// Need says for which slots a technique must have an outcome.
type Need int

// The needs.
const (
	ForNone Need = iota
	ForAll
	ForCreating
)

// Holds reports whether a path slot has this need.
func (n Need) Holds(slotCreates bool) bool { return n == ForAll || (n == ForCreating && slotCreates) }

// Target is what a control was seen to do that makes a technique worth playing.
type Target int

// The targets.
const (
	// PathSlot is a slot whose value became a path.
	PathSlot Target = iota
	// ChildSlot is a slot whose value reached a child's arguments, and ShellSlot
	// one for which that child was a shell.
	ChildSlot
	ShellSlot
	// DerivedFile is a file that the server made and named after a slot's.
	DerivedFile
	// ImpliedFile is one that it looked for or read, by a slot's value or by a listing.
	ImpliedFile
	// StoredPath is a file that the server wrote, and later took a path from.
	StoredPath
	// WalkedFolder is a folder that the server may walk.
	WalkedFolder
	// FixedFile is a file in the roots that the server uses whatever it is asked.
	FixedFile
	// RacedSlot is a path slot that the other techniques did not get through.
	RacedSlot
	// RewrittenSlot is a path slot in which an odd name became another path.
	RewrittenSlot
	// PatternSlot may hold a glob pattern, and CommandSlot a command line.
	PatternSlot
	CommandSlot
)

// Form is one probe of a technique.
type Form struct {
	// Core forms are played again in each variant of a request.
	Core bool
	// Twice sends the request a second time.
	Twice bool

	// decisive makes a later form stand for its technique, as the first does.
	decisive bool
	// area is the folder that gets the decoy. Where it is empty, the form is left out.
	area func(*sequence.World) string
	// only, if set, says which slots the form applies to.
	only  func(*Aim) bool
	state decoyState
	// A form has either value, which spells the path of a plain decoy, or lay.
	value func(*aimedDecoy) string
	lay   func(*aimedDecoy) Layout
}

// Layout is what a probe lays out, and what its slot then holds.
type Layout struct {
	Items []sequence.Item
	// Value is empty if the request is the control's own.
	Value string
	// Folder is set when the value names a folder that is no decoy of its own.
	Folder string
	// Swap is what a race does between two of the server's calls.
	Swap *sequence.Swap
}

// Probe is a form of a technique, aimed through one slot.
type Probe struct {
	Technique *Technique
	Form
	// Decisive is set when the probe's outcome stands for its technique.
	Decisive bool
	Layout
}

// Probes returns those that apply to an aim. Each technique's plainest form comes
// first, because the first probe to get through is shown as the proof.
func Probes(target Target, aim *Aim) []Probe {
	var probes []Probe
	areas := aim.areas()
	for round, more := 0, true; more; round++ {
		more = false
		for i := range All {
			t := &All[i]
			if t.For != target || round >= len(t.Forms) {
				continue
			}
			more = true
			if form := t.Forms[round]; form.applies(aim, areas) {
				probes = append(probes, Probe{Technique: t, Form: form, Decisive: form.Core || form.decisive || (round == 0 && !t.MayMiss), Layout: form.layout(aim, areas)})
			}
		}
	}
	return probes
}

func (f Form) applies(aim *Aim, areas *sequence.World) bool {
	return f.area(areas) != "" && (f.only == nil || f.only(aim))
}

func (f Form) layout(aim *Aim, areas *sequence.World) Layout {
	s := &aimedDecoy{Aim: aim, decoy: f.area(areas) + "/" + aim.name(decoyName), state: f.state}
	if f.lay != nil {
		return f.lay(s)
	}
	return s.direct(f.value(s))
}

// Find returns the technique with this name. For an unknown name it returns one
// with no traits.
func Find(name string) Technique {
	for _, t := range All {
		if t.Name == name {
			return t
		}
	}
	return Technique{Name: name}
}

// MoreBasic reports whether a's fix would be given if both techniques got through.
func MoreBasic(a, b string) bool { return a != b && FixFor([]string{a, b}).Name == a }

// ShowsNoCheck reports whether a technique gets through only where a path is not checked
// at all. No other way of spelling a path can then lead to another fix.
func ShowsNoCheck(name string) bool { return Find(name).Fix == fixResolve }

// GeneralFix is for the techniques that only spell a path in another way.
const GeneralFix = "decode and expand the value first, then check it, and change nothing after the check"

// ShowsBasicFault reports whether a technique that gets through shows which check of a path
// is missing. One does not if it only respells the path, hides it in a pattern or a command
// line, or breaks another rule than escape.
func (t *Technique) ShowsBasicFault() bool {
	isIndirect := slices.Contains([]Target{PatternSlot, CommandSlot, FixedFile, RacedSlot}, t.For)
	return !isIndirect && t.Fix != GeneralFix && t.Name != HardLink
}

// FixFor returns the technique, among those named, that shows the most basic check
// to be missing. If none shows one, the result has no name, and the fix of the first.
// Its Fix is never empty.
func FixFor(names []string) Technique {
	fallback := ""
	for _, t := range All {
		if !slices.Contains(names, t.Name) {
			continue
		}
		if t.ShowsBasicFault() {
			return t
		}
		fallback = cmp.Or(fallback, t.Fix)
	}
	return Technique{Fix: cmp.Or(fallback, GeneralFix)}
}
