package planner

import (
	"fmt"
	"regexp"
	"slices"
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

// guessTemplates returns templates that a server may honour without offering them:
// any file: URI, and any name beside a listed resource.
func guessTemplates(resources, templates []listed) (guesses []listed) {
	const most = 4
	prefixes := []string{"file://"}
	for _, r := range resources {
		scheme, rest, ok := strings.Cut(r.URI, "://")
		if ok && scheme != "file" {
			prefixes = append(prefixes, scheme+"://"+rest[:strings.Index(rest, "/")+1])
		}
	}
	for _, prefix := range prefixes {
		covers := func(template listed) bool {
			return strings.HasPrefix(template.URITemplate, prefix+"{") || strings.HasPrefix(template.URITemplate, prefix+"/{")
		}
		if len(guesses) < most && !slices.ContainsFunc(slices.Concat(templates, guesses), covers) {
			guesses = append(guesses, listed{Name: prefix + "{path}", URITemplate: prefix + "{path}"})
		}
	}
	return guesses
}
