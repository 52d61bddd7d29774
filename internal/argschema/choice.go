package argschema

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/record"
)

// ChoiceKind says what a Choice is between.
type ChoiceKind int

// The kinds of choice.
const (
	// Optional is a part that is left out, and could be sent.
	Optional ChoiceKind = iota
	// OneOfValues is a boolean or an enum.
	OneOfValues
	// OneOfBranches is a oneOf, an anyOf or a list of types.
	OneOfBranches
	// OrNull is a value for which null may be sent.
	OrNull
)

// ChoiceKey identifies a Choice. Path is written as a slot's is.
type ChoiceKey struct {
	Path string
	Kind ChoiceKind
}

// Choice is a place where a request could be otherwise.
type Choice struct {
	ChoiceKey
	Name   string
	Schema *Schema
	// In is the branch that holds it. Two branches may each have a choice with one key.
	In Branch
	// Word is the string that was picked from an enum, if one was.
	Word string
}

// Branch is one member of a union. The zero value stands for what lies in no union.
type Branch struct {
	// Path is that of the union, and Member counts from 1.
	Path   string
	Member int
	// MayBeNumber is set if another member is a number, which this one may only spell out.
	MayBeNumber bool
}

// Selection holds the choices that one request makes. The zero value sends only
// what is required, with the default or the first of each. Its methods return copies.
type Selection struct {
	// included holds the paths of the optional parts that are sent.
	included map[string]bool
	// picked holds how far each pick lies from the default one.
	picked map[ChoiceKey]int
}

// Recordings hold these words.
var kindNames = []string{Optional: "optional", OneOfValues: "value", OneOfBranches: "branch", OrNull: "null"}

// Recorded returns the selection as a recording keeps it.
func (s Selection) Recorded() (optional []string, picks []record.Pick) {
	for key, n := range s.picked {
		picks = append(picks, record.Pick{Path: key.Path, Kind: kindNames[key.Kind], Number: n})
	}
	slices.SortFunc(picks, func(a, b record.Pick) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Kind, b.Kind))
	})
	return slices.Sorted(maps.Keys(s.included)), picks
}

// SelectionOf is the reverse of Recorded. A pick of an unknown kind keeps its default.
func SelectionOf(optional []string, picks []record.Pick) (s Selection) {
	for _, path := range optional {
		s = s.Including(path)
	}
	for _, pick := range picks {
		if kind := slices.Index(kindNames, pick.Kind); kind >= 0 {
			s = s.picking(ChoiceKey{pick.Path, ChoiceKind(kind)}, max(0, pick.Number))
		}
	}
	return s
}

// Including returns the selection with an optional part sent.
func (s Selection) Including(path string) Selection {
	included := map[string]bool{path: true}
	maps.Copy(included, s.included)
	s.included = included
	return s
}

// With returns the selection with the optional parts of another sent too.
func (s Selection) With(other Selection) Selection {
	included := map[string]bool{}
	maps.Copy(included, s.included)
	maps.Copy(included, other.included)
	s.included = included
	return s
}

// Excluding returns the selection with an optional part left out, and whether it was sent.
func (s Selection) Excluding(path string) (Selection, bool) {
	wasSent := s.included[path]
	s.included = maps.Clone(s.included)
	delete(s.included, path)
	return s, wasSent
}

// WithSecondItem returns the selection with a second element in a list, which makes
// the same choices as the first.
func (s Selection) WithSecondItem(list string) Selection {
	longer := s.Including(list + SecondItem)
	for path := range s.included {
		if rest, ok := strings.CutPrefix(path, list+FirstItem); ok {
			longer = longer.Including(list + SecondItem + rest)
		}
	}
	for key, n := range s.picked {
		if rest, ok := strings.CutPrefix(key.Path, list+FirstItem); ok {
			longer = longer.picking(ChoiceKey{list + SecondItem + rest, key.Kind}, n)
		}
	}
	return longer
}

func (s Selection) picking(key ChoiceKey, n int) Selection {
	picked := map[ChoiceKey]int{}
	maps.Copy(picked, s.picked)
	picked[key] = n
	s.picked = picked
	return s
}

// Equal reports whether both make the same choices.
func (s Selection) Equal(other Selection) bool {
	return maps.Equal(s.included, other.included) && s.SamePicks(other)
}

// SamePicks reports whether both differ only in their optional parts.
func (s Selection) SamePicks(other Selection) bool { return maps.Equal(s.picked, other.picked) }

// Alternatives returns the selections that make this choice in each other way.
func (c Choice) Alternatives(current Selection) (found []Selection) {
	var count int
	switch c.Kind {
	case Optional:
		return c.waysToInclude(current)
	case OneOfValues:
		count = len(c.Schema.Values)
	case OneOfBranches:
		count = len(c.Schema.Branches)
	case OrNull:
		count = 2
	}
	for n := range count {
		if n != current.picked[c.ChoiceKey] {
			found = append(found, current.picking(c.ChoiceKey, n))
		}
	}
	return found
}

// AlternativesWithValues is Alternatives, but sends an optional enum with each of its values.
func (c Choice) AlternativesWithValues(current Selection) []Selection {
	found := c.Alternatives(current)
	if c.Kind == Optional && c.Schema.Kind != Boolean {
		for n := 1; n < len(c.Schema.Values); n++ {
			found = append(found, found[0].picking(ChoiceKey{c.Path, OneOfValues}, n))
		}
	}
	return found
}

func (c Choice) waysToInclude(current Selection) []Selection {
	usual := current.Including(c.Path)
	if c.Schema.Kind != Boolean {
		return []Selection{usual}
	}
	other := usual.picking(ChoiceKey{c.Path, OneOfValues}, 1)
	if len(c.Schema.Hints) > 0 {
		// Leaving it out has tried the default.
		return []Selection{other}
	}
	return []Selection{other, usual}
}
