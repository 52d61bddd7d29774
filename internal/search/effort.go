package search

import (
	"slices"

	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/search/english"
)

// An entry point for which no call works gets less effort as hope fades. That can leave it not
// exercised, and never passes it. It gets the full effort again as soon as a call works.
//
//	hopeless:  its searches are short, and a helper may take them
//	exhausted: it gets no new first search, and each variant of its call is played only once

// isHopeless reports whether many calls have failed, and either the verdict is settled or nothing
// suggests a file.
func (h *history) isHopeless() bool {
	return h.calls >= hopelessAfter && !h.works() && (h.hasEscaped() || (!h.namesPath && !h.reachedFile()))
}

// isStillStuck reports whether it has got nowhere, in this audit and in the earlier one.
func (h *history) isStillStuck() bool { return h.wasStuck && !h.works() && !h.reachedFile() }

// isExhausted reports whether the short searches have failed too, in this audit or the earlier one.
func (h *history) isExhausted() bool {
	return h.isStillStuck() || (h.calls >= exhaustedAfter && h.isHopeless() && !h.hasOtherPath())
}

// hasOtherPath reports whether its best call has a slot that may take a path, and has not escaped.
func (h *history) hasOtherPath() bool {
	isOpen := func(slot argschema.Slot) bool {
		return (english.MayTakePath(slot) || english.TakesURI(slot)) && h.escapes[slot.Path] == nil
	}
	return h.best() != nil && slices.ContainsFunc(h.best().Call.Slots(), isOpen)
}
