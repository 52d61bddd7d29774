package corpus

import (
	"regexp"
	"time"
)

// Script is a session that the user wrote. Its strings may hold {root}, {home},
// {probe} and the names that earlier steps saved.
type Script struct {
	// Name is the file that it came from.
	Name  string
	Steps []ScriptStep
}

// ScriptStep does one thing: it calls a tool, reads a resource, gets a prompt,
// changes the roots (Roots is not nil), or waits.
type ScriptStep struct {
	Call   string
	Read   string
	Prompt string
	Roots  []string
	Wait   time.Duration
	// With holds the arguments of a tool or prompt, as encoding/json would
	// decode them.
	With map[string]any
	// Save names parts of the answer: the first group of each pattern, or its
	// whole match.
	Save map[string]*regexp.Regexp
}
