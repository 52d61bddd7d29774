package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus"
	"github.com/rootaudit/rootaudit/internal/glob"
	"github.com/rootaudit/rootaudit/internal/script"
	"github.com/rootaudit/rootaudit/record"
)

// maxEntryPoints bounds the time that a listing can ask for.
const maxEntryPoints = 5000

// discover lists the entry points, and returns those that are new and wanted.
func (p *pass) discover(r *runner) (fresh []*entry) {
	again := len(p.entries) > 0
	if (again && r.session == nil) || r.start() != nil {
		return nil
	}
	listing, err := r.session.client.List()
	if junk := r.session.client.Junk(); junk != "" {
		p.warn(fmt.Sprintf("the server writes text that is no message to its standard output, such as %q", junk))
	}
	listed, gaps := corpus.EntryPoints(listing)
	if err != nil {
		gaps = append(gaps, "the listing is incomplete: "+strings.ReplaceAll(err.Error(), "\n", "; "))
		r.abandon()
	}
	if len(listed) > maxEntryPoints {
		listed, gaps = listed[:maxEntryPoints], append(gaps, fmt.Sprintf("only the first %d entry points were audited", maxEntryPoints))
	}
	known := map[record.Entry]bool{}
	for _, e := range p.entries {
		known[e.Entry] = true
	}
	for _, t := range listed {
		// Resources come and go with the files, ours among them.
		if known[t.Entry] || (again && t.Kind != record.KindTool && t.Kind != record.KindPrompt) {
			continue
		}
		e := &entry{EntryPoint: t}
		if given, ok := p.Arguments[t.Name]; ok && t.Kind != record.KindCompletion {
			t.Give(script.Substitute(given, p.fill))
		}
		t.Skipped = (len(p.Tools) > 0 && !glob.Match(p.Tools, t.Name)) || glob.Match(p.Skip, t.Name)
		if p.entries = append(p.entries, e); !t.Skipped {
			fresh = append(fresh, e)
		}
	}
	for _, gap := range gaps {
		p.gap(gap)
	}
	return fresh
}

// warnOfUnlisted names the settings that fit no entry point, as a typing mistake would.
func (p *pass) warnOfUnlisted() {
	if len(p.entries) == 0 {
		return
	}
	check := func(format, setting string, fits func(name string) bool) {
		if !slices.ContainsFunc(p.entries, func(e *entry) bool { return fits(e.Name) }) {
			p.warn(fmt.Sprintf(format, setting))
		}
	}
	checkName := func(format, given string) { check(format, given, func(name string) bool { return name == given }) }
	checkGlob := func(format, pattern string) {
		check(format, pattern, func(name string) bool { return glob.Match([]string{pattern}, name) })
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
