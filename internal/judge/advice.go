package judge

import (
	"strings"

	"github.com/rootaudit/rootaudit/internal/advice"
	"github.com/rootaudit/rootaudit/record"
)

// settingsFor returns a rootaudit.yaml that would get an entry point further, or ""
// if the audit only ended before it got there.
func (p *pass) settingsFor(e *record.EntryPoint, d *driving) string {
	if !e.Finished && e.Obstacle == "" && d.unanswered == nil {
		return ""
	}
	return p.advise(e, d).Settings()
}

// advise decides what the user can do about an entry point that was not exercised.
func (p *pass) advise(e *record.EntryPoint, d *driving) advice.Advice {
	a := advice.Advice{Server: p.server.Name, Command: p.server.Command, EntryPoint: e.Name}
	wanted := e.Wanted
	if slot := d.unusedFileSlot(); slot != "" && d.succeeded {
		wanted = []string{slot}
	}
	cwd := p.Stage.Cwd
	errorNamesCwd := len(cwd) > 1 && strings.HasSuffix(d.failure, cwd)
	switch {
	case d.unanswered != nil && d.unanswered.Answer.TimedOut:
		a.Remedy = advice.WaitLonger
	case errorNamesCwd && cwd != p.firstRoot():
		a.Remedy = advice.StartInRoot
	case len(wanted) > 0 && d.unanswered == nil:
		a.Remedy = advice.GiveArguments
		a.Slots = wanted
	default:
		a.Remedy = advice.Skip
	}
	return a
}
