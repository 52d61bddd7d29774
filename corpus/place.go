package corpus

import (
	"regexp"
	"strings"

	"github.com/rootaudit/rootaudit/record"
)

// fileTypes are the endings that samples are made for, with the words that ask for them.
var fileTypes = []struct{ ending, words string }{
	{".txt", ""},
	{".md", "markdown|note"},
	{".json", "json"},
	{".csv", "csv"},
	{".png", "png|image|picture|photo|media"},
	{".pdf", "pdf"},
	{".xlsx", "xlsx|excel|workbook|spreadsheet"},
	{".zip", "zip|unzip|archive|extract"},
	{".tar", "tar|untar|tarball|archive"},
	{".tar.gz", "tgz|gzip|tarball"},
}

var (
	typePatterns = func() (patterns []*regexp.Regexp) {
		for _, fileType := range fileTypes[1:] {
			patterns = append(patterns, regexp.MustCompile(`(?i)(^|[^a-z])(`+fileType.words+`)s?($|[^a-z])`))
		}
		return patterns
	}()
	simpleEnding = regexp.MustCompile(`^\.\w{1,8}$`)
	namedEnding  = regexp.MustCompile(`(?:^|[\s'"(*,/` + "`" + `\\]|\b(?:file|note|example|name|test))(\.[a-z][a-z0-9]{0,5})\b`)
)

// endingsIn returns those that the texts ask for, the first text's first, and
// then all the others.
func endingsIn(texts ...string) (all []string, asked int) {
	for _, text := range texts {
		text = text[:min(len(text), 2000)]
		for _, match := range namedEnding.FindAllStringSubmatch(text, 3) {
			all = append(all, match[1])
		}
		for i, pattern := range typePatterns {
			if pattern.MatchString(text) {
				all = append(all, fileTypes[i+1].ending)
			}
		}
	}
	asked = len(distinct(all))
	for _, fileType := range fileTypes {
		all = append(all, fileType.ending)
	}
	return distinct(all), asked
}

var (
	wantsRelative = regexp.MustCompile(`(?i)relative|not? (a )?(path )?separators|name only`)
	wantsFolder   = regexp.MustCompile(`(?i)^\W*(\w+ ){0,4}(directory|folder)`)
	wantsGit      = regexp.MustCompile(`(?i)(^|[^a-z])(git|repo|repository)($|[^a-z])`)
)

// places returns the ways in which a slot could name a file, the likeliest first.
func (s slot) places(e *EntryPoint, errorText string) []choice {
	about := s.schema.description
	forms := []form{absolute, relative, fileURI}
	switch {
	case e.template:
		forms = []form{relative, absolute, rootless}
	case mentions(s.name, "uri", "url") || strings.HasPrefix(s.schema.format, "ur"):
		forms = []form{fileURI, absolute, relative}
	case !s.mayTakePath() || mentions(s.name, "name", "filename") ||
		(wantsRelative.MatchString(about) && !strings.Contains(strings.ToLower(about), "absolute")):
		forms = []form{relative, absolute, fileURI}
	}
	all, _ := endingsIn(s.schema.pattern, errorText, s.name+" "+about, e.Name, e.description)
	file, folder := choice{object: ObjectFile, ending: all[0]}, choice{object: ObjectFolder}
	newFile, newFolder := choice{ending: all[0]}, choice{}
	if wantsGit.MatchString(strings.Join([]string{strings.Join(words(s.name), " "), e.Name, errorText}, " ")) {
		folder.object = ObjectRepository
	}
	creates := mentions(e.Name, "create", "new", "mkdir", "init", "make") && !mentions(s.name, "source", "src", "parent")
	objects := []choice{file, folder, newFile, newFolder}
	switch isFolder := mentions(s.name, folderWords...) ||
		(!mentions(s.name, fileWords...) && (wantsFolder.MatchString(about) || mentions(e.Name, folderWords...) || mentions(e.Name, "search", "list", "find", "tree"))); {
	case e.Kind == record.KindCompletion:
		objects = []choice{{object: ObjectFolder, ending: "/"}, folder, file, newFolder}
	case isFolder && creates:
		objects = []choice{newFolder, folder, file, newFile}
	case isFolder:
		objects = []choice{folder, file, newFolder, newFile}
	case creates || mentions(s.name, newWords...):
		objects = []choice{newFile, file, folder, newFolder}
	}
	var found []choice
	add := func(f form, objects ...choice) {
		for _, c := range objects {
			c.form = f
			found = append(found, c)
		}
	}
	add(forms[0], objects[0])
	add(forms[1], objects[0])
	add(forms[0], objects[1:]...)
	add(forms[1], objects[1:]...)
	add(forms[2], objects[:2]...)
	add(relative, choice{object: ObjectFile})
	for _, ending := range all[1:] {
		add(forms[0], choice{object: ObjectFile, ending: ending})
	}
	return found
}
