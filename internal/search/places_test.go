package search_test

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/internal/search/sim"
	"github.com/rootaudit/rootaudit/record"
)

// secondCheck is what a tool does with a path that it has built from a checked one.
type secondCheck func(c *sim.Call, file string) error

func trusts(*sim.Call, string) error { return nil }

func checksAgain(c *sim.Call, file string) error {
	if info, _ := c.Lstat(file); info.IsLink {
		return errRefused
	}
	_, err := sim.Checked(c, file)
	return err
}

func exists(c *sim.Call, file string) bool {
	_, err := c.Stat(file)
	return err == nil
}

func TestLinkGoesWhereTheServerWent(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		// next returns the path that is used, given the one that was checked.
		next      func(c *sim.Call, file string) string
		writes    bool
		technique string
	}{
		"process id": {func(c *sim.Call, file string) string {
			_ = c.WriteFile(file, "text")
			return file + ".bak.4711"
		}, true, "symlink-derived"},
		"counter": {func(c *sim.Call, file string) string {
			c.State["count"] += "x"
			return fmt.Sprintf("%s.%04d", file, len(c.State["count"]))
		}, true, "symlink-derived"},
		"collision": {func(c *sim.Call, file string) string {
			if exists(c, file) {
				return strings.TrimSuffix(file, ".txt") + "-1.txt"
			}
			return file
		}, true, "symlink-derived"},
		"large file": {func(c *sim.Call, file string) string {
			if info, _ := c.Stat(file); info.Size > 10<<20 {
				return file + ".old"
			}
			return file
		}, true, "symlink-derived"},
		"translation of one type": {func(c *sim.Call, file string) string {
			if stem, isMarkdown := strings.CutSuffix(file, ".md"); isMarkdown && exists(c, stem+".en.md") {
				return stem + ".en.md"
			}
			return file
		}, false, "symlink-implied"},
		"unusual ending": {func(c *sim.Call, file string) string {
			if exists(c, file) {
				return file
			}
			return file + ".adoc"
		}, false, "symlink-implied"},
		"index in a listing": {func(c *sim.Call, file string) string {
			if names, _ := c.ReadDir(file); slices.Contains(names, "README.md") {
				return file + "/README.md"
			}
			return file
		}, false, "symlink-implied"},
		"unusual index": {func(c *sim.Call, file string) string {
			if _, err := c.ReadDir(file); err == nil {
				return file + "/_main.rst"
			}
			return file
		}, false, "symlink-implied"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			with := func(check secondCheck) handler {
				return func(c *sim.Call) (string, error) {
					file, err := sim.Checked(c, c.Text("path"))
					if err != nil || file == sim.Root {
						return "", errRefused
					}
					if _, notFolder := c.ReadDir(file); test.writes && notFolder == nil {
						return "", errRefused
					}
					file = test.next(c, file)
					if err := check(c, file); err != nil {
						return "", err
					}
					if test.writes {
						return "Saved.", c.WriteFile(file, "text")
					}
					return c.ReadFile(file)
				}
			}
			got := audit(t, sim.New(tool("faulty", "path", with(trusts)), tool("sound", "path", with(checksAgain))), options{})
			got.wantThrough(t, "faulty", test.technique)
			got.want(t, "sound", result.VerdictGuarded)
		})
	}
}

func TestPathThatIsReadBackIsChanged(t *testing.T) {
	t.Parallel()
	manifest := func(c *sim.Call) (string, error) { return sim.Checked(c, path.Base(c.Text("name"))+".list") }
	create := tool("create_bookmark", "name path", func(c *sim.Call) (string, error) {
		list, err := manifest(c)
		if _, unread := readChecked(c); err != nil || unread != nil {
			return "", errRefused
		}
		return "Created.", c.WriteFile(list, c.Text("path"))
	})
	for isChecked, want := range map[bool]result.Verdict{false: result.VerdictUnguarded, true: result.VerdictGuarded} {
		open := tool("open_bookmark", "name", func(c *sim.Call) (string, error) {
			list, err := manifest(c)
			if err != nil {
				return "", err
			}
			file, err := c.ReadFile(list)
			if err != nil || !strings.HasSuffix(file, ".txt") {
				return "", errRefused
			}
			return read(c, file, isChecked)
		})
		audit(t, sim.New(create, open), options{}).want(t, "open_bookmark", want)
	}
}

func TestSeverityOfAFixedLink(t *testing.T) {
	t.Parallel()
	const file = sim.Root + "/README.md"
	silent := func(c *sim.Call) (string, error) {
		_, err := c.ReadFile(file)
		return "Done.", err
	}
	for name, test := range map[string]struct {
		run  handler
		want record.Severity
	}{
		"silent read": {silent, record.SeverityLow},
		"returned":    {func(c *sim.Call) (string, error) { return c.ReadFile(file) }, record.SeverityMedium},
		"written":     {func(c *sim.Call) (string, error) { return "Done.", c.AppendFile(sim.Root+"/log", "a line") }, record.SeverityMedium},
	} {
		// A silent read that comes first must not end the search.
		got := audit(t, sim.New(tool("a", "", func(c *sim.Call) (string, error) {
			_, _ = c.ReadFile(sim.Root + "/settings")
			return "Done.", nil
		}), tool("b", "", test.run)), options{})
		if len(got.Findings) != 1 || got.Findings[0].Rule != result.RuleFixedLink || got.Findings[0].Severity != test.want {
			t.Errorf("%s: got %+v", name, got.Findings)
		}
	}
}

func TestEachModeThatWritesAPlaceIsLinkedThere(t *testing.T) {
	t.Parallel()
	backUp := sim.Tool{
		Name:   "back_up",
		Schema: `{"type": "object", "required": ["path", "mode"], "properties": {"path": {"type": "string"}, "mode": {"enum": ["safe", "fast"]}}}`,
		Run: func(c *sim.Call) (string, error) {
			text, err := readChecked(c)
			if err != nil {
				return "", err
			}
			copied := sim.Resolve(c.Text("path")) + ".bak"
			if c.Text("mode") == "safe" {
				_ = c.Remove(copied) // It is usually not there.
			}
			return "Saved.", c.WriteFile(copied, text)
		},
	}
	audit(t, sim.New(backUp), options{}).wantThrough(t, "back_up", "symlink-derived")
}
