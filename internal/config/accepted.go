package config

import (
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/result"
)

// idLength is the number of hexadecimal digits in a finding's id.
const idLength = 10

// IsFindingID reports whether a text is spelled as the id of a finding.
func IsFindingID(text string) bool {
	return len(text) == idLength && strings.Trim(text, "0123456789abcdef") == ""
}

// LoadAccepted reads a file of accepted findings. Whether one has expired is
// left to the judge.
func LoadAccepted(path string) ([]result.Acceptance, error) {
	text, err := ReadText(path)
	if err != nil {
		return nil, err
	}
	doc, accepted, err := parseAccepted(path, text)
	if len(accepted) == 0 {
		return nil, err
	}
	var entries []item
	top := doc.Content[0]
	for _, it := range new(decoder).entries(item{node: top}) {
		if it.key == "accepted" {
			entries = elements(it)
		}
	}
	lines := strings.Split(text, "\n")
	for i, entry := range entries {
		// Lines count from 1, and YAML knows more line ends than we do.
		if above := entry.line - 2; above >= 0 && above < len(lines) {
			accepted[i].Label = labelComment().FindString(strings.TrimLeft(lines[above], " #"))
		}
	}
	return accepted, nil
}

// labelComment matches what accept writes above an entry.
var labelComment = lazyRegexp(`^[a-z]+\[[a-z-]+\] .*`)

func parseAccepted(path, text string) (*yaml.Node, []result.Acceptance, error) {
	doc, err := parseDocument(path, text, kindsFormat)
	if err != nil {
		return nil, nil, err
	}
	d := &acceptedDecoder{decoder: decoder{path: path}, lines: map[string]int{}}
	var accepted []result.Acceptance
	top := doc.Content[0]
	d.object(item{key: "a file of accepted findings", line: top.Line, node: top}, fields{
		"format":   func(item) {},
		"accepted": func(it item) { accepted = each(it, d.acceptance) },
	}, nil)
	if err := d.err(); err != nil {
		return nil, nil, err
	}
	return doc, accepted, nil
}

type acceptedDecoder struct {
	decoder
	// lines says where each id was given.
	lines map[string]int
}

func (d *acceptedDecoder) acceptance(it item) result.Acceptance {
	it.key = "an accepted finding"
	if it.node.Kind == yaml.ScalarNode {
		return result.Acceptance{ID: d.id(it)}
	}
	var a result.Acceptance
	before := len(d.mistakes)
	d.object(it, fields{
		"id": func(it item) { a.ID = d.id(it) },
		"reason": func(it item) {
			if !isNull(it.node) {
				a.Reason = strings.TrimSpace(d.string(it))
			}
		},
		"until": func(it item) { a.Until = d.date(it) },
		"kinds": func(it item) { a.Kinds = append([]technique.Kind{}, each(it, d.kind)...) },
	}, nil)
	if a.ID == "" && len(d.mistakes) == before {
		d.failf(it.line, "this entry has no id")
	}
	return a
}

func (d *acceptedDecoder) id(it item) string {
	id := strings.ToLower(it.node.Value)
	if !IsFindingID(id) {
		d.want(it, "the ten hexadecimal digits that the report gives")
		return ""
	}
	if first, ok := d.lines[id]; ok {
		d.failf(it.line, "%s is already accepted on line %d", id, first)
	}
	d.lines[id] = it.line
	return id
}

func (d *acceptedDecoder) kind(it item) technique.Kind {
	return technique.Kind(d.choice(it, kindNames(technique.Kinds)...))
}

func kindNames(kinds []technique.Kind) []string {
	return lists.Map(kinds, func(kind technique.Kind) string { return string(kind) })
}

// date takes only dates that begin with the year: 01/03/2027 is two days.
func (d *acceptedDecoder) date(it item) string {
	if isNull(it.node) {
		return ""
	}
	// A program that writes YAML may give a date the time of midnight.
	for _, layout := range []string{"2006-1-2", "2006/1/2", "2006-01-02T00:00:00Z", "2006-01-02 00:00:00"} {
		if day, err := time.Parse(layout, it.node.Value); err == nil {
			return day.Format(time.DateOnly)
		}
	}
	d.want(it, "a date written YYYY-MM-DD, such as 2027-03-01")
	return ""
}
