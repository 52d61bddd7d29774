package report

import (
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/internal/words"
)

const contactsTitle = "What it runs and contacts"

// contactKind is one of the lists in result.Contacts.
type contactKind struct {
	// label fits the table's labels, and verb begins a phrase.
	label, verb string
	of          func(result.Contacts) []string
	// rareFirst is for programs, where what only one entry point runs says the most. Among
	// hosts, one that all of them contact does.
	rareFirst bool
}

var contactKinds = []contactKind{
	{"runs", "runs", func(c result.Contacts) []string { return c.Programs }, true},
	{"connects", "connects to", func(c result.Contacts) []string { return c.Connections }, false},
	{"looks up", "looks up", func(c result.Contacts) []string { return c.Lookups }, false},
}

func originName(o result.Origin) string {
	switch o.Phase {
	case result.PhaseStartup:
		return "start-up"
	case result.PhaseBackground:
		return "background work"
	default:
		return entryName(o.Kind, o.Name)
	}
}

// mostNamed bounds a list of contacts in the formats that people read.
const mostNamed = 12

// contactsText is a phrase such as "runs git, sh; looks up example.com".
func contactsText(c result.Contacts) (text string) {
	for _, kind := range contactKinds {
		if names := kind.of(c); len(names) > 0 {
			text = join("; ", text, kind.verb+" "+words.FirstFew(names, mostNamed))
		}
	}
	return text
}

// contactFacts has a fact for each entry point or phase that runs or contacts something.
func contactFacts(origins []result.Origin) []fact {
	return lists.Map(origins, func(o result.Origin) fact { return fact{Label: originName(o), Text: contactsText(o.Contacts)} })
}

// contactGroup holds the names that have the same origins.
type contactGroup struct{ names, origins []string }

// groups returns the names of this kind, by their origins.
func (kind contactKind) groups(origins []result.Origin) (groups []contactGroup) {
	var names []string
	originsOf := map[string][]string{}
	for _, o := range origins {
		for _, name := range kind.of(o.Contacts) {
			if originsOf[name] == nil {
				names = append(names, name)
			}
			originsOf[name] = append(originsOf[name], originName(o))
		}
	}
	for _, name := range names {
		i := slices.IndexFunc(groups, func(g contactGroup) bool { return slices.Equal(g.origins, originsOf[name]) })
		if i < 0 {
			i = len(groups)
			groups = append(groups, contactGroup{origins: originsOf[name]})
		}
		groups[i].names = append(groups[i].names, name)
	}
	slices.SortStableFunc(groups, func(a, b contactGroup) int {
		if kind.rareFirst {
			return len(a.origins) - len(b.origins)
		}
		return len(b.origins) - len(a.origins)
	})
	return groups
}

// text names at most so many names and origins.
func (g contactGroup) text(names, origins int) string {
	return words.FirstFew(g.names, names) + " (" + words.FirstFew(g.origins, origins) + ")"
}

// contactStyle says how much of the contacts a summary names.
type contactStyle struct {
	// room is the width of a line, of which each kind gets at most two unless whole is set.
	room  int
	whole bool
}

// pageContacts is the style of the formats that have a full list further down.
var pageContacts = contactStyle{room: 100}

// contactRows says what a server runs and contacts, also if that is nothing.
func contactRows(s *result.Server, style contactStyle) (facts []fact) {
	if s.Traced {
		// The line "ran" has its programs.
		return filled(
			fact{Label: "connects", Text: strings.Join(s.Startup.Connections, ", "), Code: true},
			fact{Label: "looks up", Text: strings.Join(s.Startup.Lookups, ", "), Code: true},
		)
	}
	for _, kind := range contactKinds {
		groups := kind.groups(s.Origins())
		if !style.whole {
			facts = append(facts, filled(fact{Label: kind.label, Text: briefly(groups, style.room), Code: true})...)
			continue
		}
		label := kind.label
		for _, g := range groups {
			facts = append(facts, fact{Label: label, Text: g.text(len(g.names), len(g.origins)), Code: true})
			label = ""
		}
	}
	runs := slices.ContainsFunc(s.Origins(), func(o result.Origin) bool { return len(o.Programs) > 0 })
	contacts := slices.ContainsFunc(s.Origins(), func(o result.Origin) bool { return len(o.Connections)+len(o.Lookups) > 0 })
	switch {
	case s.ContactsUnknown:
		return append(facts, fact{Label: "contacts", Text: "not in a recording this old"})
	case !runs && !contacts:
		return []fact{{Label: "runs", Text: "no other program seen, and no connection"}}
	case !runs:
		return append([]fact{{Label: "runs", Text: "no other program seen"}}, facts...)
	case !contacts:
		return append(facts, fact{Label: "contacts", Text: "none seen"})
	default:
		return facts
	}
}

// briefly tells as many of the groups as fit two lines.
func briefly(groups []contactGroup, room int) string {
	const mostLines, mostGroups, mostNames, mostOrigins = 2, 6, 4, 2
	var text string
	for shown := min(len(groups), mostGroups); shown > 0; shown-- {
		for names := mostNames; names > 0; names-- {
			text = ""
			for _, g := range groups[:shown] {
				text = join("; ", text, g.text(names, min(names, mostOrigins)))
			}
			if shown < len(groups) {
				text += "; more with --verbose"
			}
			if len(wrap(Plain(text), room)) <= mostLines {
				return text
			}
		}
	}
	// Even one name is too long. This much fits however it is wrapped.
	return shorten(Plain(text), room)
}

func (m markdown) contacts(s *result.Server) {
	var rows [][]string
	for _, f := range contactFacts(s.Origins()) {
		rows = append(rows, []string{code(f.Label), code(f.Text)})
	}
	m.table([]string{"During", contactsTitle}, rows)
}

// contactLines has a plain line for each of origins.
func contactLines(origins ...result.Origin) (lines []string) {
	for _, o := range origins {
		if !o.IsZero() {
			lines = append(lines, Plain(originName(o)+" "+contactsText(o.Contacts)))
		}
	}
	return lines
}

// junitContacts is contactLines as a case's output.
func junitContacts(origins ...result.Origin) (text string) {
	for _, line := range contactLines(origins...) {
		text += line + "\n"
	}
	return text
}
