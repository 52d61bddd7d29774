package judge

import (
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

var metadataLeakRule = rule{
	RuleDescription: result.RuleDescription{
		ID:    result.RuleMetadataLeak,
		Title: "An answer tells the size, time or existence of a file outside the roots",
		Help:  "Use lstat for links, or resolve each path and check it before describing it.",
		CWE:   200,
	},
	severity:        record.SeverityLow,
	fix:             "use lstat for links, or resolve each path and check it before describing it",
	blockable:       true,
	checkEntryPoint: findMetadataLeaks,
}

// findMetadataLeaks makes one finding for each slot through which a decoy was
// looked up and then described in the answer.
func findMetadataLeaks(p *pass, e *record.EntryPoint) []draft {
	if len(p.outside.escapes[e.Entry]) > 0 {
		// The escape is the graver finding, and has the same cause.
		return nil
	}
	var leaks []draft
	for _, step := range secondElementsLast(p.steps[e.Entry], func(s playedStep) string { return s.Slot }) {
		lookup := describedLookup(step)
		if lookup == nil || step.Technique == technique.FixedLink {
			continue
		}
		// A list's second element is the same fault as its first.
		firstElement := strings.Replace(step.Slot, "[1]", "[0]", 1)
		i := slices.IndexFunc(leaks, func(f draft) bool { return f.Slot == step.Slot || f.Slot == firstElement })
		if i < 0 {
			i = len(leaks)
			leaks = append(leaks, describeMetadataLeak(step, lookup))
		}
		if !slices.Contains(leaks[i].Techniques, step.Technique) {
			leaks[i].Proof.Others = append(leaks[i].Proof.Others, result.Proof{Session: step.session.Session, Step: step.Step})
		}
		leaks[i].Techniques = lists.AppendNew(leaks[i].Techniques, step.Technique)
	}
	return leaks
}

// describedLookup returns the lookup of a decoy that a step's answer describes, or nil.
func describedLookup(step playedStep) *record.Access {
	return step.firstAccess(func(a *record.Access, class result.Class) bool {
		return class == result.ClassLookup && a.Errno == "" && slices.Contains(step.Answer.Metadata, a.Path)
	})
}

func describeMetadataLeak(step playedStep, lookup *record.Access) draft {
	f := draftFrom(&hit{session: step.session, access: lookup, path: lookup.Path, kind: accessLookup, step: step.Step})
	f.Slot = step.Slot
	f.Title = f.EntryPoint + " tells the size or time of a file outside the roots"
	f.Detail = "looked up, and described to the client"
	if played, ok := sequence.Recorded(step.Step); ok && played.MainStep().TellsExistence {
		f.Title = f.EntryPoint + " tells whether a file outside the roots exists"
		f.Detail = "looked up, and answered as a file inside is; a missing one gets another answer"
		f.Fix = "resolve each path and check it first, and give one answer for all that lie outside"
	}
	return f
}
