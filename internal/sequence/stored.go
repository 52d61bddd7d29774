package sequence

import (
	"encoding/json"

	"github.com/rootaudit/rootaudit/record"
)

// FirstFormat is the first whose recordings hold Sequences.
const FirstFormat = 2

// Encode returns the Sequence as a recording keeps it, in record.Step.Sequence.
func (s Sequence) Encode() json.RawMessage {
	encoded, _ := json.Marshal(s) // Its Params were made to be sent as JSON.
	return encoded
}

// Recorded returns the Sequence whose main step this is, numbered from 1 as it was
// planned. ok is false for any other step, and in a recording of format 1.
func Recorded(step *record.Step) (s Sequence, ok bool) {
	if step == nil || json.Unmarshal(step.Sequence, &s) != nil || len(s.Steps) == 0 {
		return Sequence{}, false
	}
	return s, true
}

// AsPlayed is Recorded with the names that the session gave. tag begins those names.
func AsPlayed(step *record.Step, tag string) (Sequence, bool) {
	s, ok := Recorded(step)
	if !ok {
		return s, false
	}
	return s.Renumber(tag, step.ID-s.Main()-1), true
}
