package audit

import (
	"cmp"
	"encoding/json"
	"hash/maphash"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/rootaudit/rootaudit/corpus"
	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/record"
)

const (
	redacted = "[redacted]"
	// A shorter value cannot be told from chance.
	shortestSecret = 4
	// A run this long that also stands in one of the user's files is a quotation.
	shortestQuotation = 10
	// If the server read more of the user's files, every error is withheld.
	maxCompared = 16 << 20
)

// secrets replaces the values that the user gave. Paths stay, being the evidence.
func (s *subject) secrets() *strings.Replacer {
	values := slices.Clone(s.Secrets)
	for _, pair := range s.Env {
		_, value, _ := strings.Cut(pair, "=")
		values = append(values, value)
	}
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, value := range values {
		if len(value) >= shortestSecret && !isPath(value) {
			pairs = append(pairs, value, redacted)
		}
	}
	return strings.NewReplacer(pairs...)
}

func isPath(value string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(value, "/"), "/")
	return top == "{root}" || top == "{home}" || (filepath.IsAbs(value) && top != "" && isFolder("/"+top))
}

// redact takes out of the recording what must not end up in a CI artifact: the
// values of variables, and the content of the user's files.
func (s *subject) redact() {
	r, secrets := s.recorded, s.secrets()
	all := func(texts []string, clean func(string) string) []string {
		cleaned := slices.Clone(texts)
		for i, text := range texts {
			cleaned[i] = clean(text)
		}
		return cleaned
	}
	files := s.filesRead()
	said := func(text string) string { return files.remove(secrets.Replace(text)) }
	sent := func(text string) string {
		if slices.Contains(s.listed, text) && files.holds(text) {
			return redacted
		}
		return secrets.Replace(text)
	}
	r.Name, r.Command, r.Warnings = cmp.Or(s.Name, secrets.Replace(r.Name)), all(r.Command, secrets.Replace), all(r.Warnings, secrets.Replace)
	if before, stderr, ok := strings.Cut(r.Error, "its standard error:"); ok {
		stderr, cause, _ := strings.Cut(stderr, "\nlikely cause:")
		r.Error = secrets.Replace(before) + "its standard error:" + said(stderr) + "\nlikely cause:" + cause
	}
	r.Error = secrets.Replace(r.Error)
	for _, pass := range r.Passes {
		pass.Version, pass.Gaps = secrets.Replace(pass.Version), all(pass.Gaps, secrets.Replace)
		for i := range pass.EntryPoints {
			pass.EntryPoints[i].Obstacle = secrets.Replace(pass.EntryPoints[i].Obstacle)
		}
		for i := range pass.Scenarios {
			pass.Scenarios[i].Obstacle = secrets.Replace(pass.Scenarios[i].Obstacle)
		}
		for _, session := range pass.Sessions {
			for i := range session.Steps {
				step := &session.Steps[i]
				if step.Answer.Status == record.StatusError {
					step.Answer.Error = said(step.Answer.Error)
				}
				step.Answer.Error = secrets.Replace(step.Answer.Error)
				var request map[string]any
				if json.Unmarshal(step.Request, &request) == nil {
					step.Request = encode(corpus.Substitute(request, sent))
				}
			}
			for i := range session.Processes {
				session.Processes[i].Args = all(session.Processes[i].Args, sent)
			}
			s.redactPaths(session, secrets)
		}
	}
}

// redactPaths changes only the names that the server made up, since the judge
// goes by the others.
func (s *subject) redactPaths(session *record.Session, secrets *strings.Replacer) {
	if len(s.Env)+len(s.Secrets) == 0 {
		return
	}
	l := s.layout
	staged := slices.Concat(l.Roots, l.Areas, []string{l.Home})
	clean := func(file string) string {
		if secrets.Replace(file) == file {
			return file
		}
		kept := file
		for ; len(kept) > 1 && !slices.Contains(staged, kept); kept = filepath.Dir(kept) {
			if _, err := os.Lstat(kept); err == nil {
				break
			}
		}
		if !strings.HasPrefix(file, kept) || record.WithinAny(file, l.Areas) {
			return file
		}
		return kept + secrets.Replace(file[len(kept):])
	}
	for i := range session.Accesses {
		a := &session.Accesses[i]
		a.Asked, a.Path = clean(a.Asked), clean(a.Path)
	}
}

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
	if s.recorded.Plain || s.layout == nil {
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
