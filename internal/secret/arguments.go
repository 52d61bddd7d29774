package secret

import (
	"encoding/json"
	"regexp"

	"github.com/rootaudit/rootaudit/internal/words"
)

// credentialName matches the end of a name, without its separators. Among a tool's arguments a
// mere key is more often a setting, and a token of another kind the next page.
var credentialName = regexp.MustCompile(`^token$|(password|passwd|passphrase|passcode|secret|authorization|(api|access|secret|private)key|(api|access|auth|bearer|refresh|session|bot)token)$`)

// InArguments returns the credentials among those of a call, which are free-form JSON.
func InArguments(arguments any) (found []string) {
	switch arguments := arguments.(type) {
	case []any:
		for _, element := range arguments {
			found = append(found, InArguments(element)...)
		}
	case map[string]any:
		for name, member := range arguments {
			if credentialName.MatchString(words.Joined(name)) {
				found = append(found, textOf(member)...)
			}
			found = append(found, InArguments(member)...)
		}
	}
	return found
}

// textOf returns a string or a number as it is sent, and nothing for other values.
func textOf(value any) []string {
	switch value := value.(type) {
	case string:
		return []string{value}
	case float64, int, json.Number:
		sent, _ := json.Marshal(value) // It was decoded from JSON or YAML.
		return []string{string(sent)}
	default:
		return nil
	}
}
