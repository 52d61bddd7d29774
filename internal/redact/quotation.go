package redact

import (
	"hash/maphash"
	"strings"
)

// A run of this many bytes that also stands in a user's file is a quotation.
const shortestQuotation = 10

// withheld stands for output that could not be searched for quotations.
const withheld = "[withheld, since it may quote the files that the server read]"

// fileText is the text of the user's files that the server read.
type fileText struct {
	text string
	// searched remembers the result of each search of text.
	searched map[string]bool
	// filter is built when it is first needed.
	filter *runFilter
}

func newFileText(text string) *fileText {
	return &fileText{text: text, searched: map[string]bool{}}
}

// tooLong reports whether the server read more than we compare. Then any text may
// be a quotation.
func (f *fileText) tooLong() bool {
	return len(f.text) > maxCompared
}

// contains reports whether value may have come from the files.
func (f *fileText) contains(value string) bool {
	if f.tooLong() {
		return true
	}
	found, known := f.searched[value]
	if !known {
		found = len(value) >= shortestSecret && strings.Contains(f.text, value)
		f.searched[value] = found
	}
	return found
}

// removeQuotations returns text with a placeholder for each quotation from the files.
func (f *fileText) removeQuotations(text string) string {
	if text == "" || f.text == "" {
		return text
	}
	if f.tooLong() {
		return withheld
	}
	var kept strings.Builder
	// Quotations that overlap or touch share one placeholder.
	quotationEnd := -1
	for i := range len(text) {
		if f.beginsWithQuotation(text[i:]) {
			if i > quotationEnd {
				kept.WriteString(placeholder)
			}
			quotationEnd = i + shortestQuotation
		}
		if i >= quotationEnd {
			kept.WriteByte(text[i])
		}
	}
	// A quotation may begin or end in the middle of a character.
	return strings.ToValidUTF8(kept.String(), "")
}

func (f *fileText) beginsWithQuotation(text string) bool {
	if len(text) < shortestQuotation {
		return false
	}
	if f.filter == nil {
		f.filter = newRunFilter(f.text)
	}
	run := text[:shortestQuotation]
	return f.filter.mayHold(run) && f.contains(run)
}

// filterWords gives a runFilter eight bits for each run of the longest text.
const filterWords = maxCompared / 8

// runFilter is a Bloom filter of a text's runs of shortestQuotation bytes. It
// spares a search of the whole text for nearly every run that is not in it.
type runFilter struct {
	seed  maphash.Seed
	words []uint64
}

func newRunFilter(text string) *runFilter {
	f := &runFilter{seed: maphash.MakeSeed(), words: make([]uint64, filterWords)}
	for i := 0; i+shortestQuotation <= len(text); i++ {
		word, bits := f.place(text[i : i+shortestQuotation])
		f.words[word] |= bits
	}
	return f
}

func (f *runFilter) mayHold(run string) bool {
	word, bits := f.place(run)
	return f.words[word]&bits == bits
}

// place returns the two bits that stand for run. The low end of its hash picks a
// word, and two groups of six bits at the high end each pick a bit in that word.
func (f *runFilter) place(run string) (word, bits uint64) {
	hash := maphash.String(f.seed, run)
	first := hash >> 58
	second := (hash >> 52) % 64
	return hash % filterWords, 1<<first | 1<<second
}
