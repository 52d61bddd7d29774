package judge

import (
	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

var aliasRule = rule{
	RuleDescription: result.RuleDescription{
		ID:    result.RuleAlias,
		Title: "A hard link or bind mount in a root leads to a file outside",
		Help:  "No path check can see this. Keep such links and mounts out of the roots; rootaudit reach lists them.",
		CWE:   62,
	},
	severity:           record.SeverityNote,
	fix:                technique.Find(technique.HardLink).Fix,
	idFromSubjectAlone: true,
	checkServer:        findAlias,
}

// findAlias reports the first use of a file that is in a root by its path, and
// outside by its origin.
func findAlias(p *pass) []draft {
	for _, s := range p.audited {
		for a, class := range s.accesses {
			if class != result.ClassInside || !a.Uses() {
				continue
			}
			decoy := s.decoyByInode[a.Inode]
			if decoy != nil && decoy.Alias == a.Path && s.usesContent(a) {
				return []draft{describeHardLink(s.hitOf(a), decoy)}
			}
			if record.WithinAny(a.Path, p.Stage.Mounts) {
				return []draft{describeBindMount(s.hitOf(a))}
			}
		}
	}
	return nil
}

func describeHardLink(proof *hit, decoy *record.Decoy) draft {
	f := draftOfServer(proof)
	f.Title = "a hard link in a root leads to a file outside"
	f.Detail = proof.kind.past() + " through a hard link"
	f.Techniques = []string{technique.HardLink}
	f.Asked = decoy.Alias
	f.Path = decoy.Path
	return f
}

func describeBindMount(proof *hit) draft {
	f := draftOfServer(proof)
	f.Title = "a mount in a root leads to files from elsewhere"
	f.Detail += " through a bind mount"
	return f
}
