package corpus

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// maxScanned bounds the text of an answer or a description that is searched.
const maxScanned = 64 << 10

// embeddedJSON returns the objects and arrays that stand in text.
func embeddedJSON(text string) []any {
	var found []any
	text = text[:min(len(text), maxScanned)]
	for tries := 0; tries < 200; tries++ {
		start := strings.IndexAny(text, "{[")
		if start < 0 {
			break
		}
		decoder := json.NewDecoder(strings.NewReader(text[start:]))
		var value any
		if decoder.Decode(&value) != nil {
			text = text[start+1:]
			continue
		}
		found, text = append(found, value), text[start+int(decoder.InputOffset()):]
	}
	return found
}

// addExamples takes the arguments from the examples in a description. Those of
// the first are taken to be required.
func (s *schema) addExamples(description string) {
	for _, value := range embeddedJSON(description) {
		if example, ok := value.(map[string]any); ok {
			s.addExample(example, len(s.properties) == 0, 0)
		}
	}
}

func (s *schema) addExample(example any, required bool, depth int) {
	if depth > maxDepth {
		return
	}
	switch example := example.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(example)) {
			s.property(name, required).addExample(example[name], required, depth+1)
		}
	case []any:
		if s.become(kindArray); len(example) > 0 {
			s.items[0].addExample(example[0], required, depth+1)
		}
	case bool:
		s.become(kindBoolean)
	case float64:
		s.kind, s.hints = kindNumber, append(s.hints, example)
	case string:
		s.hints = append(s.hints, example)
	}
}

func (s *schema) become(kind string) {
	switch s.kind = kind; {
	case kind == kindArray && len(s.items) == 0:
		s.items = []*schema{{kind: kindString}}
	case kind == kindBoolean:
		s.values = []any{false, true}
	}
}

// complaints match the ways in which validators name a missing argument.
var complaints = regexp.MustCompile(strings.ReplaceAll(`(?im)`+strings.Join([]string{
	`expected (?P<kind>\w+), received \w+\s+(?:→ )?at NAME`,
	`required at NAME`,
	`NAME: (?:required\b|invalid input: expected (?P<kind>\w+))`,
	`^NAME\n\s+field required`,
	`missing (?:\d+ )?(?:required )?(?:positional )?(?:field|argument|parameter|param|property)s?:? NAME`,
	`required (?:field|argument|parameter|property):? NAME`,
	`NAME (?:field |argument |parameter |property )?(?:is (?:a )?required|is missing|must be (?:an? |of type )(?:non-empty )?(?P<kind>\w+))`,
}, "|"), "NAME", "[\"'`]?(?P<name>[a-z_][\\w.\\[\\]]*\\w\\]?)[\"'`]?"))

// infer adds to a schemaless entry point what an error says that it lacks, and
// reports whether there was anything new.
func (e *EntryPoint) infer(errorText string) bool {
	before := e.schema.outline()
	for _, value := range embeddedJSON(errorText) {
		for _, item := range list(value) {
			issue, _ := item.(map[string]any)
			kind, _ := issue["expected"].(string)
			e.schema.demand(slices.Concat(list(issue["path"]), list(issue["loc"])), kind, slices.Concat(list(issue["options"]), list(issue["values"])))
		}
	}
	if e.schema.outline() != before {
		return true
	}
	for _, match := range complaints.FindAllStringSubmatch(errorText[:min(len(errorText), maxScanned)], 16) {
		said := map[string]string{}
		for i, group := range complaints.SubexpNames() {
			said[group] += match[i]
		}
		var path []any
		for _, part := range strings.FieldsFunc(said["name"], func(r rune) bool { return strings.ContainsRune(".[]", r) }) {
			if part[0] >= '0' && part[0] <= '9' {
				path = append(path, 0.0)
			} else if !slices.Contains([]string{"arguments", "params", "input", "error"}, strings.ToLower(part)) {
				path = append(path, strings.ToLower(part[:1])+part[1:])
			}
		}
		e.schema.demand(path, strings.ToLower(said["kind"]), nil)
	}
	return e.schema.outline() != before
}

func (s *schema) demand(path []any, kind string, values []any) {
	if len(path) == 0 || len(path) > maxDepth {
		return
	}
	if _, named := path[0].(string); !named {
		return
	}
	for _, part := range path {
		if name, ok := part.(string); ok {
			s = s.property(name, true)
		} else {
			s.become(kindArray)
			s = s.items[0]
		}
	}
	if slices.Contains([]string{kindObject, kindArray, kindBoolean, kindNumber, kindInteger}, kind) {
		s.become(kind)
	} else if options := quoted(kind); len(values) == 0 {
		for _, option := range options {
			values = append(values, option)
		}
	}
	if len(values) > 0 {
		s.values = values
	}
}

// outline differs between schemas that infer has told apart.
func (s *schema) outline() string {
	text := fmt.Sprint(s.kind, s.values)
	for _, p := range s.properties {
		text += fmt.Sprint("(", p.name, p.required, p.schema.outline(), ")")
	}
	for _, item := range s.items {
		text += "[" + item.outline() + "]"
	}
	return text
}
