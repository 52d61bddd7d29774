package driver

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/record"
)

// Answer is how a request ended.
type Answer struct {
	Status record.Status
	// Text is everything that the answer says, with binary parts decoded, or the
	// error, or why there was no answer.
	Text string
	// TimedOut is set when there was no answer in time.
	TimedOut bool
}

// failure matches the text of servers that report an error as a success.
var failure = regexp.MustCompile(`(?i)^\s*(❌|\{\s*"(error"\s*:\s*["{]|(success|ok)"\s*:\s*false)|` +
	`(\w+ )?error\b[^\n]{0,80}:|failed to |access denied|permission denied|fatal:|` +
	`unsupported (file|format|type|extension)|only [^\n]{1,60} (is|are) (supported|allowed))`)

func readAnswer(answered result) Answer {
	var fields map[string]any
	_ = json.Unmarshal(answered.short, &fields) // a result that is no object says nothing
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		switch key {
		case "structuredContent":
			text, _ := json.Marshal(fields[key]) // it was decoded from JSON
			parts = append(parts, string(answered.long.putBack(text)))
		case "_meta", "resultType":
		default:
			parts = answered.texts(parts, key, fields[key])
		}
	}
	answer := Answer{Status: record.StatusOK, Text: strings.Join(parts, "\n")}
	if fields["isError"] == true || failure.MatchString(answer.Text[:min(len(answer.Text), 200)]) {
		answer.Status = record.StatusError
	}
	return answer
}

func (r result) texts(parts []string, key string, value any) []string {
	switch value := value.(type) {
	case string:
		value = r.long.text(value)
		if key == "data" || key == "blob" {
			if decoded, err := base64.StdEncoding.DecodeString(value); err == nil {
				return append(parts, string(decoded))
			}
		}
		if key != "type" && key != "mimeType" && key != "role" {
			return append(parts, value)
		}
	case []any:
		for _, item := range value {
			parts = r.texts(parts, key, item)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			parts = r.texts(parts, key, value[key])
		}
	}
	return parts
}
