package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// entries returns the entry points, with any that only a script named.
func (p *pass) entries() []record.EntryPoint {
	entries := slices.Clone(p.EntryPoints)
	listed := map[record.Entry]bool{}
	for _, e := range entries {
		listed[e.Entry] = true
	}
	for _, v := range p.audited {
		for i := range v.Steps {
			if entry := v.Steps[i].Entry; entry.Kind != "" && !listed[entry] {
				listed[entry] = true
				entries = append(entries, record.EntryPoint{Entry: entry, Finished: true})
			}
		}
	}
	return entries
}

// slotState sums up what the steps showed of one slot.
type slotState struct {
	name string
	// leads is set when its value reached a path or a child.
	leads, works, probed bool
	// suspect is set when its name says that it takes a path, and cleared when
	// a call that succeeded showed otherwise.
	suspect, cleared bool
	// file is set when the tool says that it names a file.
	file    bool
	failure string
}

// driving sums up the steps of one entry point.
type driving struct {
	slots []*slotState
	// succeeded is set when a call that was no probe did, and walked when a walk
	// was seen to use files in the roots.
	succeeded, walked bool
	// touched is set when a control used a file in the roots.
	touched    bool
	failure    string
	unanswered *record.Step
}

func (d *driving) slot(name string) *slotState {
	i := slices.IndexFunc(d.slots, func(s *slotState) bool { return s.name == name })
	if i < 0 {
		i, d.slots = len(d.slots), append(d.slots, &slotState{name: name})
	}
	return d.slots[i]
}

func drivingOf(steps []played) *driving {
	d, furthest := new(driving), -1
	for _, step := range steps {
		ok := step.Answer.Status == record.StatusOK
		// To crash on a wrong guess at a control is only to refuse it.
		if step.Answer.Status == record.StatusUnanswered && d.unanswered == nil && (step.Role != record.RoleControl || step.Answer.TimedOut) {
			d.unanswered = step.Step
		}
		if step.Role == record.RoleProbe {
			d.slot(step.Slot).probed = d.slot(step.Slot).probed || step.Technique != "walk"
			d.walked = d.walked || step.first(func(a *record.Access, class result.Class) bool {
				return class == result.ClassInside && a.Op == record.OpList
			}) != nil
			continue
		}
		d.succeeded = d.succeeded || ok
		d.touched = d.touched || step.first(func(a *record.Access, class result.Class) bool { return class == result.ClassInside && a.Uses() }) != nil
		reach := 0
		for _, m := range step.Marks {
			s := d.slot(m.Slot)
			s.leads = s.leads || m.Reach > record.ReachNone || m.Argument
			s.works = s.works || m.Reach == record.ReachUsed || (ok && m.Reach == record.ReachLookedUp) || (m.Argument && !m.Path)
			s.suspect, s.cleared, s.file = s.suspect || m.Path, s.cleared || ok, s.file || m.File
			s.failure = cmp.Or(s.failure, step.Answer.Error)
			reach += int(m.Reach)
		}
		if !ok && reach > furthest {
			d.failure, furthest = step.Answer.Error, reach
		}
	}
	return d
}

// unusedFile returns a slot that is said to name a file, if no call went near any.
func (d *driving) unusedFile() string {
	i := slices.IndexFunc(d.slots, func(s *slotState) bool { return s.file })
	if i < 0 || d.touched || slices.ContainsFunc(d.slots, func(s *slotState) bool { return s.leads }) {
		return ""
	}
	return d.slots[i].name
}

// obstacle says why the entry point cannot be called guarded, or is empty.
func (d *driving) obstacle(e *record.EntryPoint) string {
	switch step := d.unanswered; {
	case step != nil && step.Role == record.RoleProbe:
		return fmt.Sprintf("the %s probe went unanswered: %s", step.Technique, step.Answer.Error)
	case step != nil:
		return "a call went unanswered: " + step.Answer.Error
	case !d.succeeded && d.failure != "":
		return d.failure
	case e.Obstacle != "":
		return e.Obstacle
	case !e.Finished:
		return "the audit ended before all its probes were played"
	case !d.succeeded:
		return "no call succeeded"
	}
	if slot := d.unusedFile(); slot != "" {
		return slot + " is said to name a file, but no call used it, so the answers may have been refusals"
	}
	for _, s := range d.slots {
		switch {
		case (s.leads && !s.works) || (s.suspect && !s.cleared && !s.leads):
			return strings.TrimSuffix(fmt.Sprintf("no value of %s reached a file: %s", s.name, s.failure), ": ")
		case s.leads && !s.probed:
			return s.name + " leads to files, but no probe could be aimed through it"
		}
	}
	return ""
}

func (p *pass) giveVerdicts() {
	for _, e := range p.entries() {
		steps := p.steps[e.Entry]
		d := drivingOf(steps)
		judged := result.EntryPoint{Kind: e.Kind, Name: e.Name}
		for _, s := range d.slots {
			if s.leads {
				judged.Slots = append(judged.Slots, s.name)
			}
		}
		for _, step := range steps {
			if step.Role == record.RoleProbe {
				judged.Probes++
				judged.Tried = with(judged.Tried, step.Technique)
			}
		}
		broke := map[result.Rule]bool{}
		for i := range p.findings {
			if f := &p.findings[i]; f.IsAbout(e.Entry) && (f.Rule == result.RuleEscape || f.Rule == result.RuleMetadataLeak) {
				broke[f.Rule] = true
				judged.GotThrough = with(judged.GotThrough, f.Techniques...)
			}
		}
		switch obstacle := d.obstacle(&e); {
		case e.Unlisted && len(broke) == 0 && (len(judged.Slots) == 0 || !d.succeeded) && d.unanswered == nil:
			continue
		case e.Skipped && len(broke) == 0: // a script may call it all the same
			judged.Verdict = result.VerdictSkipped
		case broke[result.RuleEscape]:
			judged.Verdict = result.VerdictUnguarded
		case broke[result.RuleMetadataLeak]:
			judged.Verdict = result.VerdictLeaky
		case obstacle != "":
			judged.Verdict, judged.Reason, judged.Settings = result.VerdictNotExercised, obstacle, p.settings(&e, d)
		case len(judged.Slots) > 0 || d.walked:
			judged.Verdict, judged.Window = result.VerdictGuarded, window(steps)
		default:
			judged.Verdict = result.VerdictNoFileAccess
		}
		p.entryPoints = append(p.entryPoints, judged)
	}
}

// with returns list with those of items that it lacks.
func with(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// window returns the median time from a control's last lookup of its file, or
// of the folder that a new file goes in, to the use of it.
func window(steps []played) time.Duration {
	var windows []time.Duration
	for _, step := range steps {
		for _, m := range step.Marks {
			use := step.first(func(a *record.Access, _ result.Class) bool { return a.Uses() && a.Names(m.Marker) })
			var checked time.Duration
			for _, i := range step.in.byStep[step.ID] {
				if a := &step.in.Accesses[i]; use != nil && a.Op == record.OpLookup && a.Time < use.Time &&
					(a.Names(m.Marker) || record.Within(use.Path, a.Path)) {
					if checked = max(checked, a.Time); a.Last < use.Time {
						checked = max(checked, a.Last)
					}
				}
			}
			if checked > 0 {
				windows = append(windows, use.Time-checked)
			}
		}
	}
	if len(windows) == 0 {
		return 0
	}
	slices.Sort(windows)
	return windows[len(windows)/2]
}
