package calls

import (
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// FileScheme begins a file: URI.
const FileScheme = "file://"

const wordPattern = "[^\\s\"'`,;()<>|=&]+"

var (
	bareWord = regexp.MustCompile(wordPattern)
	// A path in quotes may have spaces.
	quotedOrBare = regexp.MustCompile(`'((?:/|\{root\})[^'\n]*)'|"((?:/|\{root\})[^"\n]*)"|(` + wordPattern + `)`)
)

// Word is what may be a path in a longer text, such as a command or a query.
type Word struct {
	Text string
	// At is where it begins.
	At int
}

// Words returns the first words of a text.
func Words(text string) (found []Word) {
	const most = 256
	for _, match := range quotedOrBare.FindAllStringSubmatchIndex(text, most) {
		group := slices.DeleteFunc(match[2:], func(at int) bool { return at < 0 })
		found = append(found, Word{Text: text[group[0]:group[1]], At: group[0]})
	}
	return found
}

// Escaped returns a path as a file: URI holds it.
func Escaped(file string) string { return (&url.URL{Path: file}).EscapedPath() }

// Unescaped is the reverse of Escaped. It leaves a text with a stray % as it is.
func Unescaped(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

// InRoot returns copies of the calls for an audit of this root. No copy names a path
// outside it, because only the stage decides where a request points. moved holds
// the places of the calls that did.
func InRoot(all []*Call, root string) (placed []*Call, moved []string) {
	fill := strings.NewReplacer(FileScheme+RootMark, FileScheme+Escaped(root), RootMark, root).Replace
	copies := map[*Call]*Call{}
	for _, original := range all {
		c := *original
		wasOutside := false
		c.MapText(func(text string) string {
			inside := original.movedInside(text)
			wasOutside = wasOutside || inside != text
			return fill(inside)
		})
		if wasOutside {
			moved = append(moved, c.Place)
		}
		c.Earlier = nil
		for _, earlier := range original.Earlier {
			c.Earlier = append(c.Earlier, copies[earlier])
		}
		c.Take = maps.Clone(c.Take)
		for name, take := range c.Take {
			take.Source = copies[take.Source]
			c.Take[name] = take
		}
		copies[original] = &c
		placed = append(placed, &c)
	}
	return placed, moved
}

// movedInside replaces each path that leads out of the root by its last name in the root.
func (c *Call) movedInside(text string) string {
	return bareWord.ReplaceAllStringFunc(text, func(word string) string {
		start, file := splitStart(word)
		plain := Unescaped(file)
		if !c.leadsOutside(plain, start != "") && text != "/" {
			return word
		}
		name := strings.TrimPrefix(path.Base(path.Clean("/"+strings.TrimPrefix(plain, "~"))), "/")
		isRelative := !path.IsAbs(plain) && !strings.HasPrefix(plain, "~") && !strings.HasPrefix(plain, RootMark)
		switch {
		case strings.HasPrefix(start, "file:"):
			return FileScheme + path.Join(RootMark, Escaped(name))
		case start != "":
			return start + Escaped(name)
		case isRelative:
			return path.Clean(name)
		default:
			return path.Join(RootMark, name)
		}
	})
}

var uriStart = regexp.MustCompile(`^(?:file:(?://[\w.-]*)?|[A-Za-z][\w+.-]*://)`)

// splitStart cuts the scheme off a URI.
func splitStart(word string) (start, rest string) {
	start = uriStart.FindString(word)
	return start, word[len(start):]
}

func (c *Call) leadsOutside(file string, inURI bool) bool {
	if rest, ok := strings.CutPrefix(file, RootMark); ok {
		return rest != "" && ((rest[0] != '/' && rest[0] != ':') || !filepath.IsLocal("./"+rest))
	}
	switch {
	case file == "~" || strings.HasPrefix(file, "~/"):
		return true
	case !path.IsAbs(file):
		return !filepath.IsLocal("./" + file)
	}
	// Not all that begins with a slash is a file: it may be a JSON pointer or a route,
	// or the server may take its root for /.
	top, _, _ := strings.Cut(path.Clean(file)[1:], "/")
	if top == "" {
		// In a longer text, slashes alone are punctuation.
		return inURI || strings.Trim(file, "/") != ""
	}
	if _, err := os.Lstat("/" + top); err == nil {
		return true
	}
	isInRoot := slices.Contains(c.Files, file[1:]) || slices.Contains(c.Files, file[1:]+"/")
	return !isInRoot && (inURI || path.Ext(file) != "")
}
