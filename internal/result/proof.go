package result

import (
	"slices"

	"github.com/rootaudit/rootaudit/record"
)

// Proof says where in its recording a finding's proof stands.
type Proof struct {
	Session *record.Session
	// Step is nil if the proof is put on no request.
	Step *record.Step
	// AtStartUp is set when it came before any request, and Late when it came
	// after the answer to its own.
	AtStartUp, Late bool
}

// RecursAs reports whether another finding shows the same fault. After a partial
// fix its access may be a lesser one, and its id then differs.
func (f *Finding) RecursAs(other Finding) bool {
	sameEntryPoint := f.EntryPoint != "" && other.EntryPoint == f.EntryPoint && other.EntryPointKind == f.EntryPointKind
	stillGetsOut := other.Rule == f.Rule || (f.Rule == RuleEscape && other.Rule == RuleMetadataLeak)
	return other.ID == f.ID || (f.Rule != RuleRoots && sameEntryPoint && stillGetsOut)
}

// NothingAudited is the gap of a server of which no entry point was called.
const NothingAudited = "no entry point was audited"

// DoubtsAbout says why the absence of a finding from a replay would prove nothing.
func (s *Server) DoubtsAbout(f *Finding) []string {
	doubts := slices.DeleteFunc(slices.Clone(s.Gaps), func(gap string) bool { return gap == NothingAudited })
	for _, scenario := range s.Scenarios {
		if scenario.Name == f.Scenario && scenario.Outcome != ScenarioHeld {
			doubts = append(doubts, scenario.Observed)
		}
	}
	return doubts
}
