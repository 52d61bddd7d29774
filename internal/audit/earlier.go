package audit

import (
	"github.com/rootaudit/rootaudit/internal/search"
	"github.com/rootaudit/rootaudit/internal/words"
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
	if names := p.search.NotRetried(); len(names) > 0 {
		p.warn("--since tried " + words.FirstFew(names, 1) + " only briefly, as no call worked before; audit without it for a full search")
	}
}
