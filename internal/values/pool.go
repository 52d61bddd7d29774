// Package values finds the values in a server's answers, descriptions and errors
// that could be arguments, and keeps a pool of them.
package values

import (
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/words"
)

const (
	maxPooled = 2000
	// maxOffered is how many values are offered for one argument.
	maxOffered = 4
)

// Pool holds what one entry point's answers offer for the arguments of others.
type Pool struct {
	values []Value
}

// Add keeps the values that are new. source is the name of the entry point that gave them.
func (p *Pool) Add(source string, found []Value) {
	for _, value := range found {
		known := slices.ContainsFunc(p.values, func(old Value) bool { return old.Text == value.Text && old.Key == value.Key })
		if !known && len(p.values) < maxPooled {
			value.Context = slices.Concat(words.Of(source), value.Context)
			p.values = append(p.values, value)
		}
	}
}

// Texts returns every value in the pool.
func (p *Pool) Texts() (texts []string) {
	for _, value := range p.values {
		texts = append(texts, value.Text)
	}
	return texts
}

// genericKeys name a thing without saying of what kind it is.
var genericKeys = []string{"", "name", "id", "key", "slug", "title"}

// Names returns the first few values that anything was listed by.
func (p *Pool) Names() (found []string) {
	for _, value := range p.values {
		if slices.Contains(genericKeys, value.Key) && len(found) < maxOffered {
			found = append(found, value.Text)
		}
	}
	return found
}

// For returns the values that suit an argument's name, the likeliest first.
func (p *Pool) For(name string) []string {
	whole := words.Joined(name)
	nouns := slices.DeleteFunc(words.Of(name), func(word string) bool { return slices.Contains(genericKeys, word) })
	var exact, related []string
	for _, value := range p.values {
		aboutNoun := words.Has(strings.Join(value.Context, " ")+" "+value.Key, nouns...)
		switch {
		case value.Key == whole || value.Key == whole+"s":
			exact = append(exact, value.Text)
		case aboutNoun && (slices.Contains(genericKeys, value.Key) || words.Has(value.Key, nouns...)):
			related = append(related, value.Text)
		}
	}
	found := Distinct(slices.Concat(exact, related))
	return found[:min(len(found), maxOffered)]
}
