package script

import (
	"testing"

	"github.com/rootaudit/rootaudit/record"
)

func TestProbeIsFoundWhereverItStands(t *testing.T) {
	nested := map[string]any{"a": "x", "files": []any{"y", map[string]any{"path": "in/{probe}"}}}
	for want, step := range map[Probe]Step{
		{1, record.Entry{Kind: record.KindTool, Name: "t"}, "files[1].path"}:     {Call: "t", With: nested},
		{1, record.Entry{Kind: record.KindPrompt, Name: "p"}, "topic"}:           {Prompt: "p", With: map[string]any{"topic": "{probe}"}},
		{1, record.Entry{Kind: record.KindResource, Name: "a://{probe}"}, "uri"}: {Read: "a://{probe}"},
	} {
		if got := (&Script{Steps: []Step{{Call: "first"}, step}}).Probe(); got == nil || *got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	if got := (&Script{Steps: []Step{{Call: "t", With: map[string]any{"path": "{root}"}}}}).Probe(); got != nil {
		t.Errorf("got %+v in a script without {probe}", got)
	}
}
