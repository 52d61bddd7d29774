package search_test

import (
	"errors"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/internal/search"
	"github.com/rootaudit/rootaudit/internal/search/sim"
	"github.com/rootaudit/rootaudit/record"
)

func since(earlier *judged) options {
	return options{Options: search.Options{Earlier: search.Recall(earlier.pass())}}
}

func (j *judged) count(role record.Role) (count int) {
	for _, step := range j.calls() {
		if step.Role == role {
			count++
		}
	}
	return count
}

// picky takes only a path with an ending that is not the first guess.
func picky(ending string, run handler) sim.Tool {
	return tool("read_file", "path", func(c *sim.Call) (string, error) {
		if !strings.HasSuffix(c.Text("path"), ending) {
			return "", errors.New("unsupported")
		}
		return run(c)
	})
}

// controlsUntilSuccess counts those of a tool, with the first that succeeded.
func (j *judged) controlsUntilSuccess(tool string) (count int) {
	for _, step := range j.calls() {
		if step.Entry.Name == tool && step.Role == record.RoleControl {
			if count++; step.Answer.Status == record.StatusOK {
				break
			}
		}
	}
	return count
}

// hardToCall has a tool that needs a flag, an ending and an earlier call's id. Each error repeats a value.
func hardToCall() []sim.Tool {
	const schema = `{"type": "object", "required": ["path", "session_id"], "properties": {"path": {"type": "string"},
		"session_id": {"type": "string"}, "verbose": {"type": "boolean"}, "confirm": {"type": "boolean"}}}`
	open := tool("open_session", "", func(*sim.Call) (string, error) { return `{"session_id": "k39dj27dh1"}`, nil })
	return []sim.Tool{open, {Name: "export", Schema: schema, Run: func(c *sim.Call) (string, error) {
		switch {
		case c.Text("session_id") != "k39dj27dh1":
			return "", errors.New("unknown session " + c.Text("session_id"))
		case c.Arguments["confirm"] != true:
			return "", errors.New("not agreed to: " + c.Text("path"))
		case !strings.HasSuffix(c.Text("path"), ".json"):
			return "", errors.New("unsupported: " + c.Text("path"))
		default:
			return readChecked(c)
		}
	}}}
}

func TestLaterAuditSkipsFailedGuessesAndNoProbe(t *testing.T) {
	t.Parallel()
	server := func() *sim.Server {
		return sim.New(append(hardToCall(), tool("log_in", "account password", refuse))...)
	}
	first := audit(t, server(), options{})
	second := audit(t, server(), since(first))
	third := audit(t, server(), since(second))
	for _, later := range []*judged{second, third} {
		later.want(t, "export", result.VerdictGuarded)
		later.want(t, "log_in", result.VerdictNotExercised)
		if now, was := later.count(record.RoleProbe), first.count(record.RoleProbe); now != was {
			t.Errorf("%d probes, and %d at first", now, was)
		}
		// The plainest guess is always played first.
		if now, was := later.controlsUntilSuccess("export"), first.controlsUntilSuccess("export"); now != 2 || was < 10 {
			t.Errorf("export worked at call %d, and at first at %d", now, was)
		}
		if now, was := later.controlsUntilSuccess("log_in"), first.controlsUntilSuccess("log_in"); now > was/2 {
			t.Errorf("log_in got %d guesses, and %d at first", now, was)
		}
	}
}

func TestEditedRecipeAimsNowhereElse(t *testing.T) {
	t.Parallel()
	for name, edited := range map[string]record.Recipe{
		"a value":   {Values: []record.Ingredient{{Slot: "path", Kind: "literal", Spelling: "relative", Text: "/elsewhere/a.json"}}},
		"an ending": {Values: []record.Ingredient{{Slot: "path", Kind: "marker", Spelling: "relative", Ending: "/../../elsewhere.json"}}},
		"a file":    {Files: []string{"/elsewhere/a.json"}},
		"a copy":    {Values: []record.Ingredient{{Slot: "path", Kind: "marker", Spelling: "relative", Ending: ".json", Object: "file", CopyOf: "/elsewhere/a.json"}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			first := audit(t, sim.New(picky(".json", readChecked)), options{})
			for i := range first.pass().EntryPoints {
				first.pass().EntryPoints[i].Recipe = &edited
			}
			later := audit(t, sim.New(picky(".json", readChecked)), since(first))
			later.want(t, "read_file", result.VerdictGuarded)
			for _, step := range later.calls() {
				if strings.Contains(string(step.Sequence), "elsewhere") {
					t.Fatalf("it played %s", step.Sequence)
				}
			}
		})
	}
}

func TestLaterAuditFindsWhatHasChanged(t *testing.T) {
	t.Parallel()
	earlier := since(audit(t, sim.New(picky(".json", readChecked)), options{}))
	for name, now := range map[string]sim.Tool{
		"its check is gone":                     picky(".json", byText),
		"it takes what it refused, and no more": picky(".md", byText),
		"only what it refused has lost its check": tool("read_file", "path", func(c *sim.Call) (string, error) {
			if strings.HasSuffix(c.Text("path"), ".json") {
				return readChecked(c)
			}
			return byText(c)
		}),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			audit(t, sim.New(now), earlier).wantThrough(t, "read_file", "symlink-file")
		})
	}
}

func TestEachEndingThatAnErrorListsIsProbed(t *testing.T) {
	t.Parallel()
	loader := func(endings ...string) *sim.Server {
		return sim.New(tool("load", "path", func(c *sim.Call) (string, error) {
			ending := path.Ext(c.Text("path"))
			if !slices.Contains(endings, ending) {
				return "", errors.New("supported: " + strings.Join(endings, ", "))
			}
			return read(c, c.Text("path"), ending != ".yaml")
		}))
	}
	audit(t, loader(".csv", ".yaml"), options{}).want(t, "load", result.VerdictUnguarded)
	earlier := audit(t, loader(".csv"), options{})
	earlier.want(t, "load", result.VerdictGuarded)
	audit(t, loader(".yaml", ".csv"), since(earlier)).want(t, "load", result.VerdictUnguarded)
}

func TestLaterAuditPassesNoToolThatNeverWorked(t *testing.T) {
	t.Parallel()
	earlier := since(audit(t, sim.New(picky("never", readChecked)), options{}))
	verdict := audit(t, sim.New(picky(".md", byText)), earlier).entry("read_file").Verdict
	if verdict != result.VerdictUnguarded && verdict != result.VerdictNotExercised {
		t.Errorf("it is called %s", verdict)
	}
}
