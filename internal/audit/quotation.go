package audit

import (
	"hash/maphash"
	"io"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/record"
)

const (
	// A run this long that also stands in one of the user's files is a quotation.
	shortestQuotation = 10
	// If the server read more of the user's files, every error is withheld.
	maxCompared = 16 << 20
)

// content is the text of the user's files that the server read.
type content struct {
	text string
	// partial is set when there was too much to compare with.
	partial bool
	known   map[string]bool
	// runs is a filter of the text's runs of shortestQuotation bytes, by hash.
	runs []uint64
}

func (s *subject) filesRead() *content {
	c := &content{known: map[string]bool{}}
	if s.recorded.Traced || s.layout == nil {
		return c
	}
	var text strings.Builder
	seen, l := map[string]bool{}, s.layout
	hidden, modules := l.Hidden(), policy.ModuleFolders(l.Cwd, l.Code)
	for _, pass := range s.recorded.Passes {
		for _, session := range pass.Sessions {
			for i := range session.Accesses {
				a := &session.Accesses[i]
				if a.Op != record.OpOpen || !a.Uses() || c.partial || seen[a.Path] {
					continue
				}
				seen[a.Path] = true
				code := policy.Runtime(a.Path) || record.WithinAny(a.Path, l.Code) || (policy.Source(a.Path) && record.WithinAny(a.Path, modules))
				if (!code || (record.WithinAny(a.Path, l.Roots) && !policy.Runtime(a.Path))) && !a.Names(l.Tag) && !record.WithinAny(a.Path, hidden) {
					readInto(&text, l.OnHost(a.Path))
					c.partial = text.Len() > maxCompared
				}
			}
		}
	}
	c.text = text.String()
	return c
}

// readInto reads a regular file of the host, and opens nothing else.
func readInto(text *strings.Builder, file string) {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return
	}
	f, err := os.OpenFile(file, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_NOATIME, 0)
	if err != nil {
		return
	}
	defer f.Close()
	_, _ = io.CopyN(text, f, maxCompared+1) // what could be read is all that the server got
}

func (c *content) holds(text string) bool {
	found, ok := c.known[text]
	if !ok {
		found = c.partial || (len(text) >= shortestSecret && strings.Contains(c.text, text))
		c.known[text] = found
	}
	return found
}

// quotes reports whether a run stands in the files. The filter spares a search
// of them for nearly every run that does not.
func (c *content) quotes(run string) bool {
	const words = 1 << 21
	place := func(run string) (word, bit uint64) {
		hash := maphash.String(runSeed, run)
		return hash % words, 1<<(hash>>58) | 1<<(hash>>52&63)
	}
	if c.runs == nil {
		c.runs = make([]uint64, words)
		for i := range max(0, len(c.text)-shortestQuotation+1) {
			word, bits := place(c.text[i : i+shortestQuotation])
			c.runs[word] |= bits
		}
	}
	word, bits := place(run)
	return c.runs[word]&bits == bits && c.holds(run)
}

var runSeed = maphash.MakeSeed()

// remove returns text without its quotations from the files.
func (c *content) remove(text string) string {
	switch {
	case c.partial && text != "":
		return "[withheld, since it may quote the files that the server read]"
	case c.text == "":
		return text
	}
	var kept strings.Builder
	for i, end := 0, 0; i < len(text); i++ {
		if i+shortestQuotation <= len(text) && c.quotes(text[i:i+shortestQuotation]) {
			if i > end || i == 0 {
				kept.WriteString(redacted)
			}
			end = i + shortestQuotation
		}
		if i >= end {
			kept.WriteByte(text[i])
		}
	}
	return strings.ToValidUTF8(kept.String(), "")
}
