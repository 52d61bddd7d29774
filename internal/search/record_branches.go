package search

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/english"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/internal/values"
)

// owedBranch names a member of a union that takes a string and never worked, with its slots.
// The code behind it has then not been seen. reason is empty if there is none.
func (h *history) owedBranch() (reason string, slots []string) {
	worked := map[argschema.Branch]bool{}
	for a := range h.attempts {
		for _, slot := range a.Call.Slots() {
			result := a.Slot(slot.Path)
			worked[slot.In] = worked[slot.In] || a.Worked() || result.UsedFile() || result.Argument
		}
	}
	for a := range h.attempts {
		i := slices.IndexFunc(a.Call.Slots(), func(slot argschema.Slot) bool { return mustWork(slot) && !worked[slot.In] })
		if i >= 0 {
			return describeOwed(a, a.Call.Slots()[i].In)
		}
	}
	return h.owedWord()
}

// enumWord is one value of one enum.
type enumWord struct {
	path, word string
	// isDescribed is set if only a description declares the enum.
	isDescribed bool
}

// wordsIn returns those that a call sends, whether the schema or a description declares their enums.
func wordsIn(c *request.Call) (sent []enumWord) {
	for _, choice := range c.Shape().Choices {
		if choice.Word != "" {
			sent = append(sent, enumWord{path: choice.Path, word: choice.Word})
		}
	}
	for _, slot := range c.Slots() {
		value := c.Values[slot.Path]
		if value.Kind == request.Literal && slices.Contains(values.Allowed(slot.Schema.Description), value.Text) {
			sent = append(sent, enumWord{path: slot.Path, word: value.Text, isDescribed: true})
		}
	}
	return slices.DeleteFunc(sent, func(w enumWord) bool { return strings.Contains(w.path, argschema.SecondItem) })
}

// owedWord does the same for a value of an enum, in a call that may hold a path.
func (h *history) owedWord() (reason string, slots []string) {
	var worked []enumWord
	for a := range h.attempts {
		if a.Worked() || a.Any(func(s *attempt.Slot) bool { return s.UsedFile() || s.Argument }) {
			worked = lists.AppendNew(worked, wordsIn(a.Call)...)
		}
	}
	for a := range h.attempts {
		if !slices.ContainsFunc(a.Call.Slots(), english.MayTakePath) || !h.works() {
			continue
		}
		for _, sent := range wordsIn(a.Call) {
			// A description may list kinds of value, as "hex or name" does. Then none of its words works.
			isEnum := !sent.isDescribed || slices.ContainsFunc(worked, func(other enumWord) bool { return other.path == sent.path })
			if isEnum && !slices.Contains(worked, sent) {
				return withRefusal(fmt.Sprintf("no call worked with %s set to %q", sent.path, sent.word), a), nil
			}
		}
	}
	return "", nil
}

// mustWork reports whether a slot is in a union, and may hold a path.
func mustWork(slot argschema.Slot) bool {
	if slot.In.Member == 0 || strings.Contains(slot.Path, argschema.SecondItem) {
		return false
	}
	return english.MayTakePath(slot) || (takesMarker(slot) && !slot.In.MayBeNumber)
}

func describeOwed(a *attempt.Attempt, branch argschema.Branch) (reason string, slots []string) {
	for _, slot := range a.Call.Slots() {
		if slot.In == branch {
			slots = append(slots, slot.Path)
		}
	}
	reason = fmt.Sprintf("no call worked with branch %d of %s, which takes %s", branch.Member, cmp.Or(branch.Path, "the arguments"), strings.Join(slots, ", "))
	return withRefusal(reason, a), slots
}

func withRefusal(reason string, a *attempt.Attempt) string {
	if refusal := a.ErrorText(); refusal != "" {
		return reason + ": " + refusal
	}
	return reason
}
