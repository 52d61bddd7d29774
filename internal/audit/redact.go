package audit

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/script"
	"github.com/rootaudit/rootaudit/record"
)

const (
	redacted = "[redacted]"
	// A shorter value cannot be told from chance.
	shortestSecret = 4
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
					step.Request = encode(script.Substitute(request, sent))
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
