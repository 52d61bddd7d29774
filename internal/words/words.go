// Package words reads the names that servers give to their tools and arguments.
package words

import (
	"regexp"
	"slices"
	"strings"
)

// longestName bounds the text that is split.
const longestName = 256

var wordPattern = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)

// Of splits a name in any case style into lower-case words.
func Of(name string) []string {
	found := wordPattern.FindAllString(Head(name, longestName), -1)
	for i := range found {
		found[i] = strings.ToLower(found[i])
	}
	return found
}

// Joined returns a name in one spelling, so that docId equals doc_id.
func Joined(name string) string { return strings.Join(Of(name), "") }

// Last returns the last word of a name, which is usually its noun.
func Last(name string) string {
	found := Of(name)
	if len(found) == 0 {
		return ""
	}
	return found[len(found)-1]
}

var plurals = []struct{ plural, singular string }{{"", ""}, {"s", ""}, {"es", ""}, {"ies", "y"}, {"ves", "f"}}

// Has reports whether a name has one of the wanted words, or its plural.
func Has(name string, wanted ...string) bool {
	for _, word := range Of(name) {
		for _, ending := range plurals {
			stem, ok := strings.CutSuffix(word, ending.plural)
			if ok && slices.Contains(wanted, stem+ending.singular) {
				return true
			}
		}
	}
	return false
}

// Head returns at most n bytes of text. It bounds the work that a server's text can cause.
func Head(text string, n int) string { return text[:min(len(text), n)] }
