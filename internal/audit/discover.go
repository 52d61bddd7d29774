package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/glob"
	"github.com/rootaudit/rootaudit/internal/planner"
	"github.com/rootaudit/rootaudit/internal/sequence"
	"github.com/rootaudit/rootaudit/internal/session"
	"github.com/rootaudit/rootaudit/record"
)

// maxEntryPoints bounds the time that a listing can ask for.
const maxEntryPoints = 5000

// discover lists the entry points, and returns those that are new and wanted.
func (p *pass) discover(executor *session.Executor) []*planner.Entry {
	client, err := executor.Start()
	if err != nil {
		return nil
	}
	listing, err := client.List()
	if junk := client.Junk(); junk != "" {
		p.warn(fmt.Sprintf("the server writes text that is no message to its standard output, such as %q", junk))
	}
	if err != nil {
		p.sessions.Gap("the listing is incomplete: " + strings.ReplaceAll(err.Error(), "\n", "; "))
		executor.Stop()
	}
	p.recorded.Listing = &listing
	return p.addEntries(listing)
}

// addEntries takes in the entry points that are new, and returns those that are wanted.
func (p *pass) addEntries(listing record.Listing) (wanted []*planner.Entry) {
	listed, gaps := planner.Entries(listing)
	if len(listed) > maxEntryPoints {
		listed = listed[:maxEntryPoints]
		gaps = append(gaps, fmt.Sprintf("only the first %d entry points were audited", maxEntryPoints))
	}
	for _, gap := range gaps {
		p.sessions.Gap(gap)
	}
	known := map[record.Entry]bool{}
	for _, e := range p.entries {
		known[e.Entry] = true
	}
	for _, e := range listed {
		// Resources come and go with the files, ours among them.
		passing := len(known) > 0 && e.Kind != record.KindTool && e.Kind != record.KindPrompt
		if known[e.Entry] || passing {
			continue
		}
		if given, ok := p.Arguments[e.Name]; ok && e.Kind != record.KindCompletion {
			e.Give(sequence.MapStrings(given, p.fill))
		}
		e.Skipped = (len(p.Tools) > 0 && !glob.MatchEntry(p.Tools, e.Entry)) || glob.MatchEntry(p.Skip, e.Entry)
		p.entries = append(p.entries, e)
		if !e.Skipped {
			wanted = append(wanted, e)
		}
	}
	return wanted
}

// warnOfUnlisted names the settings that fit no entry point, as a typing mistake would.
func (p *pass) warnOfUnlisted() {
	if len(p.entries) == 0 {
		return
	}
	check := func(format, setting string, fits func(record.Entry) bool) {
		if !slices.ContainsFunc(p.entries, func(e *planner.Entry) bool { return fits(e.Entry) }) {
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
