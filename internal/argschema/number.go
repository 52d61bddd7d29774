package argschema

import (
	"math"

	"github.com/rootaudit/rootaudit/internal/words"
)

// isWait reports whether this is a number whose default would be spent in waiting
// on each request. Such a number is always sent, and is as low as it can be.
func (s *Schema) isWait(name string) bool {
	return s.isNumber() && words.Has(name, "duration", "delay", "sleep", "wait")
}

// usualNumbers are large enough not to cut a sample short, by the words in a name.
var usualNumbers = []struct {
	words []string
	value float64
}{
	{[]string{"timeout"}, 5000},
	{[]string{"bytes", "size", "length", "chars", "characters"}, 100_000},
	{[]string{"limit", "max", "depth", "head", "tail", "lines", "end", "results"}, 20},
	{[]string{"offset", "skip", "index"}, 0},
}

// number returns a valid number that lets a call do its work.
func (s *Schema) number(name string) float64 {
	n := s.preferredNumber(name)
	if s.Maximum != nil {
		n = min(n, *s.Maximum)
	}
	if s.Minimum != nil {
		n = max(n, *s.Minimum)
	}
	if s.Kind == Integer {
		n = math.Ceil(n)
	}
	return n
}

func (s *Schema) preferredNumber(name string) float64 {
	if s.isWait(name) {
		return 0
	}
	if len(s.Hints) > 0 {
		if hint, ok := s.Hints[0].(float64); ok {
			return hint
		}
	}
	for _, row := range usualNumbers {
		if words.Has(name, row.words...) {
			return row.value
		}
	}
	return 1
}
