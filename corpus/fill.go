package corpus

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// slot is a place that takes a string.
type slot struct {
	path, name string
	schema     *schema
	// given is the user's value, if any.
	given *string
}

// fork is a place where a request could be otherwise: an optional part that is
// left out, or one of several values or branches.
type fork struct {
	path, name string
	options    int // 0 for an optional part
	schema     *schema
}

// secondItem follows the path of a list in the name of its second element.
const secondItem = "[1]"

// filling is one pass over a schema.
type filling struct {
	control *Control
	value   func(slot) string
	slots   []slot
	forks   []fork
	// lists holds the paths of those that could have a second element.
	lists []string
}

// fill makes the arguments, with each slot's string from value.
func (c *Control) fill(value func(slot) string) (map[string]any, *filling) {
	f := &filling{control: c, value: value}
	var given any
	if c.entry.given != nil {
		given = c.entry.given
	}
	arguments, _ := f.fill(c.entry.schema, "", "", given).(map[string]any)
	if arguments == nil {
		arguments = map[string]any{}
	}
	return arguments, f
}

// shape returns the slots and forks of the control's requests.
func (c *Control) shape() *filling {
	_, f := c.fill(func(slot) string { return "" })
	return f
}

func (f *filling) fill(s *schema, path, name string, given any) any {
	if len(s.branches) > 0 {
		key := path + "|"
		f.forks = append(f.forks, fork{key, name, len(s.branches), s})
		return f.fill(s.branches[f.control.pick[key]%len(s.branches)], path, name, given)
	}
	switch given := given.(type) {
	case nil:
	case map[string]any:
		return f.object(s, path, name, given)
	case []any:
		return f.array(s, path, name, given)
	case string:
		if len(s.values) > 0 {
			return given
		}
		return f.slot(slot{path, name, s, &given})
	default:
		return given
	}
	switch {
	case len(s.values) > 0:
		f.forks = append(f.forks, fork{path, name, len(s.values), s})
		return s.values[(usual(s)+f.control.pick[path])%len(s.values)]
	case s.kind == kindObject:
		return f.object(s, path, name, nil)
	case s.kind == kindArray:
		length := len(s.items)
		if f.control.with[path+secondItem] {
			length++
		}
		return f.array(s, path, name, make([]any, length))
	case s.kind == kindNumber || s.kind == kindInteger:
		return number(s, name)
	case s.kind == kindNull:
		return nil
	default:
		return f.slot(slot{path, name, s, nil})
	}
}

func (f *filling) slot(s slot) string {
	f.slots = append(f.slots, s)
	return f.value(s)
}

func (f *filling) object(s *schema, path, name string, given map[string]any) map[string]any {
	object := map[string]any{}
	maps.Copy(object, given)
	for _, p := range s.properties {
		child := strings.TrimPrefix(path+"."+p.name, ".")
		slow := (p.schema.kind == kindNumber || p.schema.kind == kindInteger) && mentions(p.name, waitWords...)
		switch {
		case p.name == anyKey && given != nil:
		case p.name == anyKey:
			object[f.slot(slot{child, name, &schema{description: s.description}, nil})] = f.fill(p.schema, child+".value", "value", nil)
		case p.required || f.control.with[child] || given[p.name] != nil || slow:
			object[p.name] = f.fill(p.schema, child, p.name, given[p.name])
		default:
			f.forks = append(f.forks, fork{child, p.name, 0, p.schema})
		}
	}
	return object
}

func (f *filling) array(s *schema, path, name string, given []any) []any {
	array := make([]any, len(given))
	for i := range array {
		item := &schema{kind: kindString}
		if len(s.items) > 0 {
			item = s.items[min(i, len(s.items)-1)]
		}
		array[i] = f.fill(item, fmt.Sprintf("%s[%d]", path, i), name, given[i])
	}
	if s.open && len(array) == 1 {
		f.lists = append(f.lists, path)
	}
	return array
}

// usual returns the index of the default among a schema's values.
func usual(s *schema) int {
	return max(0, slices.IndexFunc(s.values, func(v any) bool { return len(s.hints) > 0 && fmt.Sprint(v) == fmt.Sprint(s.hints[0]) }))
}

// waitWords name a number whose default would be spent on each request.
var waitWords = []string{"duration", "delay", "sleep", "wait"}

func number(s *schema, name string) float64 {
	n := 1.0
	hinted := false
	if len(s.hints) > 0 {
		n, hinted = s.hints[0].(float64)
	}
	switch {
	case mentions(name, waitWords...):
		n = 0
	case hinted:
	case mentions(name, "timeout"):
		n = 5000
	case mentions(name, "bytes", "size", "length", "chars", "characters"):
		n = 100_000
	case mentions(name, "limit", "max", "depth", "head", "tail", "lines", "end", "results"):
		n = 20
	case mentions(name, "offset", "skip", "index"):
		n = 0
	default:
		n = 1
	}
	if s.maximum != nil {
		n = min(n, *s.maximum)
	}
	if s.minimum != nil {
		n = max(n, *s.minimum)
	}
	if s.kind == kindInteger {
		n = math.Ceil(n)
	}
	return n
}
