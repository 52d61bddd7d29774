package judge

import (
	"slices"
	"testing"

	"github.com/rootaudit/rootaudit/record"
)

func TestNeedsHoldsOnlyWhatOrdinaryWorkUsed(t *testing.T) {
	const created = record.ModeWrite | record.ModeCreate
	duringProbe := opened("/home/me/.cache/probed/file", created, "")
	duringProbe.Step = 2
	readOnly, allow := Needs(recording(
		opened("/srv/.gitignore", record.ModeRead, ""),
		opened("/home/me/.cache/app/file", created, ""),
		opened("/home/me/notes/todo", record.ModeRead, ""),
		// This folder also holds a file that the server did not make, which is a finding.
		opened("/home/me/.cache/shared/own", created, ""),
		opened("/home/me/.cache/shared/other", record.ModeRead, ""),
		duringProbe,
	).Servers[0])
	if !slices.Equal(readOnly, []string{"/srv/.gitignore"}) || !slices.Equal(allow, []string{"/home/me/.cache/app"}) {
		t.Errorf("got %q to read and %q to write", readOnly, allow)
	}
}
