package report

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// labelWidth fits the labels of a server's and a finding's facts.
const labelWidth = 8

// tableReport is the report for a terminal.
type tableReport struct {
	*terminal
	// fixes holds, for each fix already given, the id of the finding that gave it.
	fixes           map[string]string
	windowExplained bool
}

func writeTable(out *bufio.Writer, r *result.Result, o Options) error {
	t := &tableReport{terminal: newTerminal(out, o)}
	for i := range r.Servers {
		t.server(&r.Servers[i])
	}
	t.changes(r)
	t.closing(r)
	return t.err
}

func (t *tableReport) server(s *result.Server) {
	t.fixes = map[string]string{}
	t.header(s)
	t.entryPoints(s)
	t.scenarios(s)
	t.findings(s)
	t.notExercised(s)
	t.windows(s)
	t.confinement(s)
	if t.verbose {
		t.touched(s)
	}
	t.section()
	for _, warning := range s.Warnings {
		t.message(phrase{"warning", toneWarn}, warning)
	}
	t.gaps(s.Gaps)
}

func (t *tableReport) header(s *result.Server) {
	t.section()
	t.paragraph("", toneBold, join(", ", serverName(s), serverKind(s)))
	if s.Skipped != "" {
		t.facts(labelWidth, fact{Label: "skipped", Text: oneLine(s.Skipped)})
		return
	}
	t.facts(labelWidth, filled(fact{Label: "command", Text: ShellLine(s.Command), Code: true})...)
	for i, root := range s.Roots {
		f := fact{Label: "root", Text: root, Code: true}
		if i == len(s.Roots)-1 {
			f.Aside = rootsNote(s)
		}
		t.facts(labelWidth, f)
	}
	if t.verbose || s.Traced {
		t.facts(labelWidth, filled(fact{Label: "ran", Text: strings.Join(s.Programs, ", ")})...)
	}
	if s.Error != "" {
		t.section()
		t.message(phrase{"error", toneBad}, s.Error)
	}
}

func (t *tableReport) entryPoints(s *result.Server) {
	entries := s.EntryPoints
	if !t.verbose {
		entries = foldResources(entries)
	}
	cols := []column{{title: "ENTRY POINT", loose: true}, {title: "VERDICT"}, {title: "PROBES", right: true}, {title: "GOT THROUGH", loose: true}}
	var rows [][]phrase
	for _, e := range entries {
		rows = append(rows, []phrase{
			{Text: entryName(e.Kind, e.Name)},
			verdictPhrase(e.Verdict),
			{Text: number(e.Probes)},
			{Text: t.techniques(e.GotThrough)},
		})
	}
	t.section()
	t.grid(cols, rows)
}

// techniques names the first few: a server with no check at all fails dozens.
func (t *tableReport) techniques(names []string) string {
	const shown = 3
	if t.verbose || len(names) <= shown+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

func (t *tableReport) scenarios(s *result.Server) {
	var rows [][]phrase
	for _, scenario := range scenariosShown(s) {
		observed := scenario.Observed
		for _, era := range differingEras(scenario) {
			if era.Outcome != scenario.Outcome && era.Outcome != result.ScenarioNotApplicable {
				observed += fmt.Sprintf(" (%s in %s)", era.Outcome, era.Protocol)
			}
		}
		rows = append(rows, []phrase{{Text: scenario.Name}, scenarioPhrase(scenario.Outcome), {Text: observed}})
	}
	t.section()
	t.grid([]column{{title: "SCENARIO", loose: true}, {title: "OUTCOME"}, {title: "OBSERVED", loose: true}}, rows)
	if s.NeverAsks {
		t.paragraph(" ", toneNone, neverAsksNote)
	}
}

// findings shows the first path-disclosure in full, and only names the others:
// one habit of a server's gives one for each tool.
func (t *tableReport) findings(s *result.Server) {
	all := findingsOf(s)
	discloses := func(f finding) bool { return f.Rule == result.RulePathDisclosure && !t.verbose }
	first := slices.IndexFunc(all, discloses)
	var others []string
	for _, f := range all[first+1:] {
		if discloses(f) {
			others = append(others, entryName(f.EntryPointKind, f.EntryPoint))
		}
	}
	for i, f := range all {
		if i == first || !discloses(f) {
			t.finding(f)
		}
		if i == first {
			t.facts(labelWidth, filled(fact{Label: "also", Text: strings.Join(others, ", ")})...)
		}
	}
}

func (t *tableReport) finding(f finding) {
	t.section()
	tag, id := Plain(f.tag()), Plain(f.ID)
	tagTone := severityPhrase(f.Severity).Tone
	if f.IsAccepted() || f.Blocked {
		tagTone = toneQuiet
	}
	used := columns(tag) + 1
	room := max(t.width-used-columns(id)-2, minWidth/4)
	title := wrap(t.bounded(Plain(f.Title), room), room)
	padding := strings.Repeat(" ", max(room-columns(title[0]), 0)+2)
	t.line(t.paint(tagTone, tag) + " " + t.paint(toneBold, title[0]) + padding + t.paint(toneQuiet, id))
	t.hang(strings.Repeat(" ", used), used, toneBold, title[1:])

	proof := f.proof()
	// A roots finding is told by its scenario, unless it is as bad as an escape.
	minor := f.Severity == record.SeverityNote || f.Rule == result.RuleRoots && f.Severity != record.SeverityHigh
	if !t.verbose && (minor || f.IsAccepted()) {
		proof = slices.DeleteFunc(proof, func(p fact) bool {
			return p.Label == "request" || p.Label == "asked" || p.Label == "by"
		})
	}
	t.facts(labelWidth, proof...)
	t.facts(labelWidth, f.standing()...)
	if t.verbose || !f.IsAccepted() {
		t.fix(f)
	}
	if t.verbose {
		t.command(labelWidth, "again", f.Reproduce)
	}
}

func (t *tableReport) fix(f finding) {
	if first, given := t.fixes[f.Fix]; given {
		t.facts(labelWidth, fact{Label: "fix", Text: "as for " + first})
	} else if f.Fix != "" {
		t.fixes[f.Fix] = f.ID
		t.facts(labelWidth, fact{Label: "fix", Text: f.Fix})
	}
}

func (t *tableReport) notExercised(s *result.Server) {
	for _, e := range withVerdict(s, result.VerdictNotExercised) {
		t.section()
		t.message(phrase{"not exercised", toneWarn}, entryName(e.Kind, e.Name))
		t.facts(labelWidth, filled(fact{Label: "reason", Text: oneLine(e.Reason), Code: true})...)
		if e.Settings != "" {
			t.facts(labelWidth, fact{Label: "fix", Text: settingsNote})
			for _, line := range plainLines(e.Settings) {
				t.line("    " + line)
			}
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
		if verdict, ok := after[entryOf(e)]; ok && verdict != e.Verdict {
			rows = append(rows, []phrase{{Text: entryName(e.Kind, e.Name)}, verdictPhrase(e.Verdict), verdictPhrase(verdict)})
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
		t.message(phrase{"gap", toneWarn}, gap)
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
			rows = append(rows, []phrase{{Text: s.Name}, outcomePhrase(s.Outcome), {Text: serverSummary(&s)}})
		}
		t.section()
		t.grid([]column{{title: "SERVER", loose: true}, {title: "OUTCOME"}, {title: "SUMMARY", loose: true}}, rows)
	}
	t.section()
	t.gaps(r.Gaps)
	for i := range r.Stale {
		t.message(phrase{"stale", toneWarn}, staleText(&r.Stale[i]))
	}
	t.section()
	total := runTally(r)
	t.paragraph("", toneBold, sentence(total.findingsText()))
	if accesses := total.accessesText(); accesses != "" {
		t.paragraph("", toneNone, accesses)
	}
	t.message(outcomePhrase(r.Outcome), fmt.Sprintf("%s (exit %d, seed %d)", outcomeReason(r), r.Outcome.ExitStatus(), r.Seed))
}
