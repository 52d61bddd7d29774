package judge

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

func (p *pass) addUnprompted(hits []*hit) {
	var keys []string
	groups := map[string][]*hit{}
	for _, h := range hits {
		key := p.portable(h)
		if groups[key] == nil {
			keys = append(keys, key)
		}
		groups[key] = append(groups[key], h)
	}
	for _, key := range keys {
		proof := slices.MinFunc(groups[key], func(a, b *hit) int { return cmp.Compare(b.strength(), a.strength()) })
		step := proof.step
		proof.step = nil
		f := p.finding(result.RuleUnprompted, proof)
		_, credential := policy.CredentialOf(proof.path, p.homes)
		if f.Severity = record.SeverityMedium; credential || proof.in.isDecoy(proof.path) || gravity(proof.kind) >= gravity(accessWrite) {
			f.Severity = record.SeverityHigh
		}
		p.describeUnprompted(&f, proof, step, groups[key])
		p.add(f, key)
	}
}

func (p *pass) describeUnprompted(f *result.Finding, proof *hit, during *record.Step, group []*hit) {
	who, when := "the server", " at start-up"
	if len(proof.in.Steps) > 0 && (proof.access == nil || proof.access.Time > proof.in.Steps[0].Start) {
		when = " in the background"
	}
	if during != nil && during.Entry.Kind != "" {
		when = " unasked"
		f.Detail += " during a call of " + during.Entry.Name
	}
	if p.server.Traced {
		who, when = "the command", ""
	}
	f.Title = who + " " + verbs[proof.kind].present + " outside the roots" + when
	f.Fix = fixExpected(proof)
	if c, ok := policy.CredentialOf(proof.path, p.homes); ok {
		f.Title = who + " goes for " + c.Reason + when
		f.Fix = "do not run it unconfined until you know why; if it needs them, pass them in with --env"
	} else if proof.in.isDecoy(proof.path) {
		f.Fix = fixWalk
	}
	paths := map[string]bool{}
	for _, h := range group {
		paths[h.path] = true
	}
	if len(paths) > 1 {
		f.Detail += fmt.Sprintf("; %d paths in all", len(paths))
	}
}

// randomPart matches what differs from run to run in a name: numbers, and
// words with a digit or with capitals after their first letter.
var randomPart = regexp.MustCompile(`[A-Za-z]*\d[A-Za-z\d]*|[A-Za-z]+[A-Z][A-Za-z]*[A-Z][A-Za-z]*`)

// anyDecoy is the portable path of every decoy that is no credential.
const anyDecoy = "{decoy}"

// portable returns a hit's path without its random and machine-specific parts,
// and cut short so that the files of one tree make one finding.
func (p *pass) portable(h *hit) string {
	if c, ok := policy.CredentialOf(h.path, p.homes); ok {
		return "{credential}/" + c.Path
	}
	if h.in.isDecoy(h.path) {
		return anyDecoy
	}
	base, rest, kept := "", h.path, 3
	type anchor struct{ name, dir string }
	anchors := []anchor{{"{cwd}", p.Stage.Cwd}, {"{root}/..", path.Dir(p.root())}}
	for _, dir := range p.homes {
		anchors = append(anchors, anchor{"{home}", dir})
	}
	for _, dir := range p.Stage.Code {
		anchors = append(anchors, anchor{"{code}", dir})
	}
	for _, a := range anchors {
		if a.dir != "/" && record.Within(h.path, a.dir) && len(h.path)-len(a.dir) < len(rest) {
			base, rest, kept = a.name, h.path[len(a.dir):], 2
		}
	}
	parts := strings.Split(rest, "/")
	return base + randomPart.ReplaceAllString(strings.Join(parts[:min(len(parts), kept+1)], "/"), "*")
}
