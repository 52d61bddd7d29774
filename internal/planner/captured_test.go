package planner

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/calls"
	"github.com/rootaudit/rootaudit/record"
)

func startingFrom(t *testing.T, lines ...string) *Planner {
	t.Helper()
	parser := calls.Parser{File: "calls"}
	for _, line := range append([]string{calls.Header}, lines...) {
		if err := parser.Add(line); err != nil {
			t.Fatal(err)
		}
	}
	p := New(world)
	placed, _ := calls.InRoot(parser.Calls, root)
	p.StartFrom(placed)
	return p
}

func (f *fake) drive(p *Planner) {
	p.AddListing(f.listing())
	run := p.Against(f)
	run.FindControls()
	run.DriveWaiting()
}

var errRefused = errors.New("no")

func TestCapturedCallIsFirstSentAsWritten(t *testing.T) {
	for schema, with := range map[string]string{
		`{}`: `{"a":[1,"x",{"b":null},[],true,"y"],"big":12345678901234567890,"empty":""}`,
		`{"required":["gone"],"properties":{"gone":{},"delay":{"type":"number"},"mode":{"enum":["a","b"]},"on":{"type":"boolean"}}}`: `{"delay":3,"mode":"b","on":true}`,
		`{"properties":{"op":{"anyOf":[{"properties":{"k":{"const":"a"}}},{"properties":{"k":{"const":"b"},"v":{}}}]}}}`:             `{"op":{"k":"b","v":{"x":1}}}`,
		`{"properties":{"files":{"type":"object","additionalProperties":{"type":"string"}},"mode":{"enum":["a"]}}}`:                  `{"files":{"a.md":"x","b.md":"y"},"mode":"new"}`,
	} {
		f := newFake(fakeTool{name: "t", schema: schema})
		p := startingFrom(t, `{"call":"t","with":`+with+`}`)
		e := p.AddListing(f.listing())[0]
		if got := encoded(p.search(1, p.capturedFor(e)[0].control).Next().Request(world).Arguments); got != with {
			t.Errorf("got  %s\nwant %s", got, with)
		}
	}
}

func TestCapturedURIsFindTheirTemplates(t *testing.T) {
	p := startingFrom(t, `{"read":"other://a/b"}`)
	p.AddListing(record.Listing{Templates: []json.RawMessage{
		[]byte(`{"name":"any","uriTemplate":"x://{+rest}"}`),
		[]byte(`{"name":"page","uriTemplate":"x://{book}/page/{n}{?lang,size}"}`),
	}})
	for uri, want := range map[string]string{"x://a/b": "any", "x://a/page/3": "page", "x://a/page/3?size=2": "page", "other://a/b": "other://a/{path}"} {
		e, arguments := p.resourceFor(uri)
		if e == nil || e.Name != want || e.request.params(arguments)["uri"] != uri {
			t.Errorf("%s: got %v with %v", uri, e, arguments)
		}
	}
}

// stateful has a faulty tool that works only after unlock, and a bystander.
func stateful() *fake {
	unlocked := false
	f := newFake(
		fakeTool{name: "status", schema: `{}`, handle: func(*tree, arguments) (string, error) { return "fine", nil }},
		fakeTool{name: "unlock", schema: needs("phrase"), handle: func(_ *tree, a arguments) (string, error) {
			unlocked = unlocked || a.text("phrase") == "sesame-7"
			return "", nil
		}},
		fakeTool{name: "show", schema: needs("path"), handle: func(files *tree, a arguments) (string, error) {
			if !unlocked {
				return "", errRefused
			}
			return files.read(inRoot(a.text("path")))
		}},
	)
	f.onRestart = func() { unlocked = false }
	return f
}

var statefulCalls = []string{
	`{"id":"u","call":"unlock","with":{"phrase":"sesame-7"}}`,
	`{"id":"s","call":"status"}`,
	`{"call":"show","with":{"path":"{root}/a.md"},"after":["u","s"]}`,
}

func TestProbesRepeatOnlyTheCallsThatAreNeeded(t *testing.T) {
	f := stateful()
	f.drive(startingFrom(t, statefulCalls...))
	if !slices.Contains(f.escaped["show"], "dot-dot") {
		t.Errorf("these got through: %q", f.escaped)
	}
	for _, s := range f.played {
		main := s.MainStep()
		if main.Role == record.RoleProbe && main.Entry.Name == "show" && (len(s.Steps) < 2 || s.Steps[0].Entry.Name != "unlock" || s.Main() != 1) {
			t.Fatalf("a probe is %s", s.Encode())
		}
	}
}

func TestSkippedToolIsNeverCalled(t *testing.T) {
	f := stateful()
	p := startingFrom(t, append(statefulCalls, `{"call":"status","with":{"x":"{x}"},"take":{"x":{"from":"u","pattern":"."}}}`, `{"call":"gone"}`)...)
	p.Admit = func(e *Entry) { e.Skipped = e.Name == "unlock" }
	f.drive(p)
	for _, s := range f.played {
		if strings.Contains(string(s.Encode()), "unlock") {
			t.Fatalf("it played %s", s.Encode())
		}
	}
	warnings := strings.Join(p.CapturedWarnings(), "\n")
	for _, want := range []string{"calls:4: the call of show did not succeed", "calls:5: the call of status was not played", "calls:6: the server does not list gone"} {
		if !strings.Contains(warnings, want) {
			t.Errorf("%q is missing from:\n%s", want, warnings)
		}
	}
}

func TestOneOddCallAmongThousandsIsProbed(t *testing.T) {
	audit := func(alike int) *fake {
		f := newFake(fakeTool{name: "show", schema: needs("path", "style"), handle: func(files *tree, a arguments) (string, error) {
			if a.text("style") == "rawest" {
				return files.read(inRoot(a.text("path")))
			}
			return files.readChecked(a.text("path"))
		}})
		var lines []string
		for i := range alike {
			lines = append(lines, fmt.Sprintf(`{"call":"show","with":{"path":"d%d/f%d.md","style":"plain"}}`, i, i))
		}
		f.drive(startingFrom(t, append(lines, `{"call":"show","with":{"path":"a.md","style":"rawest"}}`)...))
		return f
	}
	few, many := audit(1), audit(5000)
	if len(many.played) != len(few.played) || !slices.Contains(many.escaped["show"], "symlink-file") {
		t.Errorf("%d Sequences against %d, and these got through: %q", len(many.played), len(few.played), many.escaped)
	}
}

func TestEachPathInACapturedTextIsProbed(t *testing.T) {
	f := newFake(fakeTool{name: "do", schema: needs("order"), handle: func(files *tree, a arguments) (string, error) {
		parts := strings.Split(a.text("order"), "'")
		if len(parts) != 5 || parts[0] != "JOIN " {
			return "", errRefused
		}
		if _, err := files.readChecked(parts[1]); err != nil {
			return "", err
		}
		return files.read(inRoot(parts[3]))
	}})
	f.drive(startingFrom(t, `{"call":"do","with":{"order":"JOIN '{root}/a.csv' WITH 'b.csv'"},"files":["a.csv","b.csv"]}`))
	if !slices.Contains(f.escaped["do"], "absolute") {
		t.Errorf("these got through: %q", f.escaped)
	}
}

func TestCapturedNameThatNoMarkerCanReplaceIsAnObstacle(t *testing.T) {
	f := newFake(fakeTool{name: "show", schema: needs("path", "style"), handle: func(files *tree, a arguments) (string, error) {
		switch {
		case a.text("style") != "rawest":
			return files.readChecked(a.text("path"))
		case strings.ContainsAny(a.text("path"), "0123456789"):
			return "", errRefused
		default:
			return files.read(inRoot(a.text("path")))
		}
	}})
	p := startingFrom(t, `{"call":"show","with":{"path":"a.md","style":"rawest"}}`)
	f.drive(p)
	if obstacle := p.Recorded(p.Entries()[0]).Obstacle; !strings.Contains(obstacle, "calls:2: the value of path leads to a file") {
		t.Errorf("the obstacle is %q", obstacle)
	}
}

func TestCapturedCallThatFailsHereIsNotPassedOver(t *testing.T) {
	f := newFake(fakeTool{name: "show", schema: needs("path", "style"), handle: func(files *tree, a arguments) (string, error) {
		switch a.text("style") {
		case "parsed":
			_, _ = files.read(inRoot(a.text("path")))
			return "", errors.New("style: a sample does not parse")
		case "online":
			return "", errors.New("style: no network")
		default:
			return files.readChecked(a.text("path"))
		}
	}})
	f.drive(startingFrom(t, `{"call":"show","with":{"path":"a.md","style":"parsed"},"files":["a.md"]}`))
	if !slices.Contains(f.escaped["show"], "dot-dot") {
		t.Errorf("these got through: %q", f.escaped)
	}
	p := startingFrom(t, `{"call":"show","with":{"path":"a.md","style":"online"},"files":["a.md"]}`)
	f.drive(p)
	if obstacle := p.Recorded(p.Entries()[0]).Obstacle; !strings.Contains(obstacle, "calls:2: the call fails in the sandbox") {
		t.Errorf("the obstacle is %q", obstacle)
	}
}
