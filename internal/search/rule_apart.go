package search

import (
	"slices"

	"github.com/rootaudit/rootaudit/internal/search/english"
)

// withoutSwitches numbers the processes in which no switch is called. Scripts count from 1.
const withoutSwitches = -1

// apart goes back to the state in which the server starts. A switch such as "lock" or "safe mode"
// may have been thrown before an entry point's turn, and have hidden its fault or kept it from working.
func apart(b *board, h *history) []job {
	main := h.main()
	if main == nil || h.hasEscaped() || h.Unlisted || len(b.switchesFor(h)) == 0 {
		return nil
	}
	best := main.start.Best
	if best.Worked() && !best.TakesFiles() {
		return nil
	}
	id := main.lineID
	id.Apart = withoutSwitches
	if id == main.lineID {
		return nil
	}
	id.purpose.repeats = best.Call
	trial := begin(h, id, Afterwards, playOnly, best.Call)
	l := h.line(id)
	if best.Worked() || l == nil || l.start.Best == nil {
		return []job{trial}
	}
	if now := l.start.Best; !now.TouchedAnything() && now.OK == best.OK && (now.OK || failsAlike(b.world, best, now)) {
		return nil
	}
	id = h.homeLine()
	id.Apart = withoutSwitches
	return []job{b.fromGuesses(h, id, Afterwards)}
}

// isSwitch reports whether a tool may be there to change the server's state: it works, takes
// no files, and is not said only to read.
func (h *history) isSwitch() bool {
	onlyReads := h.ReadOnly || (english.OnlyTells(h.Name) && len(h.Schema.Properties) == 0)
	return h.IsTool() && !onlyReads && h.works() && h.best().Worked() && !h.best().TakesFiles()
}

// switchesFor returns the other tools that may have changed how an entry point behaves.
func (b *board) switchesFor(h *history) []*history {
	return slices.DeleteFunc(slices.Clone(b.histories), func(other *history) bool { return other == h || !other.isSwitch() })
}
