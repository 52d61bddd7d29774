package secret

import (
	"encoding/json"
	"regexp"

	"github.com/rootaudit/rootaudit/internal/words"
)

// credentialName matches the end of a name, without its separators. Among a tool's arguments a
// mere key is more often a setting.
var credentialName = regexp.MustCompile(`(password|passwd|pwd|passphrase|passcode|secret|authorization|(api|access|secret|private)key|token)$`)

// pagingName matches a token that only says where a listing goes on.
var pagingName = regexp.MustCompile(`(page|paging|pagination|next|cursor|continuation|resume|sync|progress)token$`)

// InArguments returns the credentials among those of a call, which are free-form JSON.
func InArguments(arguments any) (found []string) {
	switch arguments := arguments.(type) {
	case []any:
		for _, element := range arguments {
			found = append(found, InArguments(element)...)
		}
	case map[string]any:
		for name, member := range arguments {
			if joined := words.Joined(name); credentialName.MatchString(joined) && !pagingName.MatchString(joined) {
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
