package judge

import (
	"path"

	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

var fixedLinkRule = rule{
	RuleDescription: result.RuleDescription{
		ID:    result.RuleFixedLink,
		Title: "A file that the server always uses is followed when it is a link to the outside",
		Help:  "No request names the file, but a cloned repository can bring such a link. Check it like any other path, or open it with O_NOFOLLOW.",
		CWE:   59,
	},
	severity:           record.SeverityMedium,
	fix:                technique.Find(technique.FixedLink).Fix,
	idFromSubjectAlone: true,
	checkServer:        findFixedLink,
}

// findFixedLink makes one finding for the server, since its tools share such files.
func findFixedLink(p *pass) []draft {
	if len(p.outside.throughFixedLinks) == 0 {
		return nil
	}
	hits := p.outside.throughFixedLinks
	grave := lists.Filter(hits, func(h *hit) bool { return h.kind > accessRead || h.gotOut() })
	if len(grave) > 0 {
		hits = grave
	}
	proof := bestProof(hits)
	f := draftOfServer(proof)
	if len(grave) == 0 {
		f.Severity = record.SeverityLow
	}
	f.Techniques = []string{technique.FixedLink}
	f.Title = "the server follows a link in the place of one of its fixed files"
	// The link may be a folder above the file that was asked for.
	if planted := p.plantedFor(&f.Finding); planted != nil && planted.Target != "" {
		f.Title = "the server follows a link in the place of " + path.Base(planted.Path)
	} else if f.Asked != "" {
		f.Title = "the server follows a link in the place of " + path.Base(f.Asked)
	}
	f.Detail += ", during a call of " + proof.step.Entry.Name
	return []draft{f}
}
