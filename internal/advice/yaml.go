package advice

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
)

// maxListWidth is the longest list that fits a terminal report on its key's line.
const maxListWidth = 63

func encode(value any, options ...yaml.EncodeOption) string {
	// Only maps, lists and quoted or plain strings come here, and those always encode.
	text, _ := yaml.MarshalWithOptions(value, append(options, yaml.IndentSequence(true))...)
	return strings.TrimSuffix(string(text), "\n")
}

// scalar is a string that may come from a server. The encoder's own choice of
// quotes is not enough for that: it leaves control characters, "<<" and "? x" bare.
type scalar string

var (
	plainWord = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)
	keywords  = []string{"true", "false", "null"}
)

// MarshalYAML quotes all but a plain word. Go's escapes are also YAML's.
func (s scalar) MarshalYAML() ([]byte, error) {
	text := string(s)
	if !plainWord.MatchString(text) || slices.Contains(keywords, strings.ToLower(text)) {
		text = strconv.Quote(text)
	}
	return []byte(text), nil
}

// list is written on one line if it fits, and otherwise with a line for each item.
type list []scalar

func listOf(items ...string) list {
	l := make(list, len(items))
	for i, item := range items {
		l[i] = scalar(item)
	}
	return l
}

func (l list) oneLine() string { return encode([]scalar(l), yaml.Flow(true)) }

// MarshalYAML chooses between the two forms.
func (l list) MarshalYAML() (any, error) {
	if line := l.oneLine(); len(line) <= maxListWidth {
		return yaml.RawMessage(line), nil
	}
	return []scalar(l), nil
}
