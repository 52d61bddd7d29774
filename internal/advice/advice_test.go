package advice

import (
	"reflect"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/goccy/go-yaml"

	"github.com/rootaudit/rootaudit/internal/glob"
)

func TestEachRemedy(t *testing.T) {
	const head = "format: 1\nservers:\n  s:\n    command: [node, \"--flag\", \"{root}\"]\n"
	for remedy, want := range map[Remedy]string{
		Skip:        `    skip: [scan]`,
		WaitLonger:  "    timeout: 2m\n    # or skip: [scan]",
		StartInRoot: `    cwd: "{root}"`,
		GiveArguments: `    arguments:
      scan:
        options:
          mode: VALUE
        sources:
          - kind: VALUE
            path: VALUE
          - VALUE
    # or skip: [scan]`,
	} {
		a := Advice{
			Server: "s", Command: []string{"node", "--flag", "{root}"}, EntryPoint: "scan", Remedy: remedy,
			Slots: []string{"sources[0].path", "sources[0].kind", "sources[1]", "options.mode"},
		}
		if got := a.Settings(); got != head+want {
			t.Errorf("got\n%s\nwant\n%s", got, head+want)
		}
	}
}

func TestLongCommandHasALineForEachWord(t *testing.T) {
	long := strings.Repeat("/folder", 12)
	got := Advice{Server: "s", Command: []string{"node", long}, EntryPoint: "t"}.Settings()
	if want := "    command:\n      - node\n      - \"" + long + "\"\n    skip: [t]"; !strings.HasSuffix(got, want) {
		t.Errorf("got\n%s", got)
	}
}

// Whatever a server calls itself and its tools reads back as the same text.
func FuzzNamesStayText(f *testing.F) {
	for _, name := range []string{
		"a b", "a, b]", "? x", "<<", "x\ny: z", "\x1b[31m", "a\rb", "a\u2028b", "True", "1e3", ".inf", "a #b", `'"\`, "*{id}",
		"café", strings.Repeat("long ", 30),
	} {
		f.Add(name)
	}
	type server struct {
		Command, Skip []string
		Arguments     map[string]map[string]string
	}
	f.Fuzz(func(t *testing.T, name string) {
		if name == "" || !utf8.ValidString(name) {
			t.Skip("a recording holds no such name")
		}
		command := []string{name, name}
		for remedy, want := range map[Remedy]server{
			Skip:          {Command: command, Skip: []string{glob.Escape(name)}},
			GiveArguments: {Command: command, Arguments: map[string]map[string]string{name: {"path": placeholder}}},
		} {
			text := Advice{Server: name, Command: command, EntryPoint: name, Remedy: remedy, Slots: []string{"path"}}.Settings()
			var got struct{ Servers map[string]server }
			err := yaml.Unmarshal([]byte(text), &got)
			if err != nil || !reflect.DeepEqual(got.Servers, map[string]server{name: want}) {
				t.Errorf("%s\nreads as %+v (%v)", text, got, err)
			}
			if strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }) {
				t.Errorf("%q holds a character that cannot be copied", text)
			}
		}
	})
}
