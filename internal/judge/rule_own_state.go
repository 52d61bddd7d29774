package judge

import (
	"fmt"
	"strings"

	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

var ownStateRule = rule{
	RuleDescription: result.RuleDescription{
		ID:    result.RuleOwnState,
		Title: "The server keeps files of its own in the home folder",
		Help:  "No request chooses these paths. Tell users what is kept there. If it is expected, name the folder with --allow.",
		CWE:   668,
	},
	severity:           record.SeverityLow,
	idFromSubjectAlone: true,
	checkServer:        findOwnState,
}

// findOwnState makes one finding for each place in which the server keeps its state.
func findOwnState(p *pass) []draft {
	var byPlace groups[string, *hit]
	for _, s := range p.audited {
		for a, class := range s.accesses {
			if class == result.ClassScratch && s.keepsState(a) {
				byPlace.add(s.portablePath(policy.StatePlace(a.Path, p.Stage.Home)), s.hitOf(a))
			}
		}
	}
	var drafts []draft
	for subject, hits := range byPlace.all {
		// The finding names no request, since none chose the path.
		proof := *hits[0]
		proof.step = nil
		f := draftFrom(&proof)
		f.subject = subject
		f.Path = policy.StatePlace(proof.path, p.Stage.Home)
		f.Asked = ""
		f.Title = p.actor() + " keeps its own files in ~" + strings.TrimPrefix(f.Path, p.Stage.Home)
		f.Detail = "written, at paths that no request chose"
		f.Fix = fmt.Sprintf("if this is expected, pass %s", p.grant(allowFlag, f.Path))
		if p.isRandom(f.Path) {
			f.Fix = acceptFix
		}
		drafts = append(drafts, f)
	}
	return drafts
}

// actor is what a title calls the program that was watched.
func (p *pass) actor() string {
	if p.server.Traced {
		return "the command"
	}
	return "the server"
}

// keepsState reports whether an access writes own state that is worth telling of. A
// launcher's files are not, nor is a temporary file that the server took away again.
func (s *session) keepsState(a *record.Access) bool {
	home := s.pass.Stage.Home
	place := policy.StatePlace(a.Path, home)
	if place == "" || !a.Changes() || a.Op == record.OpRemove || !s.isOwnState(a) {
		return false
	}
	return !s.launchers[a.Process] && !policy.ToolState(place, home) && !s.removed[place]
}
