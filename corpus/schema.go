package corpus

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
)

const (
	maxDepth = 16
	maxParts = 4000
	// A recursive schema is unfolded this often. Deeper, its slots only repeat.
	maxUnfolding = 2
)

const (
	kindObject  = "object"
	kindArray   = "array"
	kindString  = "string"
	kindBoolean = "boolean"
	kindNumber  = "number"
	kindInteger = "integer"
	kindNull    = "null"
)

// schema is the part of JSON Schema that helps to make a valid value, with
// references resolved.
type schema struct {
	kind       string
	properties []property
	// items holds a schema for each element that is sent.
	items []*schema
	// open is set for a list that may have more elements than that.
	open bool
	// values are all that is allowed, and hints are defaults and examples.
	values, hints []any
	// branches, if any, stand in for this schema, one at a time.
	branches                     []*schema
	format, pattern, description string
	minimum, maximum             *float64
	minLength, maxLength         int
}

// anyKey stands for the key of a map, which is a slot too.
const anyKey = "{key}"

type property struct {
	name     string
	schema   *schema
	required bool
}

// property returns the schema of a property, which it adds if need be.
func (s *schema) property(name string, required bool) *schema {
	s.kind = kindObject
	i := slices.IndexFunc(s.properties, func(p property) bool { return p.name == name })
	if i < 0 {
		i, s.properties = len(s.properties), append(s.properties, property{name: name, schema: &schema{kind: kindString}})
	}
	s.properties[i].required = s.properties[i].required || required
	return s.properties[i].schema
}

// require makes room for values, and has them sent.
func (s *schema) require(values map[string]any) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		s.property(name, true)
	}
}

type schemaParser struct {
	document any
	open     map[string]int
	parts    int
	cut      bool
}

// parseSchema reads the schema of an object, and reports whether it had to stop.
func parseSchema(document any) (s *schema, cut bool) {
	p := &schemaParser{document: document, open: map[string]int{}}
	if s = p.parse(document, 0); s == nil || (s.kind != kindObject && len(s.branches) == 0) {
		s = &schema{kind: kindObject}
	}
	return s, p.cut
}

// parse returns nil where it goes no deeper.
func (p *schemaParser) parse(node any, depth int) *schema {
	if p.parts++; depth > maxDepth || p.parts > maxParts {
		p.cut = true
		return nil
	}
	fields, refs := p.flatten(node, 0)
	for _, ref := range refs {
		p.open[ref]++
		defer func() { p.open[ref]-- }()
		if p.open[ref] > maxUnfolding {
			return nil
		}
	}
	s := scalars(fields)
	if options := slices.Concat(list(fields["oneOf"]), list(fields["anyOf"])); len(options) > 0 {
		return p.branches(s, fields, options, depth)
	}
	switch s.kind {
	case kindObject:
		p.properties(s, fields, depth)
	case kindArray:
		p.items(s, fields, depth)
	}
	return s
}

// flatten merges $ref and allOf into one set of keywords.
func (p *schemaParser) flatten(node any, hops int) (fields map[string]any, refs []string) {
	own, _ := node.(map[string]any)
	bases := list(own["allOf"])
	if ref, ok := own["$ref"].(string); ok {
		refs, bases = append(refs, ref), append(slices.Clip(bases), pointer(p.document, ref))
	}
	fields = map[string]any{}
	for _, base := range bases {
		if p.parts++; hops < maxDepth && p.parts <= maxParts {
			more, through := p.flatten(base, hops+1)
			fields, refs = merge(fields, more), append(refs, through...)
		}
	}
	fields = merge(fields, own)
	delete(fields, "$ref")
	delete(fields, "allOf")
	return fields, refs
}

func merge(base, over map[string]any) map[string]any {
	merged := map[string]any{}
	maps.Copy(merged, base)
	maps.Copy(merged, over)
	merged["required"] = slices.Concat(list(base["required"]), list(over["required"]))
	under, _ := base["properties"].(map[string]any)
	if above, _ := over["properties"].(map[string]any); under != nil && above != nil {
		properties := maps.Clone(under)
		maps.Copy(properties, above)
		merged["properties"] = properties
	}
	return merged
}

func pointer(document any, ref string) any {
	for _, key := range strings.Split(ref, "/")[1:] {
		switch node := document.(type) {
		case map[string]any:
			document = node[strings.NewReplacer("~1", "/", "~0", "~").Replace(key)]
		case []any:
			i, err := strconv.Atoi(key)
			if err != nil || i < 0 || i >= len(node) {
				return nil
			}
			document = node[i]
		}
	}
	return document
}

func list(value any) []any {
	items, _ := value.([]any)
	return items
}

func scalars(fields map[string]any) *schema {
	text := func(key string) string { s, _ := fields[key].(string); return s }
	bound := func(key, exclusive string, step float64) *float64 {
		if n, ok := fields[exclusive].(float64); ok {
			return new(n + step)
		}
		if n, ok := fields[key].(float64); ok {
			return &n
		}
		return nil
	}
	s := &schema{
		kind: text("type"), format: text("format"), pattern: text("pattern"), description: text("description"),
		values: list(fields["enum"]), minimum: bound("minimum", "exclusiveMinimum", 1), maximum: bound("maximum", "exclusiveMaximum", -1),
		minLength: count(fields["minLength"], 1<<12), maxLength: count(fields["maxLength"], 1<<20),
	}
	for _, kind := range list(fields["type"]) {
		if name, _ := kind.(string); name == kindString || (s.kind == "" && name != kindNull) {
			s.kind = name
		}
	}
	if only, ok := fields["const"]; ok {
		s.values = []any{only}
	}
	if fallback := fields["default"]; fallback != nil {
		s.hints = []any{fallback}
	}
	s.hints = append(s.hints, list(fields["examples"])...)
	switch {
	case s.kind == kindBoolean && len(s.values) == 0:
		s.values = []any{false, true}
	case s.kind != "":
	case fields["properties"] != nil:
		s.kind = kindObject
	case fields["items"] != nil:
		s.kind = kindArray
	default:
		s.kind = kindString
	}
	return s
}

func count(value any, most float64) int {
	n, _ := value.(float64)
	return int(max(0, min(n, most)))
}

func (p *schemaParser) branches(s *schema, fields map[string]any, options []any, depth int) *schema {
	delete(fields, "oneOf")
	delete(fields, "anyOf")
	for _, option := range options {
		own, _ := option.(map[string]any)
		if branch := p.parse(merge(fields, own), depth+1); branch != nil && branch.kind != kindNull {
			s.branches = append(s.branches, branch)
		}
	}
	switch len(s.branches) {
	case 0:
		return nil
	case 1:
		return s.branches[0]
	default:
		return s
	}
}

func (p *schemaParser) properties(s *schema, fields map[string]any, depth int) {
	properties, _ := fields["properties"].(map[string]any)
	required := list(fields["required"])
	place := func(name string) int {
		if i := slices.Index(required, any(name)); i >= 0 {
			return i
		}
		return len(required)
	}
	names := slices.SortedFunc(maps.Keys(properties), func(a, b string) int { return cmp.Or(place(a)-place(b), cmp.Compare(a, b)) })
	for _, name := range names {
		if child := p.parse(properties[name], depth+1); child != nil {
			s.properties = append(s.properties, property{name, child, place(name) < len(required)})
		}
	}
	if values, _ := fields["additionalProperties"].(map[string]any); len(names) == 0 && len(values) > 0 {
		if child := p.parse(values, depth+1); child != nil {
			s.properties = []property{{anyKey, child, true}}
		}
	}
}

func (p *schemaParser) items(s *schema, fields map[string]any, depth int) {
	elements := slices.Concat(list(fields["prefixItems"]), list(fields["items"]))
	s.open = len(elements) == 0 && count(fields["maxItems"], 2) != 1
	for len(elements) < max(1, count(fields["minItems"], 16)) {
		elements = append(elements, fields["items"])
	}
	for _, element := range elements {
		if child := p.parse(element, depth+1); child != nil {
			child.description = cmp.Or(child.description, s.description)
			s.items = append(s.items, child)
		}
	}
}
