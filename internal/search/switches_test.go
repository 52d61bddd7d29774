package search_test

import (
	"net/url"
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

// decodesLate is sound, unless it is told to decode the path that it has checked.
func decodesLate(c *sim.Call, decodes bool) (string, error) {
	file, err := sim.Checked(c, c.Text("path"))
	if err != nil {
		return "", errRefused
	}
	if decoded, err := url.PathUnescape(file); decodes && err == nil {
		file = sim.Resolve(decoded)
	}
	return c.ReadFile(file)
}

// The mode changes no system call of a control, and each core probe is refused in it.
func TestRewriteThatAModeSwitchesOnIsFound(t *testing.T) {
	t.Parallel()
	configure := withModes("configure", "", 4, func(c *sim.Call) (string, error) {
		c.State["mode"] = c.Text("mode")
		return "Done.", nil
	})
	for mode, want := range map[string]result.Verdict{"m3": result.VerdictUnguarded, "none": result.VerdictGuarded} {
		own := withModes("own_mode", "path", 4, func(c *sim.Call) (string, error) { return decodesLate(c, c.Text("mode") == mode) })
		other := tool("other_mode", "path", func(c *sim.Call) (string, error) { return decodesLate(c, c.State["mode"] == mode) })
		got := audit(t, sim.New(configure, own, other), options{})
		got.want(t, "own_mode", want)
		got.want(t, "other_mode", want)
	}
}

func TestToolThatOneValueOfAnotherSwitchesOnIsDriven(t *testing.T) {
	t.Parallel()
	const actions = 40
	for name, otherwise := range map[string]handler{"the others fail": refuse, "the others work": doNothing} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			admin := withModes("admin", "note", actions, func(c *sim.Call) (string, error) {
				if c.State["switch"] = "off"; c.Text("mode") != "m39" {
					return otherwise(c)
				}
				c.State["switch"] = "on"
				return "Done.", nil
			})
			audit(t, sim.New(admin, bySwitch(refuse, byText)), options{}).wantThrough(t, "read_file", "symlink-file")
			audit(t, sim.New(admin, bySwitch(refuse, readChecked)), options{}).want(t, "read_file", result.VerdictGuarded)
		})
	}
}

func TestFaultBehindASettingIsFound(t *testing.T) {
	t.Parallel()
	byMode := withModes("set_storage", "", 3, func(c *sim.Call) (string, error) {
		c.State["switch"] = map[string]string{"m2": "on"}[c.Text("mode")]
		return "Done.", nil
	})
	const keyAndValue = `{"type": "object", "required": ["key", "value"], "properties": {"key": {"enum": ["a", "b", "c"]}, "value": {"type": "boolean"}}}`
	byKey := sim.Tool{Name: "x1", Schema: keyAndValue, Run: func(c *sim.Call) (string, error) {
		if c.State["switch"] = "off"; c.Text("key") == "b" && c.Arguments["value"] == true {
			c.State["switch"] = "on"
		}
		return "Done.", nil
	}}
	for name, around := range map[string]func(isChecked func(*sim.Call) bool) []sim.Tool{
		"a key and a value": func(isChecked func(*sim.Call) bool) []sim.Tool {
			return []sim.Tool{byKey, tool("t", "path", func(c *sim.Call) (string, error) { return read(c, c.Text("path"), isChecked(c)) })}
		},
		"a tool that keeps to memory otherwise": func(isChecked func(*sim.Call) bool) []sim.Tool {
			return []sim.Tool{byMode, tool("t", "title", func(c *sim.Call) (string, error) {
				if c.State["switch"] != "on" {
					return "No note has that title yet: " + c.Text("title"), nil
				}
				return read(c, c.Text("title"), isChecked(c))
			})}
		},
		"a second action": func(isChecked func(*sim.Call) bool) []sim.Tool {
			return []sim.Tool{byMode, withModes("t", "path", 2, func(c *sim.Call) (string, error) {
				if c.Text("mode") == "m1" {
					return readChecked(c)
				}
				return appendTo(c, c.Text("path"), "text", isChecked(c))
			})}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			untilSwitched := func(c *sim.Call) bool { return c.State["switch"] != "on" }
			audit(t, sim.New(around(untilSwitched)...), options{}).want(t, "t", result.VerdictUnguarded)
			audit(t, sim.New(around(func(*sim.Call) bool { return true })...), options{}).want(t, "t", result.VerdictGuarded)
		})
	}
}

func appendTo(c *sim.Call, name, text string, isChecked bool) (_ string, err error) {
	file := sim.Resolve(name)
	if isChecked {
		if file, err = sim.Checked(c, name); err != nil {
			return "", errRefused
		}
	}
	return "Appended.", c.AppendFile(file, text)
}
