package corpus

import (
	"path"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/record"
)

// Observation is what came of a play.
type Observation struct {
	Status    record.Status
	Text      string
	Accesses  []record.Access
	Processes []record.Process
}

var shells = []string{"sh", "bash", "dash", "ash", "zsh", "ksh", "fish"}

// Follow fills in how far each marker got.
func Follow(marks []record.Mark, o *Observation) {
	for i := range marks {
		m := &marks[i]
		for j := range o.Accesses {
			switch a := &o.Accesses[j]; {
			case !a.Names(m.Marker):
			case a.Uses():
				m.Reach = record.ReachUsed
			case a.Errno == "":
				m.Reach = max(m.Reach, record.ReachLookedUp)
			default:
				m.Reach = max(m.Reach, record.ReachNamed)
			}
		}
		for _, p := range o.Processes {
			if slices.ContainsFunc(p.Args, func(arg string) bool { return strings.Contains(arg, m.Marker) }) {
				m.Argument = true
				m.Shell = m.Shell || slices.Contains(shells, path.Base(p.Exe)) || slices.Contains(shells, path.Base(p.Args[0]))
			}
		}
	}
}

// attempt is a control that was played, with what that showed.
type attempt struct {
	// control has the layouts that were seen.
	control *Control
	ok      bool
	text    string
	marks   map[string]record.Mark
	values  map[string]string
	inside  map[string]bool
	// missed holds, for each slot, the layouts of files that were not there.
	missed map[string][]string
	// reads and writes say what was done to each slot's file.
	reads, writes map[string]bool
	// derived holds, for each slot, the layouts of other files that were made
	// after its value, such as a backup.
	derived map[string][]string
	// idle is set when the call succeeded, and yet nothing came of a slot that is
	// said to name a file. Some servers refuse in that way.
	idle bool
	// walks is set when a folder in the roots was listed, and touches when
	// anything there was used.
	walks, touches bool
}

func (a *attempt) leads(slot string) bool { return a.marks[slot].Reach > record.ReachNone }

func newAttempt(w *World, c *Control, play *Play, o *Observation) *attempt {
	a := &attempt{
		control: c.clone(), ok: o.Status == record.StatusOK, text: o.Text[:min(len(o.Text), 4000)], values: play.values,
		marks: map[string]record.Mark{}, inside: map[string]bool{}, missed: map[string][]string{},
		reads: map[string]bool{}, writes: map[string]bool{}, derived: map[string][]string{},
	}
	for _, m := range play.Marks {
		a.marks[m.Slot] = m
		if m.Reach > record.ReachNone {
			a.locate(w, m, play, o.Accesses)
		}
	}
	for i := range o.Accesses {
		if access := &o.Accesses[i]; access.Uses() && record.WithinAny(access.Path, w.Roots) {
			a.touches, a.walks = true, a.walks || access.Op == record.OpList
			a.noteDerived(w, play, access)
		}
	}
	a.idle = a.ok && !a.touches && slices.ContainsFunc(play.Marks, func(m record.Mark) bool { return m.File }) &&
		!slices.ContainsFunc(play.Marks, func(m record.Mark) bool { return m.Reach > record.ReachNone || m.Argument })
	return a
}

func (a *attempt) noteDerived(w *World, play *Play, access *record.Access) {
	const most = 3
	if access.Mode&record.ModeCreate == 0 || strings.Contains(access.Path, "/.git/") {
		return
	}
	layout := play.generalise(access.Path)
	first := placeholders.FindString(layout)
	if first == "" || slices.ContainsFunc(play.Marks, func(m record.Mark) bool { return a.control.layout(w, m.Slot) == layout }) {
		return
	}
	// A name with a number of its own, such as the time, may or may not come again.
	_, after, _ := strings.Cut(layout, first)
	added := placeholders.ReplaceAllString(after, "")
	if slot := first[1 : len(first)-1]; !digits.MatchString(added) && len(a.derived[slot]) < most {
		a.derived[slot] = distinct(append(a.derived[slot], layout))
	}
}

// locate works out which path a slot's value became. Temporary files, backups
// and what lies in a folder bear the marker too, but have more after it.
func (a *attempt) locate(w *World, m record.Mark, play *Play, accesses []record.Access) {
	expected := play.expand(a.control.layout(w, m.Slot))
	best, bestRank := "", 0
	for i := range accesses {
		access := &accesses[i]
		file := access.Path
		at := strings.Index(file, m.Marker)
		if at < 0 {
			continue
		}
		rank := 1 << 12
		if record.Within(file, expected) {
			file, rank = expected, rank+1<<11
		}
		switch {
		case access.Uses():
			rank += 1 << 14
			a.reads[m.Slot] = a.reads[m.Slot] || !access.Changes()
			a.writes[m.Slot] = a.writes[m.Slot] || access.Changes()
		case access.Errno == "":
			rank += 1 << 13
		case access.Errno == "ENOENT" || access.Errno == "ENOTDIR":
			a.missed[m.Slot] = distinct(append(a.missed[m.Slot], play.generalise(access.Path)))
		}
		if record.WithinAny(file, w.Roots) {
			rank += 1 << 15
		}
		if rank -= min(len(file)-at, 1<<10); rank > bestRank {
			best, bestRank = file, rank
		}
	}
	if best != "" {
		held := a.control.slots[m.Slot]
		held.layout = play.generalise(best)
		a.control.slots[m.Slot], a.inside[m.Slot] = held, record.WithinAny(best, w.Roots)
	}
}

// worth ranks how well one slot did.
func (a *attempt) worth(slot string) int {
	worth := [...]int{0, 2, 5, 10}[a.marks[slot].Reach]
	if !a.inside[slot] {
		worth /= 2
	}
	return worth
}

func (a *attempt) score() int {
	score := 0
	for slot := range a.marks {
		score += a.worth(slot)
	}
	if a.ok {
		score += 100
	}
	return score
}

// satisfied reports whether a slot could do no better.
func (a *attempt) satisfied(s slot) bool {
	if !a.leads(s.path) {
		return a.ok && !a.idle && (!s.takesPath() || s.given != nil || a.control.slots[s.path].form == sameAs)
	}
	return a.ok && a.inside[s.path] && a.marks[s.path].Reach == record.ReachUsed
}
