package values

import (
	"regexp"
	"slices"

	"github.com/rootaudit/rootaudit/internal/words"
)

// maxChoices bounds the values that are taken from one text.
const maxChoices = 12

var (
	quotes = regexp.MustCompile("['\"`\\[\\]]")
	// listOfChoices matches "one of: a, b or c", and a bare "a | b".
	listOfChoices = regexp.MustCompile(`(?i)(?:\b(?:one of|either|valid|allowed|supported|available|options|must be|can be|use)\b[\w ]{0,24}?[:( ] *|[:(] *|^)` +
		`([\w.-]+(?:(?:,? or |, ?| ?\| ?)[\w.-]+)+)`)
	// listedByLine matches "- read: what it does".
	listedByLine = regexp.MustCompile(`(?m)^\s*[-*•] *([\w.-]{1,30}) *(?::|-|–|$)`)
	plainWord    = regexp.MustCompile(`^[A-Za-z][\w.-]{0,29}$`)
)

// Choices returns the words that a description or an error gives as all that an
// argument may be. Such an argument is an enum in all but its schema.
func Choices(text string) (found []string) {
	text = words.Head(text, maxProse)
	if quoted := slices.DeleteFunc(Quoted(text), isNoWord); len(quoted) > 1 {
		found = quoted
	}
	bare := quotes.ReplaceAllString(text, "")
	if match := listOfChoices.FindStringSubmatch(bare); match != nil {
		found = append(found, splitList(match[1])...)
	}
	for _, match := range listedByLine.FindAllStringSubmatch(bare, maxChoices) {
		found = append(found, match[1])
	}
	found = Distinct(slices.DeleteFunc(found, isNoWord))
	return found[:min(len(found), maxChoices)]
}

var (
	saysClosed  = regexp.MustCompile(`(?i)\b(?:one of|either|must be|valid|allowed|supported)\b`)
	saysOpen    = regexp.MustCompile(`(?i)\b(e\.g\.|etc\b|example|such as|like\b|others\b)`)
	parentheses = regexp.MustCompile(` ?\([^()]*\)`)
	// wholeList matches a list that begins within a few words, and ends with its clause.
	wholeList = regexp.MustCompile(`^[\w ]{0,16}?[: ] *([\w.-]+(?:(?:,? or |, ?| ?\| ?)[\w.-]+)+) *(?:[,;)\n]|\B |$)`)
)

// Allowed returns the words that a description lists right after saying that there are no others.
// Choices is for guesses and takes in more, while a tool can be held to these.
func Allowed(text string) []string {
	text = words.Head(text, maxProse)
	at := saysClosed.FindStringIndex(text)
	if at == nil || saysOpen.MatchString(text) {
		return nil
	}
	rest := parentheses.ReplaceAllString(quotes.ReplaceAllString(text[at[1]:], ""), "")
	match := wholeList.FindStringSubmatch(rest)
	if match == nil {
		return nil
	}
	return slices.DeleteFunc(splitList(match[1]), isNoWord)
}

func isNoWord(text string) bool { return !plainWord.MatchString(text) }

var assignment = regexp.MustCompile("(\\w+)['\"`]? ?(?:=|:| to | must be )\\s?(?:['\"`]([\\w .-]{1,40})['\"`]|([A-Z]{3,20})\\b)")

// AskedFor returns the values that a text tells the caller to give to one argument,
// as in: call again with confirm="DELETE".
func AskedFor(text, name string) (found []string) {
	for _, match := range assignment.FindAllStringSubmatch(words.Head(text, maxProse), maxChoices) {
		if words.Joined(match[1]) == words.Joined(name) {
			found = append(found, match[2]+match[3])
		}
	}
	return found
}
