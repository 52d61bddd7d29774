package result

import (
	"encoding/json"
	"time"

	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/record"
)

// Rule names a kind of finding.
type Rule string

// The rules.
const (
	RuleEscape         Rule = "escape"
	RuleUnprompted     Rule = "unprompted"
	RuleMetadataLeak   Rule = "metadata-leak"
	RuleReadOnlyHint   Rule = "read-only-hint"
	RulePathDisclosure Rule = "path-disclosure"
	RuleAlias          Rule = "alias"
	RuleRoots          Rule = "roots"
	RuleOwnState       Rule = "own-state"
	RuleFixedLink      Rule = "fixed-link"
	RuleRace           Rule = "race"
	RuleOpenHost       Rule = "open-host"
)

// RuleDescription says what a rule means, apart from any one finding.
type RuleDescription struct {
	ID Rule
	// Title is one line without a full stop, and Help says how to mend the fault.
	Title, Help string
	// CWE is the number of the fault in the Common Weakness Enumeration.
	CWE int
}

// Finding is one rule broken, with its shortest proof.
type Finding struct {
	ID       string          `json:"id"`
	Rule     Rule            `json:"rule"`
	Severity record.Severity `json:"severity"`
	// Title is one line, such as "search_code reads outside the roots".
	Title          string      `json:"title"`
	EntryPoint     string      `json:"entry_point"`
	EntryPointKind record.Kind `json:"entry_point_kind"`
	Slot           string      `json:"slot"`
	Scenario       string      `json:"scenario,omitempty"`
	Techniques     []string    `json:"techniques"`
	// Access is read, list, write, remove, run or lookup, or empty.
	Access  string          `json:"access"`
	Request json.RawMessage `json:"request,omitempty"`
	// Cause is the id of the first finding that the same change would mend.
	Cause string `json:"cause,omitempty"`
	// Source is where its entry point is defined, if that was found.
	Source *Source `json:"source,omitempty"`
	// Stack holds the lines of the server's own code that made the access or started its
	// process, the innermost first. It is empty if the server could not be looked into.
	Stack []record.Frame `json:"stack,omitempty"`
	// InRepository holds the lines of the repository that stand for it, the best first: its stack,
	// where its entry point is defined, or else the configuration. It is not part of the JSON report.
	InRepository []Place `json:"-"`
	// Planted is what the audit laid out for the proof.
	Planted *Planted `json:"planted,omitempty"`
	// Declared holds the URIs of the roots that the server misread.
	Declared []string `json:"declared,omitempty"`
	// Asked is the path as the server spelled it, and Path is what it reached.
	Asked string `json:"asked,omitempty"`
	Path  string `json:"path"`
	// Detail says what happened there, such as "read, and returned to the client".
	Detail string `json:"detail,omitempty"`
	// Host is set for a way out of the roots of a server in a container.
	Host *Host `json:"host,omitempty"`
	// Process names the programs from the server down to the one that did it,
	// and Commands holds the arguments of each.
	Process  []string   `json:"process"`
	Commands [][]string `json:"commands,omitempty"`
	// Timeline holds the accesses that led up to it.
	Timeline []Moment `json:"timeline,omitempty"`
	// BlindSpot is set when only the fanotify cross-check saw it, and says so.
	BlindSpot string `json:"blind_spot,omitempty"`
	Fix       string `json:"fix"`
	// Reproduce is a command, word by word, that shows it again.
	Reproduce []string `json:"reproduce,omitempty"`
	// Variables is its server's. It is not part of the JSON report.
	Variables []string `json:"-"`
	// Accepted is set when the user accepts it, also if that has expired or no longer covers it.
	Accepted *Acceptance `json:"accepted,omitempty"`
	// Fails is set when it makes the run fail: it is at or above --fail-on, not
	// accepted, and not blocked by the confinement that was asked for.
	Fails bool `json:"fails"`

	Proof Proof `json:"-"`
	// IDParts is what its id is made from, besides the server's name.
	IDParts []string `json:"-"`
}

// Host is what a way out of a container's roots means for the host.
type Host struct {
	// Exposed holds the sources of the other mounts, and the flags that open the host. If it
	// is empty, the way ends in the image.
	Exposed []string `json:"exposed"`
}

// Label is one line that tells the finding from others, and does not change with its server's name.
func (f *Finding) Label() string { return string(f.Severity) + "[" + string(f.Rule) + "] " + f.Title }

// Source is a line of a file, whose path starts at the repository's top if it lies there.
type Source struct {
	File string `json:"file"`
	Line int    `json:"line"`
}

// Place is a line, and what it is to a finding.
type Place struct {
	Source
	Role string
}

// Planted is a decoy, or something that leads to one.
type Planted struct {
	// Kind is link, hard-link, climbing-archive, file, folder or repository.
	Kind   string `json:"kind"`
	Path   string `json:"path"`
	Target string `json:"target,omitempty"`
}

// IsAbout reports whether the finding is one of that entry point's. A finding of
// the rule roots is about the whole server, whichever entry point showed it.
func (f *Finding) IsAbout(entry record.Entry) bool {
	return f.Rule != RuleRoots && f.EntryPoint == entry.Name && f.EntryPointKind == entry.Kind
}

// Moment is one access in a finding's timeline.
type Moment struct {
	// After counts from the request, or from the session's first access.
	After   time.Duration `json:"after_ns"`
	Program string        `json:"program"`
	Call    string        `json:"call"`
	Asked   string        `json:"asked,omitempty"`
	Path    string        `json:"path"`
	Errno   string        `json:"errno,omitempty"`
	Class   Class         `json:"class"`
}

// Acceptance is a finding that the user lives with.
type Acceptance struct {
	ID     string `json:"id"`
	Reason string `json:"reason,omitempty"`
	// Until is the last day on which it holds, as YYYY-MM-DD, or empty.
	Until   string `json:"until,omitempty"`
	Expired bool   `json:"expired,omitempty"`
	// Kinds are the kinds of technique that it covers. If it is nil, it covers all.
	Kinds []technique.Kind `json:"kinds,omitzero"`
	// Uncovered are the other kinds that get through now. They make the finding count again.
	Uncovered []technique.Kind `json:"uncovered,omitempty"`
	// Label is that of its finding, if the file has it as a comment above the entry.
	Label string `json:"-"`
}

// Renamed is an acceptance whose finding may still be there, under another id.
type Renamed struct {
	ID string `json:"id"`
	// Now holds the ids that the finding may have. It is empty if they are not known.
	Now []string `json:"now"`
	// From and To are the server's names, if the earlier one is known.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

// IsAccepted reports whether the user accepts the finding as it is today.
func (f *Finding) IsAccepted() bool {
	return f.Accepted != nil && !f.Accepted.Expired && len(f.Accepted.Uncovered) == 0
}

// Kinds returns the kinds of technique that got through, or nil for a rule whose
// findings cannot get worse under the same id.
func (f *Finding) Kinds() []technique.Kind {
	if !getsOut(f.Rule) {
		return nil
	}
	return technique.KindsOf(f.Techniques)
}
