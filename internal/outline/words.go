package outline

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/lists"
)

// maxWords bounds each list of words that the search is given.
const maxWords = 24

// wordsAfterADot returns the literals of the server's own code that may be endings.
func (p *Program) wordsAfterADot() (words []string) {
	for _, path := range p.Files() {
		for _, b := range p.files[path].blocks {
			if !b.isLibrary {
				words = append(words, lists.Filter(b.words, func(word string) bool { return strings.HasPrefix(word, ".") })...)
			}
		}
	}
	return words
}

// Code returns what the search may learn from a period.
func (p *Program) Code(period Period) sequence.Code {
	code := sequence.Code{IsNew: period.IsNew}
	add := func(list *[]string, words []string) {
		for _, word := range words {
			if len(*list) < maxWords {
				*list = lists.AppendNew(*list, word)
			}
		}
	}
	for _, c := range p.fileCalls {
		w := p.wayTo(c)
		add(&code.Uncalled, w.uncalled)
		if slices.ContainsFunc(w.gates, func(gate *block) bool { return slices.Contains(period.blocks, gate) }) {
			for _, b := range w.blocks {
				add(&code.Near, b.words)
			}
		}
	}
	if period.IsNew {
		add(&code.Everywhere, p.wordsAfterADot())
	}
	// What only this entry point runs says most about it.
	for _, isShared := range []bool{false, true} {
		for _, b := range period.blocks {
			if isShared == (len(b.ranFor) != 1) {
				add(&code.Compared, b.words)
			}
		}
	}
	return code
}

var (
	plainWord = regexp.MustCompile(`^[\w.@:+-]{0,39}\w[:/]{0,3}$`)
	// ofTheLanguage matches what code compares with whatever it is about.
	ofTheLanguage = regexp.MustCompile(`^(string|number|boolean|object|function|undefined|bigint|symbol|text|utf-?8|win32|darwin|linux|nt|posix|__main__|` +
		`E[A-Z]{3,}|ERR_\w+|SIG[A-Z]+|[\d.-]+|initialize|ping)$`)
	// alternatives matches a pattern for one of some endings or whole words.
	alternatives = regexp.MustCompile(`(\\\.|\^)(?:\((?:\?:)?)?(\w[\w|?-]*)\)?\$`)
)

// guessesIn returns the values that a literal suggests.
func guessesIn(literal string) (guesses []string) {
	if match := alternatives.FindStringSubmatch(literal); match != nil {
		dot := strings.Trim(match[1], `\^`)
		for word := range strings.SplitSeq(strings.ReplaceAll(match[2], "?", ""), "|") {
			guesses = append(guesses, dot+word)
		}
		return guesses
	}
	word := strings.TrimPrefix(literal, "*")
	if plainWord.MatchString(word) && !ofTheLanguage.MatchString(word) {
		return []string{word}
	}
	return nil
}
