package capture

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/calls"
)

const (
	// maxRecent is how many answers are remembered, and maxAnswer how much of each.
	maxRecent = 256
	maxAnswer = 64 << 10
	// A call may depend on the first few kinds of call in its session, which set things
	// up, and on the latest.
	firstKinds, latestKinds = 4, 8
	idBytes                 = 4
)

// made is a call that succeeded. Its answer stays in memory.
type made struct {
	call  calls.Call
	shape calls.Shape
	// number counts the calls of its session.
	number int
	// sent holds its strings, with the root marked, before any became a reference.
	sent    []string
	answer  string
	sources []*made
	// chain counts the calls that are played to fill in its values, with itself.
	chain int
}

// history is what one session has done so far.
type history struct {
	recent []*made
	// first and latest hold one call of each shape.
	first, latest []*made
	// origins holds where values came from, even after those answers are forgotten.
	origins map[string]origin
	count   int
}

// identify gives the same id to the same call in any session, so that a file holds it once.
func (m *made) identify() {
	plain := m.call
	plain.Files = nil
	sum := sha256.Sum256(plain.Line())
	m.call.ID = hex.EncodeToString(sum[:idBytes])
	m.shape = m.call.Shape()
}

func (h *history) add(m *made) {
	h.count++
	m.number = h.count
	if len(h.recent) == maxRecent {
		h.recent[0].answer = ""
		h.recent = h.recent[1:]
	}
	h.recent = append(h.recent, m)
	isAlike := func(other *made) bool { return other.shape == m.shape }
	if len(h.first) < firstKinds && !slices.ContainsFunc(h.first, isAlike) {
		h.first = append(h.first, m)
	}
	h.latest = append(slices.DeleteFunc(h.latest, isAlike), m)
	h.latest = h.latest[max(0, len(h.latest)-latestKinds):]
}

// before returns the calls that m may depend on, in their order. The trace of the
// audit decides which it does.
func (h *history) before(m *made) (found []*made) {
	for _, earlier := range slices.Concat(m.sources, h.latest, h.first, h.firstToSend(m)) {
		isKnown := slices.ContainsFunc(found, func(other *made) bool { return other.call.ID == earlier.call.ID })
		if !isKnown && earlier.call.ID != m.call.ID && len(found) < calls.MaxEarlier {
			found = append(found, earlier)
		}
	}
	slices.SortFunc(found, func(a, b *made) int { return a.number - b.number })
	return found
}

// firstToSend returns the calls that brought in m's values, and so may have made what they name.
func (h *history) firstToSend(m *made) (found []*made) {
	for _, text := range m.sent {
		if i := slices.IndexFunc(h.recent, func(other *made) bool { return slices.Contains(other.sent, text) }); i >= 0 {
			found = append(found, h.recent[i])
		}
	}
	return found
}

// hasSent reports whether any of its strings holds text.
func (m *made) hasSent(text string) bool {
	return slices.ContainsFunc(m.sent, func(sent string) bool { return strings.Contains(sent, text) })
}
