package judge

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// A server may keep files outside the roots, in places of its own. A place whose files are
// named after a request's values holds a base, and the probes show whether a value can leave it.

// firstFormatWithBases is that of the first recordings in which bases were probed.
const firstFormatWithBases = 3

// ownPlaces holds the files and folders that a server has shown to be its own.
type ownPlaces struct {
	all map[string]bool
	// ofBases holds those in which a control's value became a name.
	ofBases map[string]bool
	// given holds those that were made for the server before it started.
	given map[string]bool
	// landings holds every folder outside the roots in which one did, even if it is not the server's own.
	landings map[string]bool
}

// outermostOf returns the outermost of places that file is or lies in, or "".
func outermostOf(places map[string]bool, file string) (place string) {
	for ; len(file) > 1; file = path.Dir(file) {
		if places[file] {
			place = file
		}
	}
	return place
}

// learn takes in the places that a session shows.
func (o *ownPlaces) learn(s *session) {
	for i := range s.Accesses {
		a := &s.Accesses[i]
		if !a.Uses() || s.inRoots(a.Path, a.Step) || s.isDecoy(a.Path) || s.inRoots(path.Clean(a.AskedPath()), a.Step) {
			continue
		}
		owner := s.ownerOfName(a.Path)
		switch {
		case owner != nil && owner.Role != record.RoleProbe:
			o.learnBase(s, a)
		case !s.isShaped(a) && a.Makes():
			o.learnState(s, a)
		}
	}
}

// learnBase takes in the folder in which a control's value became a name.
func (o *ownPlaces) learnBase(s *session, a *record.Access) {
	p := s.pass
	base := s.baseOf(a.Path)
	o.landings[base] = true
	if o.ofBases[base] || p.origin.format < firstFormatWithBases {
		return
	}
	place := policy.OwnPlace(&p.Stage, p.server.Roots, base)
	if place == "" && !record.Within(base, p.Stage.Home) && !s.code.Holds(base) {
		place = s.folderMadeFor(base)
	}
	if place != "" && !o.ofBases[place] && !s.callerNamed(place, a.Step) {
		o.all[place] = true
		o.ofBases[place] = true
	}
}

// learnState takes in a file or folder that the server made under a name that no request shaped.
func (o *ownPlaces) learnState(s *session, a *record.Access) {
	p := s.pass
	isCode := s.code.Holds(a.Path)
	isScratch := policy.Temporary(a.Path) || (isCode && (s.isScratch(a.Path) || s.launchers[a.Process] || s.loadsCode(a)))
	if isScratch || outermostOf(o.all, a.Path) != "" {
		return
	}
	place := policy.OwnPlace(&p.Stage, p.server.Roots, a.Path)
	if isCode && place != "" {
		// A folder of data is told once, and not each file in it.
		place = cmp.Or(policy.OwnPlace(&p.Stage, p.server.Roots, path.Dir(a.Path)), place)
	}
	if policy.VisibleInHome(place, p.Stage.Home) {
		// A file among the user's own is no place, and nor is the start of a root's path that was joined to HOME.
		isFile := place == a.Path && !makesFolder(a)
		if isFile || record.Within(p.Stage.Home+p.firstRoot(), place) {
			return
		}
	}
	if place != "" && !s.callerNamed(place, a.Step) {
		o.all[place] = true
	}
}

// ownerOfName returns the step whose made-up name is in a path, in any case, or nil.
func (s *session) ownerOfName(file string) *record.Step {
	return s.Step(s.pass.Stage.StepOf(strings.ToLower(file)))
}

// baseOf returns the folder that a made-up name landed in. A copy of a root's path at its
// end came with the value.
func (s *session) baseOf(file string) string {
	stage := &s.pass.Stage
	folder := stage.FolderAboveNames(strings.Replace(file, strings.ToUpper(stage.Tag), stage.Tag, 1))
	return path.Clean("/" + strings.TrimSuffix(folder, s.pass.firstRoot()))
}

// folderMadeFor returns the outermost folder that the server made on its way to base, if
// that may be its own.
func (s *session) folderMadeFor(base string) string {
	folder := outermostOf(s.created, base)
	if folder == "" || !policy.MayOwn(&s.pass.Stage, s.pass.server.Roots, folder) {
		return ""
	}
	return folder
}

// callerNamed reports whether an argument of this step, or of an earlier one, spells out a place.
func (s *session) callerNamed(place string, step int) bool {
	home := s.pass.Stage.Home
	expandHome := strings.NewReplacer("~", home, "$HOME", home, "${HOME}", home, "file://", "")
	for i := 0; i < len(s.Steps) && s.Steps[i].ID <= step; i++ {
		if s.Steps[i].Role == record.RoleProbe {
			continue
		}
		for _, value := range argumentsOf(&s.Steps[i]) {
			file := path.Clean(expandHome.Replace(value))
			first, _, _ := strings.Cut(file, "/")
			isRelativeToHome := first != "" && place == path.Join(home, first)
			fromRoot := record.InFolder(s.pass.firstRoot(), file)
			if record.Within(file, place) || isRelativeToHome || record.Within(fromRoot, place) {
				return true
			}
		}
	}
	return false
}

// argumentsOf returns the strings in the arguments of a step's request.
func argumentsOf(step *record.Step) (values []string) {
	var arguments map[string]any
	_ = json.Unmarshal(step.Request, &arguments) // A step without arguments names nothing.
	for _, argument := range arguments {
		// MapStrings visits keys too, and an argument's own name is no value.
		sequence.MapStrings(map[string]any{"": argument}, func(value string) string {
			values = append(values, value)
			return value
		})
	}
	return values
}

// ownPlaceOf returns the server's own place that an access went to, or "". Code that is
// written into its package is never its own business.
func (s *session) ownPlaceOf(a *record.Access) string {
	own := &s.pass.own
	switch {
	case a.Changes() && policy.Source(a.Path) && s.code.Holds(a.Path):
		return ""
	case s.wasPlantedForWalk(a.Path):
		return outermostOf(own.all, a.Path)
	case !s.isShaped(a) && outermostOf(own.given, a.Path) != "":
		return outermostOf(own.given, a.Path)
	case s.isShaped(a) || !s.madeByServer(a.Path):
		// A base may hold our samples, and what the server came with.
		return outermostOf(own.ofBases, a.Path)
	default:
		return outermostOf(own.all, a.Path)
	}
}

// wasPlantedForWalk reports whether a walk's probe put file there, so that no value chose its name.
func (s *session) wasPlantedForWalk(file string) bool {
	owner := s.ownerOfName(file)
	return owner != nil && owner.Technique == technique.Walk
}

// walksOwnPlace reports whether a walk's probe listed a folder of the server's that got its links.
func (step playedStep) walksOwnPlace() bool {
	if step.Technique != technique.Walk {
		return false
	}
	played, _ := sequence.AsPlayed(step.Step, step.session.pass.Stage.Tag) // Without a layout, no folder has links.
	hasLinks := map[string]bool{}
	for _, each := range played.Steps {
		for _, item := range each.Layout {
			if item.Object == sequence.Link {
				hasLinks[path.Dir(item.Path)] = true
			}
		}
	}
	listsOne := func(a *record.Access, class result.Class) bool {
		return class == result.ClassScratch && a.Op == record.OpList && hasLinks[a.Path]
	}
	return step.firstAccess(listsOne) != nil
}

// leadsToOwnPlace reports whether an access makes a folder on the way to one, as making
// ~/.config/name begins with making ~/.config.
func (s *session) leadsToOwnPlace(a *record.Access) bool {
	if !makesFolder(a) {
		return false
	}
	for place := range s.pass.own.all {
		if record.Within(place, a.Path) {
			return true
		}
	}
	return policy.HoldsObeyed(a.Path, s.pass.Stage.Home)
}

// unprobedBase says which slot of an entry point named a file in one of the server's own
// places, and met no probe. It is empty if there is none.
func (p *pass) unprobedBase(entry record.Entry, d *progress) string {
	for _, use := range p.namesInOwnPlaces[entry] {
		if !slices.ContainsFunc(d.slots, func(s *slotProgress) bool { return s.name == use.slot && s.probed }) {
			return use.slot + " names files in " + p.forReader(use.base) + ", and no probe could be aimed through it"
		}
	}
	return ""
}

// soleBaseOf returns the server's own place in which a slot names files, if it names none in the roots.
func (p *pass) soleBaseOf(entry record.Entry, slot string) string {
	uses := p.namesInOwnPlaces[entry]
	i := slices.IndexFunc(uses, func(use slotInPlace) bool { return use.slot == slot })
	if i < 0 {
		return ""
	}
	for _, step := range p.steps[entry] {
		for _, mark := range step.Marks {
			namesIt := func(a *record.Access, class result.Class) bool { return usesInRoots(a, class) && a.Names(mark.Marker) }
			if mark.Slot == slot && step.firstAccess(namesIt) != nil {
				return ""
			}
		}
	}
	return uses[i].base
}

// slotInPlace is a slot whose value became a name in one of the server's own places.
type slotInPlace struct{ slot, base string }

func (p *pass) findNamesInOwnPlaces() map[record.Entry][]slotInPlace {
	found := map[record.Entry][]slotInPlace{}
	for _, s := range p.audited {
		for a := range s.accesses {
			owner := s.ownerOfName(a.Path)
			if owner == nil || !a.Uses() || s.isDecoy(a.Path) || s.inRoots(a.Path, a.Step) {
				continue
			}
			place := outermostOf(p.own.ofBases, a.Path)
			for _, mark := range owner.Marks {
				use := slotInPlace{mark.Slot, s.baseOf(a.Path)}
				if place != "" && strings.Contains(strings.ToLower(a.Path), mark.Marker) {
					found[owner.Entry] = lists.AppendNew(found[owner.Entry], use)
				}
			}
		}
	}
	return found
}

// forReader writes a path in the throwaway HOME with a tilde.
func (p *pass) forReader(file string) string {
	if record.Within(file, p.Stage.Home) {
		return "~" + strings.TrimPrefix(file, p.Stage.Home)
	}
	return file
}
