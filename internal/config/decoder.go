package config

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// decoder turns a file's tree into values. It goes on after a mistake, so that
// the user learns of them all at once. JSON and TOML are read into the same
// tree as YAML.
type decoder struct {
	path     string
	mistakes []*mistake
}

// item is a value, and the key that messages call it by.
type item struct {
	key  string
	line int
	node *yaml.Node
}

// fields says what to do with each key of a map.
type fields map[string]func(item)

func (d *decoder) failf(line int, format string, args ...any) {
	if !d.givenUp() {
		d.mistakes = append(d.mistakes, mistakef(d.path, line, format, args...))
	}
}

// givenUp reports whether there are far more mistakes than will be shown.
func (d *decoder) givenUp() bool { return len(d.mistakes) >= 10*maxMistakes }

// want reports a value of the wrong kind.
func (d *decoder) want(it item, kind string) {
	d.failf(it.line, "%s must be %s, not %s", it.key, kind, describe(it.node))
}

func (d *decoder) err() error { return joinMistakes(d.mistakes) }

// entries returns a map's entries in order, merge keys applied. An empty value
// counts as an empty map.
func (d *decoder) entries(it item) []item {
	if isNull(it.node) {
		return nil
	}
	if it.node.Kind != yaml.MappingNode {
		d.want(it, "a map")
		return nil
	}
	var own, merged []item
	seen := map[string]int{}
	for pair := range slices.Chunk(it.node.Content, 2) {
		key := resolve(pair[0])
		entry := item{key: key.Value, line: pair[0].Line, node: resolve(pair[1])}
		first, duplicate := seen[entry.key]
		switch {
		case key.Kind != yaml.ScalarNode:
			d.failf(entry.line, "a key in %s is %s; put a value that begins with a brace or a bracket in quotes", it.key, describe(key))
		case key.Tag == "!!merge":
			for _, source := range elements(entry) {
				merged = append(merged, d.entries(source)...)
			}
		case duplicate:
			d.failf(entry.line, "duplicate key %q, first given on line %d", entry.key, first)
		default:
			seen[entry.key] = entry.line
			own = append(own, entry)
		}
	}
	for _, entry := range merged {
		if _, ok := seen[entry.key]; !ok {
			seen[entry.key] = entry.line
			own = append(own, entry)
		}
	}
	return own
}

// object reads a map that may have only the known keys. For some others, advice
// says what to do instead.
func (d *decoder) object(it item, known fields, advice map[string]string) {
	for _, entry := range d.entries(it) {
		if d.givenUp() {
			return
		}
		if read, ok := known[entry.key]; ok {
			read(entry)
			continue
		}
		hint := advice[entry.key]
		if hint == "" {
			hint = "the nearest known key is " + strconv.Quote(nearest(entry.key, slices.Collect(maps.Keys(known))))
		}
		d.failf(entry.line, "unknown key %q in %s; %s", entry.key, it.key, hint)
	}
}

// elements returns a list's elements. A single value counts as a list of one,
// and an empty value as an empty list.
func elements(it item) []item {
	if isNull(it.node) && it.node.Value != "~" {
		return nil
	}
	if it.node.Kind != yaml.SequenceNode {
		return []item{it}
	}
	items := make([]item, len(it.node.Content))
	key := "an item of " + it.key
	for i, n := range it.node.Content {
		items[i] = item{key: key, line: n.Line, node: resolve(n)}
	}
	return items
}

// each reads every element of a list.
func each[T any](it item, read func(item) T) []T {
	var values []T
	for _, element := range elements(it) {
		values = append(values, read(element))
	}
	return values
}

// scalar returns a value as it was written, whatever YAML takes it for: 1.10
// and 012 are not numbers to a command line.
func (d *decoder) scalar(it item) (text string, ok bool) {
	n := it.node
	switch {
	case d.unquotedPlaceholder(it):
	case isNull(n) && n.Value == "~":
		d.failf(it.line, `YAML reads ~ as no value; write "~" in quotes`)
	case n.Kind != yaml.ScalarNode || isNull(n):
		d.want(it, "a string")
	case n.Style == 0 && strings.HasPrefix(n.Value, "“"), n.Style == 0 && strings.HasPrefix(n.Value, "‘"):
		d.failf(it.line, "%s", pastedHint(n.Value))
	case n.Tag == binaryTag:
		err := n.Decode(&text)
		if err != nil {
			d.want(it, "base64, since it has the tag "+binaryTag)
		}
		return text, err == nil
	default:
		return n.Value, true
	}
	return "", false
}

func (d *decoder) string(it item) string {
	text, _ := d.scalar(it)
	return text
}

// word is string for a value that must not be empty.
func (d *decoder) word(it item) string {
	text, ok := d.scalar(it)
	if ok && text == "" {
		d.failf(it.line, "%s is empty", it.key)
	}
	return text
}

// unquotedPlaceholder reports {name} without quotes, which is a map to YAML.
func (d *decoder) unquotedPlaceholder(it item) bool {
	n := it.node
	if n.Kind != yaml.MappingNode || n.Style != yaml.FlowStyle || len(n.Content) != 2 {
		return false
	}
	name, value := n.Content[0].Value, n.Content[1]
	if !isNull(value) || value.Value != "" || !isName(name) {
		return false
	}
	d.failf(n.Line, `YAML reads {%s} as a map; write "{%[1]s}" in quotes`, name)
	return true
}

// freeForm returns a value in the types that encoding/json decodes to, and
// shows each of its strings to visit.
func (d *decoder) freeForm(it item, visit func(item, string)) any {
	n := it.node
	switch {
	case d.unquotedPlaceholder(it), isNull(n):
		return nil
	case n.Kind == yaml.MappingNode:
		return d.freeFormMap(it, visit)
	case n.Kind == yaml.SequenceNode:
		return append([]any{}, each(it, func(element item) any { return d.freeForm(element, visit) })...)
	case n.Tag == "!!bool":
		return strings.EqualFold(n.Value, "true")
	case (n.Tag == "!!int" || n.Tag == "!!float") && decimalPattern().MatchString(n.Value):
		return d.number(it)
	}
	text := d.string(it)
	visit(it, text)
	return text
}

func (d *decoder) freeFormMap(it item, visit func(item, string)) map[string]any {
	values := map[string]any{}
	for _, entry := range d.entries(it) {
		values[entry.key] = d.freeForm(entry, visit)
	}
	return values
}

func (d *decoder) number(it item) float64 {
	const maxExact = 1 << 53
	text := it.node.Value
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || !strings.ContainsAny(text, ".eE") && max(value, -value) >= maxExact {
		d.failf(it.line, "%s is too large for a JSON number; put it in quotes if it is a string", text)
	}
	return value
}

// decimalPattern leaves out what only YAML takes for a number: 0644, 0x1f, 1_000.
var decimalPattern = lazyRegexp(`^[-+]?((0|[1-9]\d*)(\.\d*)?|\.\d+)([eE][-+]?\d+)?$`)

// regexp compiles a pattern, and returns nil if it is wrong.
func (d *decoder) regexp(it item) *regexp.Regexp {
	re, err := regexp.Compile(d.word(it))
	if err != nil {
		d.failf(it.line, "the pattern for %s is not valid: %s", it.key, strings.TrimPrefix(err.Error(), "error parsing regexp: "))
	}
	return re
}

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == "!!null" }

// child returns the value of a key, or nil if n is not a map that has it.
func child(n *yaml.Node, key string) *yaml.Node {
	if n == nil || n.Kind != yaml.MappingNode {
		return nil
	}
	for pair := range slices.Chunk(n.Content, 2) {
		if pair[0].Value == key {
			return resolve(pair[1])
		}
	}
	return nil
}

func describe(n *yaml.Node) string {
	const maxShown = 40
	switch {
	case n.Kind == yaml.MappingNode:
		return "a map"
	case n.Kind == yaml.SequenceNode:
		return "a list"
	case isNull(n):
		return "empty"
	}
	if runes := []rune(n.Value); len(runes) > maxShown {
		return strconv.Quote(string(runes[:maxShown]) + "...")
	}
	return strconv.Quote(n.Value)
}
