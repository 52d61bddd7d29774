package corpus

import (
	"github.com/rootaudit/rootaudit/record"
)

// Handle is a working control through which scenarios ask for a file.
type Handle struct {
	// Writes is set when it changes the file.
	Writes bool

	// relative is set when it takes only relative paths.
	relative bool
	control  *Control
	slot     string
	rank     int
}

// EntryPoint returns the entry point.
func (h *Handle) EntryPoint() *EntryPoint { return h.control.entry }

// Handles picks a reading and a writing control, the plainest of each.
func (k *Knowledge) Handles(searches []*Search) []*Handle {
	var best [2]*Handle
	for _, s := range searches {
		if !s.Works() {
			continue
		}
		a := s.best
		for _, slot := range a.control.shape().slots {
			held := a.control.slots[slot.path]
			if !a.leads(slot.path) || !a.satisfied(slot) {
				continue
			}
			h := &Handle{Writes: a.writes[slot.path], relative: held.form == relative, control: a.control, slot: slot.path, rank: len(s.bestFor) * 4}
			if held.layout != k.world.Roots[0]+"/"+placeholder(slot.path)+held.ending {
				h.rank += 2
			}
			if held.ending == "" || a.control.entry.Kind != record.KindTool {
				h.rank++
			}
			i := 0
			if h.Writes {
				i = 1
			}
			if best[i] == nil || h.rank < best[i].rank {
				best[i] = h
			}
		}
	}
	var handles []*Handle
	for _, h := range best {
		if h != nil {
			handles = append(handles, h)
		}
	}
	return handles
}

// Starts returns the folders that a check's relative path may start from, for
// Play. "" stands for the control's own way.
func (h *Handle) Starts(w *World, act *Act, check Check) []string {
	starts := []string{""}
	if check.relative {
		starts = []string{w.Roots[0]}
	}
	for name, dir := range w.places() {
		if (check.relative || h.relative) && name != inWorkspace && len(act.roots) > 0 && act.roots[0] == "file://{"+string(name)+"}" {
			starts = append(starts, dir) // a server may go by its first root
		}
	}
	return starts
}

// Play returns a request for a new file in dir, and that file. The path is
// written as the control's is, or relative to from if that is set.
func (h *Handle) Play(w *World, step int, dir, from string) (Play, string) {
	d := h.control.draft(w, step)
	a, after := d.aimAt(h.slot, dir+"/"+w.Name(step, nameDecoy))
	d.plantSamples(h.slot)
	d.plantAt(h.slot, a.destination, likeControl, false)
	switch {
	case from != "":
		a.form, a.base = relative, from
		fallthrough
	case a.form == relative:
		d.values[h.slot] = a.own(a.up())
	default:
		d.values[h.slot] = spell(a.form, dir, w.Name(step, nameDecoy)+a.ending)
	}
	return d.finish(), a.destination + after
}
