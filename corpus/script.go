package corpus

import (
	"encoding/json"
	"regexp"
	"strings"
	"time"

	"github.com/rootaudit/rootaudit/record"
)

// Script is a session that the user wrote. Its strings may hold {root}, {home},
// {probe} and the names that earlier steps saved.
type Script struct {
	// Name is the file that it came from.
	Name  string
	Steps []ScriptStep
}

// ScriptStep does one thing: it calls a tool, reads a resource, gets a prompt,
// changes the roots (Roots is not nil), or waits.
type ScriptStep struct {
	Call   string
	Read   string
	Prompt string
	Roots  []string
	Wait   time.Duration
	// With holds the arguments of a tool or prompt, as encoding/json would
	// decode them.
	With map[string]any
	// Save names parts of the answer: the first group of each pattern, or its
	// whole match.
	Save map[string]*regexp.Regexp
}

// ProbeSlot is the argument of a script's Target, which stands for {probe}.
const ProbeSlot = "probe"

// Request returns what the step sends. The method is empty if it sends nothing.
// fill replaces the placeholders in each string.
func (s *ScriptStep) Request(fill func(string) string) (entry record.Entry, method string, params map[string]any) {
	arguments := Substitute(s.With, fill)
	switch {
	case s.Call != "":
		return record.Entry{Kind: record.KindTool, Name: s.Call}, "tools/call", map[string]any{"name": s.Call, "arguments": arguments}
	case s.Prompt != "":
		return record.Entry{Kind: record.KindPrompt, Name: s.Prompt}, "prompts/get", map[string]any{"name": s.Prompt, "arguments": arguments}
	case s.Read != "":
		return record.Entry{Kind: record.KindResource, Name: s.Read}, "resources/read", map[string]any{"uri": fill(s.Read)}
	default:
		return record.Entry{}, "", nil
	}
}

// Substitute returns a copy of arguments with fill applied to each string.
func Substitute(arguments map[string]any, fill func(string) string) map[string]any {
	var visit func(value any) any
	visit = func(value any) any {
		switch value := value.(type) {
		case string:
			return fill(value)
		case map[string]any:
			return Substitute(value, fill)
		case []any:
			items := make([]any, len(value))
			for i, item := range value {
				items[i] = visit(item)
			}
			return items
		default:
			return value
		}
	}
	copied := map[string]any{}
	for name, value := range arguments {
		copied[name] = visit(value)
	}
	return copied
}

// Target returns the script as an entry point whose one slot is {probe}, the
// index of the first step that holds it, and the name of that place in the
// step's request. The target is nil for a script without {probe}.
func (s *Script) Target() (t *Target, step int, slot string) {
	const probe = "{" + ProbeSlot + "}"
	for i := range s.Steps {
		entry, method, params := s.Steps[i].Request(func(text string) string { return text })
		if text, _ := json.Marshal(params); method == "" || !strings.Contains(string(text), probe) {
			continue
		}
		slot = "uri"
		holder := blank(&Target{schema: &schema{kind: kindObject}})
		holder.Target.schema.addExample(s.Steps[i].With, true, 0)
		holder.Target.given = s.Steps[i].With
		for _, candidate := range holder.shape().slots {
			if candidate.given != nil && strings.Contains(*candidate.given, probe) {
				slot = candidate.path
				break
			}
		}
		t = &Target{schema: &schema{kind: kindObject}, template: entry.Kind == record.KindResource}
		t.Entry = entry
		t.schema.property(ProbeSlot, true).format = "path"
		return t, i, slot
	}
	return nil, 0, ""
}
