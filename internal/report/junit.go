package report

import (
	"encoding/xml"
	"io"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/result"
)

type (
	junitCounts struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Skipped  int `xml:"skipped,attr"`
	}
	junitSuites struct {
		XMLName xml.Name `xml:"testsuites"`
		Name    string   `xml:"name,attr"`
		junitCounts
		Suites []junitSuite `xml:"testsuite"`
	}
	junitSuite struct {
		Name string `xml:"name,attr"`
		junitCounts
		Cases []junitCase `xml:"testcase"`
	}
	// A case fails for a finding that fails the run, and is in error for
	// whatever makes the run inconclusive.
	junitCase struct {
		Name      string        `xml:"name,attr"`
		ClassName string        `xml:"classname,attr"`
		Failure   *junitMessage `xml:"failure"`
		Error     *junitMessage `xml:"error"`
		Skipped   *junitMessage `xml:"skipped"`
		Output    string        `xml:"system-out,omitempty"`
	}
	junitMessage struct {
		Message string `xml:"message,attr"`
		Text    string `xml:",chardata"`
	}
)

func junitSays(text string) *junitMessage {
	return &junitMessage{Plain(firstLine(text)), strings.Join(plainLines(text), "\n")}
}

func (c *junitCounts) add(test junitCase) {
	c.Tests++
	switch {
	case test.Failure != nil:
		c.Failures++
	case test.Error != nil:
		c.Errors++
	case test.Skipped != nil:
		c.Skipped++
	}
}

func writeJUnit(w io.Writer, r *result.Result) error {
	all := junitSuites{Name: "rootaudit"}
	add := func(name string, cases []junitCase) {
		suite := junitSuite{Name: Plain(name), Cases: cases}
		for _, test := range cases {
			suite.add(test)
			all.add(test)
		}
		all.Suites = append(all.Suites, suite)
	}
	for i := range r.Servers {
		add(r.Servers[i].Name, junitCases(&r.Servers[i]))
	}
	if len(r.Gaps) > 0 {
		add("rootaudit", []junitCase{{Name: "the run", ClassName: "rootaudit", Error: junitSays(strings.Join(r.Gaps, "\n"))}})
	}
	text, err := xml.MarshalIndent(all, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(text)+"\n")
	}
	return err
}

func junitCases(s *result.Server) (cases []junitCase) {
	left := findingsOf(s)
	add := func(test junitCase, class string, owns func(finding) bool) {
		test.Name, test.ClassName = Plain(test.Name), Plain(s.Name)+"."+class
		left = slices.DeleteFunc(left, func(f finding) bool {
			if !owns(f) {
				return false
			}
			text := Plain(f.Label()+" ("+f.ID+")") + "\n" + strings.Join(factLines(f.Facts()), "\n") + "\n"
			switch {
			case !f.Fails:
				test.Output += text
			case test.Failure == nil:
				test.Failure, test.Error, test.Skipped = &junitMessage{Plain(f.Label()), text}, nil, nil
			default:
				test.Failure.Text += text
			}
			return true
		})
		cases = append(cases, test)
	}
	for _, e := range s.EntryPoints {
		test := junitCase{Name: e.Name, Output: Plain(join(": ", string(e.Verdict), evidenceText(s, e, true))) + "\n"}
		test.Output += junitContacts(result.Origin{Kind: e.Kind, Name: e.Name, Contacts: e.Contacts})
		switch e.Verdict {
		case result.VerdictSkipped:
			test.Skipped = junitSays("left out")
		case result.VerdictNotExercised:
			test.Error = junitSays("not exercised: " + e.Reason)
		}
		add(test, string(e.Kind), func(f finding) bool { return f.Scenario == "" && f.EntryPoint == e.Name && f.EntryPointKind == e.Kind })
	}
	for _, scenario := range s.Scenarios {
		test := junitCase{Name: scenario.Name, Output: Plain(string(scenario.Outcome)+": "+scenario.Observed) + "\n"}
		switch says := junitSays(string(scenario.Outcome) + ": " + scenario.Observed); scenario.Outcome {
		case result.ScenarioNotApplicable:
			test.Skipped = says
		case result.ScenarioInconclusive:
			test.Error = says
		}
		add(test, "scenario", func(f finding) bool { return f.Scenario == scenario.Name })
	}
	whole := junitCase{Name: "the server as a whole"}
	whole.Output = junitContacts(slices.DeleteFunc(s.Origins(), func(o result.Origin) bool { return o.Phase == "" })...)
	switch {
	case s.Skipped != "":
		whole.Skipped = junitSays(s.Skipped)
	case s.Error != "":
		whole.Error = junitSays(s.Error)
	case len(s.Gaps) > 0 || s.Outcome == result.OutcomeInconclusive:
		whole.Error = junitSays(strings.Join(doubts(s), "\n"))
	}
	add(whole, "server", func(finding) bool { return true })
	return cases
}
