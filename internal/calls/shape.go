package calls

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Shape is what near-identical calls have in common. It leaves out numbers, the names
// of files, prose and the length of lists.
type Shape struct {
	Outline
	// Words holds the short words, the folders and the endings, which may choose other code.
	Words string
}

// Outline is a Shape without what the strings say.
type Outline struct {
	Tool, Prompt, Scheme string
	// Arguments holds their keys, types and flags.
	Arguments string
}

// Shape returns the call's.
func (c *Call) Shape() Shape {
	scheme, _, _ := strings.Cut(c.Read, ":")
	anyText := func(string) string { return "text" }
	return Shape{
		Outline: Outline{Tool: c.Tool, Prompt: c.Prompt, Scheme: scheme, Arguments: describe(c.With, anyText)},
		Words:   describe(c.With, gist) + gist(c.Read),
	}
}

func describe(value any, text func(string) string) string {
	var parts []string
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = append(parts, gist(key)+":"+describe(value[key], text))
		}
		return "{" + strings.Join(slices.Compact(parts), ",") + "}"
	case []any:
		for _, item := range value {
			parts = append(parts, describe(item, text))
		}
		slices.Sort(parts)
		return "[" + strings.Join(slices.Compact(parts), ",") + "]"
	case string:
		return text(value)
	case bool, nil:
		return fmt.Sprint(value)
	default:
		return "number"
	}
}

var numbered = regexp.MustCompile(`[0-9a-fA-F-]{8,}|\d+`)

// gist returns the part of a string that may choose other code.
func gist(text string) string {
	const longestWord = 40
	if first, _, isProse := strings.Cut(strings.Join(strings.Fields(text), " "), " "); isProse && !strings.Contains(first, "/") {
		return "prose"
	}
	folder, name := path.Split(text)
	if ending := path.Ext(name); ending != "" || len(name) > longestWord {
		name = "*" + ending
	}
	return numbered.ReplaceAllString(folder+name, "0")
}
