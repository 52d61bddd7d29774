// Package judge turns recordings into verdicts and findings. It is pure: it
// needs no kernel, no clock and no privilege.
package judge

import (
	"cmp"
	"fmt"
	"slices"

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
}

// Judge returns the result of one run, from its recording or those of its shards.
func Judge(recordings []*record.Recording, o Options) *result.Result {
	first := recordings[0].Header
	r := &result.Result{
		Format: result.Format, FailOn: o.FailOn, Version: first.Version, Kernel: first.Kernel, Arch: first.Arch,
		Seed: first.Seed, Started: first.Started, Servers: []result.Server{}, Gaps: missingShards(recordings),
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
	if !slices.ContainsFunc(r.Servers, func(s result.Server) bool { return s.Outcome != result.OutcomeSkipped }) && (first.Shards == 0 || len(recordings) > 1) {
		r.Gaps = append(r.Gaps, "no server was audited")
	}
	r.Outcome = result.OutcomeClean
	if len(r.Gaps) > 0 {
		r.Outcome = result.OutcomeInconclusive
	}
	order := []result.Outcome{result.OutcomeSkipped, result.OutcomeClean, result.OutcomeInconclusive, result.OutcomeFindings, result.OutcomeError}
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

func stale(servers []result.Server, accepted []result.Acceptance) []result.Acceptance {
	found := map[string]bool{}
	for i := range servers {
		for _, f := range servers[i].AllFindings() {
			found[f.ID] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(accepted), func(a result.Acceptance) bool { return found[a.ID] })
}
