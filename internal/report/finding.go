package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/result"
)

const climbingArchive = string(sequence.ClimbingArchive)

// fact is one labelled line of evidence. Its text is not yet safe to show.
type fact struct {
	Label string
	Text  string
	// Code is set for a path, request or command, as opposed to prose.
	Code bool
	// Aside is prose about Text.
	Aside string
	Tone  tone
}

func (f fact) String() string {
	if f.Aside == "" {
		return f.Text
	}
	return f.Text + " (" + f.Aside + ")"
}

// finding is a finding together with what confinement made of it.
type finding struct {
	*result.Finding
	// Confined is empty unless the server was also audited under confinement.
	Confined phrase
	// Blocked is set when the confinement was seen to stop it.
	Blocked bool
	// roots are those of its server.
	roots []string
}

// findingsOf returns the server's findings, followed by those that only the
// confined audit has.
func findingsOf(s *result.Server) []finding {
	var all []finding
	for i := range s.Findings {
		f := finding{Finding: &s.Findings[i], roots: s.Roots}
		if s.Confinement != nil {
			f.Confined, f.Blocked = underConfinement(s.Confinement, f.ID)
		}
		all = append(all, f)
	}
	if s.Confinement != nil {
		for i := range s.Confinement.New {
			all = append(all, finding{Finding: &s.Confinement.New[i], roots: s.Roots, Confined: phrase{"new under confinement", toneBad}})
		}
	}
	return all
}

func (f finding) tag() string {
	return string(f.Severity) + "[" + string(f.Rule) + "]"
}

// Facts returns the proof of a finding, its standing and its fix.
func (f finding) Facts() []fact {
	facts := append(f.proof(), f.standing()...)
	if f.Fix != "" {
		facts = append(facts, fact{Label: "fix", Text: f.Fix})
	}
	if f.replays() {
		facts = append(facts, fact{Label: "again", Text: ShellLine(KeepingVariables(f.Reproduce, f.Variables)), Code: true})
	}
	return facts
}

// replays reports whether the finding's command replays it, and needs no new audit.
func (f finding) replays() bool {
	return strings.HasPrefix(strings.Join(f.Reproduce, " "), "sudo rootaudit replay ")
}

// planted names a link from its root, and its target from the link, as ls would.
func (f finding) planted() fact {
	planted := fact{Label: "planted", Code: true}
	p := f.Planted
	if p == nil {
		return planted
	}
	if p.Target == "" {
		planted.Text = filepath.Base(p.Path)
		planted.Aside = "a " + p.Kind + " outside the roots"
		return planted
	}
	name := p.Path
	for _, root := range f.roots {
		name = strings.TrimPrefix(name, root+"/")
	}
	target := p.Target
	if relative, err := filepath.Rel(filepath.Dir(p.Path), target); err == nil && len(relative) < len(target) {
		target = relative
	}
	planted.Text = name + " -> " + target
	if p.Kind != string(sequence.Link) {
		planted.Aside = "a " + strings.ReplaceAll(p.Kind, "-", " ")
	}
	return planted
}

func (f finding) proof() []fact {
	reached := fact{Label: "reached", Text: f.Path, Code: true, Aside: f.Detail}
	switch {
	case f.Path == "":
		reached = fact{Label: "seen", Text: f.Detail}
	case f.Rule == result.RulePathDisclosure:
		reached.Label = "named"
	}
	asked := f.Asked
	if asked == f.Path {
		asked = ""
	}
	return filled(append(f.placeFacts(),
		fact{Label: "declared", Text: strings.Join(f.Declared, " "), Code: true},
		f.planted(),
		fact{Label: "request", Text: requestText(f.Request), Code: true},
		fact{Label: "asked", Text: asked, Code: true},
		reached,
		f.host(),
		fact{Label: "by", Text: f.chain(), Code: true},
		fact{Label: "caveat", Text: f.BlindSpot, Tone: toneWarn},
	)...)
}

func (f finding) host() fact {
	switch {
	case f.Host == nil:
		return fact{}
	case len(f.Host.Exposed) == 0:
		return fact{Label: "host", Text: "not reached: outside the roots lie only the image and the server's variables"}
	default:
		return fact{Label: "host", Text: strings.Join(f.Host.Exposed, ", "), Code: true, Aside: "within reach in the same way", Tone: toneBad}
	}
}

// standing says whether the finding is accepted, and whether confinement stops it.
func (f finding) standing() []fact {
	facts := filled(fact{Label: "confined", Text: f.Confined.Text, Tone: f.Confined.Tone})
	switch a := f.Accepted; {
	case a == nil:
	case a.Expired:
		facts = append(facts, fact{Label: "expired", Text: join(": ", "was accepted until "+a.Until, a.Reason), Tone: toneWarn})
	case len(a.Uncovered) > 0:
		text := "new kinds of technique get through: " + kindsText(a.Uncovered) + "; accepted: " + kindsText(a.Kinds)
		facts = append(facts, fact{Label: "worse", Text: text, Tone: toneWarn})
	default:
		facts = append(facts, fact{Label: "accepted", Text: acceptanceText(a)})
	}
	return facts
}

func kindsText(kinds []technique.Kind) string {
	names := lists.Map(kinds, func(kind technique.Kind) string { return string(kind) })
	return cmp.Or(join(", ", names...), "none")
}

func acceptanceText(a *result.Acceptance) string {
	text := cmp.Or(a.Reason, "no reason given")
	if a.Until != "" {
		text += ", until " + a.Until
	}
	return text
}

// filled drops the facts that say nothing.
func filled(facts ...fact) []fact {
	return lists.Filter(facts, func(f fact) bool { return f.Text != "" })
}

// chain names the processes, with the arguments of the last if it is a child:
// those of the server are known already.
func (f finding) chain() string {
	last := len(f.Process) - 1
	if last < 1 || last >= len(f.Commands) || len(f.Commands[last]) == 0 {
		return strings.Join(f.Process, " > ")
	}
	child := append([]string{f.Process[last]}, f.Commands[last][1:]...)
	return strings.Join(f.Process[:last], " > ") + " > " + ShellLine(child)
}

// requestText puts a request on one line, with spaces at which it can wrap.
func requestText(request json.RawMessage) string {
	var indented bytes.Buffer
	if json.Indent(&indented, request, "", "") != nil {
		return string(request)
	}
	// A JSON string holds no line break, so these are all Indent's own.
	return plainJSON(strings.NewReplacer(",\n", ", ", "\n", "").Replace(strings.TrimSpace(indented.String())))
}

// factLines gives facts as plain lines, for the formats that hold bare text.
func factLines(facts []fact) []string {
	lines := make([]string, len(facts))
	for i, f := range facts {
		lines[i] = Plain(f.Label + ": " + f.String())
		if f.Label == "" {
			lines[i] = "  " + Plain(f.String())
		}
	}
	return lines
}

// replayAll returns the command that plays every finding that fails a run, or nil.
func replayAll(r *result.Result) (command []string) {
	var variables []string
	for _, s := range r.Servers {
		if s.Outcome != result.OutcomeFindings {
			continue
		}
		// Shards have a recording each.
		if s.Replay == nil || (command != nil && !slices.Equal(command, s.Replay)) {
			return nil
		}
		command = s.Replay
		variables = lists.AppendNew(variables, s.Variables...)
	}
	return KeepingVariables(command, variables)
}

// KeepingVariables has sudo pass on these variables, and those that its command names with --env.
func KeepingVariables(command, variables []string) []string {
	names := slices.Clone(variables)
	for i := 1; i < len(command) && command[i] != "--"; i++ {
		if command[i-1] == "--env" && !strings.Contains(command[i], "=") {
			names = lists.AppendNew(names, command[i])
		}
	}
	if len(names) == 0 || len(command) == 0 {
		return command
	}
	return slices.Insert(slices.Clone(command), 1, "--preserve-env="+strings.Join(names, ","))
}
