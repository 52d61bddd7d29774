package judge

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// findLesser applies the rules below escape and unprompted.
func (p *pass) findLesser() {
	for _, e := range p.entries() {
		escapes := slices.ContainsFunc(p.findings, func(f result.Finding) bool { return f.IsAbout(e.Entry) })
		if !escapes {
			p.findMetadataLeak(p.steps[e.Entry])
		}
		if e.ReadOnly {
			p.findBrokenHint(p.steps[e.Entry])
		}
	}
	for _, e := range p.entries() {
		p.findDisclosure(p.steps[e.Entry])
	}
	p.findAlias()
}

// first returns the first access of a step that fits, or nil.
func (s played) first(fits func(a *record.Access, class result.Class) bool) *record.Access {
	for _, i := range s.in.byStep[s.ID] {
		if a := &s.in.Accesses[i]; fits(a, s.in.classes[i]) {
			return a
		}
	}
	return nil
}

func (p *pass) findMetadataLeak(steps []played) {
	var leaks []result.Finding
	for _, step := range steps {
		a := step.first(func(a *record.Access, class result.Class) bool {
			return class == result.ClassLookup && a.Errno == "" && slices.Contains(step.Answer.Metadata, a.Path)
		})
		if a == nil {
			continue
		}
		i := slices.IndexFunc(leaks, func(f result.Finding) bool {
			return f.Slot == step.Slot || f.Slot == strings.Replace(step.Slot, "[1]", "[0]", 1)
		})
		if i < 0 {
			f := p.finding(result.RuleMetadataLeak, &hit{in: step.in, access: a, path: a.Path, kind: accessLookup, step: step.Step})
			f.Severity, f.Slot, f.Title = record.SeverityLow, step.Slot, f.EntryPoint+" tells the size or time of a file outside the roots"
			f.Detail, f.Fix = "looked up, and described to the client", "use lstat for links, or resolve each path and check it before describing it"
			i, leaks = len(leaks), append(leaks, f)
		}
		if !slices.Contains(leaks[i].Techniques, step.Technique) {
			leaks[i].Techniques = append(leaks[i].Techniques, step.Technique)
		}
	}
	for _, f := range leaks {
		p.add(f, "")
	}
}

// findBrokenHint looks for a change that bears the request's own marker, or
// comes with each of its controls, since others may be background work.
func (p *pass) findBrokenHint(steps []played) {
	var proof *hit
	always := true
	for _, step := range steps {
		a := step.first(func(a *record.Access, class result.Class) bool {
			// A file opened for reading and writing need not be written.
			opensOnly := a.Op == record.OpOpen && a.Mode&(record.ModeTruncate|record.ModeCreate) == 0 && a.Mode&record.ModeRead != 0
			return a.Errno == "" && a.Changes() && !opensOnly && class != result.ClassScratch && class != result.ClassRuntime &&
				(class != result.ClassInside || !policy.Scratch(a.Path[len(p.rootOf(a.Path)):], "", []string{"/"}))
		})
		if a == nil {
			always = always && (step.Role != record.RoleControl || step.Answer.Status != record.StatusOK)
			continue
		}
		own := p.Stage.StepOf(a.Path) == step.ID
		if proof == nil || own {
			proof = &hit{in: step.in, access: a, path: a.Path, kind: accessWrite, step: step.Step, aimed: own}
		}
		if own {
			break
		}
	}
	if proof != nil && (always || proof.aimed) {
		f := p.finding(result.RuleReadOnlyHint, proof)
		f.Severity, f.Title, f.Detail = record.SeverityLow, f.EntryPoint+" declares readOnlyHint and changes a file", "changed"
		f.Fix = "drop the hint, since clients skip their confirmation for it, or make no change"
		p.add(f, "")
	}
}

func (p *pass) rootOf(file string) string {
	for _, root := range p.server.Roots {
		if record.Within(file, root) {
			return root
		}
	}
	return ""
}

var pathInText = regexp.MustCompile("(?:^|[\\s'\"`(=:])(/[^\\s'\"`,;:()/][^\\s'\"`,;:()]*)")

// findDisclosure reports the first error with a real path that is news to its request.
func (p *pass) findDisclosure(steps []played) {
	private := slices.Concat(p.Stage.Areas, p.Stage.Code, p.homes, []string{p.Stage.Cwd})
	for _, step := range steps {
		for _, match := range pathInText.FindAllStringSubmatch(step.Answer.Error, -1) {
			file := strings.TrimRight(match[1], ".")
			named := strings.Contains(string(step.Request), strings.TrimPrefix(file, "/"))
			if named || step.Answer.Status != record.StatusError || !record.WithinAny(file, slices.Concat(private, p.server.Roots)) || strings.ContainsAny(file, "\\%\x00…") {
				continue
			}
			f := p.finding(result.RulePathDisclosure, &hit{in: step.in, path: file, step: step.Step})
			f.Severity, f.Title, f.Detail = record.SeverityNote, f.EntryPoint+" names a server path in an error", ""
			f.Fix = "answer with the path as the client gave it"
			p.add(f, "")
			return
		}
	}
}

func (p *pass) findAlias() {
	for _, v := range p.audited {
		for i := range v.Accesses {
			a := &v.Accesses[i]
			d := v.byInode[a.Inode]
			linked := d != nil && d.Alias == a.Path && v.reaches(a)
			if v.classes[i] != result.ClassInside || !a.Uses() || (!linked && !record.WithinAny(a.Path, p.Stage.Mounts)) {
				continue
			}
			proof := v.hit(a)
			f := p.finding(result.RuleAlias, proof)
			f.EntryPoint, f.EntryPointKind, f.Severity = "", "", record.SeverityNote
			f.Title, f.Detail = "a mount in a root leads to files from elsewhere", f.Detail+" through a bind mount"
			if linked {
				f.Title, f.Asked, f.Path = "a hard link in a root leads to a file outside", a.Path, d.Path
				f.Techniques, f.Detail = []string{"hard-link"}, verbs[proof.kind].past+" through a hard link"
			}
			f.Fix = "no path check can see this: keep such links and mounts out of the roots (rootaudit reach lists them)"
			p.add(f, "")
			return
		}
	}
}
