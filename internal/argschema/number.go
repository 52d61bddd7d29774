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
func (s *Schema) number(name string) float64 { return s.nearest(s.preferredNumber(name)) }

// otherNumber returns one that differs from what leaving the argument out would
// mean, since servers take another path through their code for that.
func (s *Schema) otherNumber(name string) float64 {
	n := s.number(name)
	isDefault := n == 0 || (len(s.Hints) > 0 && s.Hints[0] == n)
	if !isDefault || s.isWait(name) {
		return n
	}
	if higher := s.nearest(n + s.step()); higher != n {
		return higher
	}
	return s.nearest(n - s.step())
}

func (s *Schema) step() float64 {
	if s.MultipleOf > 0 {
		return s.MultipleOf
	}
	return 1
}

// nearest returns a valid number that is close to n.
func (s *Schema) nearest(n float64) float64 {
	low, high, step := s.Minimum, s.Maximum, s.step()
	onSteps := s.Kind == Integer || s.MultipleOf > 0
	if onSteps {
		n = math.Ceil(n/step) * step
	}
	tooLow := func() bool { return low != nil && (n < low.Value || (low.Exclusive && n == low.Value)) }
	tooHigh := func() bool { return high != nil && (n > high.Value || (high.Exclusive && n == high.Value)) }
	if tooLow() {
		n = math.Ceil(low.Value/step) * step
	}
	if tooLow() {
		n += step
	}
	if tooHigh() {
		n = math.Floor(high.Value/step) * step
	}
	if tooHigh() {
		n -= step
	}
	if tooLow() && high != nil && !onSteps {
		// No whole number lies between the bounds.
		n = (low.Value + high.Value) / 2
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
