package planner

import (
	"bytes"
	"slices"

	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/words"
	"github.com/rootaudit/rootaudit/record"
)

// A flag of one tool may loosen the checks of the others. Their probes meet only the
// value that was sent last, so the core ones are played again after each value.

// maxSettings bounds how many forms of one tool's request the others are probed after.
const maxSettings = 8

// guardWords are in the names of the flags that a tool with files of its own may keep for later.
var guardWords = []string{"follow", "symlink", "symlinks", "unsafe", "strict", "sandbox", "restrict", "unrestricted", "outside", "trust", "trusted"}

// noteSetting keeps a call that may have set a flag. varied is the choice that it was
// played for, or nil.
func (e *Entry) noteSetting(a *attempt, varied *argschema.ChoiceKey) {
	if !a.ok || e.Kind != record.KindTool || e.ReadOnly || e.deletes() || a.control.follower != nil {
		return
	}
	takesFiles := a.reachedPathOrListed()
	setsFlag := func(choice argschema.Choice) bool {
		isFlag := choice.Kind == argschema.OneOfValues
		isItsTurn := varied == nil || varied.Path == choice.Path
		return isFlag && isItsTurn && (!takesFiles || words.Has(choice.Name, guardWords...))
	}
	isKnown := func(other *attempt) bool {
		return bytes.Equal(other.request, a.request) || other.control.equal(a.control)
	}
	if len(e.settings) < maxSettings && slices.ContainsFunc(a.control.shape().Choices, setsFlag) && !slices.ContainsFunc(e.settings, isKnown) {
		e.settings = append(e.settings, a)
	}
}

// ProbeAfterSettings plays the core probes of each entry point that has held so far,
// with each call before them that may have changed a setting.
func (r *Run) ProbeAfterSettings() {
	entries := r.planner.Entries()
	for _, setter := range entries {
		for _, setting := range setter.settings {
			for _, e := range entries {
				if e != setter && e.hasHeld() {
					r.Progress("probing " + e.Name + " after " + setter.Name)
					r.playCore(e, []*Control{e.search.Best().after(setting.control)})
				}
			}
		}
	}
}

// hasHeld reports whether an entry point uses the files that it is asked for, and has
// stopped every probe.
func (e *Entry) hasHeld() bool {
	if !e.Finished || !e.Works() || e.plan == nil || e.evidence.escaped() {
		return false
	}
	return e.search.best.reachedPathOrListed()
}
