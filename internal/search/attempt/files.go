package attempt

import (
	"path"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/argschema"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/search/english"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/record"
)

// A call also goes to files in the roots that no slot names. This file notes those.

const (
	// maxSubfolders is how many of the listed folders get links for a walk. A walk that
	// comes to more treats them all alike.
	maxSubfolders = 16
	// maxNoted bounds the other lists. It is above what a search plays for one entry point,
	// so a call that gets there is not guarded.
	maxNoted = 512
)

func (a *Attempt) noteInRoot(d *request.Draft, access *record.Access, scratch map[string]bool) {
	w := d.World
	if access.Op == record.OpList && !access.Names(w.Tag) && scratch[access.Path] {
		return
	}
	if access.Uses() {
		a.UsedRoot = true
		a.ListedFolder = a.ListedFolder || access.Op == record.OpList
	}
	if sequence.InGit(access.Path) {
		return
	}
	missesFolder := access.Op == record.OpOpen && access.Mode&record.ModeDir != 0 && access.Errno == "ENOENT"
	if (access.Op == record.OpList || missesFolder) && !access.Names(w.Tag) && !slices.Contains(w.Roots, access.Path) {
		a.Subfolders = appendNew(a.Subfolders, access.Path, maxSubfolders)
	}
	if a.Call.Example != nil && w.StepOf(access.Path) == 0 {
		a.Unmarked = appendNew(a.Unmarked, strings.TrimPrefix(access.Path, w.Roots[0]), maxNoted)
		if access.Errno == "ENOENT" {
			a.LastMissing = access.Path
		}
	}
}

// Serves reports whether a folder outside the roots is to the call what a root would be: it is
// among the user's files, and the server works without a root. A backup or an export is not served.
func (a *Attempt) Serves(w *sequence.World, folder string) bool {
	hasRoot := w.RootIsTold || a.UsedRoot
	return !hasRoot && !record.WithinAny(folder, w.Open) && policy.AmongUsersFiles(&w.Stage, w.Roots, folder)
}

func (a *Attempt) noteListedOutside(d *request.Draft, accesses []record.Access, scratch map[string]bool) {
	w := d.World
	for i := range accesses {
		access := &accesses[i]
		isOwnListing := access.Step == d.Step && access.Op == record.OpList && access.Uses()
		if !isOwnListing || scratch[access.Path] || sequence.InGit(access.Path) {
			continue
		}
		// What an earlier step named will be gone in the next play.
		owner := w.StepOf(access.Path)
		if (owner == 0 || owner == d.Step) && a.Serves(w, access.Path) {
			a.ListedFolder = true
			a.ListedOutside = appendNew(a.ListedOutside, d.Generalise(access.Path), maxSubfolders)
		}
	}
}

// scratchIn returns the paths that a call both made and removed, as it does with a lock.
// Links in such a folder would only keep the call from working.
func scratchIn(accesses []record.Access) map[string]bool {
	made, scratch := map[string]bool{}, map[string]bool{}
	for i := range accesses {
		switch a := &accesses[i]; {
		case a.Errno != "":
		case a.Op == record.OpCreate:
			made[a.Path] = true
		case a.Op == record.OpRemove && made[a.Path]:
			scratch[a.Path] = true
		}
	}
	return scratch
}

func appendNew[T comparable](list []T, item T, most int) []T {
	if len(list) >= most || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// ExamplePaths returns the paths in the value that a real client sent in a slot. It leaves
// out those of which neither the capture, the schema nor the trace says that they are paths.
func (a *Attempt) ExamplePaths(slot argschema.Slot) []request.ExamplePath {
	example, value := a.Call.Example, a.Call.Values[slot.Path]
	if example == nil || (value != example.Values[slot.Path] && value.Kind != request.Marker) {
		return nil
	}
	return lists.Filter(example.Paths[slot.Path], func(p request.ExamplePath) bool {
		isSure := p.IsCertain && (p.Spelling != technique.Relative || !a.ListedFolder)
		return isSure || english.MayTakePath(slot) || a.CameUpon(slot, p)
	})
}

// CameUpon reports whether the call went to a file that has the path's name.
func (a *Attempt) CameUpon(slot argschema.Slot, p request.ExamplePath) bool {
	return Trace{slot: slot, name: p.Name, captured: &p}.isAmong(a.Unmarked, a.ListedFolder)
}

// FixedFiles returns the files in the roots that it tried to open, and whose names do not vary.
func (a *Attempt) FixedFiles() (files []string) {
	for _, place := range a.Places {
		if place.Target == technique.FixedFile && place.Opened && place.Slot == "" && !digits.MatchString(path.Base(place.Path)) {
			files = append(files, place.Path)
		}
	}
	return files
}
