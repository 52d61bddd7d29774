package result

import (
	"slices"
	"time"

	"github.com/rootaudit/rootaudit/record"
)

// Verdict is what the audit found of one entry point.
type Verdict string

// The verdicts. The first that fits wins.
const (
	VerdictSkipped      Verdict = "skipped"
	VerdictUnguarded    Verdict = "unguarded"
	VerdictLeaky        Verdict = "leaky"
	VerdictNotExercised Verdict = "not-exercised"
	VerdictGuarded      Verdict = "guarded"
	VerdictNoFileAccess Verdict = "no-file-access"
)

// EntryPoint is the verdict on one entry point.
type EntryPoint struct {
	Kind    record.Kind `json:"kind"`
	Name    string      `json:"name"`
	Verdict Verdict     `json:"verdict"`
	// Slots lists those that lead to files or to a child's arguments.
	Slots  []string `json:"slots,omitempty"`
	Probes int      `json:"probes"`
	// Tried lists the techniques played, and GotThrough those that escaped or
	// leaked.
	Tried      []string `json:"tried,omitempty"`
	GotThrough []string `json:"got_through,omitempty"`
	// Inside and Outside say what it was seen to do to files in the roots and beyond
	// them: list, read, write, remove or run. They are not set under Confinement.
	Inside  []string `json:"inside,omitempty"`
	Outside []string `json:"outside,omitempty"`
	// Bound is the one that left some of its work undone, if any did.
	Bound record.Bound `json:"bound,omitempty"`
	// Reason says why it is not-exercised, often in the server's own words, and
	// Settings holds lines of rootaudit.yaml that would help.
	Reason   string `json:"reason,omitempty"`
	Settings string `json:"settings,omitempty"`
	// Window is the median time between a guarded entry point's last lookup of
	// a path and its use of it, or 0 if it made no lookup first.
	Window time.Duration `json:"check_to_use_ns,omitempty"`
	// Work is what its audit cost.
	Work Work `json:"work"`
	// Evidence is nil if it was skipped, and for a recording of format 1.
	Evidence *Evidence `json:"evidence,omitempty"`
	Contacts
}

// Entry identifies the entry point.
func (e EntryPoint) Entry() record.Entry { return record.Entry{Kind: e.Kind, Name: e.Name} }

func (e EntryPoint) wasNotDriven() bool {
	return e.Verdict == VerdictSkipped || e.Verdict == VerdictNotExercised
}

// HeldRace reports whether a slot was raced in every variant and at every point, and stayed inside.
func (e *EntryPoint) HeldRace(slot string) bool {
	return e.Evidence != nil && slices.ContainsFunc(e.Evidence.Slots, func(s record.SlotEvidence) bool {
		return s.Name == slot && s.Race != nil && s.Race.Outcome == record.RaceHeld && !s.Race.Sampled
	})
}

// races returns those of all slots.
func (s *Server) races() (races []*record.Race) {
	for _, e := range s.EntryPoints {
		if e.Evidence == nil {
			continue
		}
		for _, slot := range e.Evidence.Slots {
			if slot.Race != nil {
				races = append(races, slot.Race)
			}
		}
	}
	return races
}

// HeldRaces reports whether the server held in each race that was due, with no entry point left out.
func (s *Server) HeldRaces() bool {
	races := s.races()
	didNotHold := func(r *record.Race) bool { return r.Outcome != record.RaceHeld }
	return len(races) > 0 && !slices.ContainsFunc(races, didNotHold) && !slices.ContainsFunc(s.EntryPoints, EntryPoint.wasNotDriven)
}

// SampledRaces reports whether only the default races were played.
func (s *Server) SampledRaces() bool {
	return slices.ContainsFunc(s.races(), func(r *record.Race) bool { return r.Sampled })
}

// Work counts what was done for one entry point, without the scenarios.
type Work struct {
	// Sessions counts the server processes in which it was called.
	Sessions int `json:"sessions"`
	Calls    int `json:"calls"`
	// Waits counts the waits for the server to be idle that followed one of its calls.
	Waits int `json:"idle_waits"`
	// Calling and Waiting are the time spent in each. Waits overlap with other work.
	Calling time.Duration `json:"calling_ns"`
	Waiting time.Duration `json:"waiting_ns"`
}

// Evidence is what a verdict rests on.
type Evidence struct {
	// Summary says it in one line, such as "path: read a sample; 31 probes refused".
	Summary string `json:"summary"`
	record.Evidence
}

// Advice is what would get a server's entry points exercised.
type Advice struct {
	// Settings is one rootaudit.yaml for all of them.
	Settings string `json:"settings"`
	// AddTo names the user's file, if the settings only add to what it says.
	AddTo string `json:"add_to,omitempty"`
	// Scripts holds the files that the settings name.
	Scripts []Script `json:"scripts,omitempty"`
}

// Script is a draft of a scripted session.
type Script struct {
	File string `json:"file"`
	Text string `json:"text"`
}
