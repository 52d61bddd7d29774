package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

var (
	severities = []record.Severity{record.SeverityHigh, record.SeverityMedium, record.SeverityLow, record.SeverityNote}
	classes    = []result.Class{
		result.ClassInside, result.ClassAllowed, result.ClassRuntime, result.ClassScratch,
		result.ClassAmbient, result.ClassLookup, result.ClassOutside,
	}
)

// tally counts what some servers came to. A finding is counted once: as
// accepted, else as blocked, else by its severity.
type tally struct {
	open                        map[record.Severity]int
	accepted, blocked, failing  int
	notExercised, leftOut, gaps int
	controlsBroken              int
	audited, failed, skipped    int
	accesses                    map[result.Class]int
	lost                        uint64
	truncated                   int
}

func tallyOf(servers ...result.Server) tally {
	t := tally{open: map[record.Severity]int{}, accesses: map[result.Class]int{}}
	for i := range servers {
		t.add(&servers[i])
	}
	return t
}

// runTally also counts the gaps of the run as a whole.
func runTally(r *result.Result) tally {
	t := tallyOf(r.Servers...)
	t.gaps += len(r.Gaps)
	return t
}

func (t *tally) add(s *result.Server) {
	switch {
	case s.Skipped != "":
		t.skipped++
	case s.Error != "":
		t.failed++
	default:
		t.audited++
	}
	for _, f := range findingsOf(s) {
		switch {
		case f.IsAccepted():
			t.accepted++
		case f.Blocked:
			t.blocked++
		default:
			t.open[f.Severity]++
		}
		if f.Fails {
			t.failing++
		}
	}
	if s.Confinement != nil {
		t.controlsBroken += len(s.Confinement.ControlsBroken)
	}
	t.notExercised += len(withVerdict(s, result.VerdictNotExercised))
	t.leftOut += len(withVerdict(s, result.VerdictSkipped))
	t.gaps += len(s.Gaps)
	for class, n := range s.Trace.Classes {
		t.accesses[class] += n
	}
	t.lost += s.Trace.Lost
	t.truncated += s.Trace.Truncated
}

// counts lists what is not zero, the worst first.
func (t tally) counts() []phrase {
	var list []phrase
	add := func(n int, text string, tone tone) {
		if n > 0 {
			list = append(list, phrase{text, tone})
		}
	}
	for _, severity := range severities {
		n := t.open[severity]
		text := number(n) + " " + string(severity)
		if severity == record.SeverityNote {
			text = count(n, "note")
		}
		add(n, text, toned(severity).Tone)
	}
	if len(list)+t.blocked+t.accepted == 0 {
		add(t.audited, "no findings", toneQuiet)
	}
	add(t.blocked, number(t.blocked)+" blocked", toneGood)
	add(t.accepted, number(t.accepted)+" accepted", toneQuiet)
	add(t.controlsBroken, count(t.controlsBroken, "control")+" broken", toneWarn)
	add(t.notExercised, number(t.notExercised)+" not exercised", toneWarn)
	add(t.leftOut, count(t.leftOut, "entry point")+" left out", toneWarn)
	add(t.gaps, count(t.gaps, "untested part"), toneWarn)
	add(t.failed, count(t.failed, "server")+" not audited", toneBad)
	add(t.skipped, count(t.skipped, "server")+" skipped", toneQuiet)
	if len(list) == 0 {
		return []phrase{{"nothing audited", toneWarn}}
	}
	return list
}

// findingsText is counts on one line, such as "1 high, 1 not exercised".
func (t tally) findingsText() string {
	return strings.Join(lists.Map(t.counts(), func(c phrase) string { return c.Text }), ", ")
}

// accessesText counts the accesses, by class if asked. It is empty if nothing was traced.
func (t tally) accessesText(byClass bool) string {
	var total int
	var parts string
	for _, class := range classes {
		n := t.accesses[class]
		total += n
		switch {
		case class == result.ClassLookup && n > 0:
			parts = join(", ", parts, count(n, "lookup"))
		case class == result.ClassOutside || n > 0:
			parts = join(", ", parts, number(n)+" "+string(class))
		}
	}
	if total == 0 && t.lost == 0 {
		return ""
	}
	losses := "none lost"
	if t.lost > 0 {
		losses = count(t.lost, "event") + " lost"
	}
	if t.truncated > 0 {
		losses += ", " + count(t.truncated, "path") + " truncated"
	}
	if !byClass {
		return count(total, "access") + ", " + losses + "."
	}
	return fmt.Sprintf("%s: %s; %s.", count(total, "access"), parts, losses)
}

// outcomeReason says what the run's outcome means.
func outcomeReason(r *result.Result) string {
	if slices.ContainsFunc(r.Servers, func(s result.Server) bool { return s.Confinement != nil }) {
		return "under confinement, " + bareReason(r)
	}
	return bareReason(r)
}

func bareReason(r *result.Result) string {
	switch {
	case r.Outcome == result.OutcomeError:
		return "the audit could not be run in full"
	case r.Outcome == result.OutcomeFindings:
		return count(runTally(r).failing, "finding") + " at or above " + r.FailOn
	case len(r.Servers) == 1 && listsNothing(&r.Servers[0]):
		return nothingListed
	case r.Outcome == result.OutcomeInconclusive:
		return "something went untested, so this is not clean"
	case r.FailOn == "never":
		return "with --fail-on never, no finding fails the run"
	default:
		return "no open finding at or above " + r.FailOn
	}
}

// serverSummary is a server's line in a list of servers.
func serverSummary(s *result.Server) string {
	if reason := cmp.Or(s.Skipped, s.Error); reason != "" {
		return firstLine(reason)
	}
	return tallyOf(*s).findingsText()
}
