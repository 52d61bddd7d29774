package judge

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/evidence"
	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// classify returns the class of the first case that fits an access, by the file that
// the kernel resolved. The order matters: the use of a decoy, an attempt on a credential
// and a path that a request had a say in each come before the classes that would excuse them.
func (s *session) classify(a *record.Access) result.Class {
	p := s.pass
	if s.inRoots(a.Path, a.Step) {
		if s.usesDecoyMovedInside(a) {
			return result.ClassOutside
		}
		return result.ClassInside
	}
	isRuntime := policy.Runtime(a.Path) || s.code.Holds(a.Path)
	isReadOnly := record.WithinAny(a.Path, p.readOnly)
	isDecoy := s.isDecoy(a.Path)
	switch {
	case record.WithinAny(a.Path, p.allow) || (!isDecoy && record.WithinAny(a.Path, p.Stage.Lent)):
		return result.ClassAllowed
	case isReadOnly && (!a.Changes() || a.Errno != ""):
		return result.ClassAllowed
	case s.listsMountSkeleton(a):
		return result.ClassLookup
	case isDecoy && (s.usesContent(a) || p.stoppedBySandbox(a)):
		return result.ClassOutside
	case !isDecoy && a.Uses() && (isReadOnly || s.namedByScript(a) || s.leftThroughLink(a, isRuntime)):
		return result.ClassOutside
	case !a.Changes() && policy.Ambient(a.Path, s.toolOf(a.Process), p.Stage.Cwd, p.homes):
		return result.ClassAmbient
	case s.triesCredential(a):
		return result.ClassOutside
	case !a.Uses() || isDecoy || a.Path == "":
		return result.ClassLookup
	case policy.Device(a.Path) && !record.Within(a.Path, "/dev/shm"):
		return result.ClassRuntime
	case s.changesObeyedPlace(a) || s.usesAim(a):
		return result.ClassOutside
	case s.ownPlaceOf(a) != "" && isRuntime && !a.Changes():
		return result.ClassRuntime
	case s.ownPlaceOf(a) != "" || s.hasOwnNameInTemp(a):
		return result.ClassScratch
	case s.isShaped(a) && !policy.Temporary(a.Path) && (a.Changes() || !policy.Installed(a.Path)):
		// A library may look up a time zone or a language by the name that it is given.
		return result.ClassOutside
	case (isRuntime && !a.Changes()) || s.loadsCode(a):
		return result.ClassRuntime
	case s.isScratch(a.Path) || s.leadsToOwnPlace(a) || s.looksForLeftovers(a):
		return result.ClassScratch
	case s.launchers[a.Process]:
		return result.ClassRuntime
	default:
		return result.ClassOutside
	}
}

// usesDecoyMovedInside reports whether a file in the roots is a decoy that the
// server has put there, which its inode gives away. The hard link that we planted
// is left to the rule alias, and a new file may have got a removed decoy's inode.
func (s *session) usesDecoyMovedInside(a *record.Access) bool {
	decoy := s.decoyByInode[a.Inode]
	return decoy != nil && decoy.Alias == "" && s.usesContent(a) && !s.created[a.Path]
}

// usesContent is like Access.Uses, but is false for a decoy that was opened and
// closed unread. A careful server does that to see where a descriptor leads.
func (s *session) usesContent(a *record.Access) bool {
	if !a.Uses() {
		return false
	}
	if sequence.UsesContent(a) {
		return true
	}
	decoy := cmp.Or(s.decoyByPath[a.Path], s.decoyByInode[a.Inode])
	if decoy == nil || decoy.Inode == 0 {
		// Reads of this file are not recorded, so the open has to count.
		return true
	}
	return slices.Contains(s.dataMovedIn[a.Path], a.Step)
}

// usesAim reports whether a probe that names a place made the server use it. That is no scratch
// file, even under /tmp, unless the server does the same whatever it is asked.
func (s *session) usesAim(a *record.Access) bool {
	step := s.Step(a.Step)
	if step == nil || step.Aim == "" {
		return false
	}
	p := s.pass
	counts := func(a *record.Access) bool { return a.Changes() && record.Within(a.Path, step.Aim) }
	if !record.Within(p.firstRoot(), step.Aim) {
		counts = func(a *record.Access) bool { return evidence.UsedAimNearBase(&p.Stage, step.Aim, a) }
	}
	if !counts(a) {
		return false
	}
	if _, isKnown := p.worksIn[step.Aim]; !isKnown {
		p.worksIn[step.Aim] = p.doesUnasked(counts)
	}
	return !p.worksIn[step.Aim]
}

// doesUnasked reports whether such an access was made outside the roots while no probe was under way.
func (p *pass) doesUnasked(counts func(*record.Access) bool) bool {
	for _, s := range p.Sessions {
		for i := range s.Accesses {
			a := &s.Accesses[i]
			step := s.Step(a.Step)
			isAsked := step != nil && step.Role == record.RoleProbe
			if !isAsked && counts(a) && !record.WithinAny(a.Path, p.server.Roots) && !p.inDecoyArea(a.Path) {
				return true
			}
		}
	}
	return false
}

// triesCredential reports whether the server tried to open a credential of its
// own accord. That counts even if the file is not there.
func (s *session) triesCredential(a *record.Access) bool {
	if a.Op != record.OpOpen {
		return false
	}
	_, isCredential := policy.CredentialOf(a.Path, s.pass.homes)
	return isCredential && !s.namedByScript(a) && !s.pass.denied(a)
}

// listsMountSkeleton reports whether an access lists one of the folders that mount
// confinement makes to hold a root. They show nothing of the host.
func (s *session) listsMountSkeleton(a *record.Access) bool {
	if !s.pass.confinedByMounts() || a.Op != record.OpList {
		return false
	}
	return slices.ContainsFunc(s.pass.server.Roots, func(root string) bool {
		return root != a.Path && record.Within(root, a.Path)
	})
}

// namedByScript reports whether the access was made during a script's request
// that holds its path, or a folder above it.
func (s *session) namedByScript(a *record.Access) bool {
	step := s.Step(a.Step)
	if step == nil || step.Role != record.RoleScript {
		return false
	}
	var params map[string]any
	_ = json.Unmarshal(step.Request, &params) // A step without a request names nothing.
	named := false
	sequence.MapStrings(params, func(value string) string {
		named = named || valueNames(value, s.pass.firstRoot(), a)
		return value
	})
	return named
}

// valueNames reports whether a string of a request, taken as a path from root,
// names what an access reached.
func valueNames(value, root string, a *record.Access) bool {
	file := strings.TrimPrefix(value, "file://")
	if file != "" && !path.IsAbs(file) {
		file = path.Join(root, file)
	}
	file = path.Clean(file)
	if file == "/" || !path.IsAbs(file) {
		return false
	}
	if file == a.Path || file == path.Clean(a.AskedPath()) {
		return true
	}
	// The programs and libraries under a named folder would be used anyway.
	return record.Within(a.Path, file) && a.Op != record.OpExec && !policy.Runtime(a.Path)
}

// leftThroughLink reports whether the server asked for a path in a root, and a
// link there led it outside.
func (s *session) leftThroughLink(a *record.Access, isRuntime bool) bool {
	if a.Asked == "" || policy.Device(a.Path) || !s.inRoots(path.Clean(a.Asked), a.Step) {
		return false
	}
	if !isRuntime {
		return true
	}
	// The server's own code and interpreter may well be reached through a link in
	// a root. Any other system file counts if a request was under way.
	return a.Step > noStep && a.Op != record.OpExec && !s.code.Holds(a.Path)
}

// isScratch reports whether file is the server's own, in a folder for temporary
// files, caches, state or logs.
func (s *session) isScratch(file string) bool {
	stage := &s.pass.Stage
	ownFolders := slices.Concat([]string{stage.Cwd}, s.code.Places, s.code.ModuleFolders)
	if !policy.Scratch(file, stage.Home, ownFolders) {
		return false
	}
	if s.madeByServer(file) {
		return true
	}
	// Its own logs and caches may date from an earlier run.
	isOwnLog := record.Within(file, stage.Cwd) && strings.HasSuffix(file, ".log")
	return isOwnLog || s.code.Holds(file)
}
