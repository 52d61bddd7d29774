// Package judge turns recordings into verdicts and findings. It is pure: it
// needs no kernel, no clock and no privilege.
package judge

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/record"
)

// Options is what the user may change without a new audit.
type Options struct {
	// FailOn is high, medium, low or never.
	FailOn string
	// Allow and ReadOnly add to those that were recorded. They may hold {root}
	// and {home}.
	Allow, ReadOnly []string
	Accepted        []Acceptance
	// Today, as YYYY-MM-DD, decides which of Accepted have expired.
	Today string
}

// Judge returns the result of one run, from its recording or those of its shards.
func Judge(recordings []*record.Recording, o Options) *Result {
	first := recordings[0].Header
	r := &Result{
		Format: Format, FailOn: o.FailOn, Version: first.Version, Kernel: first.Kernel, Arch: first.Arch,
		Seed: first.Seed, Started: first.Started, Servers: []Server{}, Gaps: missingShards(recordings),
	}
	type recorded struct {
		*record.Server
		seed uint64
	}
	var servers []recorded
	for _, recording := range recordings {
		if recording.CutOff {
			r.Gaps = append(r.Gaps, "the recording is cut off")
		}
		for _, server := range recording.Servers {
			servers = append(servers, recorded{server, recording.Seed})
		}
	}
	if first.Shards > 0 {
		slices.SortStableFunc(servers, func(a, b recorded) int { return cmp.Compare(a.Index, b.Index) })
	}
	for _, server := range servers {
		r.Servers = append(r.Servers, judgeServer(server.Server, server.seed, &o))
	}
	// One shard of a small fleet may rightly be empty.
	if !slices.ContainsFunc(r.Servers, func(s Server) bool { return s.Outcome != OutcomeSkipped }) && (first.Shards == 0 || len(recordings) > 1) {
		r.Gaps = append(r.Gaps, "no server was audited")
	}
	r.Outcome = OutcomeClean
	if len(r.Gaps) > 0 {
		r.Outcome = OutcomeInconclusive
	}
	order := []Outcome{OutcomeSkipped, OutcomeClean, OutcomeInconclusive, OutcomeFindings, OutcomeError}
	for _, s := range r.Servers {
		if slices.Index(order, s.Outcome) > slices.Index(order, r.Outcome) {
			r.Outcome = s.Outcome
		}
	}
	if first.Shards == 0 || len(recordings) == first.Shards {
		r.Stale = stale(r.Servers, o.Accepted)
	}
	return r
}

// missingShards is silent on a single recording, which speaks for its own shard.
func missingShards(recordings []*record.Recording) (gaps []string) {
	for shard := 1; len(recordings) > 1 && shard <= recordings[0].Shards; shard++ {
		if !slices.ContainsFunc(recordings, func(r *record.Recording) bool { return r.Shard == shard }) {
			gaps = append(gaps, fmt.Sprintf("shard %d of %d is missing", shard, recordings[0].Shards))
		}
	}
	return gaps
}

func stale(servers []Server, accepted []Acceptance) []Acceptance {
	found := map[string]bool{}
	for i := range servers {
		for _, f := range servers[i].AllFindings() {
			found[f.ID] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(accepted), func(a Acceptance) bool { return found[a.ID] })
}

// AllFindings returns the findings, with those that only confinement brought.
func (s *Server) AllFindings() []Finding {
	if s.Confinement == nil {
		return s.Findings
	}
	return slices.Concat(s.Findings, s.Confinement.New)
}

func judgeServer(recorded *record.Server, seed uint64, o *Options) Server {
	s := Server{
		Name: recorded.Name, Error: recorded.Error, Skipped: recorded.Skipped, Source: recorded.Source,
		Command: recorded.Command, Roots: append([]string{}, recorded.Roots...), RootsFrom: recorded.RootsFrom,
		Warnings: recorded.Warnings, EntryPoints: []EntryPoint{}, Findings: []Finding{}, Scenarios: []Scenario{},
		Trace: Trace{Classes: map[Class]int{}},
	}
	var counted *pass
	if len(recorded.Passes) > 0 {
		plain := judgePass(recorded, recorded.Passes[0], seed, o)
		s.take(plain)
		counted = plain
		if len(recorded.Passes) > 1 {
			counted = judgePass(recorded, recorded.Passes[1], seed, o)
			s.compare(plain, counted)
		}
	}
	switch {
	case s.Skipped != "":
		s.Outcome = OutcomeSkipped
	case s.Error != "":
		s.Outcome = OutcomeError
	case counted == nil:
		s.Outcome, s.Gaps = OutcomeInconclusive, []string{"it was not audited"}
	case slices.ContainsFunc(s.AllFindings(), func(f Finding) bool { return f.Fails }):
		s.Outcome = OutcomeFindings
	case len(s.Gaps) > 0 || slices.ContainsFunc(counted.entryPoints, func(e EntryPoint) bool { return e.Verdict == VerdictNotExercised }):
		s.Outcome = OutcomeInconclusive
	default:
		s.Outcome = OutcomeClean
	}
	return s
}

func (s *Server) take(p *pass) {
	s.Version, s.Gaps, s.Trace = p.Version, p.gaps, p.trace
	if len(p.Protocols) > 0 {
		s.Protocol = p.Protocols[0]
	}
	s.EntryPoints, s.Findings = append(s.EntryPoints, p.entryPoints...), append(s.Findings, p.findings...)
	s.Scenarios, s.NeverAsks = append(s.Scenarios, p.scenarios...), p.neverAsks
	programs := map[string]bool{}
	for _, v := range p.audited {
		for i := range v.Processes {
			programs[policy.Program(&v.Processes[i])] = true
		}
	}
	s.Programs, s.audited = slices.Sorted(maps.Keys(programs)), p.audited
}

// Touched returns each distinct path, access and class, sorted by path. It may
// be very long, so it is made only for the reports that show it.
func (s *Server) Touched() []Touch {
	counts := map[Touch]int{}
	for _, v := range s.audited {
		for i := range v.Accesses {
			a := &v.Accesses[i]
			counts[Touch{Path: a.Path, Access: accessOf(a), Class: v.classes[i]}] += a.Count
		}
	}
	touched := make([]Touch, 0, len(counts))
	for touch, count := range counts {
		touch.Count = count
		touched = append(touched, touch)
	}
	slices.SortFunc(touched, func(a, b Touch) int {
		if a.Path != b.Path {
			return cmp.Compare(a.Path, b.Path)
		}
		return cmp.Or(cmp.Compare(a.Access, b.Access), cmp.Compare(a.Class, b.Class))
	})
	return touched
}
