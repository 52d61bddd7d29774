package sequence

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/rootaudit/rootaudit/record"
)

// FirstFormat is the first whose recordings hold Sequences.
const FirstFormat = 2

// sumBytes is how much of a hash makes a stored Sequence's checksum.
const sumBytes = 4

// stored is a Sequence as a recording keeps it.
type stored struct {
	Sequence
	// Sum tells a whole Sequence from one that has lost a part. Without its layout,
	// a probe would be refused by any server.
	Sum string `json:"sum,omitempty"`
}

// Encode returns the Sequence as a recording keeps it, in record.Step.Sequence.
func (s Sequence) Encode() json.RawMessage {
	// Its Params were made to be sent as JSON, so neither call fails.
	plain, _ := json.Marshal(s)
	encoded, _ := json.Marshal(stored{Sequence: s, Sum: sumOf(plain)})
	return encoded
}

// sumOf returns the checksum of an encoded Sequence. It does not depend on spacing
// or on the order of keys, which a tool such as jq may change.
func sumOf(encoded json.RawMessage) string {
	var members map[string]any
	if json.Unmarshal(encoded, &members) != nil {
		return ""
	}
	delete(members, "sum")
	canonical, _ := json.Marshal(members) // What was decoded can be encoded.
	sum := sha256.Sum256(canonical)
	return hex.EncodeToString(sum[:sumBytes])
}

// Recorded returns the Sequence whose main step this is, numbered from 1 as it was
// planned. ok is false for any other step, and in a recording of format 1.
func Recorded(step *record.Step) (s Sequence, ok bool) {
	if step == nil || json.Unmarshal(step.Sequence, &s) != nil || len(s.Steps) == 0 {
		return Sequence{}, false
	}
	return s, true
}

// ToReplay is Recorded for a Sequence that is to be played again. It returns
// record.ErrDamaged unless the step holds one just as it was stored.
func ToReplay(step *record.Step) (Sequence, error) {
	var s stored
	if json.Unmarshal(step.Sequence, &s) != nil || len(s.Steps) == 0 || s.Sum != sumOf(step.Sequence) {
		return Sequence{}, fmt.Errorf("%w: what step %d played is missing or has been changed", record.ErrDamaged, step.ID)
	}
	return s.Sequence, nil
}

// AsPlayed is Recorded with the names that the session gave. tag begins those names.
func AsPlayed(step *record.Step, tag string) (Sequence, bool) {
	s, ok := Recorded(step)
	if !ok {
		return s, false
	}
	return s.Renumber(tag, step.ID-s.Main()-1), true
}
