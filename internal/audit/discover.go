package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/internal/calls"
	"github.com/rootaudit/rootaudit/internal/glob"
	"github.com/rootaudit/rootaudit/internal/search"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/internal/words"
	"github.com/rootaudit/rootaudit/record"
)

// admit applies the user's settings to an entry point that has just been listed.
func (p *pass) admit(e *request.Entry) {
	if given, ok := p.Arguments[strings.TrimSuffix(e.Name, record.AppsSuffix)]; ok && e.Kind != record.KindCompletion {
		e.Give(sequence.MapStrings(given, p.fill))
	}
	e.Skipped = (len(p.Tools) > 0 && !glob.MatchEntry(p.Tools, e.Entry)) || glob.MatchEntry(p.Skip, e.Entry)
}

// discover makes the search that will drive the entry points of a listing.
func (p *pass) discover(listing record.Listing, server search.Server) {
	options := search.Options{
		Admit:      p.admit,
		Calls:      p.placedCalls(),
		Earlier:    p.earlier(),
		Races:      p.Races,
		Repeatable: p.auditor.options.Repeatable,
		Progress:   p.showProgress,
		Escaped:    p.showEscape,
	}
	// On the host's network, two processes could get in each other's way.
	if !p.sandbox.Network {
		options.Helpers = p.auditor.helpers()
	}
	if p.mayAlsoSpeakLegacy() {
		options.OtherProtocol = driver.Legacy
	}
	p.search = search.New(p.world, server, listing, options)
}

func (p *pass) countAudited() (count int) {
	for _, e := range p.search.Entries() {
		if !e.Skipped && !e.Unlisted {
			count++
		}
	}
	return count
}

func (p *pass) showProgress(now search.Progress) {
	p.progress("%d of %d entry points probed, %d calls; now %s", now.Done, now.Total, now.Calls, now.Current.Name)
}

// showEscape tells what the search has seen. The judge has the last word, since the user
// may have allowed that place.
func (p *pass) showEscape(entry record.Entry, slot, technique string) {
	if slot != "" {
		technique += " through " + slot
	}
	p.announce("%s got outside: %s", entry.Name, technique)
}

// warnOfUnlisted names the settings that fit no entry point, as a typing mistake would.
func (p *pass) warnOfUnlisted() {
	check := func(format, setting string, fits func(record.Entry) bool) {
		if !slices.ContainsFunc(p.search.Entries(), func(e *request.Entry) bool { return fits(e.Entry) }) {
			p.warn(fmt.Sprintf(format, setting))
		}
	}
	checkName := func(format, given string) { check(format, given, func(e record.Entry) bool { return e.Name == given }) }
	checkGlob := func(format, pattern string) {
		check(format, pattern, func(e record.Entry) bool { return glob.MatchEntry([]string{pattern}, e) })
	}
	for _, name := range slices.Sorted(maps.Keys(p.Arguments)) {
		checkName("arguments are given for %s, which the server does not list", name)
	}
	for _, pattern := range p.Tools {
		checkGlob("--tool %s matches no entry point", pattern)
	}
	for _, pattern := range p.Skip {
		checkGlob("--skip %s matches no entry point", pattern)
	}
	for _, s := range p.Scripts {
		for _, step := range s.Steps {
			if name := cmp.Or(step.Call, step.Prompt); name != "" && !strings.Contains(name, "{") {
				checkName("a script calls %s, which the server does not list", name)
			}
		}
	}
}

// placedCalls returns the calls that capture kept, moved into the root.
func (p *pass) placedCalls() []*calls.Call {
	placed, moved := calls.InRoot(p.Calls, p.layout.Roots[0])
	if len(moved) == 0 {
		return placed
	}
	p.warn(words.FirstFew(moved, 1) + ": a path outside the root was replaced by one inside it")
	return placed
}
