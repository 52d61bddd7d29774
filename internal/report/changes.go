package report

import (
	"strings"

	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

const (
	changesTitle  = "Changes since the earlier recording"
	noChangesNote = "Nothing changed."
)

// change is what differs for one server.
type change struct {
	Title string
	Facts []fact
}

func changesOf(r *result.Result) []change {
	if r.Changes == nil {
		return nil
	}
	var changes []change
	for _, s := range r.Changes.Servers {
		c := change{Title: changeTitle(s), Facts: changeFacts(s)}
		if c.Title != s.Name || len(c.Facts) > 0 {
			changes = append(changes, c)
		}
	}
	return changes
}

func changeTitle(s result.ServerChanges) string {
	switch {
	case s.Added:
		return s.Name + " is new"
	case s.Removed:
		return s.Name + " is gone"
	case s.OldVersion != s.NewVersion && s.OldVersion != "" && s.NewVersion != "":
		return s.Name + ", from " + s.OldVersion + " to " + s.NewVersion
	default:
		return s.Name
	}
}

func changeFacts(s result.ServerChanges) []fact {
	var facts []fact
	add := func(label string, t tone, findings []result.Finding) {
		for _, f := range findings {
			facts = append(facts, fact{Label: label, Text: f.Label(), Aside: f.ID, Tone: t})
		}
	}
	if s.OldDigest != "" && s.NewDigest != "" {
		facts = append(facts, fact{Label: "code", Text: "differs: its sha256 was " + shortDigest(s.OldDigest) + ", and is " + shortDigest(s.NewDigest)})
	}
	add("new finding", toneBad, s.NewFindings)
	add("fixed", toneGood, s.FixedFindings)
	add("not retested", toneWarn, s.UntestedFindings)
	facts = append(facts, filled(
		fact{Label: "now offers", Text: entryNames(s.NewEntryPoints)},
		fact{Label: "dropped", Text: entryNames(s.RemovedEntryPoints)},
		fact{Label: "now runs", Text: strings.Join(s.NewPrograms, ", ")},
	)...)
	for _, f := range contactFacts(s.NewContacts) {
		facts = append(facts, fact{Label: "new in", Text: f.Label + ": " + f.Text})
	}
	return facts
}

func entryNames(entries []record.Entry) string {
	names := lists.Map(entries, func(e record.Entry) string { return entryName(e.Kind, e.Name) })
	return strings.Join(names, ", ")
}
