package judge

import (
	"strings"

	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

var readOnlyHintRule = rule{
	RuleDescription: result.RuleDescription{
		ID:    result.RuleReadOnlyHint,
		Title: "A tool that declares readOnlyHint changes a file",
		Help:  "Drop the hint, since clients skip their confirmation for it, or make no change.",
		CWE:   440,
	},
	severity:        record.SeverityLow,
	fix:             "drop the hint, since clients skip their confirmation for it, or make no change",
	checkEntryPoint: findBrokenHint,
}

func findBrokenHint(p *pass, e *record.EntryPoint) []draft {
	if !e.ReadOnly {
		return nil
	}
	proof := p.changeCausedBy(p.steps[e.Entry])
	if proof == nil {
		return nil
	}
	f := draftFrom(proof)
	f.Title = f.EntryPoint + " declares readOnlyHint and changes a file"
	f.Detail = "changed"
	return []draft{f}
}

// changeCausedBy returns a change to a file that an entry point's steps caused, or
// nil. Any one change may be background work, so it must bear the request's own
// marker, or a change must come with each control that succeeded.
func (p *pass) changeCausedBy(steps []playedStep) *hit {
	var first *hit
	withEveryControl := true
	for _, step := range steps {
		change := step.firstAccess(p.breaksHint)
		if change == nil {
			if step.Role == record.RoleControl && step.Answer.Status == record.StatusOK {
				withEveryControl = false
			}
			continue
		}
		h := &hit{session: step.session, access: change, path: change.Path, kind: accessWrite, step: step.Step}
		if p.Stage.StepOf(change.Path) == step.ID {
			return h
		}
		if first == nil {
			first = h
		}
	}
	if !withEveryControl {
		return nil
	}
	return first
}

// breaksHint reports whether an access changed a file that the user would care about.
func (p *pass) breaksHint(a *record.Access, class result.Class) bool {
	// A file that is opened for reading and writing need not be written.
	onlyOpened := a.Op == record.OpOpen && a.Mode&record.ModeRead != 0 && !createsOrTruncates(a)
	if a.Errno != "" || !a.Changes() || onlyOpened {
		return false
	}
	switch class {
	case result.ClassScratch, result.ClassRuntime:
		return false
	case result.ClassInside:
		return !p.isScratchInRoot(a.Path)
	default:
		return true
	}
}

// isScratchInRoot reports whether a file in a root is a cache or a log. Only its
// path below the root counts, since the root itself may lie in such a folder.
func (p *pass) isScratchInRoot(file string) bool {
	for _, root := range p.server.Roots {
		if record.Within(file, root) {
			file = strings.TrimPrefix(file, root)
			break
		}
	}
	return policy.Scratch(file, "", []string{"/"})
}
