package judge

import (
	"fmt"

	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

var unpromptedRule = rule{
	RuleDescription: result.RuleDescription{
		ID:    result.RuleUnprompted,
		Title: "The server reaches files outside the roots unasked",
		Help:  "Keep start-up and background work in the roots. If the access is expected, name its path with --allow.",
		CWE:   668,
	},
	severity:    record.SeverityMedium,
	blockable:   true,
	checkServer: findUnprompted,
}

const (
	credentialFix = "do not run it unconfined until you know why; if it needs them, pass them in with --env"
	obeyedFix     = "do not run it unconfined until you know why; other programs obey what is written there"
)

// findUnprompted makes one finding for each place that was reached, and that no
// entry point is answerable for.
func findUnprompted(p *pass) []draft {
	var byPlace groups[string, *hit]
	for _, h := range p.outside.unprompted {
		byPlace.add(h.session.portablePath(h.path), h)
	}
	var drafts []draft
	for place, hits := range byPlace.all {
		f := p.describeUnprompted(hits)
		f.subject = place
		if count := countPaths(hits); count > 1 {
			f.Detail += fmt.Sprintf("; %d paths in all", count)
		}
		drafts = append(drafts, f)
	}
	return drafts
}

func (p *pass) describeUnprompted(hits []*hit) draft {
	proof := bestProof(hits)
	// The finding names no request, since the one under way was not the cause.
	withoutStep := *proof
	withoutStep.step = nil
	f := draftFrom(&withoutStep)
	f.gravest = gravestKind(hits)
	if callsEntryPoint(proof.step) {
		f.Detail += " during a call of " + proof.step.Entry.Name
	}

	action := proof.kind.present() + " outside the roots"
	credential, isCredential := policy.CredentialOf(proof.path, p.homes)
	obeyed, isObeyed := policy.Obeyed(proof.path, p.homes)
	isDecoy := proof.session.isDecoy(proof.path)
	switch {
	case isCredential:
		action = "goes for " + credential.Reason
		f.Fix = credentialFix
	case proof.cameByStandingLink() || (isDecoy && proof.readsThroughPlantedLink()):
		f.Fix = technique.Find(technique.Walk).Fix
	case isObeyed && f.gravest >= accessWrite:
		action = "changes " + obeyed
		f.Fix = obeyedFix
	default:
		f.Fix = grantFix(hits)
	}
	if isCredential || isDecoy || f.gravest >= accessWrite {
		f.Severity = record.SeverityHigh
	}
	f.Title = p.actor() + " " + action
	if !p.server.Traced {
		f.Title += " " + whenItCame(proof)
	}
	return f
}

// whenItCame says when an unprompted hit came.
func whenItCame(h *hit) string {
	steps := h.session.Steps
	switch {
	case callsEntryPoint(h.step):
		return "unasked"
	case len(steps) > 0 && (h.access == nil || h.access.Time > steps[0].Start):
		return "in the background"
	default:
		return "at start-up"
	}
}

func countPaths(hits []*hit) int {
	paths := map[string]bool{}
	for _, h := range hits {
		paths[h.path] = true
	}
	return len(paths)
}
