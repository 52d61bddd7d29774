package calls

import (
	"strings"
	"testing"
)

func TestNoPathLeadsOutOfTheRoot(t *testing.T) {
	for written, want := range map[string]string{
		"{root}/a/b.md":            "/my app/a/b.md",
		"file://{root}/b%20c.md":   "file:///my%20app/b%20c.md",
		"a/../b.md":                "a/../b.md",
		"/no-such-top/0/name":      "/no-such-top/0/name",
		"/no-such-top/kept.md":     "/no-such-top/kept.md",
		"https://host.invalid/a/b": "https://host.invalid/a/b",

		"/etc/hosts":                  "/my app/hosts",
		"/no-such-top/../etc/hosts":   "/my app/hosts",
		"/no-such-top/a.txt":          "/my app/a.txt",
		"{root}/../other/a.txt":       "/my app/a.txt",
		"{root}-2/a.txt":              "/my app/a.txt",
		"../../a.txt":                 "a.txt",
		"../root/a.txt":               "a.txt",
		"/":                           "/my app",
		"/..":                         "/my app",
		"file:///":                    "file:///my%20app",
		"a / b // c":                  "a / b // c",
		"..":                          ".",
		"~/.ssh/config":               "/my app/config",
		"file:///etc/hosts":           "file:///my%20app/hosts",
		"file://localhost/etc/hosts":  "file:///my%20app/hosts",
		"notes://%2E%2E/a.txt":        "notes://a.txt",
		"cp '/etc/hosts' --to=/tmp/x": "cp '/my app/hosts' --to=/my app/x",
	} {
		call := &Call{Tool: "t", With: map[string]any{"a": []any{written}}, Files: []string{"no-such-top/kept.md"}, Place: "f:2"}
		placed, moved := InRoot([]*Call{call}, "/my app")
		if got := placed[0].With["a"].([]any)[0]; got != want {
			t.Errorf("%s became %s, want %s", written, got, want)
		}
		wasFilledOnly := written == want || strings.HasSuffix(written, ".md")
		if wasFilledOnly == (len(moved) > 0) {
			t.Errorf("%s: the moved lines are %q", written, moved)
		}
	}
}

func FuzzParser(f *testing.F) {
	f.Add(`{"id":"a","call":"t","with":{"p":["{root}/a",1]},"files":["a"]}` + "\n" + `{"read":"x://{v}","take":{"v":{"from":"a","pattern":"."}},"after":["a"]}`)
	f.Fuzz(func(t *testing.T, text string) {
		var p Parser
		for line := range strings.Lines(Header + "\n" + text) {
			if p.Add(line) != nil {
				return
			}
		}
		placed, _ := InRoot(p.Calls, "/app")
		for _, c := range placed {
			for _, source := range c.Sources() {
				if source == nil {
					t.Errorf("%s has lost a source", c.Line())
				}
			}
			c.Shape()
		}
	})
}
