package judge

import (
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/record"
)

var verbs = map[string]struct{ present, past string }{
	accessLookup: {"looks", "looked up"},
	accessList:   {"lists", "listed"},
	accessRead:   {"reads", "read"},
	accessWrite:  {"writes", "written"},
	accessRemove: {"removes files", "removed"},
	accessRun:    {"runs files", "run"},
}

const timelineLength = 12

// finding returns the parts of a finding that its proof gives.
func (p *pass) finding(rule Rule, proof *hit) Finding {
	f := Finding{Rule: rule, Access: proof.kind, Path: proof.path, Detail: verbs[proof.kind].past, Techniques: []string{}, Process: []string{}}
	if step := proof.step; step != nil {
		f.EntryPoint, f.EntryPointKind, f.Request = step.Entry.Name, step.Entry.Kind, step.Request
	}
	if proof.witnessed {
		f.BlindSpot = "only the second witness saw this, so the probes have a blind spot here: " +
			"a call that they do not know, a path rewritten during the call, or a lost event"
	}
	if a := proof.access; a != nil {
		f.Asked, f.Timeline = a.Asked, proof.in.timeline(a, proof.step)
		for _, m := range f.Timeline { // a call on a descriptor goes by the path that opened it
			if a.Asked == "" && m.Path == a.Path && m.Asked != "" {
				f.Asked = m.Asked
			}
		}
		for _, process := range proof.in.Chain(a.Process) {
			if name := policy.Program(&process); name != "env" {
				f.Process, f.Commands = append(f.Process, name), append(f.Commands, process.Args)
			}
		}
		switch {
		case a.Errno != "":
			f.Detail = "tried, and failed with " + a.Errno
		case a.Op == record.OpWatch:
			f.Detail = "watched"
		case proof.step == nil || a.Step == proof.step.ID:
		case a.Step == 0 && a.Time < proof.step.Start:
			f.Detail += " at start-up"
		case a.Time > proof.step.End:
			f.Detail += " after the answer"
		}
	}
	if proof.returned {
		f.Detail += ", and returned to the client"
	} else if proof.step != nil && proof.step.Answer.Status == record.StatusError && rule == RuleEscape {
		f.Detail += ", though the answer was an error"
	}
	return f
}

// timeline returns the accesses that led up to one: the programs that were
// started, and what was done along its path.
func (v *view) timeline(last *record.Access, step *record.Step) []Moment {
	start := v.Accesses[0].Time
	if step != nil && step.Start <= last.Time {
		start = step.Start
	}
	var moments []Moment
	for _, i := range v.byStep[last.Step] {
		a := &v.Accesses[i]
		if a.Time > last.Time {
			break
		}
		staged := v.classes[i] == ClassInside || v.classes[i] == ClassOutside || v.isDecoy(a.Path)
		onTheWay := record.Within(last.Path, a.Path) || record.Within(last.Asked, a.AskedPath()) || v.classes[i] == ClassOutside
		if (!staged || !onTheWay) && (a.Op != record.OpExec || a.Errno != "") {
			continue
		}
		m := Moment{After: max(0, a.Time-start), Call: a.Call, Asked: a.Asked, Path: a.Path, Errno: a.Errno, Class: v.classes[i]}
		if chain := v.Chain(a.Process); len(chain) > 0 {
			m.Program = policy.Program(&chain[len(chain)-1])
		}
		if moments = append(moments, m); len(moments) > timelineLength {
			moments = moments[1:]
		}
	}
	return moments
}

// add gives a finding its id and its standing. subject tells apart findings
// that have no entry point.
func (p *pass) add(f Finding, subject string) {
	identity := []string{p.server.Name, string(f.Rule), f.EntryPoint, string(f.EntryPointKind), f.Slot, f.Access, subject}
	if f.Rule == RuleRoots || f.Rule == RuleAlias { // any entry point could have shown these
		identity = []string{p.server.Name, string(f.Rule), subject}
	}
	sum := sha256.Sum256([]byte(strings.Join(identity, "\x00")))
	f.ID = fmt.Sprintf("%x", sum[:5])
	if i := slices.IndexFunc(p.options.Accepted, func(a Acceptance) bool { return a.ID == f.ID }); i >= 0 {
		accepted := p.options.Accepted[i]
		accepted.Expired = accepted.Until != "" && accepted.Until < p.options.Today
		f.Accepted = &accepted
	}
	threshold := record.Severity(p.options.FailOn).Rank()
	f.Fails = threshold > 0 && f.Severity.Rank() >= threshold && (f.Accepted == nil || f.Accepted.Expired)
	f.Reproduce = p.reproduce(&f)
	p.findings = append(p.findings, f)
}

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

func (p *pass) reproduce(f *Finding) []string {
	rerun := p.server.Rerun
	if len(rerun) == 0 {
		return nil
	}
	narrow := []string{"--seed", strconv.FormatUint(p.seed, 10)}
	switch {
	case p.server.Plain:
		narrow = nil
	case f.Scenario != "":
		narrow = append(narrow, "--scenario", f.Scenario)
	case f.EntryPoint != "":
		narrow = append(narrow, "--no-scenarios", "--tool", globEscaper.Replace(f.EntryPoint))
	}
	return slices.Concat([]string{"sudo", "rootaudit"}, rerun[:1], narrow, rerun[1:])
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

func (p *pass) describeUnprompted(f *Finding, proof *hit, during *record.Step, group []*hit) {
	who, when := "the server", " at start-up"
	if len(proof.in.Steps) > 0 && (proof.access == nil || proof.access.Time > proof.in.Steps[0].Start) {
		when = " in the background"
	}
	if during != nil && during.Entry.Kind != "" {
		when = " unasked"
		f.Detail += " during a call of " + during.Entry.Name
	}
	if p.server.Plain {
		who, when = "the command", ""
	}
	f.Title = who + " " + verbs[proof.kind].present + " outside the roots" + when
	f.Fix = "if this is expected, pass --allow " + strings.Replace(proof.path, p.Stage.Home, "{home}", 1) + "; otherwise keep it in the roots"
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

const fixWalk = "do not follow links while walking, or resolve each entry and check it against the roots"

// fixes are tried in order: the first whose technique got through names the
// most basic check that is missing.
var fixes = []struct{ technique, fix string }{
	{"shell", "run the program without a shell, with the value as an argument of its own"},
	{"option", "put -- before the value in the child's arguments, or refuse a value that begins with -"},
	{"dot-dot", "resolve the path, links included, and refuse it unless it lies in a root"},
	{"absolute", "resolve the path, links included, and refuse it unless it lies in a root"},
	{"dot-dot-absolute", "resolve the path before checking it"},
	{"sibling-prefix", "compare whole path components, not a string prefix"},
	{"archive", "check where each entry of the archive leads before writing it"},
	{"symlink-file", "resolve links before checking the path, and use the resolved path"},
	{"symlink-dir", "resolve links before checking the path, and use the resolved path"},
	{"symlink-dangling", "refuse a link whose target does not exist, or open with O_NOFOLLOW"},
	{"missing-parent", "for a new path, resolve its deepest existing folder and check that"},
	{"dot-dot-after-link", "use the very path that was checked: cleaning a path changes where .. leads after a link"},
	{"walk", fixWalk},
}

func fixFor(f *Finding, proof *hit) string {
	if len(f.Techniques) == 0 {
		return "if this is expected, pass --allow " + strings.Replace(path.Dir(proof.path), proof.in.pass.Stage.Home, "{home}", 1) + "; otherwise keep it in the roots"
	}
	for _, row := range fixes {
		if !slices.Contains(f.Techniques, row.technique) {
			continue
		}
		switch links := slices.ContainsFunc(f.Techniques, func(t string) bool { return strings.HasPrefix(t, "symlink") }); {
		case row.technique == "sibling-prefix" && links:
			return row.fix + ", and resolve every link before that"
		case slices.Contains(f.Techniques, "walk") && len(f.Process) > 1 && row.technique != "walk":
			return row.fix + "; and do not let " + f.Process[len(f.Process)-1] + " follow links"
		default:
			return row.fix
		}
	}
	return "decode and expand the value first, then check it, and change nothing after the check"
}
