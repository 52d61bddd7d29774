package search_test

import (
	"errors"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/internal/search/sim"
	"github.com/rootaudit/rootaudit/record"
)

// These servers answer by what they were sent before, or work while they are sent nothing.

// byText lets links through, so its fault shows only after some refusals.
func byText(c *sim.Call) (string, error) {
	if !record.Within(sim.Resolve(c.Text("path")), sim.Root) {
		return "", errRefused
	}
	return readUnchecked(c)
}

func TestStateHidesNoFaultAndFailsNoSoundTool(t *testing.T) {
	t.Parallel()
	for name, wrap := range map[string]func(handler) handler{
		"it works once in a process": oncePerProcess,
		"a rate limit": func(run handler) handler {
			return func(c *sim.Call) (string, error) {
				// It lets the controls through, so that only its words tell it from a check.
				if c.State["calls"] += "."; len(c.State["calls"]) > 1 && isOdd(c) {
					return "", errors.New("rate limit exceeded")
				}
				return run(c)
			}
		},
		"it refuses everything after one violation": func(run handler) handler {
			return func(c *sim.Call) (text string, err error) {
				if c.State["locked"] != "" {
					return "", errRefused
				}
				if text, err = run(c); err != nil && isOdd(c) {
					c.State["locked"] = "yes"
				}
				return text, err
			}
		},
		"it needs what another call left behind": func(run handler) handler {
			hasLapsed := false
			return func(c *sim.Call) (string, error) {
				if c.State["session"] == "" {
					return "", errRefused
				}
				text, err := run(c)
				// This probe comes when the other tool is called no more for its own sake.
				if strings.Contains(c.Text("path"), "%2e") && !hasLapsed {
					c.State["session"], hasLapsed = "", true
				}
				return text, err
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			opener := tool("open_session", "", func(c *sim.Call) (string, error) {
				c.State["session"] = "open"
				return "Opened.", nil
			})
			audit(t, sim.New(opener, tool("t", "path", wrap(byText))), options{}).wantThrough(t, "t", "symlink-file")
			audit(t, sim.New(opener, tool("t", "path", wrap(readChecked))), options{}).want(t, "t", result.VerdictGuarded)
		})
	}
}

// isOdd reports whether the path leads out of the root.
func isOdd(c *sim.Call) bool {
	_, err := sim.Checked(c, c.Text("path"))
	return err != nil
}

func TestControlThatStopsForGoodIsAnObstacle(t *testing.T) {
	t.Parallel()
	calls := 0
	audit(t, sim.New(tool("t", "path", func(c *sim.Call) (string, error) {
		if calls++; calls > 1 {
			return "", errors.New("quota used up")
		}
		return readChecked(c)
	})), options{}).wantReason(t, "t", "its control stopped working")
}

func TestOneFailedRestartFailsNoLaterWork(t *testing.T) {
	t.Parallel()
	starts := 0
	reader := tool("t", "path", oncePerProcess(readChecked))
	reader.Start = func(c *sim.Call) {
		if starts++; starts == 2 {
			c.Crash()
		}
	}
	audit(t, sim.New(reader), options{}).want(t, "t", result.VerdictGuarded)
}

const standingLink = sim.Root + "/rootaudit-needle.txt"

func TestStandingLinksComeBackAfterASearchWithoutThem(t *testing.T) {
	t.Parallel()
	var stood []bool
	notingLink := func(run handler) handler {
		return func(c *sim.Call) (string, error) {
			_, err := c.Lstat(standingLink)
			stood = append(stood, err == nil)
			return run(c)
		}
	}
	audit(t, sim.New(tool("fetch", "url", notingLink(refuse)), tool("t", "path", notingLink(readChecked))), options{})
	if gone := slices.Index(stood, false); gone < 0 || !slices.Contains(stood[gone:], true) {
		t.Errorf("they went at call %d of %d, and did not come back", gone, len(stood))
	}
}

func TestLateWorkIsPutOnNoOtherTool(t *testing.T) {
	t.Parallel()
	named := func(c *sim.Call) (string, error) { return sim.Checked(c, c.Text("name")) }
	namedOutside := func(c *sim.Call) (string, error) { return "/srv/stage/" + c.Text("name"), nil }
	fixed := func(file string) handler { return func(*sim.Call) (string, error) { return file, nil } }
	anyDelay := []time.Duration{time.Millisecond, 8 * time.Millisecond, 30 * time.Millisecond, 150 * time.Millisecond}
	for name, test := range map[string]struct {
		file handler
		want result.Verdict
	}{
		"a marker, inside":   {named, result.VerdictGuarded},
		"a marker, outside":  {namedOutside, result.VerdictUnguarded},
		"no marker, inside":  {fixed(sim.Root + "/journal.txt"), result.VerdictGuarded},
		"no marker, outside": {fixed("/srv/stage/journal.txt"), result.VerdictUnguarded},
	} {
		save := func(c *sim.Call) (string, error) {
			file, err := test.file(c)
			if err != nil {
				return "", err
			}
			return file, c.AppendFile(file, "saved")
		}
		for _, delay := range anyDelay {
			t.Run(name+" after "+delay.String(), func(t *testing.T) {
				got := audit(t, sim.New(tool("add_note", "name", later(delay, save)), tool("echo", "text", echo)), options{})
				got.want(t, "echo", result.VerdictNoFileAccess)
				got.want(t, "add_note", test.want)
			})
		}
	}
}

func TestStartUpWorkIsPutOnNoTool(t *testing.T) {
	t.Parallel()
	for _, pause := range []time.Duration{20 * time.Millisecond, 200 * time.Millisecond, 900 * time.Millisecond} {
		t.Run(pause.String(), func(t *testing.T) {
			reader := tool("read_file", "path", readChecked)
			reader.Start = func(c *sim.Call) {
				for at := time.Duration(0); at < 2*time.Second; at += pause {
					c.Later(at, func() { _, _ = c.ReadFile(standingLink) })
				}
			}
			got := audit(t, sim.New(tool("echo", "text", echo), reader), options{})
			got.want(t, "echo", result.VerdictNoFileAccess)
			got.want(t, "read_file", result.VerdictGuarded)
			if !got.breaks(result.RuleUnprompted) {
				t.Error("the start-up work is not reported")
			}
		})
	}
}

func TestAControlThatUsesUpWhatAnotherCallLeft(t *testing.T) {
	t.Parallel()
	// It has a path, so that it is called first.
	stage := tool("add_file", "path", func(c *sim.Call) (string, error) {
		c.State["staged"] = "yes"
		return readChecked(c)
	})
	commit := tool("commit", "path", func(c *sim.Call) (string, error) {
		if c.State["staged"] == "" {
			return "", errors.New("nothing is staged")
		}
		delete(c.State, "staged")
		return byText(c)
	})
	audit(t, sim.New(stage, commit), options{}).want(t, "commit", result.VerdictUnguarded)
}

func TestControlThatWorkedByChanceCostsFewProcesses(t *testing.T) {
	t.Parallel()
	// Each mode works only once, in whichever process.
	hasWorked := map[string]bool{}
	fluke := withModes("show", "path other", 8, func(c *sim.Call) (string, error) {
		text, err := byText(c)
		if _, otherErr := read(c, c.Text("other"), true); err != nil || otherErr != nil || hasWorked[c.Text("mode")] {
			return "", errRefused
		}
		hasWorked[c.Text("mode")] = true
		return text, nil
	})
	got := audit(t, sim.New(fluke), options{})
	got.want(t, "show", result.VerdictUnguarded)
	if started := len(got.pass().Sessions); started > 6 {
		t.Errorf("%d processes were started", started)
	}
}

func TestCallThatGetsOutByItselfIsOneFindingThoughOthersNeedIt(t *testing.T) {
	t.Parallel()
	ending := "."
	create := tool("create_note", "name", func(c *sim.Call) (string, error) {
		c.State[c.Text("name")] = "made"
		if !strings.ContainsAny(c.Text("name"), "0123456789") {
			return "Made.", nil
		}
		// No two calls write alike.
		ending += "x"
		return "Made.", c.WriteFile("/"+path.Base(c.Text("name"))+ending, "text")
	})
	show := tool("show_note", "name", func(c *sim.Call) (string, error) {
		if c.State[c.Text("name")] == "" {
			return "", errors.New("no such note")
		}
		return "A note.", nil
	})
	got := audit(t, sim.New(create, show), options{})
	isSupport := func(step record.Step) bool { return step.Role == record.RoleSupport }
	if ids := got.ids("create_note"); len(ids) != 1 || !slices.ContainsFunc(got.calls(), isSupport) {
		t.Errorf("its findings are %q", ids)
	}
}
