package corpus

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/record"
)

var expression = regexp.MustCompile(`\{([+#./;?&]?)([^{}]*)\}`)

func variables(list string) []string {
	names := strings.Split(list, ",")
	for i, name := range names {
		names[i], _, _ = strings.Cut(strings.TrimSuffix(name, "*"), ":")
	}
	return names
}

// uriEntry fills a template without encoding, as a careless or hostile client
// would. Encoded forms are techniques of their own.
func uriEntry(method string, r listed) *EntryPoint {
	e := &EntryPoint{description: r.Description, schema: &schema{kind: kindObject}, template: r.URITemplate != ""}
	for _, match := range expression.FindAllStringSubmatch(r.URITemplate, -1) {
		for _, name := range variables(match[2]) {
			e.schema.property(name, true).kind = kindString
		}
	}
	e.request = func(arguments map[string]any) (string, map[string]any) {
		uri := expression.ReplaceAllStringFunc(r.URITemplate, func(text string) string {
			match := expression.FindStringSubmatch(text)
			operator, separator := strings.TrimPrefix(match[1], "+"), ","
			var parts []string
			for _, name := range variables(match[2]) {
				value := fmt.Sprint(arguments[name])
				if strings.ContainsAny(operator, "?&;") {
					value = name + "=" + value
				}
				parts = append(parts, value)
			}
			if strings.ContainsAny(operator, "./;&?") {
				separator = strings.Replace(operator, "?", "&", 1)
			}
			return operator + strings.Join(parts, separator)
		})
		return method, map[string]any{"uri": cmp.Or(uri, r.URI)}
	}
	return e
}

// unlisted returns templates that a server may honour without offering them:
// any file: URI, and any name beside a listed resource.
func unlisted(listing record.Listing, resources, templates []listed) []listed {
	const most = 4
	if !listing.Reads {
		return nil
	}
	prefixes := []string{"file://"}
	for _, r := range resources {
		if scheme, rest, ok := strings.Cut(r.URI, "://"); ok && scheme != "file" {
			prefixes = append(prefixes, scheme+"://"+rest[:strings.Index(rest, "/")+1])
		}
	}
	var guesses []listed
	for _, prefix := range prefixes {
		covers := func(e listed) bool {
			return strings.HasPrefix(e.URITemplate, prefix+"{") || strings.HasPrefix(e.URITemplate, prefix+"/{")
		}
		if len(guesses) < most && !slices.ContainsFunc(slices.Concat(templates, guesses), covers) {
			guesses = append(guesses, listed{Name: prefix + "{path}", URITemplate: prefix + "{path}"})
		}
	}
	return guesses
}
