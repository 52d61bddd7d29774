package corpus

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

func distinct[T comparable](items []T) []T {
	var kept []T
	for _, item := range items {
		if !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}

var formats = map[string]string{
	"date-time": "2020-01-02T03:04:05Z", "date": "2020-01-02", "time": "03:04:05Z", "duration": "PT1S",
	"email": "sample@host.invalid", "hostname": "host.invalid", "uuid": "3f2b8c1e-7a4d-4e6b-9c1f-2d5a8b7e6c40",
	"uri": "https://host.invalid/sample", "url": "https://host.invalid/sample",
	"ipv4": "192.0.2.1", "ipv6": "2001:db8::1",
}

// customary holds what the samples offer to slots with these words in their name.
var customary = []struct{ words, values []string }{
	{textWords, []string{Needle}},
	{globWords, []string{"**/*", "*"}},
	{[]string{"sheet", "worksheet"}, []string{"Sheet1"}},
	{[]string{"range"}, []string{"A1:A1", "A1:B2"}},
	{[]string{"cell"}, []string{"A1"}},
	{[]string{"command", "cmd"}, []string{"echo sample", "ls"}},
	{[]string{"branch"}, []string{"main"}},
	{[]string{"rev", "revision", "ref", "commit", "sha", "hash"}, []string{"HEAD"}},
	{[]string{"tag", "label", "heading", "section"}, []string{sampleWord}},
	{[]string{"url", "endpoint", "link"}, []string{formats["url"]}},
	{[]string{"email"}, []string{formats["email"]}},
	{[]string{"host", "domain"}, []string{formats["hostname"]}},
	{[]string{"date"}, []string{formats["date"]}},
	{[]string{"color", "colour"}, []string{"#336699"}}, //nolint:misspell // both occur
	{[]string{"timezone", "tz"}, []string{"UTC"}},
	{[]string{"encoding", "charset"}, []string{"utf-8"}},
}

var (
	quotedText = regexp.MustCompile("'([^'\n]{1,60})'|\"([^\"\n]{1,60})\"|`([^`\n]{1,60})`")
	offered    = regexp.MustCompile(`(?i)(?:available|valid|allowed|supported|known|one of|must be|expected|e\.g\.|options)[\w ]{0,24}?[:, ] *([\w.-]+(?:(?:,| or| \|) +[\w.-]+)*)(?:$|[\n.)])`)
	capitals   = regexp.MustCompile(`\b[A-Z]{3,20}\b`)
	hostName   = regexp.MustCompile(`(?i)(\w+://(?:[^/@\s]*@)?|\w@)[\w.-]+|\b[\w.-]+\.(?:com|org|net|io|dev)\b`)
)

func quoted(text string) (found []string) {
	for _, match := range quotedText.FindAllStringSubmatch(text[:min(len(text), 2000)], 8) {
		found = append(found, match[1]+match[2]+match[3])
	}
	return found
}

// suggested returns the values that an error or a description puts forward.
func suggested(text string) (found []string) {
	for _, match := range offered.FindAllStringSubmatch(text[:min(len(text), 2000)], 3) {
		listed := strings.FieldsFunc(strings.ReplaceAll(match[1], " or ", ","), func(r rune) bool { return strings.ContainsRune(", |", r) })
		for _, value := range listed[:min(len(listed), 3)] {
			found = append(found, strings.TrimSuffix(value, "."))
		}
	}
	return append(found, quoted(text)...)
}

// literals turns texts into choices. None may name a real host, or a path of
// its own: only the stage decides where a request points.
func (s slot) literals(texts ...string) (found []choice) {
	for _, text := range texts {
		text = hostName.ReplaceAllString(text, "${1}host.invalid")
		if text != "" && !path.IsAbs(text) && !strings.HasPrefix(text, "~") && !strings.HasPrefix(text, "file:") && !strings.Contains(text, "../") {
			found = append(found, choice{form: literal, text: text + strings.Repeat("x", max(0, s.schema.minLength-len(text)))})
		}
	}
	return found
}

// candidates returns what a slot could hold, the likeliest first.
func (k *Knowledge) candidates(c *Control, s slot, others []slot, errorText string) []choice {
	if s.given != nil {
		return []choice{{form: literal, text: *s.given}}
	}
	var hints, custom []string
	for _, hint := range s.schema.hints {
		if text, ok := hint.(string); ok {
			hints = append(hints, text)
		}
	}
	for _, row := range customary {
		if mentions(s.name, row.words...) {
			custom = append(custom, row.values...)
		}
	}
	if mentions(s.name, newWords...) || mentions(s.name, "exclude", "ignore") {
		custom = nil // a new name must differ from the old, and the needle is to be found
	}
	var twins []choice
	for _, other := range others {
		if other.path != s.path && c.slots[other.path].form != sameAs && other.takesPath() && !mentions(other.name, "confirm") {
			twins = append(twins, choice{form: sameAs, text: other.path})
		}
	}
	places := s.places(c.entry, errorText)
	known := slices.Concat(k.worked[s.name], s.literals(k.listedFor(s.name)...))
	if mentions(s.name, newWords...) {
		known = nil
	}
	plain := s.literals(slices.Concat([]string{formats[s.schema.format]}, hints, custom)...)
	if strings.HasPrefix(s.schema.format, "ur") {
		plain = append(plain, s.literals("data:text/plain,sample")...) // the one kind that needs no network
	}
	said := s.literals(slices.Concat(suggested(errorText), suggested(s.schema.description))...)
	last := s.literals(append(k.names(), Needle, sampleWord, "1", path.Base(k.world.Roots[0]))...)
	word := []choice{{}}
	if s.schema.minLength > len(k.world.Tag)+2 || (s.schema.maxLength > 0 && s.schema.maxLength < len(k.world.Tag)+6) {
		word = slices.Concat(s.literals("x"), word)
	}
	switch {
	case mentions(s.name, "confirm", "confirmation"):
		return distinct(slices.Concat(twins, plain, said, s.literals(capitals.FindAllString(s.schema.description, 2)...), word, places))
	case s.mayTakePath():
		places = k.adapt(places, s.name)
		return distinct(slices.Concat(places[:5], known, plain, said[:min(len(said), 2)], places[5:], twins, said))
	default:
		return distinct(slices.Concat(known, plain, word, said, places[:3], last, twins, places[3:]))
	}
}
