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

// Pool holds what one entry point's calls offer for the arguments of others.
type Pool struct {
	values []pooled
}

type pooled struct {
	Value
	// source is the name of the entry point that produced it.
	source string
}

// Add keeps the first few values that an entry point gives under each key.
func (p *Pool) Add(source string, found []Value) {
	for _, value := range found {
		sameKey, known := 0, false
		for _, old := range p.values {
			if old.source == source && old.Key == value.Key && old.Slot == value.Slot {
				sameKey++
				known = known || old.Text == value.Text || value.Slot != "" || (value.IsID && old.Producer != value.Producer)
			}
		}
		if !known && sameKey < maxOffered && len(p.values) < maxPooled {
			value.Context = slices.Concat(words.Of(source), value.Context)
			p.values = append(p.values, pooled{value, source})
		}
	}
}

// Size counts the values.
func (p *Pool) Size() int { return len(p.values) }

// Texts returns every value that stood in an answer.
func (p *Pool) Texts() (texts []string) {
	for _, value := range p.values {
		if value.Slot == "" {
			texts = append(texts, value.Text)
		}
	}
	return texts
}

// genericKeys name a thing without saying of what kind it is.
var genericKeys = []string{"", "name", "id", "key", "slug", "title"}

// NamesThing reports whether an argument says what a thing is called.
func NamesThing(name string) bool { return slices.Contains(genericKeys, words.Last(name)) }

// pick returns the first few values that fit and did not come from the entry point that asks.
func (p *Pool) pick(asker string, fits func(Value) bool) (found []Value) {
	for _, value := range p.values {
		if value.source != asker && len(found) < maxOffered && fits(value.Value) {
			found = append(found, value.Value)
		}
	}
	return found
}

// Names returns the values that anything was listed or created by.
func (p *Pool) Names(asker string) []Value {
	return p.pick(asker, func(v Value) bool { return slices.Contains(genericKeys, v.Key) })
}

// IDs returns the values that look like ids. Those come first whose producer or key
// has a word of about, such as the asker's name and its error.
func (p *Pool) IDs(asker, about string) []Value {
	hints := words.Of(about)
	related := p.pick(asker, func(v Value) bool { return v.IsID && v.isAbout(hints) })
	return append(related, p.pick(asker, func(v Value) bool { return v.IsID && !v.isAbout(hints) })...)
}

func (v Value) isAbout(nouns []string) bool {
	return words.Has(strings.Join(v.Context, " ")+" "+v.Key, nouns...)
}

// For returns the values that suit an argument's name, the likeliest first.
func (p *Pool) For(asker, name string) []Value {
	whole := words.Joined(name)
	nouns := slices.DeleteFunc(words.Of(name), func(word string) bool { return slices.Contains(genericKeys, word) })
	isExact := func(v Value) bool { return v.Key == whole || v.Key == whole+"s" || v.Key+"s" == whole }
	isRelated := func(v Value) bool {
		return !isExact(v) && v.isAbout(nouns) && (slices.Contains(genericKeys, v.Key) || words.Has(v.Key, nouns...))
	}
	found := slices.Concat(p.pick(asker, isExact), p.pick(asker, isRelated))
	return found[:min(len(found), maxOffered)]
}
