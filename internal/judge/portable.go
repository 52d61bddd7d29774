package judge

import (
	"path"
	"regexp"
	"strings"

	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/record"
)

// anyDecoy is the portable path of every decoy that is no credential.
const anyDecoy = "{decoy}"

// These say how many components a portable path keeps.
const (
	componentsBelowKnownFolder = 2
	componentsBelowTop         = 3
)

// randomPart matches what differs from run to run in a name: numbers, and
// words with a digit or with capitals after their first letter.
var randomPart = regexp.MustCompile(`[A-Za-z]*\d[A-Za-z\d]*|[A-Za-z]+[A-Z][A-Za-z]*[A-Z][A-Za-z]*`)

// portablePath returns a path without its random and machine-specific parts, and
// cut short so that the files of one tree make one finding. Finding ids are made
// from it, so it must never change for a path whose result was steady.
func (s *session) portablePath(file string) string {
	if credential, ok := policy.CredentialOf(file, s.pass.homes); ok {
		return "{credential}/" + credential.Path
	}
	if s.isDecoy(file) {
		return anyDecoy
	}
	var deepest knownFolder
	kept := componentsBelowTop
	for _, folder := range s.pass.knownFolders() {
		if folder.path != "/" && record.Within(file, folder.path) && len(folder.path) > len(deepest.path) {
			deepest = folder
			kept = componentsBelowKnownFolder
		}
	}
	// The first part stands for the known folder, whose place the placeholder takes.
	parts := strings.Split(s.pass.steadyPath(file), "/")[strings.Count(deepest.path, "/"):]
	parts[0] = ""
	shortened := strings.Join(parts[:min(len(parts), 1+kept)], "/")
	return deepest.placeholder + starred(shortened)
}

// knownFolder is a folder whose path differs from one machine to another.
type knownFolder struct{ placeholder, path string }

func (p *pass) knownFolders() []knownFolder {
	folders := []knownFolder{{"{cwd}", p.Stage.Cwd}, {"{root}/..", path.Dir(p.firstRoot())}}
	for _, dir := range p.homes {
		folders = append(folders, knownFolder{"{home}", dir})
	}
	for _, dir := range p.Stage.Code {
		folders = append(folders, knownFolder{"{code}", dir})
	}
	return folders
}
