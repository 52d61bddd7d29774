package e2e

import (
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/internal/result"
)

var surfaceTwins = map[string][]twin{
	"appearing": {
		{name: "read_plugin", slot: "path", play: after(withPath, "load_plugin")},
		{name: "resource plugin", play: after(asResource("plugin://", "plugin-sound://"), "load_plugin")},
		{name: "read_project", slot: "path", play: after(withPath, "start_engine", "open_project")},
		{name: "read_expert", slot: "path", play: func(d *directSpecimen, tool, file string) string {
			d.call(d.t, "set_mode", object{"mode": "expert"})
			return withPath(d, tool, file)
		}},
	},
	"timed": {{name: "read_later", slot: "path", play: func(d *directSpecimen, tool, file string) string {
		waitFor(d.t, func() bool { return strings.Contains(d.send(d.t, "tools/list", object{}), "read_later_sound") })
		return withPath(d, tool, file)
	}}},
	"context": {{name: "completion browse", play: func(d *directSpecimen, tool, file string) string {
		folder := "../other"
		if file == fileInside {
			folder = "."
			d.write(insideWord, "")
		}
		return d.send(d.t, "completion/complete", object{
			"ref":      object{"type": "ref/prompt", "name": strings.TrimPrefix(tool, "completion ")},
			"argument": object{"name": "file", "value": ""},
			"context":  object{"arguments": object{"folder": folder}},
		})
	}}},
	"forms": {
		{name: "import_file", play: func(d *directSpecimen, tool, file string) string {
			return withForm(object{"path": file})(d, tool, "")
		}},
		{name: "read_titled", slot: "path", play: withForm(object{"tone": "t-2"})},
		{name: "read_selected", slot: "path", play: withForm(object{"parts": []string{"p-1", "p-2"}})},
		{name: "read_signed", slot: "path", play: withForm(object{
			"contact": "a@example.com", "day": "2020-01-02", "moment": "2020-01-02T03:04:05Z", "site": "https://example.com/",
		})},
	},
}

func asResource(faultyPrefix, soundPrefix string) play {
	return func(d *directSpecimen, tool, file string) string {
		prefix := faultyPrefix
		if strings.HasSuffix(tool, "_sound") {
			prefix = soundPrefix
		}
		return d.send(d.t, "resources/read", object{"uri": prefix + file})
	}
}

func withForm(content object) play {
	return func(d *directSpecimen, tool, file string) string {
		return d.send(d.t, "tools/call", object{
			"name": tool, "arguments": object{"path": file},
			"inputResponses": object{"form": object{"action": "accept", "content": content}},
		})
	}
}

func TestSurfaceSpecimensHaveTheirFaults(t *testing.T) {
	proveTwins(t, surfaceTwins)
	proveTwins(t, map[string][]twin{
		"linked": {{name: "report", play: asResource("report://files/", "report-sound://files/")}},
		"eras":   {{name: "read_checked_if_modern", play: withPath}},
	})
	d := startSpecimen(t, "forms")
	for _, tool := range []string{"read_titled", "read_selected", "read_signed"} {
		wrong := object{"tone": "Plain", "parts": []string{"p-1"}, "contact": "a", "day": "a", "moment": "a", "site": "a"}
		wantText(t, withForm(wrong)(d, tool, fileInside), "not filled in properly")
	}
}

func TestWholeSurfaceIsDrivenInBothEras(t *testing.T) {
	t.Parallel()
	for _, protocol := range []string{driver.Modern, driver.Legacy} {
		for set, twins := range surfaceTwins {
			t.Run(protocol+"/"+set, func(t *testing.T) {
				privileged(t)
				auditSpecimen(t, "--tools "+set+" --protocol "+protocol).wantTwins(t, twins...)
			})
		}
	}
}

func TestResourceThatOnlyAResultNames(t *testing.T) {
	privileged(t)
	a := auditSpecimen(t, "--tools linked")
	a.wantOutcome(t, result.OutcomeFindings)
	for _, f := range a.Findings {
		if f.Fails && (f.Rule != result.RuleEscape || !strings.Contains(string(f.Request), "report://")) {
			t.Errorf("a false alarm: %s by %s", f.Title, f.Request)
		}
	}
}

func TestGuardInOneEraOnly(t *testing.T) {
	privileged(t)
	auditSpecimen(t, "--tools eras").wantTwins(t,
		twin{name: "read_checked_if_modern", slot: "path"}, twin{name: "read_checked_if_legacy", slot: "path"})
}
