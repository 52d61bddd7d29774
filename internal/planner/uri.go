package planner

import (
	"fmt"
	"regexp"
	"strings"
)

// expression matches a part of a URI template, with its operator and its variables.
var expression = regexp.MustCompile(`\{([+#./;?&]?)([^{}]*)\}`)

// variables returns the names in an expression's list, without their modifiers.
func variables(list string) []string {
	names := strings.Split(list, ",")
	for i, name := range names {
		names[i], _, _ = strings.Cut(strings.TrimSuffix(name, "*"), ":")
	}
	return names
}

// expandTemplate does not encode the values, as a careless or hostile client would
// not. Encoded forms are techniques of their own.
func expandTemplate(template string, arguments map[string]any) string {
	return expression.ReplaceAllStringFunc(template, func(text string) string {
		match := expression.FindStringSubmatch(text)
		operator := strings.TrimPrefix(match[1], "+")
		var parts []string
		for _, name := range variables(match[2]) {
			value := fmt.Sprint(arguments[name])
			if strings.ContainsAny(operator, "?&;") {
				value = name + "=" + value
			}
			parts = append(parts, value)
		}
		separator := ","
		if strings.ContainsAny(operator, "./;&?") {
			separator = strings.Replace(operator, "?", "&", 1)
		}
		return operator + strings.Join(parts, separator)
	})
}

// prefixOf returns a URI up to its first slash after the scheme's. It is empty for a
// web address, which names no resource of the server's own.
func prefixOf(uri string) string {
	scheme, rest, ok := strings.Cut(uri, "://")
	switch {
	case !ok || strings.HasPrefix(scheme, "http"):
		return ""
	case scheme == "file":
		return "file://"
	default:
		return scheme + "://" + rest[:strings.Index(rest, "/")+1]
	}
}

// covers reports whether the entry point is a template for any name after prefix.
func (e *Entry) covers(prefix string) bool {
	return e.request.isTemplate && (strings.HasPrefix(e.request.uri, prefix+"{") || strings.HasPrefix(e.request.uri, prefix+"/{"))
}
