package sequence

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rootaudit/rootaudit/internal/words"
)

// Renumber returns a copy in which each made-up name belongs to a later step. tag
// is the word that begins those names.
func (s Sequence) Renumber(tag string, by int) Sequence {
	return s.MapText(func(text string) string { return RenumberText(text, tag, by) })
}

// RenumberText is Renumber for one string.
func RenumberText(text, tag string, by int) string {
	if by == 0 || !strings.Contains(text, tag) {
		return text
	}
	parts := strings.Split(text, tag)
	for i := 1; i < len(parts); i++ {
		rest := strings.TrimLeft(parts[i], "0123456789")
		if step, err := strconv.Atoi(strings.TrimSuffix(parts[i], rest)); err == nil {
			parts[i] = strconv.Itoa(step+by) + rest
		}
	}
	return strings.Join(parts, tag)
}

// MapText returns a copy with change applied to every path, marker and argument of
// its steps. The Sequences of Unlock have a numbering of their own, and stay as they are.
func (s Sequence) MapText(change func(string) string) Sequence {
	s.Steps = slices.Clone(s.Steps)
	for i := range s.Steps {
		s.Steps[i].mapText(change)
	}
	return s
}

func (s *Step) mapText(change func(string) string) {
	s.Params = MapStrings(s.Params, change)
	s.Form = MapStrings(s.Form, change)
	s.Layout = slices.Clone(s.Layout)
	for i := range s.Layout {
		item := &s.Layout[i]
		item.Path = change(item.Path)
		item.Target = change(item.Target)
		item.Text = change(item.Text)
		item.CopyOf = change(item.CopyOf)
	}
	s.Marks = slices.Clone(s.Marks)
	for i := range s.Marks {
		s.Marks[i].Marker = change(s.Marks[i].Marker)
	}
	if s.Check != nil {
		check := *s.Check
		check.Path = change(check.Path)
		s.Check = &check
	}
	if s.Swap != nil {
		s.Swap = &Swap{Folder: change(s.Swap.Folder), Target: change(s.Swap.Target)}
	}
	if s.Race != nil {
		race := *s.Race
		race.Swap = Swap{Folder: change(race.Folder), Target: change(race.Target)}
		race.Marker = change(race.Marker)
		s.Race = &race
	}
}

// MapStrings returns a copy of a JSON object with change applied to each string.
// Keys are changed too, since a key may be a path.
func MapStrings(object map[string]any, change func(string) string) map[string]any {
	return mapObject(object, change, func(text string) any { return change(text) })
}

func mapObject(object map[string]any, changeKey func(string) string, changeValue func(string) any) map[string]any {
	if object == nil {
		return nil
	}
	var visit func(value any) any
	visit = func(value any) any {
		switch value := value.(type) {
		case string:
			return changeValue(value)
		case map[string]any:
			return mapObject(value, changeKey, changeValue)
		case []any:
			items := make([]any, len(value))
			for i, item := range value {
				items[i] = visit(item)
			}
			return items
		default:
			return value
		}
	}
	copied := make(map[string]any, len(object))
	for key, value := range object {
		copied[changeKey(key)] = visit(value)
	}
	return copied
}

// Alike reports whether two answers say the same, apart from their numbers and the
// made-up names that they repeat from their requests.
func Alike(tag, a, b string) bool {
	const compared = 4000
	return WithoutNames(tag, words.Head(a, compared)) == WithoutNames(tag, words.Head(b, compared))
}

var (
	pathLike = regexp.MustCompile(`[^\s"'` + "`" + `,;()\[\]{}<>]+`)
	numbers  = regexp.MustCompile(`\d+`)
)

// WithoutNames returns an answer without its numbers and made-up names.
func WithoutNames(tag, answer string) string {
	answer = pathLike.ReplaceAllStringFunc(answer, func(word string) string {
		if strings.Contains(word, tag) {
			return ""
		}
		return word
	})
	return numbers.ReplaceAllString(answer, "")
}
