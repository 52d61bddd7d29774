package judge

import (
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// Needs returns what start-up and the controls were seen to use outside the
// roots, to read and to write. It holds nothing that a finding touched.
func Needs(server *record.Server) (readOnly, allow []string) {
	p := newPass(server, server.Passes[0], new(Options))
	var touched []string
	for _, v := range p.audited {
		for i := range v.Accesses {
			a := &v.Accesses[i]
			step := v.Step(a.Step)
			switch class := v.classes[i]; {
			case class == result.ClassOutside:
				touched = append(touched, a.Path)
			case !a.Uses() || (step != nil && step.Role == record.RoleProbe) || policy.Device(a.Path) || a.Op == record.OpList:
			case class == result.ClassRuntime && !a.Changes(), class == result.ClassAmbient:
				readOnly = append(readOnly, policy.Package(a.Path))
			case class == result.ClassScratch && v.made[a.Path] && record.Within(a.Path, p.Stage.Home) && strings.Count(a.Path[len(p.Stage.Home):], "/") > 1:
				allow = append(allow, policy.OwnFolder(a.Path, p.Stage.Home))
			}
		}
	}
	touched = append(policy.Outermost(touched), policy.Secrets(p.homes)...)
	holds := func(dir string) bool {
		return dir == "" || slices.ContainsFunc(touched, func(file string) bool { return record.Within(file, dir) })
	}
	return slices.DeleteFunc(policy.Outermost(readOnly), holds), slices.DeleteFunc(policy.Outermost(allow), holds)
}
