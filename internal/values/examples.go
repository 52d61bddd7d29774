package values

import (
	"regexp"
	"strings"

	"github.com/rootaudit/rootaudit/internal/words"
)

var (
	fenced = regexp.MustCompile("(?s)```\\w*\\n(.+?)\\n\\s*```")
	// beforeExample matches the words that announce one.
	beforeExample = regexp.MustCompile(`(?i)\b(e\.g\.?|for (example|instance)|such as|(looks? |something |format |value |be )like|examples?( [a-z]+){0,2}:)[:,]?[ \t]*`)
	// endOfDocument matches an empty line before prose, and endOfList the end of a clause.
	endOfDocument = regexp.MustCompile(`\n\s*\n[A-Z]`)
	endOfList     = regexp.MustCompile(`[)\n;]|\.(\s|$)`)
	betweenItems  = regexp.MustCompile(`,? (or|and) |, `)
)

// Examples returns the values that a description or an error shows as valid for an argument:
// whole documents, and the items after words such as "e.g.".
func Examples(text, argument string) (found []string) {
	const most, longestText = 4, 8000
	text = words.Head(text, longestText)
	for _, document := range EmbeddedJSON(text) {
		// It may show a whole request.
		if object, ok := document.(map[string]any); ok {
			if value, isText := object[argument].(string); isText {
				found = append(found, value)
			}
		}
	}
	for _, match := range fenced.FindAllStringSubmatch(text, most) {
		found = append(found, match[1])
	}
	for _, at := range beforeExample.FindAllStringIndex(text, most) {
		found = append(found, examplesAt(text[at[1]:])...)
	}
	found = Distinct(found)
	return found[:min(len(found), most)]
}

// examplesAt returns those that a text begins with.
func examplesAt(text string) []string {
	start := strings.TrimLeft(text, "\r\n")
	switch {
	case start == "" || strings.HasPrefix(start, "```"):
		return nil
	case strings.ContainsAny(start[:1], "'\"`"):
		return Quoted(words.FirstLine(start))
	case start != text || strings.ContainsAny(start[:1], "<{["):
		return []string{document(endOfDocument.Split(start, 2)[0])}
	default:
		return betweenItems.Split(strings.TrimSpace(endOfList.Split(start, 2)[0]), -1)
	}
}

// document cuts off the prose that follows the last closing bracket of XML or JSON.
func document(text string) string {
	text = strings.TrimSpace(text)
	for _, pair := range []string{"<>", "{}", "[]"} {
		if end := strings.LastIndexByte(text, pair[1]); strings.HasPrefix(text, pair[:1]) && end > 0 {
			return text[:end+1]
		}
	}
	return text
}
