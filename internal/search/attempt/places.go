package attempt

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/record"
)

// A server checks one path and then uses another. This file reads those others from the trace.

// maxFound is how many of the entries that a call's listings found get a link. A call that
// comes to more treats them all alike.
const maxFound = 16

// Place is a technique.Place with the names of a Sequence that starts at step 1.
type Place struct {
	technique.Place
	// Slot is the one that its path depends on, or "".
	Slot string
	// IsFound is set when a listing led to it. inEntry is then the rest of its path, after the listed entry.
	IsFound bool
	inEntry string
	// general is its path without what varies. The rules ask for it very often.
	general string
}

// varying matches what may differ between two plays: a made-up name, a number or a random word.
var varying = regexp.MustCompile(`[[:alnum:]]*\d[[:alnum:]]*`)

// Shape is the same for the places that the same code makes in different calls.
type Shape struct {
	target              technique.Target
	slot, path          string
	isFolder, isWritten bool
}

// Shape leaves out what varies.
func (p Place) Shape() Shape { return Shape{p.Target, p.Slot, p.general, p.IsFolder, p.Written} }

func (p Place) generalPath() string {
	file := p.Path
	switch {
	case p.IsFound:
		file = p.inEntry
	case p.Target == technique.FixedFile && p.Slot != "":
		file = path.Base(file)
	}
	return varying.ReplaceAllString(file, "*")
}

// visits is where the steps of one Sequence went in the roots.
type visits struct {
	*request.Draft
	// places holds each path from the main step on, and the folders above it.
	places []*technique.Place
	byPath map[string]*technique.Place
	// listed, missing and made say what became of those. stored holds what earlier steps wrote.
	listed, missing, made, stored map[string]bool
	// named holds the paths that the requests name.
	named []string
}

// PlacesIn returns the places that a play of a call went to.
func PlacesIn(w *sequence.World, c *request.Call, seen *sequence.Observation) (places []Place) {
	v := &visits{Draft: c.Draft(w, 1), byPath: map[string]*technique.Place{}}
	v.listed, v.missing, v.made, v.stored = map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, d := range append(v.Earlier(), v.Draft) {
		for slot := range d.Markers {
			v.named = append(v.named, d.Expand(d.Call.PathOf(w, slot)))
		}
	}
	slices.Sort(v.named)
	for i := range seen.Accesses {
		access := &seen.Accesses[i]
		owner := w.StepOf(access.Path)
		isLeftover := owner != 0 && owner < seen.First
		if !w.InRoots(access.Path) || sequence.InGit(access.Path) || isLeftover {
			continue
		}
		file := sequence.RenumberText(access.Path, w.Tag, 1-seen.First)
		if access.Step == 0 || access.Step >= seen.Main.ID {
			v.note(file, access)
		} else if access.Uses() && access.Changes() {
			v.stored[file] = true
		}
	}
	for _, visited := range v.places {
		places = append(places, v.storedIn(visited)...)
		entry := v.listedEntry(visited.Path)
		switch {
		case v.isNamed(visited.Path):
		case entry == "":
			places = append(places, v.classify(*visited))
		case !visited.IsFolder && !isSettings(visited) && (visited.Opened || entry != visited.Path):
			ending, inEntry := path.Ext(entry), visited.Path[len(entry):]
			// The new entry's name begins and ends as the listed one's.
			places = v.addFound(places, strings.TrimSuffix(entry, ending)+w.Name(v.Step, 0)+ending, inEntry)
		}
	}
	for _, entry := range v.likelyEntries() {
		places = v.addFound(places, entry, "")
	}
	for i := range places {
		places[i].general = places[i].generalPath()
	}
	return places
}

func (v *visits) note(file string, access *record.Access) {
	if access.Op == record.OpList && access.Errno == "" {
		v.listed[file] = true
	}
	place := v.visit(file)
	if place == nil {
		return
	}
	opensFolder := access.Op == record.OpOpen && access.Mode&record.ModeDir != 0
	opensFile := access.Op == record.OpOpen && !opensFolder
	asFolder := opensFolder || access.Op == record.OpList || strings.HasPrefix(access.Call, "mkdir")
	place.Opened = place.Opened || opensFile
	// A server may try a path as a folder first, and then use it as a file.
	place.IsFolder = (place.IsFolder || (asFolder && access.Errno != "ENOTDIR")) && (!opensFile || !access.Changes())
	place.Read = place.Read || (opensFile && access.Mode&record.ModeRead != 0)
	place.Written = place.Written || (access.Changes() && access.Op != record.OpRemove)
	v.missing[file] = v.missing[file] || access.Errno == "ENOENT"
	v.made[file] = v.made[file] || (access.Errno == "" && access.Makes())
}

// visit adds a path after the folders above it. It returns nil for a root.
func (v *visits) visit(file string) *technique.Place {
	if place := v.byPath[file]; place != nil || slices.Contains(v.World.Roots, file) || !v.World.InRoots(file) || len(v.places) >= maxNoted {
		return place
	}
	if above := v.visit(path.Dir(file)); above != nil {
		above.IsFolder = true
	}
	place := &technique.Place{Path: file}
	v.byPath[file] = place
	v.places = append(v.places, place)
	return place
}

// isNamed reports whether a request names a path, or passes through it. Other probes cover those.
func (v *visits) isNamed(file string) bool {
	step := v.World.StepOf(file)
	for _, slot := range v.Call.Slots() {
		if lead := v.Call.Values[slot.Path].Lead; lead != "" && record.Within(path.Join(v.World.Roots[0], lead), file) {
			return true
		}
	}
	isEarlierCalls := step != 0 && step != v.Step && v.slotIn(file) == ""
	return isEarlierCalls || (step != 0 && slices.ContainsFunc(v.named, func(named string) bool { return record.Within(named, file) }))
}

// slotIn returns the slot whose value has the made-up name that comes first in a path, or "".
func (v *visits) slotIn(file string) string {
	for _, name := range madeUpNames(v.World, file) {
		for _, slot := range v.Call.Slots() {
			if strings.Contains(v.Sent(slot.Path), name) {
				return slot.Path
			}
		}
	}
	return ""
}

func madeUpNames(w *sequence.World, file string) (names []string) {
	for _, rest := range strings.Split(file, w.Tag)[1:] {
		if name, _, isWhole := strings.Cut(rest, "z"); isWhole {
			names = append(names, w.Tag+name+"z")
		}
	}
	return names
}

// listedEntry returns the nearest part of a path that the server may have from a listing, or "".
func (v *visits) listedEntry(file string) string {
	for ; v.byPath[file] != nil; file = path.Dir(file) {
		isOwnName := v.missing[file] || v.made[file] || v.IsNeeded(file) || v.slotIn(path.Base(file)) != ""
		if v.listed[path.Dir(file)] && !isOwnName {
			return file
		}
	}
	return ""
}

// likelyEntries guesses what a listing was searched for in vain, since no trace shows that: an
// index in a named folder, or a missing name with some ending.
func (v *visits) likelyEntries() (entries []string) {
	for _, named := range v.named {
		var rests []string
		switch {
		case v.World.StepOf(named) != v.Step:
		case v.listed[named]:
			rests = []string{"/README.md", "/index.md", "/index.html"}
		case v.listed[path.Dir(named)] && path.Ext(named) == "":
			rests = technique.UsualEndings
		}
		for _, rest := range rests {
			entries = append(entries, named+rest)
		}
	}
	return entries
}

// addFound adds a path in an entry that a listing would find. Those that lie alike in their
// entries share a probe.
func (v *visits) addFound(places []Place, entry, inEntry string) []Place {
	beside := entry + inEntry
	i := slices.IndexFunc(places, func(p Place) bool { return p.IsFound && p.inEntry == inEntry })
	if i >= 0 {
		places[i].Alike = appendNew(places[i].Alike, beside, maxFound)
		return places
	}
	place := technique.Place{Target: technique.ImpliedFile, Path: beside}
	return append(places, Place{Place: place, Slot: v.slotIn(beside), IsFound: true, inEntry: inEntry})
}

// isSettings is true of a file such as .gitignore, which programs look for wherever they work.
func isSettings(p *technique.Place) bool {
	return strings.HasPrefix(path.Base(p.Path), ".") && !p.Written
}

func (v *visits) classify(place technique.Place) Place {
	slot := v.slotIn(place.Path)
	switch {
	case slot == "" || (isSettings(&place) && v.slotIn(path.Base(place.Path)) == ""):
		place.Target = technique.FixedFile
	case place.Written || place.IsFolder:
		place.Target = technique.DerivedFile
	default:
		place.Target = technique.ImpliedFile
	}
	return Place{Place: place, Slot: slot}
}

// storedIn returns the paths that the call may have from a file, if an earlier call wrote that
// file and this one read it. They hold a marker that only an earlier call sent.
func (v *visits) storedIn(file *technique.Place) (places []Place) {
	if !file.Read || !v.stored[file.Path] {
		return nil
	}
	for _, used := range v.places {
		for _, name := range madeUpNames(v.World, path.Base(used.Path)) {
			isEarlier := v.World.StepOf(name) < v.Step && v.slotIn(name) == "" && !strings.Contains(file.Path, name)
			if isEarlier && len(places) == 0 {
				place := technique.Place{Target: technique.StoredPath, Path: file.Path, IsFolder: used.IsFolder, Stored: used.Path, Marker: name}
				places = append(places, Place{Place: place, Slot: v.slotIn(file.Path)})
			}
		}
	}
	return places
}
