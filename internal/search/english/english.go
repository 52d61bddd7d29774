// Package english says what the names and descriptions of tools and arguments suggest.
//
// A word may change the order of guesses, or add a duty. It must never remove one: the trace
// decides what a slot is. KeepsFlag and OnlyTells are the exceptions, for the sake of cost.
package english

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/words"
)

// These words are in the names of arguments.
var (
	File   = strings.Fields("file filename filepath")
	Folder = strings.Fields("dir directory dirname dirpath folder cwd workdir root workspace repo repository")
	// New means that the value must differ from what is already there.
	New     = strings.Fields("destination dest dst output out new to target")
	Search  = strings.Fields("pattern query regex regexp search term keyword old find match needle q")
	Prose   = strings.Fields("content text message body description")
	Glob    = strings.Fields("glob pattern include")
	Exclude = strings.Fields("exclude ignore")
	Program = strings.Fields("command cmd program executable binary bin tool")
	Confirm = strings.Fields("confirm confirmation")
	Value   = strings.Fields("value val")

	path  = slices.Concat(File, Folder, []string{"path"})
	place = strings.Fields("source src destination dest dst target output out location uri")
	// Words such as "type" or "filter" mean that the argument describes a path and
	// does not hold one.
	about = strings.Fields("confirm pattern glob type ext extension format content text id filter encoding json regex mode")
	guard = strings.Fields("follow symlink symlinks unsafe strict sandbox restrict unrestricted outside trust trusted")
)

// These words are in the names of tools.
var (
	Creating = strings.Fields("create add new save store put register open start begin init initialize load set " +
		"connect insert upload import index mount select use attach pack")
	// Keeping is the part of Creating that leaves something under a name.
	Keeping   = strings.Fields("create add new save store put register")
	Deleting  = strings.Fields("delete remove drop close clear destroy reset stop kill unload disconnect purge")
	Restoring = strings.Fields("restore recover undelete undo revive")
	Listing   = strings.Fields("list available describe")
	Unlocking = strings.Fields("enable activate switch login unlock mode")

	configuring = strings.Fields("set config configure setting settings option options preference preferences toggle feature flag")
	using       = strings.Fields("read write edit append delete remove move copy rename convert extract replace")
	describing  = strings.Fields("info stat metadata size exists check validate can preview link symlink")
)

// TakesPath reports whether a slot's name or format says that it holds a path.
func TakesPath(slot argschema.Slot) bool {
	named := words.Has(slot.Name, path...) && !words.Has(slot.Name, about...)
	return slot.Number == "" && (named || strings.HasSuffix(slot.Schema.Format, "path"))
}

// NamesAPath reports whether a slot's name ends in "path", and is not that of a place in a document.
func NamesAPath(slot argschema.Slot) bool {
	return TakesPath(slot) && words.Last(slot.Name) == "path"
}

var describesPath = regexp.MustCompile(`(?i)^\W*(\w+ ){0,3}(path|directory|folder|file ?name)\b`)

// MayTakePath also goes by weaker words, and by the description.
func MayTakePath(slot argschema.Slot) bool {
	if TakesPath(slot) {
		return true
	}
	if slot.Number != "" || words.Has(slot.Name, about...) {
		return false
	}
	return words.Has(words.Last(slot.Name), place...) || describesPath.MatchString(slot.Schema.Description)
}

// TakesURI reports whether a slot's name or format says that it holds a URI.
func TakesURI(slot argschema.Slot) bool {
	return words.Has(slot.Name, "uri", "url") || HasURIFormat(slot)
}

// HasURIFormat reports whether a slot's schema says so.
func HasURIFormat(slot argschema.Slot) bool { return strings.HasPrefix(slot.Schema.Format, "ur") }

var describesFile = regexp.MustCompile(`(?i)\b(file|directory|folder)\b`)

// RequiresFile reports whether a tool cannot do its work without the slot's file,
// by its own account. A "path" alone may be one in a document or in a URL,
// and a "filename" may be only a hint of the type.
func RequiresFile(tool string, slot argschema.Slot) bool {
	if slot.Optional || !TakesPath(slot) || words.Has(slot.Name, "name", "filename") {
		return false
	}
	description := slot.Schema.Description
	return words.Has(slot.Name+" "+tool, "file", "filepath", "dir", "directory") ||
		(describesFile.MatchString(description) && words.Has(slot.Name+" "+description, "path"))
}

// UsesItsFile reports whether a tool has not done its work by looking a file up.
func UsesItsFile(tool string) bool {
	return words.Has(tool, using...) && !words.Has(tool, describing...)
}

// KeepsFlag reports whether a tool with files of its own may keep this flag for later calls.
func KeepsFlag(flag string) bool { return words.Has(flag, guard...) }

// Configures reports whether the name of a tool or an action says that it changes a setting.
func Configures(name string) bool {
	return words.Has(name, configuring...) || words.Has(name, Unlocking...)
}

var telling = regexp.MustCompile(`^(list|get)([-_A-Z]|$)`)

// OnlyTells reports whether a tool's name says that it only reports something.
func OnlyTells(tool string) bool { return telling.MatchString(tool) }

var throttled = regexp.MustCompile(`(?i)rate.?limit|too many requests`)

// IsRateLimit reports whether an error says that the server is asked too often.
func IsRateLimit(errorText string) bool {
	const searched = 2048
	return throttled.MatchString(words.Head(errorText, searched))
}
