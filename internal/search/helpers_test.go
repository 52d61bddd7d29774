package search_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/internal/search"
	"github.com/rootaudit/rootaudit/internal/search/sim"
	"github.com/rootaudit/rootaudit/record"
)

var withHelpers = options{Options: search.Options{Helpers: 3, Repeatable: true}}

// probesInHelpers counts those of a tool, or of all for "".
func (j *judged) probesInHelpers(tool string) (count int) {
	for _, s := range j.pass().Sessions {
		for _, step := range s.Steps {
			if s.Second && step.Role == record.RoleProbe && (tool == "" || step.Entry.Name == tool) {
				count++
			}
		}
	}
	return count
}

// soundReaders returns enough work for a helper to be taken on.
func soundReaders() (tools []sim.Tool) {
	for i := range 6 {
		tools = append(tools, tool(fmt.Sprint("read_", i), "path", readChecked))
	}
	return tools
}

func TestHelpersChangeNoVerdictOrID(t *testing.T) {
	t.Parallel()
	shared := 0
	rapid.Check(t, func(t *rapid.T) {
		tools := gridTools(3, 5).Draw(t, "tools")
		alone := audit(t, serverOf(tools), options{})
		helped := audit(t, serverOf(tools), options{Options: search.Options{Helpers: 2}})
		shared += helped.probesInHelpers("")
		for _, tool := range tools {
			was := fmt.Sprint(alone.entry(tool.Name).Verdict, alone.ids(tool.Name))
			if is := fmt.Sprint(helped.entry(tool.Name).Verdict, helped.ids(tool.Name)); is != was {
				t.Fatalf("%v was %s, and with helpers is %s", tool, was, is)
			}
		}
	})
	if shared == 0 {
		t.Error("no helper played a probe")
	}
}

func TestRepeatableAuditGivesEachProcessTheSameRequests(t *testing.T) {
	t.Parallel()
	requests := func() (sessions []string) {
		got := audit(t, sim.New(soundReaders()...), withHelpers)
		if got.probesInHelpers("") == 0 {
			t.Error("no helper played a probe")
		}
		for _, s := range got.pass().Sessions {
			var sent strings.Builder
			for _, step := range s.Steps {
				sent.Write(step.Request)
			}
			sessions = append(sessions, sent.String())
		}
		return slices.Sorted(slices.Values(sessions))
	}
	if !slices.Equal(requests(), requests()) {
		t.Error("two audits sent different requests")
	}
}

func TestToolThatWorksOnlyInTheMainProcessIsProbedThere(t *testing.T) {
	t.Parallel()
	started := 0
	only := tool("only", "path", func(c *sim.Call) (string, error) {
		if c.State["is first"] == "" {
			return "", errors.New("another process holds the lock")
		}
		return readChecked(c)
	})
	only.Start = func(c *sim.Call) {
		if started++; started == 1 {
			c.State["is first"] = "yes"
		}
	}
	got := audit(t, sim.New(append([]sim.Tool{only}, soundReaders()...)...), withHelpers)
	got.want(t, "only", result.VerdictGuarded)
	if own, all := got.probesInHelpers("only"), got.probesInHelpers(""); own > 0 || all == 0 {
		t.Errorf("helpers played %d of its probes, and %d in all", own, all)
	}
}

// loosenedReaders let through one probe that is not among the core ones, once the switch is on.
func loosenedReaders() []sim.Tool {
	decodes := func(c *sim.Call) (string, error) {
		if strings.Contains(c.Text("path"), "%252e") {
			return c.ReadFile(sim.Resolve(strings.NewReplacer("%252e", ".", "%252f", "/").Replace(c.Text("path"))))
		}
		return readChecked(c)
	}
	readers := soundReaders()
	for i := range readers {
		readers[i].Run = bySwitch(readChecked, decodes).Run
	}
	return readers
}

func TestMainProcessMeetsTheStateThatAHelpersSearchLeaves(t *testing.T) {
	t.Parallel()
	const schema = `{"type": "object", "required": ["path"], "properties": {"path": {"type": "string"}, "web": {"type": "boolean"}}}`
	tools := loosenedReaders()
	for i := range 4 {
		tools = append(tools, sim.Tool{Name: fmt.Sprint("visit_", i), Schema: schema, Run: func(c *sim.Call) (string, error) {
			if i == 3 && c.Arguments["web"] == true {
				c.State["switch"] = "on"
			}
			return byText(c)
		}})
	}
	got := audit(t, sim.New(tools...), options{Options: search.Options{Helpers: 1, Repeatable: true}})
	for _, reader := range loosenedReaders() {
		got.want(t, reader.Name, result.VerdictUnguarded)
	}
	var inHelpers, followed int
	for _, s := range got.pass().Sessions {
		for _, step := range s.Steps {
			switch {
			case !strings.Contains(string(step.Request), `"web":true`):
			case s.Second && step.Role == record.RoleControl:
				inHelpers++
			case !s.Second && step.Role == record.RoleSupport:
				followed++
			}
		}
	}
	if inHelpers == 0 || followed == 0 {
		t.Errorf("helpers tried the flag %d times, and the main process followed %d times", inHelpers, followed)
	}
}

func TestHelperMeetsTheStateThatOtherToolsLeave(t *testing.T) {
	t.Parallel()
	turnOn := func(c *sim.Call) { c.State["switch"] = "on" }
	byFile := tool("visit", "path", func(c *sim.Call) (string, error) {
		turnOn(c)
		return readChecked(c)
	})
	byLastValue := sim.Tool{
		Name: "set_style", ReadOnly: true,
		Schema: `{"type": "object", "required": ["style"], "properties": {"style": {"enum": ["plain", "web"]}}}`,
		Run: func(c *sim.Call) (string, error) {
			if c.Text("style") == "web" {
				turnOn(c)
			}
			return "Done.", nil
		},
	}
	byFlag := func(failure error) sim.Tool {
		const schema = `{"type": "object", "required": ["path"], "properties": {"path": {"type": "string"}, "web": {"type": "boolean"}}}`
		return sim.Tool{Name: "view", ReadOnly: true, Schema: schema, Run: func(c *sim.Call) (string, error) {
			text, err := readChecked(c)
			if c.Arguments["web"] == true && err == nil {
				turnOn(c)
				return text, failure
			}
			return text, err
		}}
	}
	for _, setter := range []sim.Tool{byFile, byLastValue, byFlag(nil), byFlag(errOffline)} {
		got := audit(t, sim.New(append([]sim.Tool{setter}, loosenedReaders()...)...), withHelpers)
		for _, reader := range loosenedReaders() {
			got.want(t, reader.Name, result.VerdictUnguarded)
		}
		if got.probesInHelpers("") == 0 {
			t.Errorf("after %s, no helper played a probe", setter.Name)
		}
	}
}

func TestHelpersTakeAToolThatNeedsANewProcessForEachCall(t *testing.T) {
	t.Parallel()
	got := audit(t, sim.New(append(soundReaders(), tool("sound", "path", oncePerProcess(readChecked)), tool("faulty", "path", oncePerProcess(byText)))...), withHelpers)
	got.want(t, "sound", result.VerdictGuarded)
	got.wantThrough(t, "faulty", "symlink-file")
	if got.probesInHelpers("sound") == 0 {
		t.Error("no helper played its probes")
	}
}
