package judge

import (
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// Options is what the user may change without a new audit.
type Options struct {
	// FailOn is high, medium, low or never.
	FailOn string
	// Allow and ReadOnly add to those that were recorded. They may hold {root}
	// and {home}.
	Allow, ReadOnly []string
	Accepted        []result.Acceptance
	// Today, as YYYY-MM-DD, decides which of Accepted have expired.
	Today string
	// SomeServers is set when only some of a file's servers were chosen.
	SomeServers bool
	// Files says where each recording is stored, if it is, for the commands that replay its findings.
	Files []string
}

// acceptanceOf returns the user's acceptance of a finding, or nil.
func (o *Options) acceptanceOf(id string) *result.Acceptance {
	for _, acceptance := range o.Accepted {
		if acceptance.ID == id {
			acceptance.Expired = acceptance.Until != "" && acceptance.Until < o.Today
			return &acceptance
		}
	}
	return nil
}

// fails reports whether a finding makes the run fail.
func (o *Options) fails(f *result.Finding) bool {
	if f.Accepted != nil && !f.Accepted.Expired {
		return false
	}
	// "never" is no severity, and has the rank 0.
	threshold := record.Severity(o.FailOn).Rank()
	return threshold > 0 && f.Severity.Rank() >= threshold
}
