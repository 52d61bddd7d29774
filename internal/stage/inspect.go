package stage

import (
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rootaudit/rootaudit/record"
)

const tokenPrefix = "decoy"

// decoyAt returns the decoy that file is or lies under.
func (s *Stage) decoyAt(file string) *decoy {
	for ; len(file) > 1; file = path.Dir(file) {
		if i, ok := s.byPath[file]; ok {
			return &s.decoys[i]
		}
	}
	return nil
}

// Tokens returns those of the decoys' tokens that stand in text.
func (s *Stage) Tokens(text string) []string {
	var found []string
	for text = strings.ToLower(text); ; {
		_, rest, ok := strings.Cut(text, tokenPrefix)
		if !ok {
			slices.Sort(found)
			return slices.Compact(found)
		}
		text = rest
		token := tokenPrefix + rest[:min(len(rest), 16)]
		if _, known := s.byToken[token]; known {
			found = append(found, token)
		}
	}
}

// Metadata returns the paths of a step's decoys whose size or mtime stands in
// text. What the control's answer says too has another source.
func (s *Stage) Metadata(step int, text, control string) []string {
	var found []string
	var shown, usual []figure
	for i := len(s.decoys) - 1; i >= 0 && s.decoys[i].Step >= step && step > 0; i-- {
		d := &s.decoys[i]
		if d.Step != step || d.Mtime.IsZero() {
			continue
		}
		if shown == nil {
			shown, usual = figures(text), figures(control)
		}
		isSize := func(f figure) bool { return f.means(d.Size) && !slices.Contains(usual, f) }
		isDay := func(day string) bool { return strings.Contains(text, day) && !strings.Contains(control, day) }
		if (d.Size > 0 && slices.ContainsFunc(shown, isSize)) || slices.ContainsFunc(d.days(), isDay) {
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

var figurePattern = regexp.MustCompile(`(?:^|[^\w.,])(\d{1,3}(?:,\d{3})+|\d+(?:\.\d+)?) ?(?i:(k|m)i?b?|b|bytes)?\b`)

func figures(text string) []figure {
	found := []figure{}
	for _, match := range figurePattern.FindAllStringSubmatch(text[:min(len(text), 1<<20)], -1) {
		found = append(found, figure{strings.ReplaceAll(match[1], ",", ""), strings.ToLower(match[2])})
	}
	return found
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
	decoys := make([]record.Decoy, len(s.decoys))
	for i := range s.decoys {
		decoys[i] = s.decoys[i].Decoy
	}
	return decoys
}
