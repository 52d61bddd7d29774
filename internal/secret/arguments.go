package secret

import (
	"regexp"

	"github.com/rootaudit/rootaudit/internal/words"
)

// credentialName matches the end of a name, without its separators. A mere key or token is not
// enough here: among a tool's arguments that is more often a setting or the next page.
var credentialName = regexp.MustCompile(`(password|passwd|passphrase|passcode|secret|authorization|(api|access|secret|private)key|(api|access|auth|bearer|refresh)token)$`)

// InArguments returns the credentials among those of a call, which are free-form JSON.
func InArguments(arguments any) (found []string) {
	switch arguments := arguments.(type) {
	case []any:
		for _, element := range arguments {
			found = append(found, InArguments(element)...)
		}
	case map[string]any:
		for name, member := range arguments {
			if text, isText := member.(string); isText && credentialName.MatchString(words.Joined(name)) {
				found = append(found, text)
			}
			found = append(found, InArguments(member)...)
		}
	}
	return found
}
