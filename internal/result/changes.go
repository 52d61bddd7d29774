package result

import (
	"cmp"
	"slices"

	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/record"
)

// Compare returns what differs between an earlier result and this one.
func Compare(before, now *Result) *Changes {
	changes := &Changes{Servers: []ServerChanges{}}
	if len(before.Servers) == 1 && len(now.Servers) == 1 {
		// These are taken for the same server, since a release may rename itself.
		changes.Servers = append(changes.Servers, compareServers(&before.Servers[0], &now.Servers[0]))
		return changes
	}
	for i := range now.Servers {
		server := &now.Servers[i]
		old := before.serverNamed(server.Name)
		c := compareServers(cmp.Or(old, new(Server)), server)
		c.Added = old == nil
		changes.Servers = append(changes.Servers, c)
	}
	for _, old := range before.Servers {
		if now.serverNamed(old.Name) == nil {
			changes.Servers = append(changes.Servers, ServerChanges{Name: old.Name, Removed: true})
		}
	}
	return changes
}

func (r *Result) serverNamed(name string) *Server {
	for i := range r.Servers {
		if r.Servers[i].Name == name {
			return &r.Servers[i]
		}
	}
	return nil
}

func compareServers(old, now *Server) ServerChanges {
	// An id holds the server's name, so it says nothing once that has changed.
	renamed := old.Name != now.Name
	sameFinding := func(f, g Finding) bool {
		return f.ID == g.ID || (renamed && f.Title == g.Title && f.Slot == g.Slot && f.EntryPointKind == g.EntryPointKind)
	}
	oldEntries := lists.Map(old.EntryPoints, EntryPoint.Entry)
	newEntries := lists.Map(now.EntryPoints, EntryPoint.Entry)
	c := ServerChanges{
		Name:           now.Name,
		OldVersion:     old.Version,
		NewVersion:     now.Version,
		NewEntryPoints: lists.Missing(newEntries, oldEntries, equal),
		NewFindings:    lists.Missing(now.Findings, old.Findings, sameFinding),
		NewPrograms:    lists.Missing(now.Programs, old.Programs, equal),
		NewContacts:    newContacts(old, now),
	}
	if old.Code != nil && now.Code != nil && old.Code.Digest != now.Code.Digest {
		c.OldDigest = old.Code.Digest
		c.NewDigest = now.Code.Digest
	}
	if now.wasAudited() {
		c.RemovedEntryPoints = lists.Missing(oldEntries, newEntries, equal)
	}
	for _, f := range lists.Missing(old.Findings, now.Findings, sameFinding) {
		wasTested := now.wouldHaveShown(&f)
		if f.Rule == RuleRace && old.SampledRaces() {
			// It stands for the whole server.
			wasTested = now.HeldRaces()
		}
		if wasTested {
			c.FixedFindings = append(c.FixedFindings, f)
		} else {
			c.UntestedFindings = append(c.UntestedFindings, f)
		}
	}
	return c
}

func (s *Server) wasAudited() bool { return s.Error == "" && s.Skipped == "" }

// wouldHaveShown reports whether this audit tested what an earlier finding was about.
func (s *Server) wouldHaveShown(f *Finding) bool {
	if f.Rule == RuleRoots {
		return s.HeldScenario(f.Scenario)
	}
	for _, e := range s.EntryPoints {
		notRaced := f.Rule == RuleRace && slices.Contains(e.Slots, f.Slot) && !e.HeldRace(f.Slot)
		if (e.wasNotDriven() || notRaced) && f.IsAbout(e.Entry()) {
			return false
		}
	}
	return s.wasAudited()
}

// HeldScenario reports whether a scenario held with no entry point skipped. With one
// skipped, it may have held only because another was asked.
func (s *Server) HeldScenario(name string) bool {
	held := func(scenario Scenario) bool { return scenario.Name == name && scenario.Outcome == ScenarioHeld }
	skipped := func(e EntryPoint) bool { return e.Verdict == VerdictSkipped }
	return slices.ContainsFunc(s.Scenarios, held) && !slices.ContainsFunc(s.EntryPoints, skipped)
}

func equal[T comparable](a, b T) bool { return a == b }

// Changes is what differs from an earlier recording.
type Changes struct {
	Servers []ServerChanges `json:"servers"`
}

// ServerChanges is what differs for one server.
type ServerChanges struct {
	Name string `json:"name"`
	// Added and Removed are set when only one of the recordings has the server.
	Added              bool           `json:"added,omitempty"`
	Removed            bool           `json:"removed,omitempty"`
	OldVersion         string         `json:"old_version,omitempty"`
	NewVersion         string         `json:"new_version,omitempty"`
	NewEntryPoints     []record.Entry `json:"new_entry_points,omitempty"`
	RemovedEntryPoints []record.Entry `json:"removed_entry_points,omitempty"`
	NewFindings        []Finding      `json:"new_findings,omitempty"`
	FixedFindings      []Finding      `json:"fixed_findings,omitempty"`
	// UntestedFindings are gone only because their entry point was not driven, or not raced.
	UntestedFindings []Finding `json:"untested_findings,omitempty"`
	// OldDigest and NewDigest are set if those of its code differ.
	OldDigest   string   `json:"old_digest,omitempty"`
	NewDigest   string   `json:"new_digest,omitempty"`
	NewPrograms []string `json:"new_programs,omitempty"`
	// NewContacts holds what each entry point or phase did not run or contact before.
	NewContacts []Origin `json:"new_contacts,omitempty"`
}
