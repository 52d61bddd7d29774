package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v3"
)

// parseClient reads JSON with comments and trailing commas, TOML or YAML.
func parseClient(path, text string) (*yaml.Node, error) {
	switch ext := strings.ToLower(filepath.Ext(path)); {
	case strings.TrimSpace(text) == "":
		return nil, mistakef(path, 0, "the file is empty")
	case regexp.MustCompile(`(?m)^format: *\d`).MatchString(text):
		return nil, mistakef(path, 0, "this is one of rootaudit's own files; give it with --config")
	case ext == ".toml", ext != ".json" && regexp.MustCompile(`(?m)^\s*\[mcp_servers\b`).MatchString(text):
		return parseTOML(path, text)
	case ext == ".yaml", ext == ".yml", ext != ".json" && regexp.MustCompile(`(?m)^(mcpServers|extensions):`).MatchString(text):
		return parseClientYAML(path, text)
	}
	return parseJSON(path, text)
}

func parseClientYAML(path, text string) (*yaml.Node, error) {
	doc, err := parseOneDocument(path, text)
	if err != nil {
		return nil, err
	}
	if doc == nil {
		return nil, mistakef(path, 0, "the file is empty")
	}
	return doc.Content[0], nil
}

func parseJSON(path, text string) (*yaml.Node, error) {
	// The parser wants a last comment to end with a newline.
	value, err := hujson.Parse([]byte(text + "\n"))
	if err != nil {
		return nil, jsonMistake(path, text, err)
	}
	return (&jsonWalker{text: text, line: 1}).node(value), nil
}

func jsonMistake(path, text string, err error) error {
	m := regexp.MustCompile(`(?s)^hujson: line (\d+), column \d+: (.*)`).FindStringSubmatch(err.Error())
	if m == nil {
		return mistakef(path, 0, "not valid JSON: %w", err)
	}
	number, _ := strconv.Atoi(m[1])
	number = min(number, strings.Count(strings.TrimRight(text, "\n"), "\n")+1)
	line, cause := lineOf(text, number), m[2]
	switch {
	case pastedHint(line) != "":
		cause = pastedHint(line)
	case strings.Contains(cause, "unexpected EOF"):
		cause = "the file ends early; close its last quote, bracket or brace"
	case strings.HasPrefix(cause, `invalid literal: "`): // the rest may be a secret
		cause = `a string is not closed, or has a backslash that is not doubled (\\)`
	case strings.HasPrefix(cause, "invalid literal"):
		cause = `keys and strings go in double quotes, and comments begin with //`
	case strings.Contains(cause, "expecting ','"):
		cause += "; is a comma missing before it?"
	}
	return mistakef(path, number, "not valid JSON: %s", cause)
}

// jsonWalker turns JSON into the decoder's tree, counting lines on its way.
type jsonWalker struct {
	text         string
	offset, line int
}

func (w *jsonWalker) node(v hujson.Value) *yaml.Node {
	w.line += strings.Count(w.text[w.offset:v.StartOffset], "\n")
	w.offset = v.StartOffset
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: w.line}
	switch value := v.Value.(type) {
	case *hujson.Object:
		n.Kind = yaml.MappingNode
		for _, member := range value.Members {
			n.Content = append(n.Content, w.node(member.Name), w.node(member.Value))
		}
	case *hujson.Array:
		n.Kind = yaml.SequenceNode
		for _, element := range value.Elements {
			n.Content = append(n.Content, w.node(element))
		}
	case hujson.Literal:
		switch value.Kind() {
		case '"':
			return stringNode(value.String(), w.line)
		case 'n':
			n.Tag = "!!null"
		default:
			n.Value = string(value)
		}
	}
	return n
}

func stringNode(text string, line int) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: text, Line: line}
}

func parseTOML(path, text string) (*yaml.Node, error) {
	var top map[string]any
	meta, err := toml.Decode(text, &top)
	if parseErr, ok := errors.AsType[toml.ParseError](err); ok {
		number := parseErr.Position.Line
		return nil, mistakef(path, number, "not valid TOML: %s", cmp.Or(pastedHint(lineOf(text, number)), parseErr.Message))
	} else if err != nil {
		return nil, mistakef(path, 0, "not valid TOML: %w", err)
	}
	order := map[string]int{}
	for i, key := range slices.Backward(meta.Keys()) {
		for length := range key {
			order[key[:length+1].String()] = i
		}
	}
	return tomlNode(top, nil, order), nil
}

// tomlNode turns TOML into the decoder's tree. The library keeps the order of
// keys, but not their lines.
func tomlNode(value any, at toml.Key, order map[string]int) *yaml.Node {
	switch value := value.(type) {
	case map[string]any:
		path := func(key string) toml.Key { return append(slices.Clip(at), key) }
		n := &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range slices.SortedFunc(maps.Keys(value), func(a, b string) int {
			return cmp.Or(cmp.Compare(order[path(a).String()], order[path(b).String()]), strings.Compare(a, b))
		}) {
			n.Content = append(n.Content, stringNode(key, 0), tomlNode(value[key], path(key), order))
		}
		return n
	case []map[string]any:
		return tomlList(value, at, order)
	case []any:
		return tomlList(value, at, order)
	}
	return stringNode(fmt.Sprint(value), 0)
}

func tomlList[T any](values []T, at toml.Key, order map[string]int) *yaml.Node {
	n := &yaml.Node{Kind: yaml.SequenceNode}
	for _, value := range values {
		n.Content = append(n.Content, tomlNode(value, at, order))
	}
	return n
}
