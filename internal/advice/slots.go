package advice

import (
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/lists"
)

// Placeholder stands where the user is to fill in a value.
const Placeholder = "VALUE"

// placeholders returns free-form arguments with a placeholder in each slot. For
// the slot sources[0].path that is {sources: [{path: VALUE}]}.
func placeholders(slots []string) any {
	// An empty slot is the place that the recursion has come to.
	if len(slots) == 0 || slices.Contains(slots, "") {
		return Placeholder
	}
	var indexes []string
	below := map[string][]string{}
	for _, slot := range slots {
		first, rest := splitSlot(slot)
		if strings.HasPrefix(first, "[") {
			indexes = lists.AppendNew(indexes, first)
		}
		below[first] = append(below[first], rest)
	}
	if len(indexes) > 0 {
		return lists.Map(indexes, func(index string) any { return placeholders(below[index]) })
	}
	object := map[scalar]any{}
	for name, rests := range below {
		object[scalar(name)] = placeholders(rests)
	}
	return object
}

// splitSlot cuts the first name or index off a slot, which must not be empty.
func splitSlot(slot string) (first, rest string) {
	next := strings.IndexAny(slot[1:], ".[")
	if next < 0 {
		return slot, ""
	}
	end := 1 + next
	return slot[:end], strings.TrimPrefix(slot[end:], ".")
}
