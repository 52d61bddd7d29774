package judge

import (
	"testing"

	"github.com/rootaudit/rootaudit/record"
)

func TestJournalDoesNotMakeAReaderRemoveFiles(t *testing.T) {
	const database = "/srv/decoys/tq2bz"
	s := judged(recording(
		record.Access{Step: 2, Process: 1, Op: record.OpRead, Path: database, Count: 1},
		record.Access{Step: 2, Process: 1, Op: record.OpRemove, Path: database + "-wal", Count: 1},
	))
	if len(s.Findings) != 1 || s.Findings[0].Title != "t reads outside the roots" {
		t.Errorf("got %+v", s.Findings)
	}
}
