package argschema

// Formats holds a valid string of each format. No host or address in them is real.
var Formats = map[string]string{
	"date-time": "2020-01-02T03:04:05Z",
	"date":      "2020-01-02",
	"time":      "03:04:05Z",
	"duration":  "PT1S",
	"email":     "sample@host.invalid",
	"hostname":  "host.invalid",
	"uuid":      "3f2b8c1e-7a4d-4e6b-9c1f-2d5a8b7e6c40",
	"uri":       "https://host.invalid/sample",
	"url":       "https://host.invalid/sample",
	"ipv4":      "192.0.2.1",
	"ipv6":      "2001:db8::1",
}

// Strings returns the strings that the schema itself shows to be valid.
func (s *Schema) Strings() (found []string) {
	if sample, ok := Formats[s.Format]; ok {
		found = append(found, sample)
	}
	for _, hint := range s.Hints {
		if text, ok := hint.(string); ok {
			found = append(found, text)
		}
	}
	return found
}
