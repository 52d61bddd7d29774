package judge

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

var pathDisclosureRule = rule{
	RuleDescription: result.RuleDescription{
		ID:    result.RulePathDisclosure,
		Title: "An error names a server path",
		Help:  "Answer with the path as the client gave it.",
		CWE:   209,
	},
	severity:        record.SeverityNote,
	fix:             "answer with the path as the client gave it",
	checkEntryPoint: findPathDisclosure,
}

// absolutePathInText matches an absolute path in an error, as its first group.
var absolutePathInText = regexp.MustCompile("(?:^|[\\s'\"`(=:])(/[^\\s'\"`,;:()/][^\\s'\"`,;:()]*)")

// respelledMarks are found in a path that is an encoded or shortened echo of the
// request, which cannot be compared with the request itself.
const respelledMarks = "\\%\x00…"

// findPathDisclosure reports the first error that names a real path which its
// request did not hold.
func findPathDisclosure(p *pass, e *record.EntryPoint) []draft {
	realFolders := slices.Concat(p.Stage.Areas, p.Stage.Code, p.homes, []string{p.Stage.Cwd}, p.server.Roots)
	for _, step := range p.steps[e.Entry] {
		if step.Answer.Status != record.StatusError {
			continue
		}
		for _, match := range absolutePathInText.FindAllStringSubmatch(step.Answer.Error, -1) {
			file := strings.TrimRight(match[1], ".")
			inRequest := strings.Contains(string(step.Request), strings.TrimPrefix(file, "/"))
			if inRequest || strings.ContainsAny(file, respelledMarks) || !record.WithinAny(file, realFolders) {
				continue
			}
			f := draftFrom(&hit{session: step.session, path: file, step: step.Step})
			f.Title = f.EntryPoint + " names a server path in an error"
			return []draft{f}
		}
	}
	return nil
}
