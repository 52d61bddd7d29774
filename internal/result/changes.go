package result

import (
	"slices"

	"github.com/rootaudit/rootaudit/record"
)

// Compare returns what differs between an earlier result and this one.
func Compare(before, now *Result) *Changes {
	changes := &Changes{Servers: []ServerChanges{}}
	find := func(in, from *Result, name string) *Server {
		if len(in.Servers) == 1 && len(from.Servers) == 1 { // a release may rename itself
			return &in.Servers[0]
		}
		if i := slices.IndexFunc(in.Servers, func(s Server) bool { return s.Name == name }); i >= 0 {
			return &in.Servers[i]
		}
		return nil
	}
	for i := range now.Servers {
		s := &now.Servers[i]
		old := find(before, now, s.Name)
		added := old == nil
		if added {
			old = new(Server)
		}
		c := compareServers(old, s)
		c.Added = added
		changes.Servers = append(changes.Servers, c)
	}
	for _, old := range before.Servers {
		if find(now, before, old.Name) == nil {
			changes.Servers = append(changes.Servers, ServerChanges{Name: old.Name, Removed: true})
		}
	}
	return changes
}

func compareServers(old, now *Server) ServerChanges {
	same := func(f, g Finding) bool {
		return f.ID == g.ID || (old.Name != now.Name && f.Title == g.Title && f.Slot == g.Slot && f.EntryPointKind == g.EntryPointKind)
	}
	equal := func(a, b record.Entry) bool { return a == b }
	c := ServerChanges{
		Name: now.Name, OldVersion: old.Version, NewVersion: now.Version,
		NewEntryPoints: missing(entriesOf(now), entriesOf(old), equal), NewFindings: missing(now.Findings, old.Findings, same),
		NewPrograms: missing(now.Programs, old.Programs, func(a, b string) bool { return a == b }),
	}
	if now.Error == "" && now.Skipped == "" {
		c.RemovedEntryPoints = missing(entriesOf(old), entriesOf(now), equal)
	}
	for _, f := range missing(old.Findings, now.Findings, same) {
		untested := now.Error != "" || now.Skipped != "" || slices.ContainsFunc(now.EntryPoints, func(e EntryPoint) bool {
			return f.IsAbout(record.Entry{Kind: e.Kind, Name: e.Name}) && (e.Verdict == VerdictSkipped || e.Verdict == VerdictNotExercised)
		})
		if f.Rule == RuleRoots {
			untested = !slices.ContainsFunc(now.Scenarios, func(s Scenario) bool { return s.Name == f.Scenario && s.Outcome == ScenarioHeld })
		}
		if untested {
			c.UntestedFindings = append(c.UntestedFindings, f)
		} else {
			c.FixedFindings = append(c.FixedFindings, f)
		}
	}
	return c
}

func entriesOf(s *Server) (entries []record.Entry) {
	for _, e := range s.EntryPoints {
		entries = append(entries, record.Entry{Kind: e.Kind, Name: e.Name})
	}
	return entries
}

// missing returns those of items that are not among others.
func missing[T any](items, others []T, same func(a, b T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		return slices.ContainsFunc(others, func(other T) bool { return same(item, other) })
	})
}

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
	// UntestedFindings are gone only because their entry point was not driven.
	UntestedFindings []Finding `json:"untested_findings,omitempty"`
	NewPrograms      []string  `json:"new_programs,omitempty"`
}
