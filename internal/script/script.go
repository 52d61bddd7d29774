// Package script holds the sessions that users write, and makes their requests.
package script

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/rootaudit/rootaudit/record"
)

// Script is a session that the user wrote. Its strings may hold {root}, {home},
// {probe} and the names that earlier steps saved.
type Script struct {
	// Name is the file that it came from.
	Name  string
	Steps []Step
}

// Step does one thing: it calls a tool, reads a resource, gets a prompt,
// changes the roots (Roots is not nil), or waits.
type Step struct {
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

// ProbeMark stands for a control's value, and then for each probe's.
const ProbeMark = "{probe}"

// Request returns what the step sends. The method is empty if it sends nothing.
// fill replaces the placeholders in each string.
func (s *Step) Request(fill func(string) string) (entry record.Entry, method string, params map[string]any) {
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

// Probe is the place of {probe} in a script.
type Probe struct {
	// Step is the index of the first step that holds it, and Entry is what that calls.
	Step  int
	Entry record.Entry
	Slot  string
}

// Probe returns nil for a script without {probe}.
func (s *Script) Probe() *Probe {
	for i := range s.Steps {
		found := false
		entry, _, _ := s.Steps[i].Request(func(text string) string {
			found = found || strings.Contains(text, ProbeMark)
			return text
		})
		if found && entry.Kind != "" {
			return &Probe{i, entry, cmp.Or(slotOfProbe(s.Steps[i].With, ""), "uri")}
		}
	}
	return nil
}

// slotOfProbe returns the first slot under at that holds {probe}, or "".
func slotOfProbe(value any, at string) (slot string) {
	switch value := value.(type) {
	case string:
		if strings.Contains(value, ProbeMark) {
			return at
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			slot = cmp.Or(slot, slotOfProbe(value[name], strings.TrimPrefix(at+"."+name, ".")))
		}
	case []any:
		for i, item := range value {
			slot = cmp.Or(slot, slotOfProbe(item, fmt.Sprintf("%s[%d]", at, i)))
		}
	}
	return slot
}
