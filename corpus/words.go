package corpus

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/record"
)

var wordPattern = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)

// words splits a name in any case style.
func words(name string) []string {
	found := wordPattern.FindAllString(name[:min(len(name), 256)], -1)
	for i := range found {
		found[i] = strings.ToLower(found[i])
	}
	return found
}

// mentions reports whether a name has one of these words, or its plural.
func mentions(name string, wanted ...string) bool {
	return slices.ContainsFunc(words(name), func(word string) bool {
		for _, plural := range [][2]string{{"", ""}, {"s", ""}, {"es", ""}, {"ies", "y"}, {"ves", "f"}} {
			if stem, ok := strings.CutSuffix(word, plural[0]); ok && slices.Contains(wanted, stem+plural[1]) {
				return true
			}
		}
		return false
	})
}

// Names only decide what is tried first. The trace decides what a slot is.
var (
	fileWords   = strings.Fields("file filename filepath")
	folderWords = strings.Fields("dir directory dirname dirpath folder cwd workdir root workspace repo repository")
	placeWords  = strings.Fields("source src destination dest dst target output out location uri")
	newWords    = strings.Fields("destination dest dst output out new to target")
	textWords   = strings.Fields("pattern query regex regexp search term keyword old find match needle q")
	globWords   = strings.Fields("glob pattern include")
	// These make a name about a path, and not one.
	aboutWords = strings.Fields("confirm pattern glob type ext extension format content text id filter encoding json regex mode")
)

func (s slot) takesPath() bool {
	return (mentions(s.name, slices.Concat(fileWords, folderWords, []string{"path"})...) && !mentions(s.name, aboutWords...)) ||
		strings.HasSuffix(s.schema.format, "path")
}

var describesPath = regexp.MustCompile(`(?i)^\W*(\w+ ){0,3}(path|directory|folder|file ?name)\b`)

func (s slot) mayTakePath() bool {
	name := words(s.name)
	last := strings.Join(name[max(0, len(name)-1):], "")
	return s.takesPath() || (!mentions(s.name, aboutWords...) && (mentions(last, placeWords...) || describesPath.MatchString(s.schema.description)))
}

var describesFile = regexp.MustCompile(`(?i)\b(file|directory|folder)\b`)

// requiresFile reports whether a call cannot do its work without the slot's file,
// by the tool's own account. A path alone may be one in a document or a URL,
// and a name alone only a hint of the type.
func (c *Control) requiresFile(s slot) bool {
	for optional := range c.with {
		if strings.HasPrefix(s.path, optional) {
			return false
		}
	}
	return c.entry.Kind == record.KindTool && s.takesPath() && !mentions(s.name, "name", "filename") &&
		(mentions(s.name+" "+c.entry.Name, "file", "filepath", "dir", "directory") ||
			(describesFile.MatchString(s.schema.description) && mentions(s.name+" "+s.schema.description, "path")))
}
