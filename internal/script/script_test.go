package script

import (
	"regexp"
	"testing"
)

func TestProbeIsFoundWhereverItStands(t *testing.T) {
	nested := map[string]any{"a": "x", "files": []any{"y", map[string]any{"path": "in/{probe}"}}}
	for want, step := range map[string]Step{
		"files[1].path": {Call: "t", With: nested},
		"topic":         {Prompt: "p", With: map[string]any{"topic": "{probe}"}},
		"uri":           {Read: "a://{probe}"},
	} {
		played, slot := (&Script{Steps: []Step{{Call: "first"}, step}}).Sequence()
		if slot != want || played.Main() != 1 || played.Steps[0].MayFail {
			t.Errorf("got %q in %+v, want %q", slot, played, want)
		}
	}
	played, slot := (&Script{Steps: []Step{{Call: "t", With: map[string]any{"path": "{root}"}}}}).Sequence()
	if slot != "" || !played.Steps[0].MayFail {
		t.Errorf("got %q in %+v, which has no {probe}", slot, played)
	}
}

func TestSavedValueComesFromTheLatestStepThatSavesIt(t *testing.T) {
	save := map[string]*regexp.Regexp{"id": regexp.MustCompile(`id=(\w+)`)}
	played, _ := (&Script{Steps: []Step{
		{Call: "open", Save: save}, {Call: "open", Save: save}, {Wait: 1}, {Read: "doc://{id}"},
	}}).Sequence()
	params, _, err := played.Steps[3].Resolve([]string{"id=old", "id=new", ""})
	if err != nil || params["uri"] != "doc://new" {
		t.Errorf("got %v, %v", params, err)
	}
}
