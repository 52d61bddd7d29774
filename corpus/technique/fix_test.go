package technique

import (
	"strings"
	"testing"
)

func TestEveryTechniqueHasAFix(t *testing.T) {
	for _, technique := range All {
		if technique.Fix == "" {
			t.Errorf("%s has no fix", technique.Name)
		}
		if got := FixFor([]string{technique.Name}).Fix; got != technique.Fix {
			t.Errorf("%s alone gets the fix %q, and not its own", technique.Name, got)
		}
	}
}

func TestABasicFaultDecidesTheFix(t *testing.T) {
	for names, want := range map[string]string{
		"backslash repeated":           "repeated",
		"pattern-link walk":            Walk,
		"hard-link symlink-file":       "symlink-file",
		"tilde command-link hard-link": "",
	} {
		if got := FixFor(strings.Fields(names)).Name; got != want {
			t.Errorf("%s: got the fix of %q, want that of %q", names, got, want)
		}
	}
}
