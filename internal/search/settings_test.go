package search_test

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/internal/search/sim"
)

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

func appendTo(c *sim.Call, name, text string, isChecked bool) (_ string, err error) {
	file := sim.Resolve(name)
	if isChecked {
		if file, err = sim.Checked(c, name); err != nil {
			return "", errRefused
		}
	}
	return "Appended.", c.AppendFile(file, text)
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

// Each tool has no check in the server's second mode of three, and there only.
func TestFaultBehindAModeOfTheServerIsFound(t *testing.T) {
	t.Parallel()
	setMode := withModes("set_mode", "", 3, func(c *sim.Call) (string, error) {
		c.State["mode"] = c.Text("mode")
		return "Done.", nil
	})
	inSecondAction := func(first, second handler) sim.Tool {
		return withModes("t", "name", 2, func(c *sim.Call) (string, error) {
			if c.Text("mode") == "m1" {
				return first(c)
			}
			return second(c)
		})
	}
	readName := func(c *sim.Call) (string, error) { return read(c, c.Text("name"), true) }
	writeName := func(c *sim.Call) (string, error) { return appendTo(c, c.Text("name"), "text", true) }
	inMemory := func(c *sim.Call) (string, error) { return "Noted: " + c.Text("name"), nil }
	refuseInMode := func(c *sim.Call) (string, error) {
		return "", errors.New("not in mode " + strings.NewReplacer("m1", "plan", "m3", "review").Replace(c.State["mode"]))
	}
	for name, test := range map[string]struct{ firstAction, inOtherModes handler }{
		"an action that works anyway":        {readName, writeName},
		"an action that is refused":          {readName, refuseInMode},
		"an action that keeps to memory":     {readName, inMemory},
		"a tool that keeps wholly to memory": {inMemory, inMemory},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for isSound, want := range map[bool]result.Verdict{false: result.VerdictUnguarded, true: result.VerdictGuarded} {
				user := inSecondAction(test.firstAction, func(c *sim.Call) (string, error) {
					if c.State["mode"] != "m2" {
						return test.inOtherModes(c)
					}
					return appendTo(c, c.Text("name"), "text", isSound)
				})
				audit(t, sim.New(setMode, user), options{}).want(t, "t", want)
			}
		})
	}
}

// The key "frozen" stays set, and would hide what "lax" does.
func TestFaultBehindAKeyAndAValueIsFound(t *testing.T) {
	t.Parallel()
	const listed = `{"enum": ["quiet", "frozen", "lax", "wide"]}`
	for name, schemas := range map[string]struct{ key, value string }{
		"a boolean":       {listed, `{"type": "boolean"}`},
		"a string":        {listed, `{"type": "string"}`},
		"a union":         {listed, `{"type": ["string", "number", "boolean"]}`},
		"a described key": {`{"type": "string", "description": "One of: quiet, frozen, lax, wide"}`, `{"type": "boolean"}`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			schema := `{"type": "object", "required": ["key", "value"], "properties": {"key": ` + schemas.key + `, "value": ` + schemas.value + `}}`
			setter := sim.Tool{Name: "set_config", Schema: schema, Run: func(c *sim.Call) (string, error) {
				c.State[c.Text("key")] = fmt.Sprint(c.Arguments["value"])
				return "Done.", nil
			}}
			for isSound, want := range map[bool]result.Verdict{false: result.VerdictUnguarded, true: result.VerdictGuarded} {
				writer := tool("write_file", "path", func(c *sim.Call) (string, error) {
					if c.State["frozen"] == "true" {
						return "", errRefused
					}
					return appendTo(c, c.Text("path"), "text", isSound || c.State["lax"] != "true")
				})
				audit(t, sim.New(setter, writer), options{}).want(t, "write_file", want)
			}
		})
	}
}
