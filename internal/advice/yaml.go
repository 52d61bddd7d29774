package advice

import (
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/rootaudit/rootaudit/internal/lists"
)

// maxListWidth is the longest list that fits a terminal report on its key's line.
const maxListWidth = 63

func encode(value any) string {
	var text strings.Builder
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	// Only maps, lists and scalars come here, and those always encode.
	_ = encoder.Encode(value)
	_ = encoder.Close()
	// The encoder leaves some invisible characters as they are. They stand only
	// between double quotes, where Go's escapes are also YAML's.
	var visible strings.Builder
	for _, r := range strings.TrimSuffix(text.String(), "\n") {
		if r == '\n' || strconv.IsPrint(r) {
			visible.WriteRune(r)
		} else {
			visible.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return visible.String()
}

// scalar is a string that may come from a server.
type scalar string

var plainWord = regexp.MustCompile(`^[A-Za-z_][\w.-]*$|^\d+[a-z]$`)

// MarshalYAML quotes all but a plain word, so that each value stays on one line.
func (s scalar) MarshalYAML() (any, error) { return s.node(), nil }

func (s scalar) node() *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.ToValidUTF8(string(s), "\uFFFD")}
	if !plainWord.MatchString(node.Value) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}

// list is written on one line if it fits, and otherwise with a line for each item.
type list []scalar

func listOf(items ...string) list {
	return lists.Map(items, func(item string) scalar { return scalar(item) })
}

func (l list) node(style yaml.Style) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Style: style, Content: lists.Map(l, scalar.node)}
}

func (l list) oneLine() string { return encode(l.node(yaml.FlowStyle)) }

// MarshalYAML chooses between the two forms.
func (l list) MarshalYAML() (any, error) {
	if len(l.oneLine()) <= maxListWidth {
		return l.node(yaml.FlowStyle), nil
	}
	return l.node(0), nil
}
