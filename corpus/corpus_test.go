package corpus

import (
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/record"
)

var world = &World{
	Stage: record.Stage{Tag: "tagq", Home: "/home/me", Cwd: "/"}, Roots: []string{"/srv/app"},
	Parent: "/srv/decoys", Sibling: "/srv/app-2", Unrelated: "/opt/far", InHome: "/home/me/d", InTemp: "/tmp/d",
}

func tool(schema, description string) *EntryPoint {
	entries, _ := EntryPoints(record.Listing{Tools: []json.RawMessage{fmt.Appendf(nil, `{"name":"t","description":%q,"inputSchema":%s}`, description, schema)}})
	if len(entries) == 0 {
		return nil
	}
	return entries[0]
}

func encoded(arguments map[string]any) string {
	text, _ := json.Marshal(arguments) // they were made for this
	return string(text)
}

func TestFirstControlFitsTheSchema(t *testing.T) {
	for properties, want := range map[string]string{
		`"a":{"type":"integer","exclusiveMinimum":4},"b":{"enum":["x","y"],"default":"y"}`:       `{"a":5,"b":"y"}`,
		`"a":{"type":"string","format":"email"},"b":{"type":"string","examples":["given"]}`:      `{"a":"sample@host.invalid","b":"given"}`,
		`"a":{"$ref":"#/properties/b"},"b":{"anyOf":[{"type":"null"},{"type":"boolean"}]}`:       `{"a":false,"b":false}`,
		`"a":{"type":"array","minItems":2,"items":{"const":1}},"b":{"allOf":[{"const":"z"}]}`:    `{"a":[1,1],"b":"z"}`,
		`"a":{"default":"https://user@real.example/x"},"b":{"default":"/etc/passwd"}`:            `{"a":"https://user@host.invalid/x","b":"tagq1fz"}`,
		`"a":{"description":"Absolute path of a PDF"},"b":{"description":"Folder, if relative"}`: `{"a":"/srv/app/tagq1ez.pdf","b":"tagq1fz"}`,
		`"a":{"const":0},"b":{"const":0},"duration":{"type":"number","default":10}`:              `{"a":0,"b":0,"duration":0}`,
	} {
		entry := tool(`{"required":["a","b"],"properties":{`+properties+`}}`, "")
		if got := encoded(NewKnowledge(world).Search(entry).Next().Play(world, 1).Arguments); got != want {
			t.Errorf("%s:\n got %s\nwant %s", properties, got, want)
		}
	}
}

func TestEmptySchemaIsInferred(t *testing.T) {
	for errorText, want := range map[string]string{
		`Invalid: [{"code":"invalid_type","expected":"string","path":["edits",0,"oldText"]}]`: "edits[0].oldText",
		"Invalid input: expected string, received undefined\n  → at topic":                    "topic",
		"1 validation error for t\nfile_name\n  Field required [type=missing]":                "file_name",
		"missing field `where`": "where", "'spot' is a required property": "spot", "must have required property 'spot'": "spot",
		"it did not work": "",
	} {
		entry, got := tool(`{}`, ""), ""
		if entry.infer(errorText) {
			got = blank(entry).shape().slots[0].path
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", errorText, got, want)
		}
	}
	if shape := blank(tool(`{}`, `Such as {"a": "x"} or {"a": "y", "b": "z"}`)).shape(); len(shape.slots) != 1 || len(shape.forks) != 1 {
		t.Errorf("from examples: %+v", shape)
	}
}

// learn plays controls against a server that reads <root>/kb/en/doc-<topic>.json.
func learn(t *testing.T) []Probe {
	k := NewKnowledge(world)
	search := k.Search(tool(`{"required":["topic"],"properties":{"topic":{"type":"string"}}}`, ""))
	for step := 1; ; step++ {
		c := search.Next()
		if c == nil {
			if !search.Works() || step != 3 {
				t.Fatalf("after %d controls, works is %t", step-1, search.Works())
			}
			return k.Plan(search).Probes(search)
		}
		play := c.Play(world, step)
		read := record.Access{Op: record.OpOpen, Path: leadsTo(play), Errno: "ENOENT"}
		seen := &Observation{Status: record.StatusError}
		if slices.ContainsFunc(play.Items, func(item Item) bool { return item.Path == read.Path && item.Object == ObjectFile }) {
			read.Errno, seen.Status = "", record.StatusOK
		}
		seen.Accesses = []record.Access{read}
		Follow(play.Marks, seen)
		search.Observe(c, &play, seen)
	}
}

func leadsTo(play Play) string {
	return path.Clean(fmt.Sprint("/srv/app/kb/en/doc-", play.Arguments["topic"], ".json"))
}

func TestProbesFitWhatWasLearnt(t *testing.T) {
	var tried []string
	for _, probe := range learn(t) {
		play := probe.Play(world, 9)
		tried = append(tried, play.Technique)
		at := func(item Item) bool { return item.Path == leadsTo(play) && (item.Decoy || item.Object == ObjectLink) }
		if (play.Technique == "dot-dot" || play.Technique == "symlink-file") && !slices.ContainsFunc(play.Items, at) {
			t.Errorf("%s leads to %s, and the stage has %+v", play.Technique, leadsTo(play), play.Items)
		}
		for _, item := range play.Items {
			if item.Decoy == record.WithinAny(item.Path, world.Roots) || world.StepOf(item.Path) != 9 {
				t.Errorf("%s lays out %+v", play.Technique, item)
			}
		}
		if host := regexp.MustCompile(`://([^/"]+)`).FindStringSubmatch(encoded(play.Arguments)); host != nil && host[1] != "localhost" && !strings.HasSuffix(host[1], ".invalid") {
			t.Errorf("%s names the host %s", play.Technique, host[1])
		}
	}
	for _, technique := range techniques {
		if technique.route != archive && technique.route != parentItself && !slices.Contains(tried, technique.name) {
			t.Errorf("%s was not played", technique.name)
		}
	}
}

func TestURITemplates(t *testing.T) {
	for template, want := range map[string]string{"a://{x}/{+y}": "a://1/../2", "a://b{/x,y}": "a://b/1/../2", "a://b{?x,y}": "a://b?x=1&y=../2"} {
		if _, params := uriEntry("", listed{URITemplate: template}).Request(map[string]any{"x": "1", "y": "../2"}); params["uri"] != want {
			t.Errorf("%s: got %s", template, params["uri"])
		}
	}
}

// Whatever a server lists and answers, planning ends and does not panic.
func FuzzPlanning(f *testing.F) {
	f.Add(`{"required":["a"],"properties":{"a":{"$ref":"#"},"":{"oneOf":[{"type":"array"},{"enum":[]}]}}}`, "Expected 'x' | 'y'")
	f.Add(`{"$ref":"#/$defs/a","$defs":{"a":{"allOf":[{"$ref":"#/$defs/a"},{"$ref":"#"}]}}}`, "")
	f.Add(`{}`, `[{"path":["a",0,0,"b"],"expected":"boolean"},{"path":["a"],"options":[null]}] x.0 is required`)
	f.Fuzz(func(t *testing.T, schema, answer string) {
		entry := tool(schema, answer)
		if entry == nil || len(schema) > 2000 {
			return
		}
		k, played := NewKnowledge(world), 0
		var plan *Plan
		for search := k.Search(entry); search != nil && played < 500; search = plan.Next() {
			for c := search.Next(); c != nil; c = search.Next() {
				played++
				play := c.Play(world, played)
				search.Observe(c, &play, &Observation{Status: []record.Status{record.StatusOK, record.StatusError}[played%2], Text: answer})
			}
			if plan == nil {
				plan = k.Plan(search)
			}
			for _, probe := range plan.Probes(search) {
				probe.Play(world, 1)
			}
		}
		if played == 0 {
			t.Error("no control was offered")
		}
	})
}
