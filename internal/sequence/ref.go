package sequence

import (
	"fmt"
	"regexp"
	"strings"
)

// Ref takes a value from the answer to an earlier step of the same Sequence.
type Ref struct {
	// Placeholder stands for the value in the step's Params.
	Placeholder string `json:"placeholder"`
	// Back counts the steps from the one that gave the answer to this one.
	Back int `json:"back"`
	// Pattern is a regular expression. The value is its first group, or else its
	// whole match.
	Pattern string `json:"pattern,omitempty"`
}

// Resolve returns the step's Params with its Refs filled in, and the values that
// they stood for. answers holds the text of the answer to each step before it.
func (s *Step) Resolve(answers []string) (params map[string]any, taken []string, err error) {
	if len(s.Refs) == 0 {
		return s.Params, nil, nil
	}
	var pairs []string
	for _, ref := range s.Refs {
		from := len(answers) - ref.Back
		if ref.Back < 1 || from < 0 {
			return nil, nil, fmt.Errorf("%s refers to no earlier step", ref.Placeholder)
		}
		value, err := ref.find(answers[from])
		if err != nil {
			return nil, nil, fmt.Errorf("step %d: %w", from+1, err)
		}
		pairs = append(pairs, ref.Placeholder, value)
		taken = append(taken, value)
	}
	return MapStrings(s.Params, strings.NewReplacer(pairs...).Replace), taken, nil
}

func (r Ref) find(answer string) (string, error) {
	pattern, err := regexp.Compile(r.Pattern)
	if err != nil {
		return "", err
	}
	match := pattern.FindStringSubmatch(answer)
	if match == nil {
		return "", fmt.Errorf("nothing in the answer matches the pattern for %s", r.Placeholder)
	}
	return match[min(1, len(match)-1)], nil
}
