package report

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/result"
)

// markdown writes GitHub's dialect. Whatever may come from a server goes in a
// code span or block, where no tag, link or @mention has any effect.
type markdown struct{ out *bufio.Writer }

func (m markdown) block(lines ...string) {
	if len(lines) > 0 {
		fmt.Fprint(m.out, strings.Join(lines, "\n"), "\n\n")
	}
}

// fence returns a run of backticks that is longer than any in text.
func fence(text string, least int) string {
	ticks := strings.Repeat("`", least)
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	return ticks
}

func code(text string) string {
	text = strings.TrimSpace(Plain(text))
	if text == "" {
		return ""
	}
	ticks := fence(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

func (m markdown) codeBlock(language string, lines []string) {
	if len(lines) > 0 {
		text := strings.Join(lines, "\n")
		m.block(fence(text, 3)+language, text, fence(text, 3))
	}
}

func (m markdown) table(titles []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	lines := []string{"| " + strings.Join(titles, " | ") + " |", "|" + strings.Repeat("---|", len(titles))}
	for _, row := range rows {
		line := "|"
		for _, cell := range row {
			// A bar ends a cell even in a code span, and a backslash would undo its escape.
			line += " " + strings.NewReplacer(`\|`, `\ \|`, "|", `\|`).Replace(cell) + " |"
		}
		lines = append(lines, line)
	}
	m.block(lines...)
}

func (m markdown) list(title string, items []string) {
	if len(items) == 0 {
		return
	}
	m.block(title)
	m.block(lists.Map(items, func(item string) string { return "- " + code(oneLine(item)) })...)
}

func strong(p phrase) string {
	if p.Tone == toneBad {
		return "**" + Plain(p.Text) + "**"
	}
	return Plain(p.Text)
}

func writeMarkdown(out *bufio.Writer, r *result.Result) {
	m, total := markdown{out}, runTally(r)
	m.block("# rootaudit: " + titleOf(r.Outcome, r, r.Servers...).Text)
	m.block(sentence(total.findingsText()) + " " + sentence(outcomeReason(r)))
	m.list("Untested in this run:", r.Gaps)
	summaries := summariesOf(r, pageContacts)
	m.overview(summaries)
	if r.Changes != nil {
		m.block("## " + changesTitle)
		changes := changesOf(r)
		for _, c := range changes {
			m.block(code(c.Title))
			m.codeBlock("text", factLines(c.Facts))
		}
		if len(changes) == 0 {
			m.block(noChangesNote)
		}
	}
	for i := range r.Servers {
		m.server(&r.Servers[i], summaries[i])
	}
	m.list("Stale:", staleTexts(r))
	m.block(join(" ", total.accessesText(true), fmt.Sprintf("rootaudit %s on Linux %s, seed %d.", code(r.Version), code(r.Kernel), r.Seed)))
}

// overview gives each of several servers a row.
func (m markdown) overview(summaries []summary) {
	if len(summaries) > 1 {
		m.table(append([]string{"Server", "Package"}, overviewTitles...), lists.Map(summaries, func(sum summary) []string {
			return append([]string{code(sum.Name), code(sum.Package)}, lists.Map(sum.Overview(), strong)...)
		}))
	}
}

// factItem is an item of a list. A fact that is not Code must be in our own words.
func factItem(f fact) string {
	text := strong(phrase{f.Text, f.Tone})
	if f.Code {
		text = code(f.Text)
	}
	return "- " + join(" ", "**"+f.Label+"**", text, Plain(f.Aside))
}

func (m markdown) server(s *result.Server, sum summary) {
	m.block("## " + code(serverName(s)))
	m.block(lists.Map(sum.Facts(), factItem)...)
	if s.Error != "" {
		m.codeBlock("text", plainLines(s.Error))
	}
	if s.Error != "" || s.Skipped != "" {
		return
	}
	var rows [][]string
	for _, e := range foldResources(s.EntryPoints) {
		rows = append(rows, []string{code(entryName(e.Kind, e.Name)), strong(toned(e.Verdict)), code(evidenceText(s, e, true))})
	}
	m.table([]string{"Entry point", "Verdict", "Evidence"}, rows)
	m.evidence(s)
	m.contacts(s)
	rows = nil
	for _, scenario := range scenariosShown(s) {
		rows = append(rows, []string{code(scenario.Name), strong(toned(scenario.Outcome)), code(scenario.Observed)})
	}
	m.table([]string{"Scenario", "Outcome", "Observed"}, rows)
	if s.NeverAsks {
		m.block(neverAsksNote)
	}
	for _, f := range causesOf(s) {
		m.block("### " + strong(toned(f.Severity)) + " " + code(f.Title))
		m.codeBlock("text", append([]string{Plain("id: " + f.ID + " (" + string(f.Rule) + ")")}, factLines(append(f.Facts(), f.Also()...))...))
	}
	m.confinement(s)
	m.fileCalls(s)
	m.list("Not tested:", doubts(s))
	for _, block := range adviceBlocks(s) {
		m.codeBlock("yaml", plainLines("# "+oneLine(block.Note)+"\n"+block.Text))
	}
	m.list("Warnings:", s.Warnings)
}

// evidence is folded away, since it is long and seldom needed.
func (m markdown) evidence(s *result.Server) {
	var lines []string
	for _, e := range s.EntryPoints {
		if facts := evidenceFacts(e); len(facts) > 0 {
			lines = append(lines, Plain(entryName(e.Kind, e.Name)))
			lines = append(lines, lists.Map(factLines(facts), func(line string) string { return "  " + line })...)
		}
	}
	if len(lines) > 0 {
		m.block("<details><summary>Each slot and its outcomes</summary>")
		m.codeBlock("text", lines)
		m.block("</details>")
	}
}

func (m markdown) confinement(s *result.Server) {
	c := s.Confinement
	if c == nil {
		return
	}
	m.block("### Confined with " + code(c.Mode))
	var rows [][]string
	for _, row := range comparisons(s) {
		rows = append(rows, []string{code(row.ID), code(row.Subject), strong(row.Before), strong(row.After)})
	}
	for _, trial := range c.Trials {
		rows = append(rows, []string{"our own trial", code(trial.What), "", strong(trialPhrase(trial))})
	}
	m.table([]string{"Finding", "Of", "Before", "After"}, rows)
	m.block(confinementNotes(c)...)
	if entry := clientEntry(s, defaultWidth); entry != nil {
		m.block(entryNote)
		m.codeBlock("json", entry)
	}
}
