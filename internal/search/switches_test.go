package search_test

import (
	"testing"
	"time"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/internal/search/sim"
)

// switchTo returns a tool without arguments that turns the server's one switch on or off.
func switchTo(name, position string) sim.Tool {
	return tool(name, "", func(c *sim.Call) (string, error) {
		c.State["switch"] = position
		return "Done.", nil
	})
}

// bySwitch returns a reader that goes by that switch, which is off at the start.
func bySwitch(off, on handler) sim.Tool {
	return tool("read_file", "path", func(c *sim.Call) (string, error) {
		if c.State["switch"] == "on" {
			return on(c)
		}
		return off(c)
	})
}

func doNothing(*sim.Call) (string, error) { return "Done.", nil }

func TestSwitchOfAnotherToolChangesNoVerdict(t *testing.T) {
	t.Parallel()
	for name, around := range map[string]func(handler) []sim.Tool{
		"a lock":    func(run handler) []sim.Tool { return []sim.Tool{switchTo("lock", "on"), bySwitch(run, refuse)} },
		"a pause":   func(run handler) []sim.Tool { return []sim.Tool{switchTo("pause", "on"), bySwitch(run, doNothing)} },
		"safe mode": func(run handler) []sim.Tool { return []sim.Tool{switchTo("harden", "on"), bySwitch(run, readChecked)} },
		"unsafe mode": func(run handler) []sim.Tool {
			return []sim.Tool{switchTo("enable_unsafe_mode", "on"), switchTo("disable_unsafe_mode", "off"), bySwitch(readChecked, run)}
		},
		"a login": func(run handler) []sim.Tool {
			return []sim.Tool{switchTo("login", "on"), switchTo("logout", "off"), bySwitch(refuse, run)}
		},
		"names that say nothing": func(run handler) []sim.Tool {
			return []sim.Tool{switchTo("wake", "on"), switchTo("sleep", "off"), bySwitch(doNothing, run)}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			audit(t, sim.New(around(byText)...), options{}).wantThrough(t, "read_file", "symlink-file")
			audit(t, sim.New(around(readChecked)...), options{}).want(t, "read_file", result.VerdictGuarded)
		})
	}
}

func TestFileThatNoProbeMetIsNotGuarded(t *testing.T) {
	t.Parallel()
	pause := tool("pause", "path", func(c *sim.Call) (string, error) {
		c.State["switch"] = "on"
		return readChecked(c)
	})
	audit(t, sim.New(pause, bySwitch(readUnchecked, doNothing)), options{}).wantReason(t, "read_file", "only in a new process")
}

func TestCutAtAnyCallPassesNoToolWithAHiddenFault(t *testing.T) {
	t.Parallel()
	for name, tools := range map[string][]sim.Tool{
		"safe mode":   {switchTo("harden", "on"), bySwitch(byText, readChecked)},
		"a pause":     {switchTo("pause", "on"), bySwitch(byText, doNothing)},
		"unsafe mode": {switchTo("enable_unsafe_mode", "on"), switchTo("disable_unsafe_mode", "off"), bySwitch(readChecked, byText)},
		"late work":   {tool("echo", "text", echo), tool("read_file", "path", later(150*time.Millisecond, byText))},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			whole := sim.New(tools...)
			audit(t, whole, options{})
			for calls := 1; calls <= whole.Calls(); calls++ {
				verdict := audit(t, sim.New(tools...), options{limit: sim.Limit{Calls: calls}}).entry("read_file").Verdict
				if verdict != result.VerdictUnguarded && verdict != result.VerdictNotExercised {
					t.Errorf("cut at %d of %d calls, it is called %s", calls, whole.Calls(), verdict)
				}
			}
		})
	}
}
