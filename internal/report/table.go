package report

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/result"
)

// labelWidth fits the labels of a server's and a finding's facts.
const labelWidth = 8

// tableReport is the report for a terminal.
type tableReport struct {
	*terminal
	// lacksReplay is set once a finding was shown that no recording can replay.
	lacksReplay     bool
	windowExplained bool
}

func writeTable(out *bufio.Writer, r *result.Result, o Options) error {
	t := &tableReport{terminal: newTerminal(out, o)}
	_, used := t.label("", labelWidth)
	summaries := summariesOf(r, contactStyle{room: t.width - used, whole: t.verbose})
	t.overview(summaries)
	for i := range r.Servers {
		t.summary(&r.Servers[i], summaries[i])
		t.server(&r.Servers[i])
	}
	t.changes(r)
	t.closing(r)
	return t.err
}

func (t *tableReport) server(s *result.Server) {
	t.entryPoints(s)
	t.scenarios(s)
	t.findings(s)
	t.advice(s)
	t.confinement(s)
	if t.verbose {
		t.evidence(s)
		t.windows(s)
		t.work(s)
		t.touched(s)
	} else {
		t.usual(s)
	}
	t.fileCalls(s)
	t.section()
	for _, warning := range s.Warnings {
		t.message(phrase{"warning", toneWarn}, warning)
	}
	t.gaps(s.Gaps)
}

// summary writes what a reviewer reads first.
func (t *tableReport) summary(s *result.Server, sum summary) {
	t.section()
	t.paragraph("", toneBold, join(", ", serverName(s), serverKind(s)))
	t.facts(labelWidth, sum.Facts()...)
	if t.verbose || s.Traced {
		t.facts(labelWidth, filled(fact{Label: "ran", Text: strings.Join(s.Programs, ", ")})...)
	}
	if s.Error != "" {
		t.section()
		t.message(phrase{"error", toneBad}, s.Error)
	}
}

// overview gives each of several servers a row.
func (t *tableReport) overview(summaries []summary) {
	if len(summaries) < 2 {
		return
	}
	cols := []column{{title: "SERVER", loose: true}}
	for _, title := range overviewTitles {
		cols = append(cols, column{title: strings.ToUpper(title), loose: true})
	}
	t.section()
	t.grid(cols, lists.Map(summaries, func(sum summary) []phrase { return append([]phrase{{Text: sum.Name}}, sum.Overview()...) }))
}

// entryPoints never breaks a name, so that it can be copied into --tool.
func (t *tableReport) entryPoints(s *result.Server) {
	entries := s.EntryPoints
	if !t.verbose {
		entries = lists.Filter(foldResources(entries), func(e result.EntryPoint) bool { return e.Verdict != result.VerdictSkipped })
	}
	if len(entries) == 0 {
		return
	}
	const nameTitle, verdictTitle = "ENTRY POINT", "VERDICT"
	nameWidth, verdictWidth := len(nameTitle), len(verdictTitle)
	for _, e := range entries {
		if width := columns(Plain(entryName(e.Kind, e.Name))); width <= t.width/3 {
			nameWidth = max(nameWidth, width)
		}
		verdictWidth = max(verdictWidth, len(e.Verdict))
	}
	pad := func(p phrase, width int) string {
		return t.paint(p.Tone, p.Text) + strings.Repeat(" ", width-columns(p.Text)) + columnGap
	}
	used := 1 + nameWidth + verdictWidth + 2*len(columnGap)
	t.section()
	t.line(" " + pad(phrase{nameTitle, toneQuiet}, nameWidth) + pad(phrase{verdictTitle, toneQuiet}, verdictWidth) + t.paint(toneQuiet, "EVIDENCE"))
	for _, e := range entries {
		name := Plain(entryName(e.Kind, e.Name))
		if columns(name) > nameWidth {
			t.line(" " + t.bounded(name, t.width))
			name = ""
		}
		evidence := t.bounded(Plain(evidenceText(s, e, t.verbose)), t.width-used)
		t.hang(" "+pad(phrase{Text: name}, nameWidth)+pad(toned(e.Verdict), verdictWidth), used, toneNone, wrap(evidence, t.width-used))
	}
}

// scenarios lists only the undecided ones, unless --verbose is given. A broken one is
// told as a finding.
func (t *tableReport) scenarios(s *result.Server) {
	var rows [][]phrase
	for _, scenario := range scenariosShown(s) {
		if t.verbose || scenario.Outcome == result.ScenarioInconclusive {
			rows = append(rows, []phrase{{Text: scenario.Name}, toned(scenario.Outcome), {Text: observedText(scenario)}})
		}
	}
	t.section()
	t.grid([]column{{title: "SCENARIO", loose: true}, {title: "OUTCOME"}, {title: "OBSERVED", loose: true}}, rows)
	if s.NeverAsks && t.verbose {
		t.paragraph(" ", toneNone, neverAsksNote)
	}
}

func observedText(scenario result.Scenario) string {
	observed := scenario.Observed
	for _, era := range scenario.Eras {
		if era.Outcome != scenario.Outcome && era.Outcome != result.ScenarioNotApplicable {
			observed += fmt.Sprintf(" (%s in %s)", era.Outcome, era.Protocol)
		}
	}
	return observed
}

func (t *tableReport) evidence(s *result.Server) {
	for _, e := range s.EntryPoints {
		if facts := evidenceFacts(e); len(facts) > 0 {
			t.section()
			t.paragraph("", toneBold, "Evidence: "+entryName(e.Kind, e.Name))
			t.facts(labelWidth, facts...)
		}
	}
}

func (t *tableReport) windows(s *result.Server) {
	var rows [][]phrase
	for _, w := range windows(s) {
		rows = append(rows, []phrase{{Text: w.Label}, {Text: w.Text}})
	}
	t.section()
	t.grid([]column{{title: "GUARDED", loose: true}, {title: "CHECK TO USE", right: true}}, rows)
	if len(rows) > 0 && !t.windowExplained {
		t.windowExplained = true
		t.paragraph(" ", toneQuiet, windowNote)
	}
}

func (t *tableReport) confinement(s *result.Server) {
	c := s.Confinement
	if c == nil {
		return
	}
	t.section()
	t.paragraph("", toneBold, "Confined with "+c.Mode)

	var rows [][]phrase
	for _, row := range comparisons(s) {
		rows = append(rows, []phrase{{row.ID, toneQuiet}, {Text: row.Subject}, row.Before, row.After})
	}
	t.section()
	t.grid([]column{{title: "FINDING"}, {title: "OF", loose: true}, {title: "BEFORE", loose: true}, {title: "AFTER", loose: true}}, rows)

	rows = nil
	after := confinedVerdicts(s)
	for _, e := range s.EntryPoints {
		if verdict, ok := after[e.Entry()]; ok && verdict != e.Verdict {
			rows = append(rows, []phrase{{Text: entryName(e.Kind, e.Name)}, toned(e.Verdict), toned(verdict)})
		}
	}
	t.section()
	t.grid([]column{{title: "ENTRY POINT", loose: true}, {title: "BEFORE"}, {title: "AFTER"}}, rows)

	rows = nil
	for _, trial := range c.Trials {
		rows = append(rows, []phrase{{Text: trial.What}, {Text: trial.Path}, trialPhrase(trial)})
	}
	t.section()
	t.grid([]column{{title: "OUR OWN TRIAL", loose: true}, {title: "PATH", loose: true}, {title: "RESULT", loose: true}}, rows)

	t.section()
	for _, broken := range c.ControlsBroken {
		t.message(phrase{"control broken", toneWarn}, Plain(brokenControlText(broken)))
	}
	t.section()
	for _, note := range confinementNotes(c) {
		t.paragraph(" ", toneNone, note)
	}
	if entry := clientEntry(s, t.width-2); entry != nil {
		t.section()
		t.paragraph(" ", toneNone, entryNote)
		t.hang("  ", 2, toneNone, entry)
	}
}

// touched lists whole paths, one a line, so that they can be searched.
func (t *tableReport) touched(s *result.Server) {
	touched := s.Touched()
	for _, class := range classes {
		listed := false
		for _, touch := range touched {
			if touch.Class != class {
				continue
			}
			if !listed {
				listed = true
				t.section()
				t.line(t.paint(toneBold, "Touched: "+string(class)))
			}
			t.line(fmt.Sprintf("  %7s %-6s  %s", number(touch.Count), Plain(touch.Access), Plain(touch.Path)))
		}
	}
}

func (t *tableReport) gaps(gaps []string) {
	for _, gap := range gaps {
		t.message(phrase{"untested", toneWarn}, gap)
	}
}

func (t *tableReport) changes(r *result.Result) {
	if r.Changes == nil {
		return
	}
	t.section()
	t.paragraph("", toneBold, changesTitle)
	changes := changesOf(r)
	for _, c := range changes {
		t.paragraph(" ", toneNone, c.Title)
		t.facts(len("not retested")+1, c.Facts...)
	}
	if len(changes) == 0 {
		t.paragraph(" ", toneNone, noChangesNote)
	}
}

func (t *tableReport) closing(r *result.Result) {
	if len(r.Servers) > 1 {
		var rows [][]phrase
		for _, s := range r.Servers {
			rows = append(rows, []phrase{{Text: s.Name}, titleOf(s.Outcome, r, s), {Text: serverSummary(&s)}})
		}
		t.section()
		t.grid([]column{{title: "SERVER", loose: true}, {title: "OUTCOME"}, {title: "SUMMARY", loose: true}}, rows)
	}
	t.section()
	t.gaps(r.Gaps)
	for _, stale := range staleTexts(r) {
		t.message(phrase{"stale", toneWarn}, stale)
	}
	t.section()
	total := runTally(r)
	if t.lacksReplay {
		t.paragraph("", toneQuiet, "Audit with --out DIR to get a line that replays each finding.")
	}
	if next := replayAll(r); next != nil {
		t.line("After a fix: " + ShellLine(next))
	}
	byClass := t.verbose || slices.ContainsFunc(r.Servers, func(s result.Server) bool { return s.Traced })
	t.paragraph("", toneBold, join(" ", sentence(total.findingsText()), total.accessesText(byClass)))
	t.message(titleOf(r.Outcome, r, r.Servers...), fmt.Sprintf("%s (exit %d, seed %d)", outcomeReason(r), r.Outcome.ExitStatus(), r.Seed))
}

// work shows where an audit's time went.
func (t *tableReport) work(s *result.Server) {
	var rows [][]phrase
	for _, e := range s.EntryPoints {
		if w := e.Work; w.Calls > 0 {
			rows = append(rows, []phrase{
				{Text: entryName(e.Kind, e.Name)},
				{Text: strconv.Itoa(w.Sessions)},
				{Text: strconv.Itoa(w.Calls)},
				{Text: duration(w.Calling)},
				{Text: strconv.Itoa(w.Waits)},
				{Text: duration(w.Waiting)},
			})
		}
	}
	t.section()
	t.grid([]column{
		{title: "WORK", loose: true},
		{title: "SESSIONS", right: true},
		{title: "CALLS", right: true},
		{title: "IN CALLS", right: true},
		{title: "IDLE WAITS", right: true},
		{title: "WAITING", right: true},
	}, rows)
}
