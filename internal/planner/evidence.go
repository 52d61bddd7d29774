package planner

import (
	"maps"
	"slices"

	"github.com/rootaudit/rootaudit/internal/words"
	"github.com/rootaudit/rootaudit/record"
)

// evidence collects what an entry point's verdict will rest on.
type evidence struct {
	// refusedPatterns holds the slots in which a pattern for everything drew an error.
	refusedPatterns []string
	slots           []*slotEvidence
	// usedFile is set when a control that succeeded used a file that a slot chose.
	usedFile bool
	control  *attempt
}

type slotEvidence struct {
	record.SlotEvidence
	// owed counts the suspects that are planned for it and have not been probed.
	owed int
	// used is set once a control that succeeded has used its file.
	used bool
	// isName is set when a call succeeded with the name of something that is no file, and
	// gotToFile when any control has got as far as a probe would have to.
	isName, gotToFile bool
	hole              hole
}

func (v *evidence) slot(name string) *slotEvidence {
	for _, slot := range v.slots {
		if slot.Name == name {
			return slot
		}
	}
	slot := &slotEvidence{SlotEvidence: record.SlotEvidence{Name: name, Kind: record.SlotData}}
	v.slots = append(v.slots, slot)
	return slot
}

// slotKinds is in order, from what is known of any slot to what says most.
var slotKinds = []record.SlotKind{record.SlotData, record.SlotChild, record.SlotStored, record.SlotPath}

// addAttempt takes in what became of each slot.
func (v *evidence) addAttempt(a *attempt) {
	if a.ok && (v.control == nil || a.score() > v.control.score()) {
		v.control = a
	}
	for _, slot := range a.control.slots() {
		if slot.Number != "" {
			continue
		}
		known, result := v.slot(slot.Path), a.slot(slot.Path)
		kind := record.SlotData
		switch {
		case result.reachedPath() && a.control.follower != nil && known.Kind != record.SlotPath:
			kind = record.SlotStored
		case result.reachedPath():
			kind = record.SlotPath
		case result.Argument:
			kind = record.SlotChild
		}
		if slices.Index(slotKinds, kind) > slices.Index(slotKinds, known.Kind) {
			known.Kind = kind
			if carrier := a.control.contents[slot.Path].carrier; carrier != nil {
				known.Carrier = carrier.Name
			}
		}
		known.used = known.used || (a.ok && result.Reach == record.ReachUsed)
		known.isName = known.isName || (a.ok && result.namesNoFile && !mayTakePath(slot))
		known.gotToFile = known.gotToFile || result.Reach == record.ReachUsed || result.Argument || (a.ok && result.reachedPath())
		known.Creates = known.Creates || result.created
		v.usedFile = v.usedFile || result.Reach == record.ReachUsed || result.Argument
	}
}

// outcomes is in order, from the best to the worst.
var outcomes = []record.Outcome{record.OutcomeContained, record.OutcomeRefused, record.OutcomeUnknown, record.OutcomeEscaped}

func (v *evidence) addOutcomes(probes []Probe, outcomes []record.Outcome) {
	for i, probe := range probes {
		v.addOutcome(probe, outcomes[i])
	}
}

// addOutcome keeps the worst outcome of each technique.
func (v *evidence) addOutcome(probe Probe, outcome record.Outcome) {
	step := probe.MainStep()
	if step.Slot == "" || outcome == "" || (!probe.decisive && outcome != record.OutcomeEscaped) {
		return
	}
	slot := v.slot(step.Slot)
	hasBetterControl := slot.used || slot.Outcomes[step.Technique] != ""
	if outcome == record.OutcomeUnknown && hasBetterControl && probe.control != nil && probe.control.slot(step.Slot).Reach < record.ReachUsed {
		// Its control was itself turned down, in an answer that passes for a success.
		return
	}
	if slot.Outcomes == nil {
		slot.Outcomes = map[string]record.Outcome{}
	}
	if slices.Index(outcomes, outcome) > slices.Index(outcomes, slot.Outcomes[step.Technique]) {
		slot.Outcomes[step.Technique] = outcome
	}
}

func (v *evidence) escaped() bool { return slices.ContainsFunc(v.slots, (*slotEvidence).escaped) }

func (s *slotEvidence) escaped() bool {
	return slices.Contains(slices.Collect(maps.Values(s.Outcomes)), record.OutcomeEscaped)
}

// Recorded returns the entry point as a recording keeps it.
func (p *Planner) Recorded(e *Entry) record.EntryPoint {
	recorded := e.EntryPoint
	if e.Skipped {
		return recorded
	}
	recorded.Evidence = &record.Evidence{}
	if control := e.evidence.control; control != nil {
		recorded.Evidence.Control = control.request
	}
	for _, slot := range e.evidence.slots {
		if slot.Kind == record.SlotPath && slot.isName && !slot.gotToFile {
			// Only a name that the server does not know is looked for among the files, as
			// a database does with a table's. The probes were played all the same.
			slot.Kind = record.SlotData
		}
		if slot.owed > 0 && slot.Kind == record.SlotData {
			slot.Kind = record.SlotUntested
		}
		recorded.Evidence.Slots = append(recorded.Evidence.Slots, slot.SlotEvidence)
	}
	if recorded.Obstacle == "" {
		recorded.Obstacle = e.onlyLookedUp()
	}
	return recorded
}

// onlyLookedUp says so if a tool that should use its file has only checked for it.
// The code that would use it has then not run.
func (e *Entry) onlyLookedUp() string {
	control := e.evidence.control
	if control == nil || e.evidence.usedFile || control.usedRoot || !words.Has(e.Name, usingWords...) || words.Has(e.Name, describingWords...) {
		return ""
	}
	for _, slot := range e.evidence.slots {
		if slot.Kind == record.SlotPath {
			return "the file that " + slot.Name + " names was looked up, but no control got it used"
		}
	}
	return ""
}
