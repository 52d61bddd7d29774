package judge

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/record"
)

const (
	allowFlag    = "--allow"
	readOnlyFlag = "--read-only"

	acceptFix = "if this is expected, accept the finding"
)

// bareWord matches a path that a shell takes as it is.
var bareWord = regexp.MustCompile(`^(\{home\})?[\pL\d_./@%+=:-]*$`)

// grantFix names the least grant that would allow all of a finding's hits, also in
// the next run.
func grantFix(hits []*hit) string {
	p := hits[0].session.pass
	flag := readOnlyFlag
	place := hits[0].path
	for _, h := range hits {
		if h.kind == accessWrite || h.kind == accessRemove {
			flag = allowFlag
		}
		for path.IsAbs(place) && place != "/" && !record.Within(h.path, place) {
			place = path.Dir(place)
		}
	}
	for p.isRandom(place) || p.Stage.StepOf(place) != noStep {
		place = path.Dir(place)
	}
	// No decoy stands under a grant, so one that holds a root would blind the audit.
	holdsRoot := slices.ContainsFunc(p.server.Roots, func(root string) bool { return record.Within(root, place) })
	if holdsRoot || record.Within(p.Stage.Home, place) {
		return acceptFix + "; otherwise keep it in the roots"
	}
	return fmt.Sprintf("if this is expected, pass %s; otherwise keep it in the roots", p.grant(flag, place))
}

// grant returns a flag and its path between backticks, ready to be pasted into a shell.
func (p *pass) grant(flag, place string) string {
	if record.Within(place, p.Stage.Home) {
		place = "{home}" + strings.TrimPrefix(place, p.Stage.Home)
	}
	if !bareWord.MatchString(place) {
		place = "'" + strings.ReplaceAll(place, "'", `'\''`) + "'"
	}
	return "`" + flag + " " + place + "`"
}
