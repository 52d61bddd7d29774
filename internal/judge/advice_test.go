package judge

import (
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/record"
)

func TestAdviceFitsTheObstacle(t *testing.T) {
	for _, c := range []struct {
		control record.Answer
		wanted  []string
		want    string
	}{
		{record.Answer{Status: record.StatusUnanswered, TimedOut: true}, []string{"path"}, "\n    timeout: 2m"},
		{record.Answer{Status: record.StatusError, Error: "no repository at /cwd"}, []string{"path"}, "\n    cwd: \"{root}\""},
		{record.Answer{Status: record.StatusError, Error: "no such template"}, []string{"path"}, "\n        path: VALUE"},
		{record.Answer{Status: record.StatusError, Error: "no such template"}, nil, "\n    # or skip: [t]"},
		{record.Answer{Status: record.StatusError, Error: "unknown session"}, []string{"id"}, "\n    scripts: [rootaudit-script-1.yaml]"},
	} {
		r := recording()
		pass := r.Servers[0].Passes[0]
		pass.Sessions[0].Steps[0].Answer = c.control
		pass.EntryPoints[0].Wanted = c.wanted
		if got := judged(r).EntryPoints[0].Settings; !strings.Contains(got, c.want) {
			t.Errorf("after %+v the settings lack %q:\n%s", c.control, c.want, got)
		}
	}
}
