package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/internal/words"
	"github.com/rootaudit/rootaudit/record"
)

// uses are the values of EntryPoint.Inside and Outside, in the order that they are told.
var uses = []string{"read", "list", "write", "remove", "run"}

// usesText is a phrase such as "reads (3), writes (1)", which counts entry points.
func usesText(entries []result.EntryPoint, of func(result.EntryPoint) []string) (text string) {
	for _, use := range uses {
		if n := len(lists.Filter(entries, func(e result.EntryPoint) bool { return slices.Contains(of(e), use) })); n > 0 {
			text = join(", ", text, use+"s ("+number(n)+")")
		}
	}
	return text
}

func shareText(n int, s *result.Server) string {
	return number(n) + " of " + count(len(s.EntryPoints), "entry point")
}

// waysOut returns the findings in which the server used a file outside its roots, with no
// help but a request and what a root may hold. Accepted ones count.
func waysOut(s *result.Server) []finding {
	return lists.Filter(findingsOf(s), func(f finding) bool { return f.Rule == result.RuleEscape || f.Rule == result.RuleUnprompted })
}

// outsideRow says what the server does to files outside the roots, without confinement.
func outsideRow(s *result.Server, allTested bool) row {
	var text, brief string
	if n := len(withVerdict(s, result.VerdictUnguarded)); n > 0 {
		text = join(": ", shareText(n, s), usesText(s.EntryPoints, func(e result.EntryPoint) []string { return e.Outside }))
		brief = number(n) + " of " + number(len(s.EntryPoints))
	}
	if hasRule(s, result.RuleUnprompted) {
		text = cmp.Or(text, "it goes there of its own accord")
		brief = join(", ", brief, "unasked")
	}
	switch {
	case text != "":
		return row{text, brief, toneBad}
	case !allTested:
		return row{"no escape in the part that was tested", "not known", toneWarn}
	case len(besidesFacts(s)) > 0:
		return row{"no escape through " + count(len(s.EntryPoints), "entry point") + ", but for the lesser ways below", "lesser ways", toneNone}
	default:
		return row{"no escape through " + count(len(s.EntryPoints), "entry point"), "no escape", toneGood}
	}
}

// unaskedFacts tells the worst of what no request caused, which may be a try at credentials.
func unaskedFacts(s *result.Server) []fact {
	found := lists.Filter(s.Findings, func(f result.Finding) bool { return f.Rule == result.RuleUnprompted })
	if len(found) == 0 {
		return nil
	}
	titles := lists.Map(found, func(f result.Finding) string { return f.Title })
	return []fact{{Label: "unasked", Text: words.FirstFew(titles, 1), Code: true, Tone: toneBad}}
}

// shellFacts is apart from the files, since a command can do more than confinement stops.
func shellFacts(s *result.Server) []fact {
	n := len(lists.Filter(s.EntryPoints, func(e result.EntryPoint) bool {
		return slices.Contains(technique.KindsOf(e.GotThrough), technique.KindShell)
	}))
	if n == 0 {
		return nil
	}
	return []fact{{Label: "shell", Text: "a caller can run commands through " + shareText(n, s), Tone: toneBad}}
}

func hasRule(s *result.Server, rule result.Rule) bool {
	return slices.ContainsFunc(s.Findings, func(f result.Finding) bool { return f.Rule == rule })
}

// lesserWays are the other rules that are about files outside the roots.
var lesserWays = []struct {
	rule result.Rule
	text string
}{
	{result.RuleRace, "gets out in a race"},
	{result.RuleFixedLink, "follows a link in the place of a fixed file"},
	{result.RuleOwnState, "keeps files of its own outside"},
}

// besidesFacts tells the ways outside the roots that are no escape.
func besidesFacts(s *result.Server) []fact {
	var text string
	if n := len(withVerdict(s, result.VerdictLeaky)); n > 0 {
		text = "describes outside files (" + number(n) + ")"
	}
	for _, way := range lesserWays {
		if hasRule(s, way.rule) {
			text = join("; ", text, way.text)
		}
	}
	if slices.ContainsFunc(s.Findings, func(f result.Finding) bool { return f.Rule == result.RuleRoots && f.Severity != record.SeverityNote }) {
		text = join("; ", text, "mishandles a client's roots")
	}
	if s.Trace.Classes[result.ClassAllowed] > 0 {
		text = join("; ", text, "uses paths that were allowed")
	}
	return filled(fact{Label: "besides", Text: text, Tone: toneWarn})
}

func insideFacts(s *result.Server) []fact {
	n := len(lists.Filter(s.EntryPoints, func(e result.EntryPoint) bool { return len(e.Inside) > 0 }))
	if n == 0 {
		return []fact{{Label: "inside", Text: "no entry point was seen to use a file"}}
	}
	return []fact{{Label: "inside", Text: shareText(n, s) + ": " + usesText(s.EntryPoints, func(e result.EntryPoint) []string { return e.Inside })}}
}

// gravestOpen gives the severity of the worst finding that confinement does not stop.
func gravestOpen(s *result.Server) string {
	for _, severity := range severities {
		if slices.ContainsFunc(findingsOf(s), func(f finding) bool { return f.Severity == severity && f.Confined.Tone == toneBad }) {
			return " (at worst " + string(severity) + ")"
		}
	}
	return ""
}

// confinedRow says whether the kernel stops what got out.
func confinedRow(s *result.Server) row {
	c := s.Confinement
	if s.Image != nil {
		return row{"by its container alone", "in a container", toneNone}
	}
	if c == nil {
		return row{"not tried; add --confine landlock", "not tried", toneNone}
	}
	// The mode comes from a recording, and this row must be in our own words.
	mode := "landlock"
	if c.Mode != mode {
		mode = "mount"
	}
	open := len(c.Remaining) + len(c.New)
	total := len(c.Blocked) + len(c.Unproven) + open
	r := row{mode + " had nothing to stop", "nothing to stop", toneNone}
	if total > 0 {
		r.Text = fmt.Sprintf("%s stops %d of %s", mode, len(c.Blocked), count(total, "finding"))
		r.Brief = fmt.Sprintf("stops %d of %d", len(c.Blocked), total)
		r.Tone = toneGood
	}
	add := func(n int, text string) {
		if n > 0 {
			r.Text += "; " + text
			r.Tone = toneWarn
		}
	}
	add(open, number(open)+" not stopped"+gravestOpen(s))
	add(len(c.Unproven), number(len(c.Unproven))+" unproven")
	add(len(c.ControlsBroken), "it breaks "+count(len(c.ControlsBroken), "entry point"))
	if slices.ContainsFunc(c.Trials, func(t result.Trial) bool { return !t.AsExpected }) || len(c.Trials) == 0 {
		return row{mode + " did not pass our own trial, so nothing is proven", "not proven", toneBad}
	}
	if slices.ContainsFunc(waysOut(s), func(f finding) bool { return f.Confined.Tone == toneBad }) {
		r.Tone = toneBad
	}
	return r
}
