package values

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/words"
)

// Value is a part of an answer that could be an argument.
type Value struct {
	Text string
	// Key is the name that it stood under, as words.Joined gives it. It is empty
	// for an item of a plain list.
	Key string
	// Context holds the words of the keys above it.
	Context []string
}

const (
	longestValue = 100
	// maxOfList is how many items of one list are taken.
	maxOfList   = 4
	maxLabelled = 16
)

var (
	labelled = regexp.MustCompile(`(?m)\b([A-Za-z][\w ]{0,24}?) ?[:=] +([\w.-]{1,60})\s*(?:$|[,;)])`)
	bulleted = regexp.MustCompile(`(?m)^\s*(?:[-*•]|\d+\.)?\s*([\w.-]{1,60})\s*(?:$|[(:] ?)`)
)

// Harvest returns the values in a successful answer. isList says that the answer
// may be a plain list, with one value on each line or between commas.
func Harvest(answer string, isList bool) []Value {
	var h harvest
	answer = words.Head(answer, MaxScanned)
	documents := EmbeddedJSON(answer)
	for _, document := range documents {
		h.visit(document, "", nil)
	}
	if len(documents) > 0 {
		return h
	}
	for _, match := range labelled.FindAllStringSubmatch(answer, maxLabelled) {
		h.add(match[2], match[1], nil)
	}
	if !isList {
		return h
	}
	for _, match := range bulleted.FindAllStringSubmatch(answer, maxOfList) {
		h.add(match[1], "", nil)
	}
	for item := range strings.SplitSeq(answer, ",") {
		if match := bulleted.FindStringSubmatch(item); match != nil {
			h.add(match[1], "", nil)
		}
	}
	return h
}

type harvest []Value

func (h *harvest) add(text, key string, context []string) {
	if text != "" && len(text) <= longestValue && !strings.ContainsRune(text, '\n') {
		*h = append(*h, Value{Text: text, Key: words.Joined(key), Context: context})
	}
}

func (h *harvest) visit(value any, key string, context []string) {
	switch value := value.(type) {
	case string:
		h.add(value, key, context)
	case []any:
		for _, item := range value[:min(len(value), maxOfList)] {
			h.visit(item, key, context)
		}
	case map[string]any:
		for _, child := range slices.Sorted(maps.Keys(value)) {
			h.visit(value[child], child, slices.Concat(context, words.Of(key)))
		}
	}
}
