package argschema

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

// Formats holds a valid string of each format. No host or address in them is real.
var Formats = map[string]string{
	"date-time": "2020-01-02T03:04:05Z",
	"date":      "2020-01-02",
	"time":      "03:04:05Z",
	"duration":  "PT1S",
	"email":     "sample@host.invalid",
	"hostname":  "host.invalid",
	"uuid":      "3f2b8c1e-7a4d-4e6b-9c1f-2d5a8b7e6c40",
	"uri":       "https://host.invalid/sample",
	"url":       "https://host.invalid/sample",
	"ipv4":      "192.0.2.1",
	"ipv6":      "2001:db8::1",
}

// Strings returns the strings that the schema itself shows to be valid.
func (s *Schema) Strings() (found []string) {
	if sample, ok := Formats[s.Format]; ok {
		found = append(found, sample)
	}
	for _, hint := range s.Hints {
		if text, ok := hint.(string); ok {
			found = append(found, text)
		}
	}
	if s.Base64 || saysBase64.MatchString(s.Description) {
		found = append(found, base64Sample)
	}
	if text, ok := matching(s.Pattern); ok && text != "" {
		found = append(found, text)
	}
	return found
}

// restricts reports whether a schema allows less than any string.
func (s *Schema) restricts() bool {
	return s != nil && (s.Pattern != "" || s.Format != "" || len(s.Values) > 0)
}

// base64Sample is the word "sample" and a newline.
const base64Sample = "c2FtcGxlCg=="

var saysBase64 = regexp.MustCompile(`(?i)base-?64`)

// Accepts reports whether text meets the schema's pattern. A pattern that Go cannot
// read accepts anything.
func (s *Schema) Accepts(text string) bool {
	matches, err := regexp.MatchString(s.Pattern, text)
	return matches || err != nil
}

// matching returns a short string that meets a pattern, if it can find one.
func matching(pattern string) (string, bool) {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return "", false
	}
	var text strings.Builder
	writeMatch(&text, parsed)
	matches, _ := regexp.MatchString(pattern, text.String()) // It has been parsed already.
	return text.String(), matches
}

func writeMatch(text *strings.Builder, r *syntax.Regexp) {
	if text.Len() > longestString {
		return
	}
	switch r.Op {
	case syntax.OpLiteral:
		text.WriteString(string(r.Rune))
	case syntax.OpCharClass:
		text.WriteRune(plainestOf(r.Rune))
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		text.WriteByte('a')
	case syntax.OpConcat, syntax.OpCapture:
		for _, part := range r.Sub {
			writeMatch(text, part)
		}
	case syntax.OpAlternate, syntax.OpPlus:
		writeMatch(text, r.Sub[0])
	case syntax.OpRepeat:
		for range r.Min {
			writeMatch(text, r.Sub[0])
		}
	}
}

// plainestOf picks a character from a class, which is given as pairs of bounds.
func plainestOf(class []rune) rune {
	for _, plain := range "a1A_-" {
		for bounds := range slices.Chunk(class, 2) {
			if bounds[0] <= plain && plain <= bounds[1] {
				return plain
			}
		}
	}
	if len(class) == 0 {
		return 'a'
	}
	return class[0]
}
