package report

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/reach"
)

// RenderReach writes what a set of roots exposes, as a table or as JSON.
func RenderReach(w io.Writer, f Format, a *reach.Answer, o Options) error {
	out := bufio.NewWriter(w)
	if f == JSON {
		return errors.Join(writeJSON(out, a), out.Flush())
	}
	t := &reachReport{newTerminal(out, o)}
	t.roots(a)
	t.inside(a)
	for i := range a.Widen {
		t.widening("Widening to ", &a.Widen[i], a)
	}
	for i, w := range a.ReadOnly {
		lead := "With --read-only "
		if slices.ContainsFunc(a.Widen, func(wider reach.Widening) bool { return wider.Added > w.Added }) {
			lead = "The cheaper way: --read-only "
		}
		t.widening(lead, &a.ReadOnly[i], a)
	}
	return errors.Join(t.err, out.Flush())
}

type reachReport struct{ *terminal }

func (t *reachReport) roots(a *reach.Answer) {
	var rows [][]phrase
	for _, root := range a.Roots {
		rows = append(rows, []phrase{{Text: root.Path}, {Text: number(root.Files)}})
	}
	if len(rows) > 1 {
		rows = append(rows, []phrase{{"their union", toneBold}, {number(a.Files), toneBold}})
	}
	if a.MachineFiles != nil {
		rows = append(rows, []phrase{{"all that this user can read, unconfined", toneWarn}, {number(*a.MachineFiles), toneWarn}})
	}
	t.grid([]column{{title: "ROOT", loose: true}, {title: "FILES", right: true}}, rows)
	t.section()
	for _, root := range a.Roots {
		if root.Redundant {
			t.message(phrase{"redundant", toneWarn}, Plain(root.Path+" adds nothing to "+root.CoveredBy))
		}
	}
}

// list writes the first few of total items under a title, or nothing if there are none.
func (t *reachReport) list(title string, total int, items []string) {
	const shown = 8
	if total == 0 {
		return
	}
	t.paragraph("", toneNone, fmt.Sprintf("%s: %s", title, number(total)))
	if !t.verbose {
		items = items[:min(len(items), shown)]
	}
	for _, item := range items {
		t.paragraph("  ", toneNone, item)
	}
	if total > len(items) {
		t.paragraph("  ", toneQuiet, "and "+number(total-len(items))+" more")
	}
}

func sensitiveLines(found []reach.Sensitive) []string {
	return lists.Map(found, func(s reach.Sensitive) string { return s.Path + " (" + s.Reason + ")" })
}

func (t *reachReport) inside(a *reach.Answer) {
	var links, mounts []string
	for _, group := range a.LinkGroups {
		links = append(links, count(group.Links, "link")+" to "+group.To)
	}
	for _, link := range a.LinksLeaving {
		if t.verbose {
			links = append(links, link.Link+" -> "+link.Target)
		}
	}
	for _, m := range a.Mounts {
		mounts = append(mounts, fmt.Sprintf("%s (%s %s, its folder %s)", m.Path, m.Type, m.Source, m.Subtree))
	}
	for _, part := range []struct {
		title string
		total int
		items []string
	}{
		{"Sensitive things inside", len(a.Sensitive), sensitiveLines(a.Sensitive)},
		{"Places that links lead out to", len(a.LinkGroups), links},
		{"Files with other hard links", a.HardLinked.Count, a.HardLinked.Examples},
		{"Mounts under a root", len(mounts), mounts},
		{"Folders that could not be read", a.Unreadable.Count, a.Unreadable.Examples},
		{"Link loops", a.LinkLoops.Count, a.LinkLoops.Examples},
	} {
		t.section()
		t.list(part.title, part.total, part.items)
	}
	if len(a.Sensitive)+len(a.LinkGroups) == 0 {
		t.paragraph("", toneGood, "No name inside looks sensitive, and no link leads out.")
	}
}

func (t *reachReport) widening(lead string, w *reach.Widening, a *reach.Answer) {
	t.section()
	t.paragraph("", toneBold, join(", ", lead+w.To, w.Why))
	text := fmt.Sprintf("%s more, %s in all.", count(w.Added, "file"), number(w.Files))
	if len(a.LinksLeaving) > 0 {
		text += fmt.Sprintf(" It holds the targets of %s of the %s that lead out.", number(w.Links), count(len(a.LinksLeaving), "link"))
	}
	t.paragraph("", toneNone, text)
	t.list("Sensitive things that come with it", len(w.Sensitive), sensitiveLines(w.Sensitive))
	t.list("Sibling packages that come with it", len(w.Packages), w.Packages)
}
