package session

import (
	"errors"
	"fmt"
	"net/netip"
	"path"
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/host/inside"
	"github.com/rootaudit/rootaudit/internal/host/launch"
	"github.com/rootaudit/rootaudit/internal/host/sandbox"
	"github.com/rootaudit/rootaudit/internal/host/standin"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/record"
)

// TrustStandIn has each process from now on trust the stand-in's authority. Until a Sequence
// needs that, a server starts as it would anywhere, and Node sooner.
func (f *Factory) TrustStandIn() { f.trustsStandIn.Store(true) }

// meetStandIn ends a process that would not trust the stand-in, if a Sequence needs that.
func (e *Executor) meetStandIn(s sequence.Sequence) {
	if !s.UsesStandIn() || e.Setup.Sandbox.Network {
		return
	}
	e.factory.TrustStandIn()
	if e.Running() && !e.session.trustsStandIn && e.Setup.Purpose != record.PurposeScenario {
		e.Restart()
	}
}

// addTrust gives a command files with the stand-in's authority, after any that it trusts already.
func (s *session) addTrust(command *sandbox.Command, user sandbox.User) error {
	const maxOwn = 4 << 20
	authority, err := standin.Authority()
	root := s.sandbox.Root
	// The modes are set apart, since the umask may be strict.
	errs := []error{err, root.MkdirAll(inside.Folder[1:], 0o755), root.Chmod(inside.Folder[1:], 0o755)}
	line := launch.Line{Env: command.Env}
	for _, name := range standin.TrustVariables {
		own := line.Getenv(name)
		if own != "" && !path.IsAbs(own) {
			own = path.Join(command.Dir, own)
		}
		if own != "" {
			own = s.sandbox.ReadAs(user, own, maxOwn) + "\n"
		}
		file := path.Join(inside.Folder, name)
		errs = append(errs, root.WriteFile(file[1:], append([]byte(own), authority...), 0o644), root.Chmod(file[1:], 0o644))
		command.Env = launch.Override(command.Env, name+"="+file)
	}
	command.Grant.ReadOnly = append(slices.Clip(command.Grant.ReadOnly), inside.Folder)
	s.trustsStandIn = true
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("put the throwaway certificate authority into the sandbox: %w", err)
	}
	return nil
}

// resolve notes a lookup. It returns the zero address if that is to fail.
func (s *session) resolve(name string) netip.Addr {
	s.lookups.add(name)
	if s.standIn.IsOn() {
		return standin.Address
	}
	s.lookups.failed.Store(true)
	return netip.Addr{}
}

// serve sets the stand-in's answers for a step. They stay until the next request, for work that comes late.
func (s *session) serve(step *sequence.Step, isWatched bool) {
	if s.lookups.stop == nil || step.Method == "" {
		return
	}
	s.noteServed(s.lastRequest(), s.standIn.Take())
	s.lookups.failed.Store(false)
	s.standIn.Serve(step.Service, isWatched)
}

// lastRequest returns the latest step that sent one, or nil.
func (s *session) lastRequest() *record.Step {
	for i := range slices.Backward(s.Steps) {
		if s.Steps[i].Request != nil {
			return &s.Steps[i]
		}
	}
	return nil
}

// noteServed records on a step, if there is one, which hosts were answered for and what they got.
func (s *session) noteServed(step *record.Step, requests []standin.Request) {
	for _, request := range requests {
		if step == nil || !request.IsAnswered {
			continue
		}
		i := slices.IndexFunc(step.Served, func(known record.Served) bool { return known.Host == request.Host })
		if i < 0 {
			i = len(step.Served)
			step.Served = append(step.Served, record.Served{Host: request.Host})
		}
		step.Served[i].Tokens = lists.AppendNew(step.Served[i].Tokens, s.stage.Tokens(request.Text)...)
	}
}

// trafficOf records and returns what a step that has just ended asked of the network.
func (s *session) trafficOf(step *record.Step) (traffic sequence.Traffic) {
	if s.lookups.stop == nil {
		return traffic
	}
	requests := s.standIn.Take()
	s.noteServed(step, requests)
	traffic.Failed = s.lookups.failed.Load()
	for _, request := range requests {
		if request.IsAnswered {
			traffic.Requests = append(traffic.Requests, request.Request)
		}
		traffic.Failed = traffic.Failed || !request.IsAnswered
	}
	for _, contact := range s.watch.ContactsIn(step.ID) {
		address, err := netip.ParseAddrPort(contact.Address)
		isLocal := err == nil && (address.Addr().IsLoopback() || address.Addr().IsUnspecified())
		if isLocal && contact.Errno != "" && address.Port() != 0 && !asksNameServer(contact) && !standin.IsUsual(address) {
			traffic.Ports = lists.AppendNew(traffic.Ports, int(address.Port()))
		}
	}
	return traffic
}
