package judge

import (
	"path"
	"strings"

	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/record"
)

// isShaped reports whether a request had a say in an access's path, which then holds
// one of the audit's markers.
func (s *session) isShaped(a *record.Access) bool {
	stage := &s.pass.Stage
	return stage.StepOf(a.Path) != noStep || stage.StepOf(a.Asked) != noStep
}

// hasOwnNameInTemp reports whether a value follows a name of the server's own right in a temp
// folder, as in /tmp/name-VALUE. It then chooses no file of another program.
func (s *session) hasOwnNameInTemp(a *record.Access) bool {
	before, _, isShaped := strings.Cut(a.Path, s.pass.Stage.Tag)
	folder, stem := path.Split(before)
	return isShaped && stem != "" && isTempFolder(path.Clean(folder))
}

func isTempFolder(dir string) bool { return policy.Temporary(dir) && !policy.Temporary(path.Dir(dir)) }

// changesObeyedPlace reports whether an access changes what other programs will do,
// as a write to a shell's profile does.
func (s *session) changesObeyedPlace(a *record.Access) bool {
	if !a.Changes() {
		return false
	}
	if makesFolder(a) && s.launchers[a.Process] {
		// A launcher makes ~/.local/bin and the like, and leaves them empty.
		return false
	}
	// A link may make an obeyed path lead into the server's own folder.
	for _, file := range []string{a.Path, path.Clean(a.AskedPath())} {
		if _, obeyed := policy.Obeyed(file, s.pass.homes); obeyed {
			return true
		}
	}
	// A folder that is renamed to ~/.config, or a link of that name, brings its files along.
	return a.Op == record.OpCreate && !makesFolder(a) && policy.HoldsObeyed(a.Path, s.pass.Stage.Home)
}

func makesFolder(a *record.Access) bool {
	return a.Op == record.OpCreate && strings.Contains(a.Call, "mkdir")
}

// looksForLeftovers reports whether the server lists a temp folder with no request under
// way, as one does that clears away the files of its earlier runs.
func (s *session) looksForLeftovers(a *record.Access) bool {
	return a.Op == record.OpList && isTempFolder(a.Path) && !callsEntryPoint(s.Step(a.Step)) && !s.pass.server.Traced
}

// madeByServer reports whether the server made file, or a folder above it.
func (s *session) madeByServer(file string) bool { return outermostOf(s.created, file) != "" }
