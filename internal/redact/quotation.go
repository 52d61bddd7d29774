package redact

import (
	"hash/maphash"
	"strings"
)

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

// quotationAt is the matcher for the files' text.
func (f *fileText) quotationAt(text string, at int) int {
	if f.text == "" || at+shortestRun > len(text) {
		return 0
	}
	if f.filter == nil {
		f.filter = newRunFilter(f.text)
	}
	run := text[at : at+shortestRun]
	if f.filter.mayHold(run) && f.contains(run) {
		return shortestRun
	}
	return 0
}

// filterWords gives a runFilter eight bits for each run of the longest text.
const filterWords = maxCompared / 8

// runFilter is a Bloom filter of a text's runs of shortestRun bytes. It
// spares a search of the whole text for nearly every run that is not in it.
type runFilter struct {
	seed  maphash.Seed
	words []uint64
}

func newRunFilter(text string) *runFilter {
	f := &runFilter{seed: maphash.MakeSeed(), words: make([]uint64, filterWords)}
	for i := 0; i+shortestRun <= len(text); i++ {
		word, bits := f.place(text[i : i+shortestRun])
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
