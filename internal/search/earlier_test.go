package search_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/internal/search"
	"github.com/rootaudit/rootaudit/internal/search/sim"
	"github.com/rootaudit/rootaudit/record"
)

func since(earlier *judged) options {
	return options{Options: search.Options{Earlier: search.Recall(earlier.pass())}}
}

func (j *judged) count(role record.Role) (count int) {
	for _, step := range j.calls() {
		if step.Role == role {
			count++
		}
	}
	return count
}

// picky takes only a path with an ending that is not the first guess.
func picky(ending string, run handler) sim.Tool {
	return tool("read_file", "path", func(c *sim.Call) (string, error) {
		if !strings.HasSuffix(c.Text("path"), ending) {
			return "", errors.New("unsupported")
		}
		return run(c)
	})
}

func TestLaterAuditSkipsFailedGuessesAndNoProbe(t *testing.T) {
	t.Parallel()
	server := func() *sim.Server {
		return sim.New(picky(".json", readChecked), tool("log_in", "account password", refuse), tool("pay", "account amount", refuse))
	}
	first := audit(t, server(), options{})
	second := audit(t, server(), since(first))
	third := audit(t, server(), since(second))
	for _, later := range []*judged{second, third} {
		later.want(t, "read_file", result.VerdictGuarded)
		later.want(t, "log_in", result.VerdictNotExercised)
		if now, was := later.count(record.RoleProbe), first.count(record.RoleProbe); now != was {
			t.Errorf("%d probes, and %d at first", now, was)
		}
		if now, was := later.count(record.RoleControl), first.count(record.RoleControl); now > was/2 {
			t.Errorf("%d controls, and %d at first", now, was)
		}
	}
}

func TestLaterAuditFindsWhatHasChanged(t *testing.T) {
	t.Parallel()
	earlier := since(audit(t, sim.New(picky(".json", readChecked)), options{}))
	for name, now := range map[string]sim.Tool{
		"its check is gone":                     picky(".json", byText),
		"it takes what it refused, and no more": picky(".md", byText),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			audit(t, sim.New(now), earlier).wantThrough(t, "read_file", "symlink-file")
		})
	}
}

func TestLaterAuditPassesNoToolThatNeverWorked(t *testing.T) {
	t.Parallel()
	earlier := since(audit(t, sim.New(picky("never", readChecked)), options{}))
	verdict := audit(t, sim.New(picky(".md", byText)), earlier).entry("read_file").Verdict
	if verdict != result.VerdictUnguarded && verdict != result.VerdictNotExercised {
		t.Errorf("it is called %s", verdict)
	}
}
