package audit

import (
	"fmt"

	"github.com/rootaudit/rootaudit/internal/search"
	"github.com/rootaudit/rootaudit/record"
)

// Earlier holds what an earlier run found, by the name that the user gave each server, if any.
type Earlier map[string]search.Earlier

// Recall sums up a recording.
func Recall(recording *record.Recording) Earlier {
	earlier := Earlier{}
	for _, server := range recording.Servers {
		name := server.Name
		if server.Unnamed {
			name = ""
		}
		if len(server.Passes) > 0 && !server.Traced {
			earlier[name] = search.Recall(server.Passes[0])
		}
	}
	// Older formats do not say whether the user gave the name.
	if len(recording.Servers) == 1 {
		if only, isKnown := earlier[recording.Servers[0].Name]; isKnown {
			earlier[""] = only
		}
	}
	return earlier
}

// earlier returns what an earlier run found of this server.
func (p *pass) earlier() search.Earlier {
	all := p.auditor.options.Earlier
	found, isKnown := all[p.Name]
	if all != nil && !isKnown {
		p.announce("the recording of --since has no audit of it, so every control is searched for")
	}
	return found
}

// warnOfNotRetried says where a first audit might get further than this one.
func (p *pass) warnOfNotRetried() {
	names := p.search.NotRetried()
	if len(names) == 0 {
		return
	}
	which := names[0]
	if len(names) > 1 {
		which += fmt.Sprintf(" and %d more", len(names)-1)
	}
	p.warn("--since skipped guesses for " + which + " that failed before; audit without it to try them again")
}
