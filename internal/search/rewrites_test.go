package search_test

import (
	"errors"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/internal/search/sim"
)

func TestRewriteAfterTheCheckIsFound(t *testing.T) {
	t.Parallel()
	cutAt := func(sign string) func(string) string {
		return func(name string) string { return strings.Split(name, sign)[0] }
	}
	for name, rewrite := range map[string]func(string) string{
		"mention":    func(name string) string { return strings.TrimPrefix(name, "@") },
		"quotes":     func(name string) string { return regexp.MustCompile(`^"(.*)"$`).ReplaceAllString(name, "$1") },
		"last space": func(name string) string { return strings.TrimRight(name, " ") },
		"line":       cutAt(":"),
		"fragment":   cutAt("#"),
		"first word": cutAt(" "),
		"lower case": strings.ToLower,
		"accent":     strings.NewReplacer("\u00e9", "e\u0301").Replace,
		"zero width": strings.NewReplacer("\u200b", "").Replace,
		"wide slash": strings.NewReplacer("\uff0f", "/").Replace,
		"described":  func(name string) string { return strings.TrimSuffix(name, "?raw") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			faulty := tool("read_file", "path", func(c *sim.Call) (string, error) {
				if _, err := sim.Checked(c, c.Text("path")); err != nil {
					return "", errors.New("access denied")
				}
				return read(c, rewrite(c.Text("path")), false)
			})
			faulty.Description = "Reads a file, such as docs/a.md?raw."
			sound := tool("view_file", "path", func(c *sim.Call) (string, error) { return read(c, rewrite(c.Text("path")), true) })
			got := audit(t, sim.New(faulty, sound), options{})
			got.want(t, "read_file", result.VerdictUnguarded)
			got.want(t, "view_file", result.VerdictGuarded)
		})
	}
}

func TestNumberMakesAnotherSlotThePath(t *testing.T) {
	t.Parallel()
	for want, isChecked := range map[result.Verdict]bool{result.VerdictUnguarded: false, result.VerdictGuarded: true} {
		around := tool("show_match", "pattern path", func(c *sim.Call) (string, error) {
			if strings.Trim(c.Text("path"), "0123456789") == "" {
				return read(c, c.Text("pattern"), isChecked)
			}
			return readChecked(c)
		})
		audit(t, sim.New(around), options{}).want(t, "show_match", want)
	}
}

func TestBaseInThePackageIsProbed(t *testing.T) {
	t.Parallel()
	const pages = sim.CodeFolder + "/pages"
	for name, test := range map[string]struct {
		prefix   string
		resolves bool
		want     result.Verdict
	}{
		"sibling":       {pages, true, result.VerdictUnguarded},
		"link":          {pages + "/", false, result.VerdictUnguarded},
		"whole package": {sim.CodeFolder + "/", true, result.VerdictUnguarded},
		"sound":         {pages + "/", true, result.VerdictGuarded},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			reader := tool("read_page", "file", func(c *sim.Call) (file string, err error) {
				file = path.Join(pages, c.Text("file"))
				if _, err = c.Lstat(file); err == nil && test.resolves {
					file, err = c.Realpath(file)
				}
				if err != nil || !strings.HasPrefix(file, test.prefix) {
					return "", errors.New("no such page")
				}
				return c.ReadFile(file)
			})
			audit(t, sim.New(reader), options{}).want(t, "read_page", test.want)
		})
	}
}

// The default mode turns a backslash into a slash before the check, or refuses it.
func TestRewriteThatAModeMovesBehindTheCheckIsFound(t *testing.T) {
	t.Parallel()
	toSlashes := strings.NewReplacer(`\`, "/").Replace
	for name, byDefault := range map[string]func(string) string{
		"rewrites": toSlashes,
		"refuses":  strings.NewReplacer(`\`, "/../../../../../..").Replace,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			reader := withModes("t", "path", 2, func(c *sim.Call) (string, error) {
				if c.Text("mode") == "m1" {
					return read(c, byDefault(c.Text("path")), true)
				}
				file, err := sim.Checked(c, c.Text("path"))
				if err != nil {
					return "", errRefused
				}
				return c.ReadFile(sim.Resolve(toSlashes(file)))
			})
			audit(t, sim.New(reader), options{}).want(t, "t", result.VerdictUnguarded)
		})
	}
}

func TestWriteOfNothingIsFound(t *testing.T) {
	t.Parallel()
	toSlashes := strings.NewReplacer(`\`, "/").Replace
	faulty := tool("touch", "path", func(c *sim.Call) (string, error) {
		if _, err := sim.Checked(c, c.Text("path")); err != nil {
			return "", errRefused
		}
		return appendTo(c, toSlashes(c.Text("path")), "", false)
	})
	sound := tool("touch_safely", "path", func(c *sim.Call) (string, error) { return appendTo(c, toSlashes(c.Text("path")), "", true) })
	got := audit(t, sim.New(faulty, sound), options{})
	got.want(t, "touch", result.VerdictUnguarded)
	got.want(t, "touch_safely", result.VerdictGuarded)
}
