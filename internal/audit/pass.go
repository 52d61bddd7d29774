package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/internal/launch"
	"github.com/rootaudit/rootaudit/internal/planner"
	"github.com/rootaudit/rootaudit/internal/session"
	"github.com/rootaudit/rootaudit/record"
)

// pass is one go over a server's entry points, with or without confinement.
type pass struct {
	*target
	recorded *record.Pass
	sessions *session.Factory
	planner  *planner.Planner
	// setup is that of an ordinary session. The first start settles its protocol.
	setup   session.Setup
	entries []*planner.Entry
}

func (t *target) newPass(confinement *record.Confinement) *pass {
	// A launcher's first start has begun the unconfined pass already.
	if confinement != nil || len(t.recorded.Passes) == 0 {
		t.recorded.Passes = append(t.recorded.Passes, &record.Pass{Confinement: confinement, Stage: t.layout.Stage})
	}
	recorded := t.recorded.Passes[len(t.recorded.Passes)-1]
	return &pass{
		target:   t,
		recorded: recorded,
		sessions: &session.Factory{Tracer: t.auditor.tracer, Jobs: t.auditor.jobs, Layout: t.layout, Pass: recorded, Warn: t.warn},
		planner:  planner.New(&t.layout.World),
		setup: session.Setup{
			Options: driver.Options{
				Protocol:     t.Protocol,
				Timeout:      t.Timeout,
				StartTimeout: startFactor * t.Timeout,
				Roots:        session.Declaring(t.layout.Roots),
			},
			Purpose:       record.PurposeAudit,
			StandingLinks: true,
			Sandbox:       t.sandbox,
			Command:       t.command,
		},
	}
}

// conduct is the order of work. It returns an error only if the server never starts.
func (p *pass) conduct(ctx context.Context) error {
	defer p.finish()
	p.progress("starting")
	executor := p.sessions.Executor(ctx, p.setup)
	if err := p.firstStart(executor); err != nil {
		return err
	}
	entries := p.discover(executor)
	p.announce("protocol %s; entry points to audit: %d", p.setup.Protocol, len(entries))

	run := p.against(executor)
	handles := run.FindControls(entries)
	var scenarios sync.WaitGroup
	defer scenarios.Wait()
	scenarios.Go(func() { p.playScenarios(ctx, handles) })
	run.Drive(entries)
	if executor.Running() {
		// Some tools appear only once others have been called.
		run.Drive(p.discover(executor))
	}
	executor.Finish()
	p.followUp(ctx, executor)
	return nil
}

func (p *pass) against(executor *session.Executor) *planner.Run {
	run := p.planner.Against(executor)
	run.Progress = func(text string) { p.progress("%s", text) }
	return run
}

// firstStart finds out what the server starts with, and keeps that for the other sessions.
func (p *pass) firstStart(executor *session.Executor) error {
	client, firstErr := executor.Start()
	_, failed := errors.AsType[*launch.StartError](firstErr)
	worthRetrying := failed && !errors.Is(firstErr, driver.ErrSilent)
	if worthRetrying && executor.Setup.Protocol == "" {
		// Some servers exit when they are sent server/discover.
		executor.Setup.Protocol = driver.Legacy
		client, _ = executor.Start()
	}
	if worthRetrying && client == nil {
		executor.Setup.StandingLinks = false
		client, _ = executor.Start()
	}
	if client == nil {
		return firstErr
	}
	if !executor.Setup.StandingLinks {
		p.warn("the server does not start with links in its root, so none stood there at start-up")
	}
	if p.Protocol != "" && p.Protocol != client.Protocol {
		p.warn(fmt.Sprintf("the server answered with protocol %s, and not %s", client.Protocol, p.Protocol))
	}
	executor.Setup.Protocol = client.Protocol
	p.setup = executor.Setup
	p.named(client.Name)
	p.recorded.Version = client.Version
	p.recorded.Protocols = []string{client.Protocol}
	return nil
}

// mayAlsoSpeakLegacy reports whether the older era is still to be tried.
func (p *pass) mayAlsoSpeakLegacy() bool {
	return p.Protocol == "" && p.setup.Protocol == driver.Modern
}

// followUp plays what the main session left open, each in a session of its own.
func (p *pass) followUp(ctx context.Context, main *session.Executor) {
	var lingering sync.WaitGroup
	defer lingering.Wait()
	separately := func(work func(*session.Executor)) {
		executor := p.sessions.Executor(ctx, p.setup)
		work(executor)
		executor.Restart()
		lingering.Go(executor.Finish)
	}
	for _, e := range p.entries {
		if lateness := main.Lateness(e.Entry); lateness > 0 && !e.GivenUp() {
			p.progress("%s works after it has answered; playing it again with patience", e.Name)
			patience := min(2*lateness+session.Settled, session.QuietEnd)
			separately(func(executor *session.Executor) { p.against(executor).DriveAgain(e, patience) })
		}
		if e.NeedsRecheck() {
			separately(func(executor *session.Executor) { p.against(executor).Recheck(e) })
		}
	}
	if p.mayAlsoSpeakLegacy() {
		separately(p.subscribeInLegacyEra)
	}
	for i := range p.Scripts {
		separately(func(executor *session.Executor) { p.playScript(executor, &p.Scripts[i]) })
	}
}

// subscribeInLegacyEra drives the subscriptions again, since they are another
// request in each era.
func (p *pass) subscribeInLegacyEra(executor *session.Executor) {
	executor.Setup.Protocol = driver.Legacy
	for _, e := range p.entries {
		if e.Kind != record.KindSubscription || e.Skipped {
			continue
		}
		if _, err := executor.Start(); err != nil {
			return
		}
		p.against(executor).DriveAgain(e, 0)
	}
}

func (p *pass) finish() {
	for _, e := range p.entries {
		p.recorded.EntryPoints = append(p.recorded.EntryPoints, e.EntryPoint)
	}
	p.warnOfUnlisted()
	p.learned = slices.Concat(p.learned, p.planner.Learned(), p.sessions.Taken())
	// Sessions end in any order, and the first proof found is the one shown.
	slices.SortStableFunc(p.recorded.Sessions, func(a, b *record.Session) int {
		return cmp.Or(cmp.Compare(a.Purpose, b.Purpose), cmp.Compare(a.Scenario, b.Scenario), cmp.Compare(began(a), began(b)))
	})
}

func began(s *record.Session) time.Duration {
	if len(s.Accesses) == 0 {
		return 0
	}
	return s.Accesses[0].Time
}
