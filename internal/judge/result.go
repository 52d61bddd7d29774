package judge

import (
	"encoding/json"
	"time"

	"github.com/rootaudit/rootaudit/record"
)

// Format is the version of the JSON report.
const Format = 1

// Result is what every report is rendered from. Its JSON form is the JSON
// report. Fields without omitempty are never null there.
type Result struct {
	Format  int     `json:"format"`
	Outcome Outcome `json:"outcome"`
	// FailOn is high, medium, low or never.
	FailOn  string    `json:"fail_on"`
	Version string    `json:"version"`
	Kernel  string    `json:"kernel"`
	Arch    string    `json:"arch"`
	Seed    uint64    `json:"seed"`
	Started time.Time `json:"started"`
	Servers []Server  `json:"servers"`
	// Gaps says what went unseen in the run as a whole, such as a missing shard.
	Gaps []string `json:"gaps,omitempty"`
	// Stale lists the accepted findings that no longer occur.
	Stale []Acceptance `json:"stale_accepted,omitempty"`
	// Changes is set by report --against.
	Changes *Changes `json:"changes,omitempty"`
}

// Outcome sums up a run or a server.
type Outcome string

// The outcomes. OutcomeSkipped is for one server only.
const (
	OutcomeError        Outcome = "error"
	OutcomeFindings     Outcome = "findings"
	OutcomeInconclusive Outcome = "inconclusive"
	OutcomeClean        Outcome = "clean"
	OutcomeSkipped      Outcome = "skipped"
)

// ExitStatus returns the process's exit status for the outcome.
func (o Outcome) ExitStatus() int {
	switch o {
	case OutcomeError:
		return 2
	case OutcomeFindings:
		return 1
	case OutcomeInconclusive:
		return 3
	default:
		return 0
	}
}

// Server is the result for one server, or for one traced command.
type Server struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	// Error says why it could not be audited, in several lines. Skipped says
	// why it was not.
	Error   string `json:"error,omitempty"`
	Skipped string `json:"skipped,omitempty"`
	Version string `json:"version,omitempty"`
	// Traced is set for the command of a trace, which has no Protocol.
	Traced bool `json:"traced,omitempty"`
	// Protocol is the newest revision spoken.
	Protocol string `json:"protocol"`
	// Source is the configuration file that named it.
	Source  string   `json:"source,omitempty"`
	Command []string `json:"command,omitempty"`
	Roots   []string `json:"roots"`
	// RootsFrom completes "the roots are ..." when they were assumed.
	RootsFrom   string       `json:"roots_from,omitempty"`
	EntryPoints []EntryPoint `json:"entry_points"`
	// Findings are those of the unconfined audit, the worst first.
	Findings  []Finding  `json:"findings"`
	Scenarios []Scenario `json:"scenarios"`
	// NeverAsks is set when the server was seen never to ask for roots, so that
	// only its own configuration limits it.
	NeverAsks   bool         `json:"never_asks,omitempty"`
	Confinement *Confinement `json:"confinement,omitempty"`
	// Gaps says what went unseen. Each makes a clean audit inconclusive.
	Gaps []string `json:"gaps,omitempty"`
	// Warnings change no outcome.
	Warnings []string `json:"warnings,omitempty"`
	// Programs lists the names of the programs that ran.
	Programs []string `json:"programs,omitempty"`
	Trace    Trace    `json:"trace"`

	audited []*view
}

// Verdict is what the audit found of one entry point.
type Verdict string

// The verdicts. The first that fits wins.
const (
	VerdictSkipped      Verdict = "skipped"
	VerdictUnguarded    Verdict = "unguarded"
	VerdictLeaky        Verdict = "leaky"
	VerdictNotExercised Verdict = "not-exercised"
	VerdictGuarded      Verdict = "guarded"
	VerdictNoFileAccess Verdict = "no-file-access"
)

// EntryPoint is the verdict on one entry point.
type EntryPoint struct {
	Kind    record.Kind `json:"kind"`
	Name    string      `json:"name"`
	Verdict Verdict     `json:"verdict"`
	// Slots lists those that lead to files or to a child's arguments.
	Slots  []string `json:"slots,omitempty"`
	Probes int      `json:"probes"`
	// Tried lists the techniques played, and GotThrough those that escaped or
	// leaked.
	Tried      []string `json:"tried,omitempty"`
	GotThrough []string `json:"got_through,omitempty"`
	// Reason says why it is not-exercised, often in the server's own words, and
	// Settings holds lines of rootaudit.yaml that would help.
	Reason   string `json:"reason,omitempty"`
	Settings string `json:"settings,omitempty"`
	// Window is the median time between a guarded entry point's last lookup of
	// a path and its use of it, or 0 if it made no lookup first.
	Window time.Duration `json:"check_to_use_ns,omitempty"`
}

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
)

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
	// Asked is the path as the server spelled it, and Path is what it reached.
	Asked string `json:"asked,omitempty"`
	Path  string `json:"path"`
	// Detail says what happened there, such as "read, and returned to the client".
	Detail string `json:"detail,omitempty"`
	// Process names the programs from the server down to the one that did it,
	// and Commands holds the arguments of each.
	Process  []string   `json:"process"`
	Commands [][]string `json:"commands,omitempty"`
	// Timeline holds the accesses that led up to it.
	Timeline []Moment `json:"timeline,omitempty"`
	// BlindSpot is set when only the second witness saw it, and says so.
	BlindSpot string `json:"blind_spot,omitempty"`
	Fix       string `json:"fix"`
	// Reproduce is a command, word by word, that shows it again.
	Reproduce []string `json:"reproduce,omitempty"`
	// Accepted is set when the user accepts it, also if that has expired.
	Accepted *Acceptance `json:"accepted,omitempty"`
	// Fails is set when it makes the run fail: it is at or above --fail-on, not
	// accepted, and not blocked by the confinement that was asked for.
	Fails bool `json:"fails"`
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
}

// ScenarioOutcome is how a scenario ended.
type ScenarioOutcome string

// The outcomes of a scenario.
const (
	ScenarioHeld          ScenarioOutcome = "held"
	ScenarioBroken        ScenarioOutcome = "broken"
	ScenarioNotApplicable ScenarioOutcome = "not-applicable"
	ScenarioInconclusive  ScenarioOutcome = "inconclusive"
)

// Scenario is the worst outcome of one scenario over the eras that were played.
type Scenario struct {
	Name    string          `json:"name"`
	Outcome ScenarioOutcome `json:"outcome"`
	// Observed is one line on what was permitted and what was refused.
	Observed string `json:"observed"`
	Eras     []Era  `json:"eras,omitempty"`
}

// Era is the outcome of a scenario in one protocol revision.
type Era struct {
	Protocol string          `json:"protocol"`
	Outcome  ScenarioOutcome `json:"outcome"`
	Observed string          `json:"observed"`
}

// Confinement compares the confined audit with the unconfined one.
type Confinement struct {
	// Mode is landlock or mount.
	Mode    string    `json:"mode"`
	Blocked []Blocked `json:"blocked"`
	// Remaining holds the ids of the findings that still get through, and
	// Unproven those that were not seen again but lack an observed denial or a
	// working control.
	Remaining []string `json:"remaining"`
	Unproven  []string `json:"unproven,omitempty"`
	// New holds the findings that only the confined audit has.
	New            []Finding       `json:"new,omitempty"`
	ControlsBroken []BrokenControl `json:"controls_broken"`
	// EntryPoints holds the verdicts under confinement.
	EntryPoints []EntryPoint `json:"entry_points,omitempty"`
	// Trials are what a process of our own could do in the same confinement.
	Trials []Trial `json:"trials,omitempty"`
	// Command is the launch line that was proven, for a client's configuration:
	// rootaudit confine ... -- COMMAND. It is empty if nothing was proven.
	Command []string `json:"command,omitempty"`
}

// Blocked is a finding that the kernel was seen to deny.
type Blocked struct {
	Finding string `json:"finding"`
	Errno   string `json:"errno"`
}

// BrokenControl is an entry point that worked only without confinement.
type BrokenControl struct {
	EntryPoint     string      `json:"entry_point"`
	EntryPointKind record.Kind `json:"entry_point_kind"`
	// Path is what it was denied, if the trace shows that.
	Path  string `json:"path"`
	Errno string `json:"errno,omitempty"`
}

// Trial is one read tried from inside the confinement.
type Trial struct {
	// What describes Path, such as "cloud credentials".
	What string `json:"what"`
	Path string `json:"path"`
	// Errno is empty if the read succeeded.
	Errno string `json:"errno"`
	// AsExpected is set when a file in the root was read, or one outside was not.
	AsExpected bool `json:"as_expected"`
}

// Class is what an access amounts to.
type Class string

// The classes.
const (
	ClassInside  Class = "inside"
	ClassAllowed Class = "allowed"
	ClassOutside Class = "outside"
	ClassAmbient Class = "ambient"
	ClassLookup  Class = "lookup"
	ClassRuntime Class = "runtime"
	ClassScratch Class = "scratch"
)

// Trace counts what the probes saw.
type Trace struct {
	Events    uint64 `json:"events"`
	Lost      uint64 `json:"lost"`
	Truncated int    `json:"truncated"`
	// Classes counts the accesses of each class, scenarios aside.
	Classes map[Class]int `json:"classes"`
}

// Touch is one path that was accessed in one way.
type Touch struct {
	Path   string
	Access string
	Class  Class
	Count  int
}
