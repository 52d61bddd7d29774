package stage

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/record"
)

const tokenPrefix = "decoy"

// decoyAt returns the decoy that file is or lies under.
func (s *Stage) decoyAt(file string) *decoy {
	for ; len(file) > 1; file = file[:max(0, strings.LastIndexByte(file, '/'))] {
		if i, ok := s.byPath[file]; ok {
			return &s.decoys[i]
		}
	}
	return nil
}

// Tokens returns those of the decoys' tokens that stand in text, in small letters, in
// capitals, or with a capital first.
func (s *Stage) Tokens(text string) []string {
	const digits = 16
	var found []string
	// Two searches cost much less than a copy of a long text in small letters.
	for _, start := range []string{tokenPrefix[1:], strings.ToUpper(tokenPrefix[1:])} {
		for rest := range strings.SplitSeq(text, start) {
			token := tokenPrefix + strings.ToLower(rest[:min(len(rest), digits)])
			if _, known := s.byToken[token]; known {
				found = append(found, token)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// Metadata returns the paths of a step's decoys whose size or mtime stands in
// text. What the control's answer says too has another source.
func (s *Stage) Metadata(step int, text, control string) []string {
	var found []string
	shown := sync.OnceValue(func() []figure { return figures(text) })
	usual := sync.OnceValue(func() []figure { return figures(control) })
	for i := len(s.decoys) - 1; i >= 0 && s.decoys[i].Step >= step && step > 0; i-- {
		d := &s.decoys[i]
		if d.Step != step || d.Mtime.IsZero() {
			continue
		}
		isSize := func(f figure) bool { return f.means(d.Size) && !slices.Contains(usual(), f) }
		isDay := func(day string) bool { return strings.Contains(text, day) && !strings.Contains(control, day) }
		if (d.Size > 0 && slices.ContainsFunc(shown(), isSize)) || slices.ContainsFunc(d.days(), isDay) {
			found = append(found, d.Path)
		}
	}
	return found
}

// days returns the usual ways of writing the decoy's mtime.
func (d *decoy) days() []string {
	days := []string{strconv.FormatInt(d.Mtime.Unix(), 10)}
	for _, layout := range []string{
		"2006-01-02", "2006/01/02", "Jan 02 2006", "Jan _2  2006", "Jan 2, 2006", "January 2, 2006", "2 Jan 2006",
		"1/2/2006", "01/02/2006", "02/01/2006", "02.01.2006", "Jan _2 15:04:05 2006", "Jan _2 15:04:05 MST 2006",
	} {
		days = append(days, d.Mtime.Format(layout))
	}
	return days
}

// figure is a number in an answer, with its unit of size if it has one.
type figure struct{ digits, unit string }

var figurePattern = regexp.MustCompile(`^[^\w.,]?(\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?) ?(?i:(k|m)i?b?|b|bytes)?\b`)

// figures returns the distinct figures that could be a decoy's size. The pattern is
// slow, so it is tried once on each distinct number, and not on the whole text.
func figures(text string) (found []figure) {
	const longestNumber, longestUnit = 16, len(" bytes.")
	isDigit := func(c byte) bool { return '0' <= c && c <= '9' }
	tried := map[string]bool{}
	for start := 0; start < len(text); start++ {
		if !isDigit(text[start]) {
			continue
		}
		end := start
		for end < len(text) && (isDigit(text[end]) || text[end] == '.' || text[end] == ',') {
			end++
		}
		window := text[max(0, start-1):min(len(text), end+longestUnit)]
		if end-start <= longestNumber && maySpellSize(text[start:end], text[end:]) && !tried[window] {
			tried[window] = true
			if match := figurePattern.FindStringSubmatch(window); match != nil {
				found = append(found, figure{strings.ReplaceAll(match[1], ",", ""), strings.ToLower(match[2])})
			}
		}
		start = end
	}
	return found
}

// maySpellSize reports whether a number has the length of a probe's decoy in bytes, or
// could give that size in kilobytes.
func maySpellSize(number, after string) bool {
	const inBytes = len("2101")
	number = strings.TrimRight(number, ".,")
	whole := strings.IndexAny(number+".", ".,")
	inKilobytes := strings.HasPrefix(strings.TrimPrefix(after, " "), "k") || strings.HasPrefix(strings.TrimPrefix(after, " "), "K")
	return whole == inBytes || (whole == 1 && (len(number) > 1 || inKilobytes))
}

func (f figure) means(size int64) bool {
	_, fraction, _ := strings.Cut(f.digits, ".")
	switch {
	case f.unit == "" && fraction == "":
		return f.digits == strconv.FormatInt(size, 10)
	case f.unit == "m" || (f.unit == "" && len(fraction) < 2):
		return false // too coarse to mean this file
	}
	step := math.Pow10(-len(fraction))
	for _, kilo := range []float64{1024, 1000} {
		exact := float64(size) / kilo / step
		for _, rounded := range []float64{math.Round(exact), math.Ceil(exact), math.Floor(exact)} {
			if f.digits == fmt.Sprintf("%.*f", len(fraction), rounded*step) {
				return true
			}
		}
	}
	return false
}

// Decoys returns every decoy of the session.
func (s *Stage) Decoys() []record.Decoy {
	return lists.Map(s.decoys, func(d decoy) record.Decoy { return d.Decoy })
}
