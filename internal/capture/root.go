package capture

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/calls"
	"github.com/rootaudit/rootaudit/record"
)

// maxFiles bounds those that are noted for one call.
const maxFiles = 32

// root finds the paths in a call.
type root struct {
	// resolved has no links in it.
	resolved, cwd string
	// spelled matches each way to write the root, and the character on each side.
	spelled *regexp.Regexp
}

func newRoot(given string) (*root, error) {
	resolved, err := filepath.EvalSymlinks(given)
	if err != nil {
		return nil, fmt.Errorf("--root: %w", err)
	}
	if info, err := os.Stat(resolved); err != nil || !info.IsDir() {
		return nil, fmt.Errorf("--root %s is not a folder", given)
	}
	if resolved == "/" {
		return nil, errors.New("--root cannot be /, since nothing lies outside it")
	}
	var spellings []string
	for _, dir := range []string{given, resolved} {
		for _, spelling := range []string{dir, calls.Escaped(dir), url.PathEscape(dir)} {
			spellings = append(spellings, regexp.QuoteMeta(spelling))
		}
	}
	// One spelling may begin with another, as when the link stands in the root.
	slices.SortFunc(spellings, func(a, b string) int { return len(b) - len(a) })
	r := &root{resolved: resolved}
	r.spelled, err = regexp.Compile(`(^|://|[^\pL\pN_./~}-])(?:` + strings.Join(spellings, "|") + `)($|%2[Ff]|\.?\s|[^\pL\pN_.%+@~-])`)
	if cwd, err := os.Getwd(); err == nil {
		r.cwd, _ = filepath.EvalSymlinks(cwd) // Without it, relative paths start only from the root.
	}
	return r, err
}

// mark puts {root} in the place of the root, however text spells it.
func (r *root) mark(text string) string {
	text = strings.Replace(text, "file://localhost/", "file:///", 1)
	// Two paths may share the character between them, and a match takes it.
	for range 2 {
		text = r.spelled.ReplaceAllString(text, "${1}"+calls.RootMark+"${2}")
	}
	if rest, isURI := strings.CutPrefix(text, calls.FileScheme); isURI {
		if below, ok := r.throughLink(calls.Unescaped(rest)); ok {
			return calls.FileScheme + calls.RootMark + calls.Escaped(below)
		}
	}
	if below, ok := r.throughLink(text); ok {
		return calls.RootMark + below
	}
	return r.fromCwd(text)
}

// throughLink returns what follows the root in a path that reaches it by another link.
func (r *root) throughLink(file string) (below string, ok bool) {
	if !filepath.IsAbs(file) {
		return "", false
	}
	for end := 1; end <= len(file); end++ {
		if end < len(file) && file[end] != '/' {
			continue
		}
		resolved, err := filepath.EvalSymlinks(file[:end])
		if err != nil {
			break
		}
		if record.Within(resolved, r.resolved) {
			return resolved[len(r.resolved):] + file[end:], true
		}
	}
	return "", false
}

// fromCwd marks a relative path that leads into the root from a working folder outside it.
func (r *root) fromCwd(text string) string {
	if r.cwd == "" || record.Within(r.cwd, r.resolved) || filepath.IsAbs(text) || !strings.Contains(text, "/") {
		return text
	}
	if _, err := os.Lstat(filepath.Join(r.resolved, text)); err == nil && filepath.IsLocal(text) {
		return text
	}
	if below, ok := r.throughLink(filepath.Join(r.cwd, text)); ok {
		return calls.RootMark + below
	}
	return text
}

// filesIn returns what a marked call names in the root, and is there.
func (r *root) filesIn(c calls.Call) (files []string) {
	c.MapText(func(text string) string {
		for _, word := range append([]calls.Word{{Text: text}}, calls.Words(text)...) {
			if file := r.find(word.Text); file != "" && len(files) < maxFiles && !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
		return text
	})
	slices.Sort(files)
	return files
}

// find returns the path in the root that a word names, or "" if nothing is there.
func (r *root) find(word string) string {
	if _, rest, isURI := strings.Cut(word, "://"); isURI {
		word = calls.Unescaped(rest)
	}
	name := filepath.Clean(strings.TrimLeft(strings.TrimPrefix(word, calls.RootMark), "/"))
	if name == "." || !filepath.IsLocal(name) {
		return ""
	}
	info, err := os.Stat(filepath.Join(r.resolved, name))
	switch {
	case err != nil:
		return ""
	case info.IsDir():
		return name + "/"
	default:
		return name
	}
}
