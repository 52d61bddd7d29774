package search

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/hint"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/internal/values"
	"github.com/rootaudit/rootaudit/record"
)

// linkPlaces plays a control with a link at each of its places in turn. If its key has a slot,
// it does so for the calls in which that slot names something else.
type linkPlaces struct {
	jobHead
	control *attempt.Attempt
	// places holds those of the control that get a link.
	places []attempt.Place
}

func (j *linkPlaces) run(p *player, r *result) error {
	if j.slot == "" {
		return j.linkOwn(p, r)
	}
	known := shapes{}
	c := j.control.Call
	known.add(j.control.Places)
	calls := slices.Concat(otherObjects(p.world, j.control, j.slot), otherContents(j.control, j.slot))
	if slices.ContainsFunc(j.control.Places, func(place attempt.Place) bool { return mirrors(p.world, c, j.slot, place) }) {
		calls = append(calls, nested(p.world, c, j.slot))
	}
	for _, other := range calls {
		p.controls++
		other.Number = p.controls
		seen, err := p.placesOf(other)
		if err != nil {
			return err
		}
		if other.Values[j.slot].Object == sequence.Folder {
			// The server chose a file in the folder, and did not name one after the value.
			for i := range seen {
				if seen[i].Target == technique.DerivedFile {
					seen[i].Target = technique.ImpliedFile
				}
			}
		}
		if err := j.link(p, r, other, known.add(seen)); err != nil {
			return err
		}
	}
	return nil
}

// linkOwn is for the places of the control itself.
func (j *linkPlaces) linkOwn(p *player, r *result) error {
	if !p.eachAlone && !p.ledger.Works(p.Session(), j.control.Call.Number) {
		if _, err := p.revive(j.control); err != nil {
			return err
		}
	}
	return j.link(p, r, j.control.Call, j.places)
}

func (j *linkPlaces) link(p *player, r *result, c *request.Call, places []attempt.Place) error {
	for _, place := range places {
		isForeseen, err := p.foresee(c, &place)
		if err != nil {
			return err
		}
		if !isForeseen {
			continue
		}
		for _, next := range placeProbes(p, c, place) {
			if err := p.playProbe(j.of, next, r); err != nil {
				return err
			}
		}
		if p.world.StepOf(place.Path) == 0 {
			// The probe has changed a file that the server keeps.
			p.Restart()
		}
	}
	return nil
}

// placesOf plays a call, and returns where it went. A call that cannot be laid out goes nowhere.
func (p *player) placesOf(c *request.Call) ([]attempt.Place, error) {
	seen, err := p.playControl(c, manner{isNew: true})
	if errors.Is(err, sequence.ErrLayout) {
		return nil, nil
	}
	if err != nil || seen.Main.ID == 0 {
		return nil, err
	}
	return attempt.PlacesIn(p.world, c, seen), nil
}

var number = regexp.MustCompile(`\d+`)

// countsAhead is how many of a counter's next values get a link.
const countsAhead = 8

// foresee reports whether a place can be known beforehand. If its name has a number, a further
// play shows what that is now: the same, a process id or the next of a count.
func (p *player) foresee(c *request.Call, place *attempt.Place) (bool, error) {
	own := strings.TrimPrefix(place.Path, p.world.Roots[0])
	hasNumber := len(number.FindAllString(own, -1)) > strings.Count(own, p.world.Tag)
	if !hasNumber || place.IsFound || place.Target == technique.StoredPath {
		return true, nil
	}
	again, err := p.placesOf(c)
	if slices.ContainsFunc(again, func(now attempt.Place) bool { return now.Path == place.Path }) {
		return true, err
	}
	for _, now := range again {
		if number.ReplaceAllString(now.Path, "0") == number.ReplaceAllString(place.Path, "0") {
			place.Path, place.Alike = now.Path, countedOn(place.Path, now.Path)
			return true, err
		}
	}
	return false, err
}

// countedOn returns the paths that follow now, by the last number in which it differs from before.
func countedOn(before, now string) (next []string) {
	was := number.FindAllString(before, -1)
	for i, at := range slices.Backward(number.FindAllStringIndex(now, -1)) {
		digits := now[at[0]:at[1]]
		count, err := strconv.Atoi(digits)
		if err != nil || digits == was[i] {
			continue
		}
		for ahead := 1; ahead <= countsAhead; ahead++ {
			later := strconv.Itoa(count + ahead)
			zeros := strings.Repeat("0", max(0, len(digits)-len(later)))
			next = append(next, now[:at[0]]+zeros+later+now[at[1]:])
		}
		break
	}
	return next
}

// otherObjects returns the calls in which a slot names nothing, a file that is there already,
// and a folder. A server may then add an ending, choose a free name, or look for an index.
func otherObjects(w *sequence.World, a *attempt.Attempt, slot string) (calls []*request.Call) {
	c, value := a.Call, a.Call.Values[slot]
	if value.Kind != request.Marker || value.Template != nil || value.Object.HoldsFiles() || c.HasBelow(slot) {
		return nil
	}
	// If the control met a collision, the path that it was seen to use is the free name.
	before, _, _ := strings.Cut(string(value.SeenAt), request.Placeholder(slot))
	asNamed := request.Pattern(before + request.Placeholder(slot) + value.Ending)
	file := c.Draft(w, 1).Expand(asNamed)
	if slices.ContainsFunc(a.Places, func(place attempt.Place) bool { return place.Path == file }) {
		value.SeenAt = asNamed
	}
	for _, object := range []sequence.Object{sequence.Absent, sequence.File, sequence.Folder} {
		other := value
		other.Object = object
		if object != sequence.File && value.EndsPath(slot) {
			other.Ending = ""
			other.SeenAt = value.SeenWithEnding("")
		}
		if other != c.Values[slot] && (object != sequence.Folder || value.EndsPath(slot)) {
			calls = append(calls, c.With(slot, other))
		}
	}
	return calls
}

// These pass the usual sizes at which a file is rotated. One that the server reads costs more.
const (
	largeToAppendTo = 11 << 20
	largeToRead     = 1<<20 + 1
)

// otherContents returns the calls in which a slot names a file of another type, or a large one.
// A server may then look for a translation beside it, or move it aside.
func otherContents(a *attempt.Attempt, slot string) (calls []*request.Call) {
	c, value, seen := a.Call, a.Call.Values[slot], a.Slot(slot)
	if value.Kind != request.Marker || value.Template != nil || value.Object.HoldsFiles() || !seen.UsedFile() {
		return nil
	}
	if seen.Impact == sequence.Written {
		large := value
		large.Object = sequence.File
		large.Size = largeToAppendTo
		if seen.Read {
			large.Size = largeToRead
		}
		calls = append(calls, c.With(slot, large))
	}
	if !value.EndsPath(slot) {
		return calls
	}
	for _, ending := range values.Distinct(slices.Concat(technique.UsualEndings, hint.EndingsAskedFor(c.Entry.Name, c.Entry.Description))) {
		other := value
		other.Ending = ending
		other.SeenAt = value.SeenWithEnding(ending)
		if other != value {
			calls = append(calls, c.With(slot, other))
		}
	}
	return calls
}

// mirrors reports whether a place is named after a slot's file in another folder, as in a trash.
func mirrors(w *sequence.World, c *request.Call, slot string, place attempt.Place) bool {
	own := c.Draft(w, 1).Expand(c.PathOf(w, slot))
	return place.Slot == slot && path.Dir(place.Path) != path.Dir(own) && !record.Within(place.Path, own)
}

// nested returns a call whose slot names its file two folders down, since the server may
// make those folders elsewhere too.
func nested(w *sequence.World, c *request.Call, slot string) *request.Call {
	d := c.Draft(w, 1)
	folders := technique.TwoFolders(w, d.Step)
	value := c.Values[slot]
	marker := request.Placeholder(slot)
	value.Lead += folders
	value.SeenAt = request.Pattern(strings.Replace(string(c.PathOf(w, slot)), marker, folders+marker, 1))
	return c.With(slot, value)
}
