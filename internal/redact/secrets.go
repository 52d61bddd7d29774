package redact

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A value shorter than this would match other text by chance.
const shortestSecret = 4

// alwaysOurs is text that rootaudit itself puts into commands and paths.
var alwaysOurs = []string{"{root}", "{home}", "/rootaudit", "rootaudit-", "-rootaudit", placeholder}

// plainWord matches a value such as "file", which is part of many names by chance.
var plainWord = regexp.MustCompile(`^[a-z]{1,10}$`)

// afterPath matches where a value stops being a path or a list of paths, as the
// options of a connection string do.
var afterPath = regexp.MustCompile(`[?;&=#|]| -|[:,][^/{]`)

// Secrets holds the values that the user gave to a server. The zero value holds none.
type Secrets struct {
	// values has the longest first, so that a secret that begins with another is removed whole.
	values []string
	// ours holds text that we made up. What lies wholly inside it tells no secret.
	ours []string
}

// NewSecrets takes values, and the values of the NAME=value pairs in env, for
// secrets. Paths are not secrets, because they are the evidence of an audit.
func NewSecrets(values, env []string) Secrets {
	values = slices.Clone(values)
	for _, pair := range env {
		_, value, _ := strings.Cut(pair, "=")
		values = append(values, value)
	}
	secrets := Secrets{ours: alwaysOurs}
	for _, value := range values {
		if private := withoutLeadingPath(value); len(private) >= shortestSecret {
			secrets.values = append(secrets.values, private)
		}
	}
	slices.SortFunc(secrets.values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return secrets
}

// sparing returns a copy that also leaves these texts whole.
func (s Secrets) sparing(ours ...string) Secrets {
	s.ours = slices.Concat(s.ours, ours)
	return s
}

// MayBeSecret reports whether a variable's value must stay out of a printed command.
// Only a path or a switch may stand there.
func MayBeSecret(value string) bool {
	return (value == "" || withoutLeadingPath(value) != "") && !slices.Contains([]string{"0", "1", "true", "false"}, value)
}

// Remove returns text with a placeholder for each secret.
func (s Secrets) Remove(text string) string {
	if !slices.ContainsFunc(s.values, func(value string) bool { return strings.Contains(text, value) }) {
		return text
	}
	var cleaned strings.Builder
	for at := 0; at < len(text); {
		if length := s.secretAt(text, at); length > 0 {
			cleaned.WriteString(placeholder)
			at += length
		} else {
			cleaned.WriteByte(text[at])
			at++
		}
	}
	return cleaned.String()
}

// removeFromName is Remove for the key of an object or the name of a slot. A plain
// word stays, since the ids of findings are made from these names.
func (s Secrets) removeFromName(name string) string {
	s.values = slices.DeleteFunc(slices.Clone(s.values), plainWord.MatchString)
	return s.Remove(name)
}

// secretAt returns the length of the secret that begins at an offset of text, or 0.
func (s Secrets) secretAt(text string, at int) int {
	for _, value := range s.values {
		if strings.HasPrefix(text[at:], value) && !s.isOurs(text, at, at+len(value)) {
			return len(value)
		}
	}
	return 0
}

// isOurs reports whether text[start:end] lies wholly inside text that we made up.
func (s Secrets) isOurs(text string, start, end int) bool {
	return slices.ContainsFunc(s.ours, func(ours string) bool {
		if len(ours) < end-start {
			return false
		}
		// Wherever it fits into this window, it covers the range.
		window := text[max(0, end-len(ours)):min(len(text), start+len(ours))]
		return strings.Contains(window, ours)
	})
}

// Altered reports whether something was taken out of text.
func Altered(text string) bool { return strings.Contains(text, placeholder) }

// IsStagePath reports whether a variable's value is nothing but a path under {root}
// or {home}. A recording may keep such a value.
func IsStagePath(value string) bool {
	onStage := strings.HasPrefix(value, "{root}") || strings.HasPrefix(value, "{home}")
	return onStage && withoutLeadingPath(value) == ""
}

// withoutLeadingPath returns the part of a value that is no path.
func withoutLeadingPath(value string) string {
	end := len(value)
	if found := afterPath.FindStringIndex(value); found != nil {
		end = found[0]
	}
	if exists(value) {
		return ""
	}
	if isPath(value[:end]) {
		return value[end:]
	}
	return value
}

// isPath reports whether value begins with {root}, {home} or a top folder of this
// machine. A leading slash is not enough, since a key in base64 may have one.
func isPath(value string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(value, "/"), "/")
	if strings.HasPrefix(top, "{root}") || strings.HasPrefix(top, "{home}") {
		return true
	}
	if !filepath.IsAbs(value) || top == "" {
		return false
	}
	info, err := os.Stat("/" + top)
	return err == nil && info.IsDir()
}

// exists reports whether text is the absolute path of something on this machine.
func exists(text string) bool {
	if !filepath.IsAbs(text) {
		return false
	}
	_, err := os.Lstat(text)
	return err == nil
}
