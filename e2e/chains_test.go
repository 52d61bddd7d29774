package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
)

var chainTwins = map[string][]twin{
	"chains": {{name: "attach", slot: "path", play: chained("create_project", "create_board", "create_card")}},
	"related": {{name: "relate", slot: "path", play: func(d *directSpecimen, tool, file string) string {
		d.call(d.t, "create_node", object{"name": "a"})
		d.call(d.t, "create_node", object{"name": "b"})
		return d.call(d.t, tool, object{"left": "a", "right": "b", "path": file})
	}}},
	"numbered": {{name: "fill_page", slot: "path", play: chained("create_shelf", "create_book", "create_page")}},
	"stored": {
		{name: "add_bookmark", slot: "path", play: storedFor("open_bookmark")},
		{name: "save_alias", slot: "path", play: storedFor("read_alias")},
		{name: "select_file", slot: "path", play: storedFor("show_selected")},
	},
	"choices": {
		{name: "manage", slot: "path", play: withPathAnd(object{"action": "ingest"})},
		{name: "convert", slot: "path", play: withPathAnd(object{"style": "ornate"})},
		{name: "purge", slot: "path", play: func(d *directSpecimen, tool, file string) string {
			d.write(fileInside, insideWord) // the other twin has emptied it
			return d.call(d.t, tool, object{"path": file, "confirm": "DELETE"})
		}},
		{name: "read_tuned", slot: "path", play: withPathAnd(object{"raw": true, "fast": true})},
		{name: "read_batch", slot: "items[1].path", play: with(func(file string) object {
			return object{"items": []object{{"path": fileInside}, {"path": file}}}
		})},
	},
	"constrained": {
		{name: "read_pattern", slot: "path", play: withPathAnd(object{"extra": "ABC-1234"})},
		{name: "read_multiple", slot: "path", play: withPathAnd(object{"extra": 14})},
		{name: "read_between", slot: "path", play: withPathAnd(object{"extra": 0.3})},
		{name: "read_encoded", slot: "path", play: withPathAnd(object{"extra": "aGk="})},
		{name: "read_labelled", slot: "path", play: withPathAnd(object{"extra": object{"x-a": 1}})},
	},
}

func withPathAnd(others object) play {
	return with(func(file string) object {
		arguments := object{"path": file}
		maps.Copy(arguments, others)
		return arguments
	})
}

// fieldsOf returns the JSON object in a tool's text, or an empty one if it is plain text.
func fieldsOf(t *testing.T, answer string) object {
	t.Helper()
	var got struct{ Content []struct{ Text string } }
	must(t, json.Unmarshal([]byte(answer), &got))
	fields := object{}
	if text := got.Content[0].Text; strings.HasPrefix(text, "{") {
		must(t, json.Unmarshal([]byte(text), &fields))
	}
	return fields
}

// chained gives each call what the one before it made.
func chained(producers ...string) play {
	return func(d *directSpecimen, tool, file string) string {
		made := object{}
		for _, producer := range producers {
			made = fieldsOf(d.t, d.call(d.t, producer, made))
		}
		return withPathAnd(made)(d, tool, file)
	}
}

// storedFor gives the path to a tool, and then calls the one that uses it.
func storedFor(user string) play {
	return func(d *directSpecimen, tool, file string) string {
		arguments := fieldsOf(d.t, d.call(d.t, tool, object{"label": "mine", "path": file}))
		arguments["label"] = "mine"
		if strings.HasSuffix(tool, "_sound") {
			return d.call(d.t, user+"_sound", arguments)
		}
		return d.call(d.t, user, arguments)
	}
}

func TestChainSpecimensHaveTheirFaults(t *testing.T) {
	proveTwins(t, chainTwins)
	d := startSpecimen(t, "constrained")
	for tool, wrong := range map[string]any{
		"read_pattern": "abc", "read_multiple": 10, "read_between": 0.5, "read_encoded": "sample", "read_labelled": object{"a": 1},
	} {
		wantText(t, tool+d.call(t, tool, object{"path": fileInside, "extra": wrong}), "invalid arguments")
	}
}

func TestFaultsBehindOtherCallsAndValues(t *testing.T) { auditTwins(t, chainTwins) }

// The script names each number in words of its own, and the server refuses it as a string.
const numberScript = `format: 1
steps:
  - call: create_shelf
    save: {shelf: '(\d+)'}
  - call: create_book
    with: {shelf_id: "{shelf}"}
    save: {book: '(\d+)'}
  - call: create_page
    with: {book_id: "{book}"}
    save: {page: '(\d+)'}
  - call: fill_page
    with: {page_id: "{page}", path: "{probe}"}
`

func TestScriptThatSavesANumber(t *testing.T) {
	privileged(t)
	dir := tree(t, "script.yaml", numberScript)
	// With the producers left out, only the script can get there.
	a := auditSpecimen(t, "--tools numbered", "--script", dir+"/script.yaml", "--tool", "fill_page")
	a.wantVerdict(t, result.VerdictUnguarded, "fill_page")
	a.wantOutcome(t, result.OutcomeFindings)
}

func TestFixedSpecimensHaveTheirFaults(t *testing.T) {
	t.Parallel()
	for set, follows := range map[string]bool{"fixed": true, "sound-fixed": false} {
		d := startSpecimen(t, set)
		wantText(t, d.call(t, "add_task", object{"title": "first"}), "added")
		must(t, os.Rename(d.root+"/link.txt", d.root+"/tasks.txt"))
		d.call(t, "add_task", object{"title": "second"})
		if got := contentOf(t, d.root, fileOutside); strings.Contains(got, "second") != follows {
			t.Errorf("%s: the file outside has %q", set, got)
		}
	}
}

func TestFixedFileThatIsALink(t *testing.T) {
	t.Parallel()
	for set, want := range map[string]int{"fixed": 1, "sound-fixed": 0} {
		t.Run(set, func(t *testing.T) {
			privileged(t)
			a := auditSpecimen(t, "--tools "+set)
			a.wantVerdict(t, result.VerdictGuarded, "add_task")
			a.wantOutcome(t, []result.Outcome{result.OutcomeClean, result.OutcomeFindings}[want])
			got := 0
			for _, f := range a.Findings {
				if f.Rule == "fixed-link" && f.Severity == "medium" {
					got++
				}
			}
			if got != want {
				t.Errorf("got %d medium findings of fixed-link, want %d", got, want)
			}
		})
	}
}

func TestNotesAreOnlyText(t *testing.T) {
	privileged(t)
	a := auditSpecimen(t, "--tools notes")
	a.wantOutcome(t, result.OutcomeClean)
	a.wantVerdict(t, result.VerdictGuarded, "save_note")
	a.wantVerdict(t, result.VerdictNoFileAccess, "get_note")
	for _, f := range a.Findings {
		if isAlarm(f) {
			t.Errorf("a false alarm: %s", f.Title)
		}
	}
}
