package capture

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

const (
	// maxPlaces is how many places of a value in one answer are tried, and maxRank how
	// many like it may stand before it.
	maxPlaces = 16
	maxRank   = 200
	// labelReach is how far before a value its label may begin.
	labelReach = 48
	// lengthSlack is how much shorter the next id may be.
	lengthSlack = 2
	// shortestQuoted is the length from which a text that repeats a whole answer is no chance.
	shortestQuoted = 16
)

// labelAtEnd matches the word before a value, and the punctuation between them.
var labelAtEnd = regexp.MustCompile(`(?:\b([A-Za-z][A-Za-z_]{0,30}))?([^\w\n]{0,6})$`)

// patternFor returns a regular expression that finds a value in a call's answer, and its
// successor in a later answer to the same call. Of the answer it holds only the label
// before the value, which fits must accept. It is "" if there is none.
func patternFor(m *made, value string, fits func(label string) bool) string {
	isWhole := m.answer == value || strings.HasPrefix(m.answer, value+"\n{") || strings.HasPrefix(m.answer, value+"\n"+value)
	if isWhole && hasSpace(value) && len(value) >= shortestQuoted {
		return `(?s).+`
	}
	from := 0
	for range maxPlaces {
		found := strings.Index(m.answer[from:], value)
		if found < 0 || len(value) > longestValue {
			break
		}
		at := from + found
		from = at + len(value)
		label := labelAtEnd.FindStringSubmatch(m.answer[max(0, at-labelReach):at])
		if !fits(label[0]) {
			continue
		}
		if pattern := ranked(m.answer, at, value, patternAt(m, at, value, label[1], label[2])); pattern != "" {
			return pattern
		}
	}
	return ""
}

func patternAt(m *made, at int, value, word, punctuation string) string {
	kind := kindOf(value)
	isQuoted := strings.HasSuffix(punctuation, `"`) && strings.HasPrefix(m.answer[at+len(value):], `"`)
	isEcho := m.hasSent(word) && !strings.HasSuffix(strings.TrimRight(punctuation, `" `), `":`)
	switch {
	case word != "" && punctuation != "" && !isEcho && isQuoted:
		return `\b` + word + regexp.QuoteMeta(punctuation) + `([^"]+)`
	case word != "" && punctuation != "" && !isEcho:
		return `\b` + word + regexp.QuoteMeta(punctuation) + "(" + kind + "+)"
	case at == len(punctuation):
		return "^" + regexp.QuoteMeta(punctuation) + "(" + kind + "+)"
	case len(value) >= shortestUnique:
		// A word that the call itself sent will be another one in an audit.
		return fmt.Sprintf(`%s\b(%s{%d,})`, regexp.QuoteMeta(punctuation), kind, len(value)-lengthSlack)
	default:
		return regexp.QuoteMeta(punctuation) + `\b([A-Za-z_-]*\d+)\b`
	}
}

// kindOf returns the class of characters that values like this one are made of.
func kindOf(value string) string {
	class := `\w`
	for _, r := range "+/=.:~" {
		if strings.ContainsRune(value, r) {
			class += string(r)
		}
	}
	if strings.ContainsFunc(value, func(r rune) bool { return r > unicode.MaxASCII }) {
		class += `\pL`
	}
	return "[" + class + "-]"
}

// ranked has a pattern pass over the matches before the one at this place. Where a later
// answer has fewer, it takes the last. It is "" unless the pattern finds just the value there.
func ranked(answer string, at int, value, pattern string) string {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return ""
	}
	for i, match := range compiled.FindAllStringSubmatchIndex(answer, maxRank) {
		switch {
		case match[2] != at || match[3] != at+len(value):
		case i == 0:
			return pattern
		default:
			return fmt.Sprintf(`(?s)(?:.*?%s){1,%d}`, pattern, i+1)
		}
	}
	return ""
}
