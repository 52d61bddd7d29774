package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/words"
)

// duration gives a time in at most three digits.
func duration(d time.Duration) string {
	value, unit := float64(d)/float64(time.Microsecond), "µs"
	for _, next := range []string{"ms", "s"} {
		if value >= 999.5 {
			value, unit = value/1000, next
		}
	}
	if value < 9.95 && d != 0 {
		return fmt.Sprintf("%.1f %s", value, unit)
	}
	return fmt.Sprintf("%.0f %s", value, unit)
}

// number groups digits in threes.
func number[N int | uint64](n N) string { return humanize.Comma(int64(n)) }

// count gives a number with a noun that is plural when it has to be.
func count[N int | uint64](n N, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "s"):
		noun += "es"
	default:
		noun += "s"
	}
	return number(n) + " " + noun
}

// join joins the parts that are not empty.
func join(separator string, parts ...string) string {
	return strings.Join(lists.Filter(parts, func(part string) bool { return part != "" }), separator)
}

// oneLine runs the lines of a message together.
func oneLine(s string) string {
	return strings.Join(strings.Fields(s), " ")
}

func firstLine(s string) string { return strings.TrimSpace(words.FirstLine(strings.TrimSpace(s))) }

// sentence makes a sentence of words of our own.
func sentence(s string) string {
	return strings.ToUpper(s[:1]) + s[1:] + "."
}
