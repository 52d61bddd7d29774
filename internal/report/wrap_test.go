package report

import (
	"slices"
	"strings"
	"testing"
)

func TestWrapKeepsWhatIsPastedOnOneLine(t *testing.T) {
	const pasted = "`sudo env \"PATH=$PATH\"`"
	for width := len(pasted); width < 70; width++ {
		lines := wrap("to keep yours, pass `--x y` or write "+pasted+" in place of sudo", width)
		if !slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, pasted) }) {
			t.Errorf("at width %d: %q", width, lines)
		}
	}
}
