package redact

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A value shorter than this would match other text by chance.
const shortestSecret = 4

// Secrets holds the values that the user gave to a server. The zero value holds none.
type Secrets struct {
	replacer *strings.Replacer
}

// NewSecrets takes values, and the values of the NAME=value pairs in env, for
// secrets. Paths are not secrets, because they are the evidence of an audit.
func NewSecrets(values, env []string) Secrets {
	values = slices.Clone(values)
	for _, pair := range env {
		_, value, _ := strings.Cut(pair, "=")
		values = append(values, value)
	}
	// The longest goes first, so that a secret that begins with another is removed whole.
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var replacements []string
	for _, value := range values {
		if len(value) >= shortestSecret && !isPath(value) {
			replacements = append(replacements, value, placeholder)
		}
	}
	if len(replacements) == 0 {
		return Secrets{}
	}
	return Secrets{replacer: strings.NewReplacer(replacements...)}
}

// MayBeSecret reports whether a variable's value must stay out of a printed command.
// Only a path or a switch may stand there.
func MayBeSecret(value string) bool {
	return !isPath(value) && !slices.Contains([]string{"0", "1", "true", "false"}, value)
}

// Remove returns text with a placeholder for each secret.
func (s Secrets) Remove(text string) string {
	if s.replacer == nil {
		return text
	}
	return s.replacer.Replace(text)
}

// isPath reports whether value begins with {root}, {home} or a top folder of this
// machine. A leading slash is not enough, since a key in base64 may have one.
func isPath(value string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(value, "/"), "/")
	if top == "{root}" || top == "{home}" {
		return true
	}
	if !filepath.IsAbs(value) || top == "" {
		return false
	}
	info, err := os.Stat("/" + top)
	return err == nil && info.IsDir()
}
