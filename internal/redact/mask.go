package redact

import (
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A run of this many bytes of a secret or a private file is taken out. So a secret
// is found even if the server has cut it short, or split it over lines.
const shortestRun = 8

// matcher returns how many private bytes begin at an offset of text, or 0.
type matcher func(text string, at int) int

// mask returns text with a placeholder for all that the matchers find, whether it
// stands there plainly or escaped. Finds that overlap or touch share one placeholder.
func mask(text string, matchers ...matcher) string {
	var private []bool
	for _, view := range viewsOf(text) {
		for at := range len(view.text) {
			for _, match := range matchers {
				length := match(view.text, at)
				if length > 0 && private == nil {
					private = make([]bool, len(text))
				}
				for i := view.origin(at); i < view.origin(at+length); i++ {
					private[i] = true
				}
			}
		}
	}
	if private == nil {
		return text
	}
	var kept strings.Builder
	for i := range len(text) {
		switch {
		case !private[i]:
			kept.WriteByte(text[i])
		case i == 0 || !private[i-1]:
			kept.WriteString(placeholder)
		}
	}
	// A run may begin or end in the middle of a character.
	return strings.ToValidUTF8(kept.String(), "")
}

// view is one reading of a text.
type view struct {
	text string
	// offsets holds where each byte, and the end, stands in the original. It is nil
	// for the original itself.
	offsets []int
}

func (v view) origin(at int) int {
	if v.offsets == nil {
		return at
	}
	return v.offsets[at]
}

// viewsOf returns text as it is and, if that differs, with its escapes undone.
func viewsOf(text string) []view {
	views := []view{{text: text}}
	if !strings.ContainsAny(text, "%\\\n") {
		return views
	}
	var plain []byte
	var offsets []int
	for at := 0; at < len(text); {
		meant, length := unescapeFirst(text[at:])
		plain = append(plain, meant...)
		for range len(meant) {
			offsets = append(offsets, at)
		}
		at += length
	}
	return append(views, view{text: string(plain), offsets: append(offsets, len(text))})
}

// unescapeFirst reads one byte or one escape: that of a URL, that of a string in JSON
// or Go, or a line break with the indentation that we give to a server's output.
func unescapeFirst(text string) (meant string, length int) {
	const indentedLine, percentEscape = "\n  ", len("%20")
	switch {
	case strings.HasPrefix(text, indentedLine):
		return "\n", len(indentedLine)
	case strings.HasPrefix(text, `\/`), strings.HasPrefix(text, `\'`):
		return text[1:2], 2
	case text[0] == '%' && len(text) >= percentEscape:
		if decoded, err := hex.DecodeString(text[1:percentEscape]); err == nil {
			return string(decoded), percentEscape
		}
	case text[0] == '\\':
		value, isRune, rest, err := strconv.UnquoteChar(text, '"')
		if err == nil && isRune {
			return string(utf8.AppendRune(nil, value)), len(text) - len(rest)
		}
		if err == nil {
			return string([]byte{byte(value)}), len(text) - len(rest)
		}
	}
	return text[:1], 1
}
