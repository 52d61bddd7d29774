package report

import (
	"maps"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/internal/words"
	"github.com/rootaudit/rootaudit/record"
)

// techniquesShown is how many are named in a line: a server with no check fails dozens.
const techniquesShown = 2

// evidenceText says in one line what a verdict rests on. Unless whole is set, it names
// only the gravest techniques.
func evidenceText(s *result.Server, e result.EntryPoint, whole bool) string {
	var escapes []string
	for _, f := range s.Findings {
		gotOut := f.Rule == result.RuleEscape || f.Rule == result.RuleMetadataLeak
		if gotOut && f.IsAbout(e.Entry()) && len(f.Techniques) > 0 {
			escapes = append(escapes, join(": ", f.Slot, techniquesText(f.Techniques, whole)))
		}
	}
	switch {
	case len(escapes) > 0:
		return strings.Join(escapes, "; ")
	case e.Evidence != nil && e.Evidence.Summary != "":
		return e.Evidence.Summary
	case e.Reason != "":
		return oneLine(e.Reason)
	case e.Probes > 0:
		return join(": ", strings.Join(e.Slots, ", "), count(e.Probes, "probe"))
	default:
		return ""
	}
}

func techniquesText(names []string, whole bool) string {
	if whole || len(names) <= techniquesShown+1 {
		return strings.Join(names, ", ")
	}
	return words.FirstFew(names, techniquesShown)
}

// evidenceFacts returns an entry point's control, and each slot's kind and outcomes.
func evidenceFacts(e result.EntryPoint) []fact {
	if e.Evidence == nil {
		return nil
	}
	facts := filled(fact{Label: "control", Text: requestText(e.Evidence.Control), Code: true})
	for _, slot := range e.Evidence.Slots {
		facts = append(facts, fact{Label: "slot", Text: slot.Name + ": " + join(" in ", string(slot.Kind), slot.Carrier)})
		for _, outcome := range []record.Outcome{record.OutcomeEscaped, record.OutcomeUnknown, record.OutcomeRefused, record.OutcomeContained} {
			names := slices.DeleteFunc(slices.Sorted(maps.Keys(slot.Outcomes)), func(name string) bool { return slot.Outcomes[name] != outcome })
			if len(names) > 0 {
				facts = append(facts, fact{Text: string(outcome) + ": " + strings.Join(names, ", ")})
			}
		}
		if race := slot.Race; race != nil {
			facts = append(facts, fact{Text: "race: " + join("; ", strings.ReplaceAll(string(race.Outcome), "-", " "), count(race.Points, "swap"), race.Reason)})
		}
	}
	return facts
}

// adviceBlock is a file to paste, and the words that introduce it.
type adviceBlock struct{ Note, Text string }

func adviceBlocks(s *result.Server) []adviceBlock {
	a := s.Advice
	if a == nil {
		return nil
	}
	note := "To get further, save this as rootaudit.yaml here and run sudo rootaudit run."
	if a.AddTo != "" {
		note = "To get further, add these settings to those in " + a.AddTo + "."
	}
	blocks := []adviceBlock{{note, a.Settings}}
	for _, script := range a.Scripts {
		blocks = append(blocks, adviceBlock{"Save this beside it as " + script.File + ":", script.Text})
	}
	if slices.ContainsFunc(blocks, func(b adviceBlock) bool { return strings.Contains(b.Text, "VALUE") }) {
		blocks[0].Note += " Fill in each VALUE."
	}
	if strings.Contains(a.Settings, record.Redacted) {
		blocks[0].Note += " Put back each secret that [redacted] stands for."
	}
	if strings.Contains(a.Settings, "${") {
		blocks[0].Note += " Each ${NAME} comes from your environment, for which sudo needs --preserve-env=NAME."
	}
	return blocks
}
