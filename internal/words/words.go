// Package words reads the names that servers give to their tools and arguments.
package words

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// longestName bounds the text that is split.
const longestName = 256

// Of splits a name in any case style into lower-case words.
func Of(name string) (found []string) {
	notLetter := func(r rune) bool { return !unicode.IsLetter(r) }
	for run := range strings.FieldsFuncSeq(Head(name, longestName), notLetter) {
		letters, start := []rune(run), 0
		for i := 1; i <= len(letters); i++ {
			if i == len(letters) || beginsWord(letters, i) {
				found = append(found, strings.ToLower(string(letters[start:i])))
				start = i
			}
		}
	}
	return found
}

// beginsWord is true for the P of filePath and of PDFPath, and not for the L of URLs.
func beginsWord(letters []rune, i int) bool {
	if !unicode.IsUpper(letters[i]) {
		return false
	}
	rest := letters[i+1:]
	isPlural := len(rest) > 0 && rest[0] == 's' && (len(rest) == 1 || unicode.IsUpper(rest[1]))
	return !unicode.IsUpper(letters[i-1]) || (len(rest) > 0 && unicode.IsLower(rest[0]) && !isPlural)
}

// Mentions reports whether a text of any length holds a name, in any case style.
func Mentions(text, name string) bool {
	wanted := lettersOf(name)
	return wanted != "" && strings.Contains(lettersOf(text), wanted)
}

func lettersOf(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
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

// FirstLine returns text up to its first line break.
func FirstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// FirstFew joins at most so many names, and counts the rest.
func FirstFew(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}
