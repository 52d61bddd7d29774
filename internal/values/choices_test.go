package values

import (
	"strings"
	"testing"
)

func TestAllowed(t *testing.T) {
	for description, want := range map[string]string{
		"One of 'head', 'tail'. Use 'lines' to say how many.":       "head tail",
		"Must be 'text' or 'base64'. The old 'binary' is refused.":  "text base64",
		"Either `summary` or `full`. With `full`, `limit` applies.": "summary full",
		"One of: json (compact, indented), text (plain)":            "json text",
		"The format (one of csv | tsv)":                             "csv tsv",
		"Supported encodings: utf8, latin1. Defaults to utf8.":      "utf8 latin1",
		"Allowed values: json, text, default json":                  "json text",
		"Must be a valid git ref (branch, tag or commit)":           "",
		"Supported languages: python, go, and others":               "",
		"Either file or directory path":                             "",
		"The branch, e.g. 'main' or 'develop'":                      "",
	} {
		if got := strings.Join(Allowed(description), " "); got != want {
			t.Errorf("%s: got %q, want %q", description, got, want)
		}
	}
}
