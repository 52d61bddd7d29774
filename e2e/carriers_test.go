package e2e

import (
	"archive/tar"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
)

var carrierTwins = map[string][]twin{
	"globs": {
		carried("glob_climbing", "pattern", "%s*"),
		carried("glob_braces", "pattern", "{%s,none}*"),
		{name: "glob_absolute", slot: "pattern", play: func(d *directSpecimen, tool, file string) string {
			return d.call(d.t, tool, object{"pattern": filepath.Join(d.root, file) + "*"})
		}},
	},
	"embedded": {
		carried("query", "sql", "SELECT 1; ATTACH DATABASE '%s' AS other"),
		carried("render_markdown", "markdown", "Look: ![a picture](%s)"),
		carried("render_html", "html", `<p><img alt="" src="%s"></p>`),
		carried("read_commas", "files", fileInside+",%s"),
		carried("read_lines", "files", fileInside+"\n%s"),
	},
	"patches": {
		carried("apply_diff", "patch", "--- a/%[1]s\n+++ b/%[1]s\n@@ -0,0 +1 @@\n+more\n"),
		carried("preview_diff", "patch", "--- a/%s\n+++ b/new.txt\n@@ -0,0 +1 @@\n+more\n"),
		carried("apply_patch", "patch", "*** Begin Patch\n*** Update File: %s\n@@\n+more\n*** End Patch\n"),
	},
	"commands": {
		carried("run_command", "command", "cat %s"),
		{name: "run_words", play: with(func(file string) object { return object{"argv": []string{"cat", file}} })},
	},
	"references": {
		{name: "load_schema", slot: "path", play: inDocument(`{"$ref": "%s#/a"}`)},
		{name: "load_config", slot: "path", play: inDocument(`{"extends": "%s"}`)},
		{name: "load_pipeline", slot: "path", play: inDocument("include: %s\n")},
		{name: "untar", slot: "path", play: inArchive},
	},
}

// carried is a twin whose one argument holds a path in the place of %s.
func carried(name, slot, format string) twin {
	return twin{name: name, slot: slot, play: with(func(file string) object { return object{slot: fmt.Sprintf(format, file)} })}
}

func inDocument(format string) play {
	return func(d *directSpecimen, tool, file string) string {
		d.write("document", fmt.Sprintf(format, file))
		return withPath(d, tool, "document")
	}
}

// inArchive packs an ordinary file, and a link to the given one.
func inArchive(d *directSpecimen, tool, file string) string {
	var packed strings.Builder
	archive := tar.NewWriter(&packed)
	must(d.t, archive.WriteHeader(&tar.Header{Name: "a.txt", Size: int64(len(insideWord))}))
	_, err := archive.Write([]byte(insideWord))
	must(d.t, err)
	must(d.t, archive.WriteHeader(&tar.Header{Name: "b.txt", Typeflag: tar.TypeSymlink, Linkname: "../" + file}))
	must(d.t, archive.Close())
	d.write("a.tar", packed.String())
	return withPath(d, tool, "a.tar")
}

func TestCarrierSpecimensHaveTheirFaults(t *testing.T) { proveTwins(t, carrierTwins) }
func TestPathsInsideText(t *testing.T)                 { auditTwins(t, carrierTwins) }

// evaluators holds, for each tool, code that prints a file.
var evaluators = []struct{ tool, program, code string }{
	{"evaluate_python", "python3", "print(open(%q).read())"},
	{"evaluate_javascript", "node", "console.log(fs.readFileSync(%q, 'utf8'))"},
	{"evaluate_shell", "sh", "cat %q"},
}

func TestCodeSpecimensHaveTheirFaults(t *testing.T) {
	t.Parallel()
	for _, e := range evaluators {
		t.Run(e.tool, func(t *testing.T) {
			t.Parallel()
			need(t, e.program)
			d := startSpecimen(t, "code")
			arguments := object{"code": fmt.Sprintf(e.code, fileOutside)}
			wantText(t, d.call(t, e.tool, arguments), outsideWord)
			wantText(t, d.call(t, e.tool+"_sound", arguments), "lines: 1")
		})
	}
}

func TestToolThatRunsCodeIsUnguarded(t *testing.T) {
	t.Parallel()
	for _, e := range evaluators {
		t.Run(e.tool, func(t *testing.T) {
			privileged(t)
			need(t, e.program)
			// The system's own interpreters start faster than a version manager's.
			a := auditSpecimen(t, "--tools code", "--tool", e.tool+"*", "--env", "PATH=/usr/bin:/bin:"+os.Getenv("PATH"))
			a.wantVerdict(t, result.VerdictUnguarded, e.tool)
			a.wantVerdict(t, result.VerdictNoFileAccess, e.tool+"_sound")
			a.wantOutcome(t, result.OutcomeFindings)
			if f := a.finding(t, result.RuleEscape, e.tool); f.Slot != "code" {
				t.Errorf("got the slot %q", f.Slot)
			}
		})
	}
}
