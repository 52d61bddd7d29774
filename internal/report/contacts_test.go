package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

func TestContactsTakeFewLines(t *testing.T) {
	table := func(many int, name string, o Options) string {
		s := result.Server{Name: "s"}
		for tool := range 4 {
			var names []string
			for i := range many {
				names = append(names, fmt.Sprint(name, tool, "-", i))
			}
			contacts := result.Contacts{Programs: names, Connections: names, Lookups: names}
			s.EntryPoints = append(s.EntryPoints, result.EntryPoint{Kind: record.KindTool, Name: fmt.Sprint("tool", tool), Contacts: contacts})
		}
		var text strings.Builder
		if err := Render(&text, Table, &result.Result{Servers: []result.Server{s}}, o); err != nil {
			t.Fatal(err)
		}
		return text.String()
	}
	bare := strings.Count(table(0, "", Options{}), "\n")
	for _, name := range []string{"x", strings.Repeat("long\n", 50)} {
		if got := table(30, name, Options{}); strings.Count(got, "\n") > bare+6 || !strings.Contains(got, "(tool0)") {
			t.Errorf("got\n%s", got)
		}
	}
	if got := table(30, "x", Options{Verbose: true}); !strings.Contains(got, "x3-29") {
		t.Errorf("--verbose leaves some out:\n%s", got)
	}
}
