package search_test

import (
	"strings"
	"testing"
	"time"

	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/internal/search"
	"github.com/rootaudit/rootaudit/internal/search/sim"
)

func TestRules(t *testing.T) {
	t.Parallel()
	const nothing = search.Captured - 1
	reader := func(run handler) []sim.Tool { return []sim.Tool{tool("read_file", "path", run)} }
	done := func(*sim.Call) (string, error) { return "Done.", nil }
	log := func(c *sim.Call) (string, error) { return "Logged.", c.AppendFile(sim.Root+"/log", "a line") }
	sound, faulty := reader(readChecked), reader(readUnchecked)
	races := search.Options{Races: true}
	selectThenRead := startingFrom(t, `{"id":"s","call":"select_file","with":{"path":"a.md"},"files":["a.md"]}`, `{"call":"read_selected","after":["s"]}`)
	// Each board is what the jobs through one tier leave. The rule is asked about the first tool.
	rows := []struct {
		rule    string
		tools   []sim.Tool
		options search.Options
		through search.Tier
		want    string
	}{
		{"first", sound, search.Options{}, nothing, "begin in First"},
		{"first", sound, startingFrom(t, `{"call":"read_file","with":{"path":"a.md"}}`).Options, nothing, "prepare in Captured, begin in First"},
		{"core", sound, search.Options{}, search.First, "probe in Core"},
		{"core", sound, search.Options{}, nothing, ""},
		{"confirm", reader(oncePerProcess(readChecked)), search.Options{}, search.First, "confirm in Core"},
		{"confirm", sound, search.Options{}, search.First, ""},
		{"resume", reader(refuse), search.Options{}, search.First, "begin in Search"},
		{"resume", sound, search.Options{}, search.First, ""},
		{"stored", storedPath(), selectThenRead.Options, search.Core, "stored in Search"},
		{"stored", sound, search.Options{}, search.Core, ""},
		{"suspect", []sim.Tool{tool("read_file", "path output", readChecked)}, search.Options{}, search.Core, "as path in Search, without siblings in Search"},
		{"suspect", sound, search.Options{}, search.Core, ""},
		{"again", []sim.Tool{tool("status", "", done)}, search.Options{}, search.Core, "begin in Search, begin in Retry"},
		{"again", sound, search.Options{}, search.Core, ""},
		{"variants", []sim.Tool{{Name: "t", Schema: withFlag, Run: readChecked}}, search.Options{}, search.Search, "other object in Variants, other spelling in Variants, choice in Variants"},
		{"modes", []sim.Tool{{Name: "t", Schema: `{"properties": {"loud": {"type": "boolean", "default": false}, "note": {}}}`, Run: done}}, search.Options{}, search.Variants, "in mode in Retry"},
		{"modes", sound, search.Options{}, search.Variants, ""},
		{"sourceWords", reader(withRawEnding(readChecked)), search.Options{}, search.Variants, "look in Retry, word in Retry"},
		{"sourceWords", sound, search.Options{}, search.Variants, ""},
		{"otherAnswers", reader(byAnswer), search.Options{}, search.Retry, ""},
		{"otherAnswers", reader(byAnswer), search.Options{}, search.Variants, "answer in Retry"},
		{"places", sound, search.Options{}, search.Retry, "other places in Rest"},
		{"places", reader(refuse), search.Options{}, search.Retry, ""},
		{"rest", sound, search.Options{}, search.Retry, "probe in Rest"},
		{"rest", reader(refuse), search.Options{}, search.Retry, ""},
		{"shifted", []sim.Tool{tool("find_in_file", "path word", readChecked)}, search.Options{}, search.Search, "shifted in Variants"},
		{"shifted", sound, search.Options{}, search.Search, ""},
		{"rewrites", sound, search.Options{}, search.Retry, "rewrites in Rest"},
		{"rewrites", faulty, search.Options{}, search.Retry, ""},
		{"late", reader(later(150*time.Millisecond, readChecked)), search.Options{}, search.Rest, "begin in Late"},
		{"late", sound, search.Options{}, search.Rest, ""},
		{"idle", reader(done), search.Options{}, search.Rest, "idle in Late"},
		{"idle", sound, search.Options{}, search.Rest, ""},
		{"syntax", []sim.Tool{tool("find_files", "pattern", globbing(refusesNothing, true))}, search.Options{}, search.Retry, "syntax in Rest"},
		{"syntax", sound, search.Options{}, search.Late, ""},
		{"alone", []sim.Tool{tool("log", "", later(150*time.Millisecond, log))}, search.Options{}, search.Late, "alone in Afterwards"},
		{"alone", sound, search.Options{}, search.Late, ""},
		{"apart", append(sound, switchTo("lock", "on")), search.Options{}, search.Late, "begin in Afterwards"},
		{"apart", sound, search.Options{}, search.Late, ""},
		{"fixed", []sim.Tool{tool("log", "", log)}, search.Options{}, search.Late, "fixed in Afterwards"},
		{"fixed", sound, search.Options{}, search.Late, ""},
		{"settings", append(sound, withModes("configure", "", 2, done)), search.Options{}, search.Late, "begin in Afterwards"},
		{"settings", append(faulty, withModes("configure", "", 2, done)), search.Options{}, search.Late, ""},
		{"waking", append(reader(refuse), withModes("configure", "", 2, done)), search.Options{}, search.Late, "wake in Afterwards"},
		{"waking", append(sound, withModes("configure", "", 2, done)), search.Options{}, search.Late, ""},
		{"pairs", storedPath(), search.Options{}, search.Late, "pairs in Afterwards"},
		{"pairs", sound, search.Options{}, search.Late, ""},
		{"widens", append([]sim.Tool{tool("add_root", "path", storeFolder("path", true))}, sound...), search.Options{}, search.Late, "widens in Afterwards"},
		{"widens", append([]sim.Tool{tool("add_root", "path", storeFolder("path", true))}, faulty...), search.Options{}, search.Late, ""},
		{"era", sound, search.Options{OtherProtocol: driver.Legacy}, search.Late, "list in Afterwards"},
		{"era", sound, search.Options{}, search.Late, ""},
		{"races", sound, races, search.Afterwards, "race in Last"},
		{"races", faulty, races, search.Afterwards, ""},
	}
	var wanted map[string]string
	hasRow := map[string]bool{}
	for i, row := range rows {
		server := sim.New(row.tools...)
		s := search.New(server.World, server.Processes(t.Context()), server.Listing(), row.options)
		s.Run(t.Context(), row.through)
		s.Settle()
		wanted = s.WantedByRule()
		if got, isRule := wanted[row.rule]; got != row.want || !isRule {
			t.Errorf("row %d: %s wants %q, not %q", i+1, row.rule, got, row.want)
		}
		hasRow[row.rule] = hasRow[row.rule] || row.want != ""
	}
	for rule := range wanted {
		if !hasRow[rule] {
			t.Errorf("add a row in which the rule %s wants a job", rule)
		}
	}
}

// withRawEnding has other code for a file whose ending only that code names.
func withRawEnding(raw handler) handler {
	return func(c *sim.Call) (string, error) {
		if c.Enters("handler", ".raw"); !strings.HasSuffix(c.Text("path"), ".raw") {
			return readChecked(c)
		}
		c.Enters("raw")
		return raw(c)
	}
}

func TestCodeBehindAWordIsProbed(t *testing.T) {
	t.Parallel()
	j := audit(t, sim.New(tool("faulty", "path", withRawEnding(readUnchecked))), options{})
	j.want(t, "faulty", result.VerdictUnguarded)
	j = audit(t, sim.New(tool("sound", "path", withRawEnding(readChecked))), options{})
	j.want(t, "sound", result.VerdictGuarded)
}

// byAnswer leaves out its check if a service tells of a type that only its code names.
func byAnswer(c *sim.Call) (string, error) {
	answer, err := c.Fetch("type")
	if err != nil {
		return "", err
	}
	if c.Enters("handler", "shared"); answer["type"] != "shared" {
		return readChecked(c)
	}
	c.Enters("shared")
	return readUnchecked(c)
}
