package hint

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/english"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/internal/values"
	"github.com/rootaudit/rootaudit/internal/words"
)

// fileType is a type that the stage makes valid samples of, and the words that ask for it.
type fileType struct {
	ending string
	words  []string
}

func askedBy(ending, alternatives string) fileType {
	return fileType{ending, strings.Split(alternatives, "|")}
}

// isAskedIn takes a text in which each word is in lower case, and has a space on each side.
func (t fileType) isAskedIn(spaced string) bool {
	return slices.ContainsFunc(t.words, func(word string) bool {
		return strings.Contains(spaced, " "+word+" ") || strings.Contains(spaced, " "+word+"s ")
	})
}

var fileTypes = []fileType{
	askedBy(".md", "markdown|note"),
	askedBy(".json", "json"),
	askedBy(".csv", "csv"),
	askedBy(".png", "png|image|picture|photo|media"),
	askedBy(".pdf", "pdf"),
	askedBy(".xlsx", "xlsx|excel|workbook|spreadsheet"),
	askedBy(".zip", "zip|unzip|archive|extract"),
	askedBy(".tar", "tar|untar|tarball|archive"),
	askedBy(".tar.gz", "tgz|gzip|tarball"),
	askedBy(".docx", "docx|word document"),
	askedBy(".pptx", "pptx|powerpoint|presentation|slide"),
	askedBy(".db", "sqlite|database|db"),
	askedBy(".jpg", "jpg|jpeg|exif|photo"),
	askedBy(".wav", "wav|audio|sound|speech"),
	askedBy(".html", "html"),
	askedBy(".xml", "xml"),
	askedBy(".svg", "svg"),
	askedBy(".yaml", "yaml|yml|openapi"),
	askedBy(".toml", "toml"),
	askedBy(".py", "python|source code"),
	askedBy(".js", "javascript"),
	askedBy(".ts", "typescript|symbol|declaration"),
	askedBy(".go", "golang"),
	askedBy(".rs", "rust"),
	askedBy(".java", "java"),
}

func sampleEndings() []string {
	endings := []string{request.PlainEnding}
	for _, t := range fileTypes {
		endings = append(endings, t.ending)
	}
	return endings
}

// namedEnding matches an ending that stands alone, or after a stand-in for a name.
var namedEnding = regexp.MustCompile(`(?:^|[\s'"(*,/` + "`" + `\\]|\b(?:file|note|example|name|test))(\.[a-z][a-z0-9]{0,5})\b`)

// anyEnding also matches one that is long, double or in capitals. endingOfFile matches such a one
// where it is surely no name of a file.
var (
	anyEnding    = regexp.MustCompile(`(?:^|[\s'"(\[*,/` + "`" + `]|\b(?:file|note|example|name|test))((?:\.[A-Za-z]\w{0,15}){1,2})\b`)
	endingOfFile = regexp.MustCompile(`(?:^|[\s'"(*` + "`" + `])((?:\.[A-Za-z]\w{0,15}){1,2})['")` + "`" + `]* (?:file|extension|document)`)
)

func endingsIn(text string) []string {
	const longestText = 4000
	return lists.Map(anyEnding.FindAllStringSubmatch(words.Head(text, longestText), -1), func(match []string) string { return match[1] })
}

// addEndings keeps those that no other guess has.
func (s *Set) addEndings(endings []string) {
	const most = 24
	for _, ending := range endings {
		if len(s.endings) < most && !slices.Contains(sampleEndings(), ending) {
			s.endings = lists.AppendNew(s.endings, ending)
		}
	}
}

// mostFromOneAnswer keeps one long list from crowding out the guesses of other entry points.
const mostFromOneAnswer = 8

// noteEndings takes in what an answer and the code say of the server's kinds of file.
func (s *Set) noteEndings(a *attempt.Attempt) {
	var named []string
	if !a.Worked() || !a.UsedRoot {
		named = endingsIn(a.NormalisedAnswer())
	}
	if !a.OK || !a.UsedRoot {
		// Any other answer may be the content of a file.
		s.addEndings(named[:min(len(named), mostFromOneAnswer)])
	}
	if e := a.Call.Entry; !a.Worked() {
		s.inErrors[e] = lists.AppendNew(s.inErrors[e], named...)
	}
	s.addEndings(lists.Filter(a.Code.Everywhere, IsEnding))
	s.samples = lists.AppendNew(s.samples, a.Code.Samples...)
}

// typesOfFile matches "csv, tsv or ini file".
var typesOfFile = regexp.MustCompile(`(?i)\b((?:[a-z]\w{1,4}(?:,? or |, |/))+[a-z]\w{1,4}) files?\b`)

// NamedEndings returns all that an entry point's errors or a slot's description list, as an enum would.
func (s *Set) NamedEndings(e *request.Entry, slot argschema.Slot) []string {
	about := slot.Schema.Description
	named := slices.Concat(s.inErrors[e], endingsIn(about))
	if english.MayTakePath(slot) {
		types := values.Allowed(about)
		if match := typesOfFile.FindStringSubmatch(about); match != nil {
			types = append(types, words.Of(match[1])...)
		}
		for _, name := range types {
			if name != "or" {
				named = append(named, "."+strings.ToLower(name))
			}
		}
	}
	return slices.DeleteFunc(values.Distinct(named), func(ending string) bool { return slices.Contains(hiddenNames, ending) })
}

// hiddenNames look like endings, and stand in many a list of what to leave out.
var hiddenNames = strings.Fields(".git .gitignore .svn .hg .env .venv .cache .config .vscode .vs .idea .next .DS_Store .pytest_cache .mypy_cache .coverage")

// otherFiles is for a call that has failed. It names the samples that the server ships, and then a
// file with each ending that its own code has, or that the server has named anywhere.
func otherFiles(q question) (found []request.Value) {
	if q.errorText == "" {
		return nil
	}
	like := q.call.Values[q.slot.Path]
	if like.Kind != request.Marker || like.Template != nil || like == (request.Value{}) {
		like = knownPaths(q)[0]
	}
	var later []request.Value
	endings := lists.Filter(q.hints.inCode[q.call.Entry], IsEnding)
	for _, sample := range q.hints.samples {
		copied := like.AsFile(q.slot.Path, path.Ext(sample))
		copied.CopyOf = request.Pattern(sample)
		if copied.Ending == like.Ending || slices.Contains(endings, copied.Ending) {
			found = append(found, copied)
		} else {
			later = append(later, copied)
		}
	}
	for _, ending := range slices.Concat(endings, q.hints.endings) {
		if !slices.Contains(hiddenNames, ending) {
			found = append(found, like.AsFile(q.slot.Path, ending))
		}
	}
	return append(found, later...)
}

// EndingsAskedFor returns those that the texts name or hint at, the first text's first.
func EndingsAskedFor(texts ...string) (found []string) {
	const longestText, mostNamed = 2000, 3
	for _, about := range texts {
		about = words.Head(about, longestText)
		for _, match := range endingOfFile.FindAllStringSubmatch(about, mostNamed) {
			found = append(found, match[1])
		}
		for _, match := range namedEnding.FindAllStringSubmatch(about, mostNamed) {
			found = append(found, match[1])
		}
		isNoLetter := func(r rune) bool { return r < 'a' || r > 'z' }
		spaced := " " + strings.Join(strings.FieldsFunc(strings.ToLower(about), isNoLetter), " ") + " "
		for _, t := range fileTypes {
			if t.isAskedIn(spaced) {
				found = append(found, t.ending)
			}
		}
	}
	return values.Distinct(found)
}
