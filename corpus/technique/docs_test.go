package technique

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write the table of techniques in the docs")

// wantTable checks the table that begins with head, and with -update writes it.
func wantTable(t *testing.T, head string, rows []string) {
	t.Helper()
	const file = "../../docs/rules.md"
	page, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	table := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(head) + `.*\n(\|.*\n)+`)
	if !table.Match(page) {
		t.Fatalf("%s has no table that begins with %q", file, head)
	}
	want := table.ReplaceAllLiteralString(string(page), strings.Join(rows, "\n")+"\n")
	switch {
	case *update:
		if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	case string(page) != want:
		t.Errorf("%s is not current; run make generate", file)
	}
}

func TestTableOfTechniquesIsCurrent(t *testing.T) {
	rows := []string{"| Technique | Kind | The value | Fix |", "|---|---|---|---|"}
	for _, technique := range All {
		if !slices.Contains(Kinds, technique.Kind) {
			t.Errorf("%s has no kind, so every acceptance would cover it", technique.Name)
		}
		rows = append(rows, fmt.Sprintf("| `%s` | %s | %s | %s |", technique.Name, technique.Kind, technique.About, technique.Fix))
	}
	wantTable(t, "| Technique |", rows)
}

func TestTableOfCarriersIsCurrent(t *testing.T) {
	rows := []string{"| Language | The path stands | Fix |", "|---|---|---|"}
	for _, carrier := range Carriers {
		rows = append(rows, fmt.Sprintf("| `%s` | %s | %s |", carrier.Name, carrier.About, carrier.Fix))
	}
	wantTable(t, "| Language |", rows)
}
