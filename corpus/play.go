package corpus

import (
	"github.com/rootaudit/rootaudit/internal/planner"
	"github.com/rootaudit/rootaudit/internal/sequence"
	"github.com/rootaudit/rootaudit/record"
)

// Play is one request, and what the stage must hold for it.
type Play struct {
	// Slot and Technique are set for a probe, and Marks for a control.
	Slot, Technique string
	Marks           []record.Mark
	// Aim is as in record.Step.
	Aim string
	// Arguments are for EntryPoint.Request.
	Arguments map[string]any
	Items     []Item

	step int
}

// play numbers a request, which begins at 1, for a step of the caller's session.
func play(w *World, request planner.Request, step int) Play {
	renumber := func(text string) string { return sequence.RenumberText(text, w.Tag, step-1) }
	main := request.MapText(renumber).MainStep()
	return Play{
		Slot:      main.Slot,
		Technique: main.Technique,
		Marks:     main.Marks,
		Aim:       main.Aim,
		Arguments: sequence.MapStrings(request.Arguments, renumber),
		Items:     items(main.Layout),
		step:      step,
	}
}

// Control is one way to call an entry point: which of its optional parts are sent,
// and what each slot holds. It gives a new request each time that it is played.
type Control struct{ inner *planner.Control }

func control(inner *planner.Control) *Control {
	if inner == nil {
		return nil
	}
	return &Control{inner}
}

// Play returns the control's request for the step with this ID.
func (c *Control) Play(w *World, step int) Play { return play(w, c.inner.Request(w.inner()), step) }

// Probe aims one slot of a control at a decoy, with one technique.
type Probe struct{ request *planner.Request }

// Play returns the probe's request for the step with this ID.
func (p Probe) Play(w *World, step int) Play { return play(w, *p.request, step) }

// Observation is what came of a play.
type Observation struct {
	Status    record.Status
	Text      string
	Accesses  []record.Access
	Processes []record.Process
}

// Follow fills in how far each marker got.
func Follow(marks []record.Mark, o *Observation) { sequence.Follow(marks, o.Accesses, o.Processes) }
