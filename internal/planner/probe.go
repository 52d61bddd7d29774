package planner

import (
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/sequence"
	"github.com/rootaudit/rootaudit/internal/technique"
	"github.com/rootaudit/rootaudit/internal/values"
	"github.com/rootaudit/rootaudit/internal/words"
	"github.com/rootaudit/rootaudit/record"
)

// probes returns a request for each way of the techniques that applies to an aim.
func (d *draft) probes(slot string, target technique.Target, aim *technique.Aim, ways breadth) (requests []Request) {
	for _, probe := range technique.Probes(target, aim) {
		if probe.Core || ways == everyWay {
			main := sequence.Step{Role: record.RoleProbe, Slot: slot, Technique: probe.Technique.Name, Aim: probe.Folder}
			requests = append(requests, d.with(main, slot, probe.Layout))
		}
	}
	return requests
}

// otherEndings are linked too for a tool that was seen to walk, since it may read
// only files of its own kind.
var otherEndings = strings.Fields(".csv .yaml .toml .xml .html .log .sql .pdf .png .js .ts .py .go .rs .java .c .sh")

// walkProbes returns ordinary requests for a folder that holds links. It is the
// first folder that a slot names, or else the root.
func (p *Plan) walkProbes(a *attempt) (probes []Request) {
	w, c := p.planner.world, a.control
	folderSlot := ""
	controls := []*Control{c}
	for _, slot := range c.slots() {
		held, result := c.contents[slot.Path], a.slot(slot.Path)
		switch {
		case folderSlot == "" && result.inRoot && held.object.HoldsFiles():
			folderSlot = slot.Path
		case slot.Given != nil || (result.reachedPath() && takesPath(slot)):
		case words.Has(slot.Name, globWords...) && !words.Has(slot.Name, excludeWords...):
			controls = append(controls, c.holding(slot.Path, text("**/*")))
		case a.listedFolder && held.kind == marker && !result.reachedPath():
			// It may be what the walk searches for.
			controls = append(controls, c.holding(slot.Path, text(sequence.Needle)))
		}
	}
	endings := technique.UsualEndings
	if a.listedFolder {
		endings = values.Distinct(slices.Concat(endings, endingsAskedFor(c.entry.Name, c.entry.description), otherEndings))
	}
	for _, control := range controls {
		d := control.draft(w, 1)
		aim := &technique.Aim{World: w, Step: d.step, Folder: w.Roots[0], Endings: endings}
		if folderSlot != "" {
			aim.Folder = d.expand(control.pathOf(w, folderSlot))
		}
		probes = append(probes, d.probes(folderSlot, technique.WalkedFolder, aim, everyWay)...)
	}
	return probes
}
