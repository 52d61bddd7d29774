package report

import (
	"strings"

	"github.com/clipperhouse/displaywidth"
)

const ellipsis = "..."

// columns returns the width of plain text on a terminal.
func columns(s string) int { return displaywidth.String(s) }

// head returns the longest start of s that fits the width, and at least one
// character, so that a caller always gets on.
func head(s string, width int) string {
	end := 0
	for chars := displaywidth.StringGraphemes(s); chars.Next(); {
		if width -= chars.Width(); width < 0 && end > 0 {
			break
		}
		end += len(chars.Value())
	}
	return s[:end]
}

// tail returns the longest end of s that fits the width.
func tail(s string, width int) string {
	start, excess := 0, columns(s)-width
	for chars := displaywidth.StringGraphemes(s); excess > 0 && chars.Next(); {
		start += len(chars.Value())
		excess -= chars.Width()
	}
	return s[start:]
}

// shorten takes the middle out of plain text, because the end of a path or an
// error says the most.
func shorten(s string, width int) string {
	if columns(s) <= width {
		return s
	}
	room := width - len(ellipsis)
	return head(s, room/3) + ellipsis + tail(s, room-room/3)
}

// wrap breaks plain text into plain lines: between words, else after a slash,
// else anywhere.
func wrap(s string, width int) []string {
	var lines []string
	for {
		line := head(s, width)
		if len(line) == len(s) {
			return append(lines, line)
		}
		cut := breakPoint(s, len(line), width)
		lines = append(lines, strings.TrimRight(s[:cut], " "))
		if s = strings.TrimLeft(s[cut:], " "); s == "" {
			return lines
		}
		if strings.HasPrefix(s, "::") {
			s = `:\` + s[1:]
		}
	}
}

// breakPoint returns where to end a line of which limit bytes fit.
func breakPoint(s string, limit, width int) int {
	space := strings.LastIndexByte(s[:limit+1], ' ')
	// What stands between backticks is to be pasted, so it moves to the next line whole.
	if before := s[:max(space, 0)]; strings.Count(before, "`")%2 == 1 {
		if start := strings.LastIndex(before, " `"); start > 0 {
			return start
		}
	}
	if space > 0 {
		// A word that must be broken anyway may as well start on this line.
		next := s[space+1:]
		if fits := head(next, width+1); fits == next && columns(fits) <= width || strings.Contains(fits, " ") {
			return space
		}
	}
	if slash := strings.LastIndexByte(s[:limit], '/'); slash > space+1 {
		return slash + 1
	}
	if space > limit/2 {
		return space
	}
	return limit
}

// fill joins words with spaces into lines, and never breaks a word.
func fill(words []string, width int) []string {
	var lines []string
	for _, word := range words {
		if last := len(lines) - 1; last >= 0 && columns(lines[last])+1+columns(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
