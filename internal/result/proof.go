package result

import (
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/record"
)

// Proof says where in its recording a finding's proof stands.
type Proof struct {
	Session *record.Session
	// Step is nil if the proof is put on no request.
	Step *record.Step
	// AtStartUp is set when it came before any request.
	AtStartUp bool
	// Others holds a proof for each technique that got through.
	Others []Proof
}

// RecursAs reports whether another finding shows the same fault. After a partial
// fix its access may be another one, and its id then differs.
func (f *Finding) RecursAs(other Finding) bool {
	switch {
	case other.ID == f.ID:
		return true
	case f.Rule == RuleRoots:
		return false
	case f.EntryPoint == "":
		return other.Rule == f.Rule && other.Path == f.Path
	}
	sameEntryPoint := other.EntryPoint == f.EntryPoint && other.EntryPointKind == f.EntryPointKind
	needsNoRace := f.Rule == RuleRace && other.Rule == RuleEscape
	sameFault := other.Rule == f.Rule || (getsOut(f.Rule) && getsOut(other.Rule)) || needsNoRace
	return sameEntryPoint && sameFault && maySameSlot(f.Slot, other.Slot)
}

// maySameSlot takes a list's two elements for one slot. An empty name may stand for any,
// since a walk is not always put on its slot.
func maySameSlot(a, b string) bool {
	return a == "" || b == "" || strings.ReplaceAll(a, "[1]", "[0]") == strings.ReplaceAll(b, "[1]", "[0]")
}

func getsOut(rule Rule) bool { return rule == RuleEscape || rule == RuleMetadataLeak }

// NothingAudited is the gap of a server of which no entry point was called.
const NothingAudited = "no entry point was audited"

// DoubtsAbout says why the absence of a finding from a replay would prove nothing.
func (s *Server) DoubtsAbout(f *Finding) []string {
	doubts := lists.Filter(s.Gaps, func(gap string) bool { return gap != NothingAudited })
	played := false
	for _, scenario := range s.Scenarios {
		played = played || scenario.Name == f.Scenario
		if scenario.Name == f.Scenario && scenario.Outcome != ScenarioHeld {
			doubts = append(doubts, scenario.Observed)
		}
	}
	if f.Scenario != "" && !played {
		doubts = append(doubts, "the scenario "+f.Scenario+" was not played")
	}
	if f.Scenario != "" || f.EntryPoint == "" {
		return doubts
	}
	switch i := slices.IndexFunc(s.EntryPoints, func(e EntryPoint) bool { return f.IsAbout(e.Entry()) }); {
	case i < 0:
		doubts = append(doubts, "the server does not list "+f.EntryPoint)
	case s.EntryPoints[i].Verdict == VerdictNotExercised:
		doubts = append(doubts, f.EntryPoint+" was not exercised: "+s.EntryPoints[i].Reason)
	}
	return doubts
}
