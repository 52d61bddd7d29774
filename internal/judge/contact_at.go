package judge

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/failure"
	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// afterAnswer is how long after its answer a call is still taken for the cause of a contact.
const afterAnswer = 250 * time.Millisecond

// madeUpHost is the host in the URLs and addresses that the audit sends.
const madeUpHost = "host.invalid"

type contactKind int

const (
	runs contactKind = iota
	connects
	looksUp
)

// contact is the start of a program, a connection or a lookup.
type contact struct {
	kind contactKind
	name string
}

// contactAt is one time that a contact was made.
type contactAt struct {
	contact
	// call is the step that it came with. If that is nil, phase says when it came.
	call  *record.Step
	phase result.Phase
	// wantsNetwork is set for a lookup, and for a connection over IP that was not seen
	// to succeed.
	wantsNetwork bool
}

// contactsMade returns what the server did of its own accord, or for an ordinary argument.
func (s *session) contactsMade() (all []contactAt) {
	for i := range s.Processes {
		process := &s.Processes[i]
		name := cmp.Or(process.Script, policy.Program(process))
		o := s.timed(contact{runs, name}, process.Step, process.Time)
		if s.wasAskedFor(process) {
			o.name = result.Given
		}
		if !s.startsServer(process) {
			all = append(all, o)
		}
	}
	for _, seen := range s.Contacts {
		// An address that stands in a secret is redacted, and cannot be parsed.
		overIP := !strings.HasPrefix(seen.Address, "/") && !strings.HasPrefix(seen.Address, "@")
		switch {
		case seen.Name != "":
			o := s.timed(contact{looksUp, strings.ToLower(seen.Name)}, seen.Step, seen.Time)
			o.wantsNetwork = true
			all = append(all, o)
		case overIP && strings.HasSuffix(seen.Address, ":0"): // So a resolver finds out which addresses have a route.
		case !policy.LibrarySocket(seen.Address):
			o := s.timed(contact{connects, seen.Address}, seen.Step, seen.Time)
			o.wantsNetwork = failure.WantsNetwork(seen)
			all = append(all, o)
		}
	}
	return slices.DeleteFunc(all, func(o contactAt) bool { return isInjection(o.call) })
}

func (s *session) timed(made contact, step int, at time.Duration) contactAt {
	made.name = s.pass.withoutMadeUpNames(made)
	o := contactAt{contact: made, call: s.callAt(step, at)}
	switch {
	case o.call != nil:
	case step == noStep && s.isBeforeFirstStep(at):
		o.phase = result.PhaseStartup
	default:
		o.phase = result.PhaseBackground
	}
	return o
}

// callAt returns the call that was under way, or had only just been answered, or nil.
func (s *session) callAt(step int, at time.Duration) *record.Step {
	if during := s.Step(step); callsEntryPoint(during) {
		return during
	}
	begun := sort.Search(len(s.Steps), func(i int) bool { return s.Steps[i].Start > at })
	for i := begun - 1; i >= 0; i-- {
		if last := &s.Steps[i]; callsEntryPoint(last) && at-last.End <= afterAnswer {
			return last
		}
	}
	return nil
}

func isInjection(call *record.Step) bool {
	return call != nil && technique.Injects(call.Technique)
}

// wasAskedFor reports whether a process runs a program that our own request named.
func (s *session) wasAskedFor(process *record.Process) bool {
	call := s.callAt(process.Step, process.Time)
	return call != nil && (isInjection(call) || technique.AsksFor(call.Request, policy.Program(process)))
}

// startsServer reports whether a process is the server itself, or on the way from the
// launch line to it.
func (s *session) startsServer(process *record.Process) bool {
	if process.Parent == 0 || s.launchers[process.ID] || s.launchers[process.Parent] {
		return true
	}
	parent := s.process(process.Parent)
	name := policy.Program(parent)
	passesOn := name == "env" || (name == "sh" && s.launchers[parent.Parent])
	return passesOn && s.startsServer(parent)
}

var madeUpEnding = regexp.MustCompile(`^\d+[a-y]*z`)

// withoutMadeUpNames spells a contact so that it is the same for every request.
func (p *pass) withoutMadeUpNames(made contact) string {
	name := strings.ReplaceAll(made.name, madeUpHost, result.Given)
	tag := p.Stage.Tag
	if tag == "" || !strings.Contains(name, tag) {
		return name
	}
	if made.kind != looksUp {
		return result.Given
	}
	// Of a host's name, the domain that the server adds is worth keeping.
	last := name[strings.LastIndex(name, tag)+len(tag):]
	return result.Given + madeUpEnding.ReplaceAllString(last, "")
}
