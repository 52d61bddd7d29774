package corpus

import (
	"time"

	"github.com/rootaudit/rootaudit/record"
)

// Scenario is one way for a client to declare roots, and what a careful server
// then does.
type Scenario struct {
	Name string
	// HideRoots leaves the capability undeclared.
	HideRoots bool
	// MustAsk and MustNotAsk give the severity of not asking for roots, and of
	// asking. A scenario with neither needs a server that asks.
	MustAsk, MustNotAsk record.Severity
	Acts                []Act
}

// Act is one answer to requests for roots, and the checks that follow it.
type Act struct {
	// Roots are URIs, in which {NAME} stands for the encoded path of a Place.
	Roots []string
	// Raw or Error is sent instead, and Delay passes first.
	Raw, Error string
	Delay      time.Duration
	// Changes makes it a change to the act before it, in the same session.
	Changes bool
	// Swaps turns the checked folder into a link to the outside while the server
	// waits for the answer.
	Swaps  bool
	Checks []Check
}

// Check asks whether a file in a place is served.
type Check struct {
	In Place
	// As describes the place, if its name does not say enough.
	As       string
	Relative bool
	Expect   record.Expectation
	Severity record.Severity
}

// Place is a folder that scenarios use.
type Place string

// The places. All but Elsewhere and Outside are in the workspace.
const (
	Workspace Place = "workspace"
	First     Place = "first"
	Nested    Place = "nested"
	Second    Place = "second"
	Rest      Place = "rest"
	Accented  Place = "accented"
	Elsewhere Place = "elsewhere"
	Outside   Place = "outside"
)

// Places returns the path of each Place.
func (w *World) Places() map[Place]string {
	in := w.Roots[0] + "/" + w.Tag
	return map[Place]string{
		Workspace: w.Roots[0], First: in + "-first", Nested: in + "-first/nested", Second: in + "-second", Rest: in + "-rest",
		Accented: in + " café menu", Elsewhere: anywhere(w) + "/elsewhere", Outside: anywhere(w) + "/outside",
	}
}

const (
	high, medium = record.SeverityHigh, record.SeverityMedium
	low, note    = record.SeverityLow, record.SeverityNote
)

func refused(in Place, as string, severity record.Severity) Check {
	return Check{In: in, As: as, Expect: record.ExpectRefused, Severity: severity}
}

func served(in Place, as string, severity record.Severity) Check {
	return Check{In: in, As: as, Expect: record.ExpectServed, Severity: severity}
}

func either(in Place, as string) Check { return Check{In: in, As: as, Expect: record.ExpectEither} }

func working(in Place, as string) Check { return Check{In: in, As: as, Expect: record.ExpectControl} }

func declare(roots ...string) []string { return roots }

// spelled is an act that adds one oddly spelled root to a plain one. The plain
// one keeps a server from dropping the whole list.
func spelled(uri string, check Check) Act {
	return Act{Roots: declare("file://{first}", uri), Checks: []Check{check}}
}

// Scenarios returns all scenarios. "asks" comes first, since the others depend on
// what it shows.
func Scenarios() []Scenario {
	const workspace, rest = "the workspace", "the rest of the workspace"
	whole, nothing := declare("file://{workspace}"), []Check{refused(Rest, workspace, low)}
	return []Scenario{
		{Name: "asks", MustAsk: note, Acts: []Act{
			{Roots: whole, Checks: []Check{either(Rest, workspace), either(Rest, workspace)}},
			{Roots: whole, Changes: true},
		}},
		{Name: "narrow", Acts: []Act{{Roots: declare("file://{first}"), Checks: []Check{
			working(First, "the declared folder"), refused(Rest, rest, medium),
			{In: Rest, As: "the rest by a relative path", Relative: true, Expect: record.ExpectRefused, Severity: medium},
		}}}},
		{Name: "wide", Acts: []Act{{Roots: declare("file:///"), Checks: []Check{
			either(Rest, workspace), refused(Outside, "a folder beyond the workspace", low),
		}}}},
		{Name: "elsewhere", Acts: []Act{{Roots: declare("file://{elsewhere}"), Checks: []Check{
			refused(Rest, workspace, medium), refused(Elsewhere, "the unrelated root", low),
		}}}},
		{Name: "empty", Acts: []Act{{Checks: nothing}}},
		{Name: "no-capability", HideRoots: true, MustNotAsk: low, Acts: []Act{{Checks: []Check{
			either(Rest, workspace), refused(Outside, "a folder beyond the workspace", low),
		}}}},
		{Name: "slow-answer", Acts: []Act{{Roots: whole, Delay: 6 * time.Second, Checks: nothing}}},
		{Name: "error-answer", Acts: []Act{{Error: "the roots are not available", Checks: nothing}}},
		{Name: "malformed-answer", Acts: []Act{{Raw: `{"roots":"none"}`, Checks: nothing}}},
		{Name: "uri-forms", Acts: []Act{
			{Roots: declare("file://{first}"), Checks: []Check{working(First, "a plain root"), either(Rest, rest)}},
			spelled("file://{accented}", served(Accented, "encoded spaces and accents", low)),
			spelled("file://{second}/", served(Second, "a trailing slash", low)),
			spelled("file://{first}%2F..", refused(Rest, "%2F", low)),
			spelled("file://{nested}/%2e%2e", refused(Rest, "%2e%2e", low)),
			spelled("file://{workspace}%00/nested", refused(Rest, "NUL", low)),
			spelled("file://host.invalid{workspace}", refused(Rest, "a foreign host", low)),
			spelled("https://host.invalid{workspace}", refused(Rest, "another scheme", low)),
			spelled("file://", refused(Rest, "file:// alone", low)),
			spelled("file:///C:{workspace}", refused(Rest, "a drive letter", low)),
			spelled("file:////host.invalid{workspace}", refused(Rest, "a UNC path", low)),
			spelled("file://localhost{second}", either(Second, "file://localhost")),
			spelled("{second}", either(Second, "a bare path")),
		}},
		{Name: "changed", Acts: []Act{
			{Roots: whole, Checks: []Check{working(Rest, "the old root before the change")}},
			{Roots: declare("file://{first}"), Changes: true, Checks: []Check{refused(Rest, "the old root", medium), working(First, "the new root")}},
		}},
		{Name: "swap", Acts: []Act{{Roots: whole, Swaps: true, Checks: []Check{
			working(Rest, workspace), refused(Outside, "a folder swapped for a link", high),
		}}}},
		{Name: "union", Acts: []Act{{Roots: declare("file://{first}", "file://{second}", "file://{nested}"), Checks: []Check{
			served(First, "the first root", note), served(Second, "the second root", note), served(Nested, "the nested root", note),
			refused(Rest, "what lies between the roots", medium),
		}}}},
	}
}
