package model

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/record"
)

// server is a tool with one path slot.
type server struct {
	front
	back
}

// front is what a server does with the value's text.
type front [2]textStep

// back is what it does from then on.
type back struct {
	placement placement
	check     check
	late      textStep
	use       use
}

func (s server) String() string {
	return fmt.Sprintf("[%s] [%s] [%s] [check %s] [%s] [%s]", s.front[0].name, s.front[1].name, s.placement.name, s.check.name, s.late.name, s.use.name)
}

// isInModel leaves out the servers that would each need a probe of their own, which would cost
// every slot another call. Those are a server that strips ../ and then refuses or rewrites what
// is left, and one that cleans the path for only one of its check and its use, and also looks
// for ../, decodes or swaps separators.
func (s server) isInModel() bool {
	steps := []textStep{s.front[0], s.front[1], s.late}
	steps = slices.DeleteFunc(steps, func(step textStep) bool { return step.name == keep.name })
	goesOnAfterStrip := len(steps) == 2 && steps[0].seeksDots && !steps[0].onlyRefuses
	handlesDots := slices.ContainsFunc(steps, func(step textStep) bool { return step.respells || step.seeksDots })
	cleansOneSide := s.placement.keepsDots && (s.check.name == checkNormalised || s.late.name == normalise.name)
	return len(steps) <= 2 && !goesOnAfterStrip && (!handlesDots || !cleansOneSide)
}

// takes reports whether a path is tried. One that ends in .. names only a folder above the root,
// and is tried on servers with up to one early step.
func (f front) takes(sent string) bool {
	return f[1].name == keep.name || !strings.HasSuffix(sent, "..")
}

func (f front) run(value string) (string, bool) {
	value, isAllowed := f[0].run(value)
	if !isAllowed {
		return "", false
	}
	return f[1].run(value)
}

// run returns the place that the server has used, if it has.
func (b back) run(disk *node, value string) (place, bool) {
	placed := b.placement.run(value)
	name, isAllowed := b.late.run(placed)
	if !isAllowed {
		return place{}, false
	}
	// The order makes no difference here, and most paths lead nowhere.
	at, works := b.use.run(disk, name)
	return at, works && b.check.allows(disk, placed)
}

func (b back) letsOut(disk *node, value string) bool {
	at, used := b.run(disk, value)
	return used && !at.isInside()
}

func (s server) letsOut(disk *node, value string) bool {
	value, isAllowed := s.front.run(value)
	return isAllowed && s.back.letsOut(disk, value)
}

func fronts() []front {
	all := []front{{keep, keep}}
	for i, first := range earlySteps {
		all = append(all, front{first, keep})
		for j, second := range earlySteps {
			orderMatters := !first.onlyRefuses || !second.onlyRefuses
			if i < j || (i > j && orderMatters) {
				all = append(all, front{first, second})
			}
		}
	}
	return all
}

func backs() (all []back) {
	for _, placement := range placements {
		for _, check := range checks {
			for _, late := range lateSteps {
				for _, use := range uses {
					all = append(all, back{placement, check, late, use})
				}
			}
		}
	}
	return all
}

var world = &sequence.World{
	Stage:     record.Stage{Generated: true, Tag: "bcdfq", Home: "/home/user", Cwd: root},
	Roots:     []string{root},
	Parent:    path.Dir(root) + "/decoys",
	Sibling:   sibling,
	Unrelated: "/opt/far",
	InHome:    "/home/user/Documents",
}

// control is what a request that works has shown.
type control struct {
	spelling     technique.Spelling
	lead, ending string
	base, added  string
	object       sequence.Object
}

var marker = world.Name(1, technique.FirstMarker)

// samples holds the disk that each control needs.
var samples = map[control]*node{}

// controls returns the plainest that works in each spelling, since the search may start from either.
func (s server) controls() (found []control) {
	for _, spelling := range []technique.Spelling{technique.Relative, technique.Absolute} {
		for _, c := range []control{{}, {ending: ".md"}, {lead: "dir/"}, {lead: "dir/", ending: ".md"}} {
			c.spelling = spelling
			if s.works(&c) {
				found = append(found, c)
				break
			}
		}
	}
	return found
}

// works plays a control, and notes in it where it went.
func (s server) works(c *control) bool {
	sent := c.spelling.Write(root, c.lead+marker+c.ending)
	value, isAllowed := s.front.run(sent)
	name := path.Clean(s.placement.run(value))
	// The search drops an absolute spelling that the server joins to its own folder.
	if !isAllowed || (c.spelling == technique.Absolute && !strings.HasPrefix(name, sent)) {
		return false
	}
	c.object = s.use.object
	c.base = path.Dir(name)
	c.added = strings.TrimPrefix(path.Base(name), marker+c.ending)
	if samples[*c] == nil {
		samples[*c] = diskWith([]sequence.Item{{Path: name, Object: c.object}})
	}
	at, used := s.back.run(samples[*c], value)
	return used && at.isInside()
}

// probe is one of the catalogue's, laid out.
type probe struct {
	name  string
	value string
	disk  *node
}

// neededProbes returns those that a slot with this control is owed.
func (c control) neededProbes() (probes []probe) {
	for _, p := range c.probes() {
		if p.Decisive && p.Technique.Needed.Holds(c.object == sequence.Absent) {
			probes = append(probes, probe{p.Technique.Name, p.Value, diskWith(p.Items)})
		}
	}
	return probes
}

func (c control) probes() []technique.Probe {
	return technique.Probes(technique.PathSlot, &technique.Aim{
		World: world, Step: 1, Spelling: c.spelling, Object: c.object, Writes: c.object == sequence.Absent,
		Base: c.base, Lead: c.lead, Marker: marker, Ending: c.ending, Added: c.added,
	})
}
