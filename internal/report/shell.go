package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ShellLine returns a plain line that a shell splits into these words. A word
// that is not plain itself is written as $'...'.
func ShellLine(words []string) string {
	return strings.Join(shellWords(words), " ")
}

func shellWords(words []string) []string {
	quoted := make([]string, len(words))
	for i, word := range words {
		assigns := i == 0 && strings.Contains(word, "=")
		switch {
		case Plain(word) != word:
			word = strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(word)
			quoted[i] = "$'" + rewrite(word, octal) + "'"
		case assigns || !isBareWord(word):
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		default:
			quoted[i] = word
		}
	}
	return quoted
}

// octal escapes by the byte, because shells disagree on where \x ends.
func octal(char string) string {
	var escaped string
	for _, b := range []byte(char) {
		escaped += fmt.Sprintf(`\%03o`, b)
	}
	return escaped
}

func isBareWord(word string) bool {
	// Braces without a comma are not expanded, so placeholders stay readable.
	word = strings.ReplaceAll(strings.ReplaceAll(word, "{root}", "/"), "{home}", "/")
	return word != "" && word[0] != '=' && !strings.ContainsFunc(word, func(r rune) bool {
		return !isWordChar(r) && !strings.ContainsRune("@%+=:,./-", r)
	})
}

func isWordChar(r rune) bool {
	return r == '_' || r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r))
}
