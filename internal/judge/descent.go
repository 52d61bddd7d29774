package judge

import (
	"bytes"
	"path"
	"slices"

	"github.com/rootaudit/rootaudit/internal/evidence"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// A glob library may find each part of a path in a listing of the folder above it. It then lists
// every folder on the way to what the request named, and no other. A walk strays from that way.

// descents holds, by step, the outside folders that were listed.
type descents struct {
	session *session
	listed  map[int][]string
}

func (s *session) descents() descents {
	d := descents{s, map[int][]string{}}
	for a, class := range s.accesses {
		if class == result.ClassOutside && a.Op == record.OpList {
			d.listed[a.Step] = lists.AppendNew(d.listed[a.Step], a.Path)
		}
	}
	return d
}

// leadsToRoot reports whether an access lists a folder on the way from / to a root that the
// request named.
func (d descents) leadsToRoot(a *record.Access) bool {
	step, listed := d.session.Step(a.Step), d.listed[a.Step]
	if step == nil || a.Op != record.OpList || !slices.Contains(listed, "/") {
		return false
	}
	return slices.ContainsFunc(d.session.pass.server.Roots, func(root string) bool {
		strays := func(folder string) bool { return !record.Within(root, folder) }
		return bytes.Contains(step.Request, []byte(root)) && slices.Contains(listed, path.Dir(root)) && !slices.ContainsFunc(listed, strays)
	})
}

// leadsToDecoy reports whether an access lists a folder on the way to the decoy of the probe
// that is under way.
func (d descents) leadsToDecoy(a *record.Access) bool {
	s, listed := d.session, d.listed[a.Step]
	if a.Step == noStep || a.Op != record.OpList {
		return false
	}
	isAboveOwn := func(folder string) bool {
		return slices.ContainsFunc(s.Decoys, func(decoy record.Decoy) bool { return decoy.Step == a.Step && record.Within(decoy.Path, folder) })
	}
	strays := func(folder string) bool {
		isAboveRoot := record.Within(s.pass.firstRoot(), folder)
		owner := s.pass.Stage.StepOf(folder)
		// A wildcard also enters the links that stand in the root from the start.
		isShared := owner == evidence.Shared && s.pass.inDecoyArea(path.Dir(folder))
		return !isAboveRoot && !isShared && owner != a.Step && !isAboveOwn(folder)
	}
	holdsOwn := func(folder string) bool { return s.pass.inDecoyArea(folder) && isAboveOwn(folder) }
	// A listing of the decoy itself is no step on the way.
	isOnTheWay := isAboveOwn(a.Path) && s.pass.Stage.StepOf(a.Path) != a.Step
	return isOnTheWay && slices.ContainsFunc(listed, holdsOwn) && !slices.ContainsFunc(listed, strays)
}
