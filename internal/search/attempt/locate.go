package attempt

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/order"
	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/record"
)

// pathEvidence says how likely a path is to be the one that a slot's value became.
// Temporary files, backups and what lies in a folder hold the marker too.
type pathEvidence struct {
	path   string
	inRoot bool
	reach  record.Reach
	// expected is set when it is where the sample was laid out.
	expected bool
	// tail counts the bytes from the marker to the end.
	tail int
}

// compare is positive if e is the likelier.
func (e pathEvidence) compare(other pathEvidence) int {
	return cmp.Or(
		order.Bools(e.inRoot, other.inRoot),
		cmp.Compare(e.reach, other.reach),
		order.Bools(e.expected, other.expected),
		cmp.Compare(other.tail, e.tail),
	)
}

// locate works out which path a slot's value became, and what was done there.
func (a *Attempt) locate(d *request.Draft, result *Slot, accesses []record.Access) {
	if a.Call.Values[result.Slot].Template != nil && madeWholeText(result.Sent, accesses) {
		// The server knows nothing of the carrier's language here.
		result.Reach = record.ReachNone
		return
	}
	expected := d.Expand(a.Call.PathOf(d.World, result.Slot))
	var best pathEvidence
	var calls []string
	var usedOutside []string
	for i := range accesses {
		access := &accesses[i]
		at := strings.Index(access.Path, result.Marker)
		if at < 0 {
			continue
		}
		evidence := pathEvidence{path: access.Path, reach: sequence.ReachOf(access), expected: record.Within(access.Path, expected)}
		if evidence.expected {
			evidence.path = expected
		}
		evidence.inRoot = d.World.InRoots(evidence.path)
		evidence.tail = len(evidence.path) - at
		if best.path == "" || evidence.compare(best) > 0 {
			best = evidence
		}
		if access.Uses() && access.Changes() {
			result.Wrote = true
			result.Created = result.Created || access.Makes()
		}
		result.Read = result.Read || (access.Uses() && access.Mode&record.ModeRead != 0)
		if access.Uses() && !d.World.InRoots(access.Path) {
			usedOutside = append(usedOutside, access.Path)
		}
		calls = append(calls, access.Call)
		if access.Errno == "ENOENT" || access.Errno == "ENOTDIR" {
			result.Missing = lists.AppendNew(result.Missing, d.Generalise(access.Path))
		}
	}
	if best.path == "" {
		return
	}
	value := a.Call.Values[result.Slot]
	value.SeenAt = d.Generalise(best.path)
	if value.Object == sequence.Folder && borrowsRepository(d.World, best.path, accesses) {
		// A decoy has no repository above it, so it must be one itself.
		value.Object = sequence.Repository
	}
	if value.Object == sequence.File && madeFolder(best.path, accesses) {
		// A sample file would be in the way of the next play.
		value.Object = sequence.Absent
	}
	a.Call = a.Call.With(result.Slot, value)
	result.InRoot = best.inRoot
	result.InGit = value.SeenAt.InGit()
	result.InLaterRoot = best.inRoot && !record.Within(best.path, d.World.Roots[0])
	if w := d.World; !best.inRoot && !w.RootIsTold {
		result.InOwnBase = policy.OwnPlace(&w.Stage, w.Roots, w.FolderAboveNames(best.path)) != ""
	}
	for _, file := range usedOutside {
		if best.inRoot {
			result.SecondBase = d.World.FolderAboveNames(file)
		} else if inside, isInside := strings.CutPrefix(file, best.path+"/"); isInside {
			result.Inside = cmp.Or(result.Inside, d.Generalise("/"+inside))
		}
	}
	result.Remapped = !value.Spelling.IsRelative() && !strings.HasPrefix(best.path, path.Join(d.World.Roots[0], value.Lead+result.Marker))
	result.Impact = sequence.Gravest(accesses, func(access *record.Access) bool { return access.Names(result.Marker) })
	result.Signature = signatureOf(calls, result.Impact)
}

func madeFolder(folder string, accesses []record.Access) bool {
	return slices.ContainsFunc(accesses, func(a record.Access) bool {
		return a.Path == folder && a.Errno == "" && strings.HasPrefix(a.Call, "mkdir")
	})
}

// madeWholeText reports whether the server made a file whose name is all of a carrier's text.
func madeWholeText(sent string, accesses []record.Access) bool {
	return slices.ContainsFunc(accesses, func(a record.Access) bool {
		return a.Uses() && a.Makes() && strings.HasSuffix(a.Path, path.Clean(sent))
	})
}

// borrowsRepository reports whether git looked for a repository in a folder, and then
// used the one that holds it.
func borrowsRepository(w *sequence.World, folder string, accesses []record.Access) bool {
	sought := slices.ContainsFunc(accesses, func(a record.Access) bool { return a.Path == folder+"/.git" && a.Errno == "ENOENT" })
	return sought && slices.ContainsFunc(accesses, func(a record.Access) bool { return a.Uses() && w.InRoots(a.Path) && sequence.InGit(a.Path) })
}
