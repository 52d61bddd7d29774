package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/internal/host/inside"
	"github.com/rootaudit/rootaudit/internal/host/session"
	"github.com/rootaudit/rootaudit/internal/host/stage"
	"github.com/rootaudit/rootaudit/internal/order"
	"github.com/rootaudit/rootaudit/internal/search"
	"github.com/rootaudit/rootaudit/record"
)

// pass is one go over a server's entry points, with or without confinement.
type pass struct {
	*target
	recorded *record.Pass
	sessions *session.Factory
	// world is the stage as the search may use it.
	world *sequence.World
	// search is nil until the server has been listed.
	search *search.Scheduler
	// setup is that of an ordinary session. The first start settles its protocol.
	setup session.Setup
}

func (t *target) newPass(confinement *record.Confinement) *pass {
	// A launcher's first start has begun the unconfined pass already.
	if confinement != nil || len(t.recorded.Passes) == 0 {
		t.recorded.Passes = append(t.recorded.Passes, &record.Pass{Confinement: confinement, Stage: t.layout.Stage})
	}
	recorded := t.recorded.Passes[len(t.recorded.Passes)-1]
	recorded.Stage.MadeUp, recorded.Stage.SetUp = t.layout.MadeUp, t.layout.SetUp
	p := &pass{
		target:   t,
		recorded: recorded,
		sessions: t.newFactory(t.layout, recorded),
		world:    &t.layout.World,
		setup: session.Setup{
			Transport: t.transport,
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
	return p
}

func (t *target) newFactory(layout *stage.Layout, recorded *record.Pass) *session.Factory {
	return &session.Factory{Tracer: t.auditor.tracer, Jobs: t.auditor.jobs, Layout: layout, Pass: recorded, Warn: t.warn}
}

// unrecordedFactory is for starts that are in no recording, and that warn of nothing.
func (t *target) unrecordedFactory(layout *stage.Layout) *session.Factory {
	sessions := t.newFactory(layout, new(record.Pass))
	sessions.Warn = func(string) {}
	return sessions
}

// conduct starts the server and drives it. It returns an error if the server never starts, or
// if it must be audited against another root or with made-up files.
func (p *pass) conduct(ctx context.Context) error {
	defer p.finish(ctx)
	p.progress("starting")
	if p.recorded.Confinement == nil && !p.NoPreload {
		p.setup.Inside = inside.NewObserver()
	}
	executor := p.sessions.Executor(ctx, p.setup)
	var listing record.Listing
	err := p.firstStart(executor)
	if err == nil {
		listing, _ = executor.List() // It is running.
	}
	if p.findMadeUp(ctx, executor, err) {
		executor.Stop()
		return errMadeUp
	}
	if err != nil {
		return err
	}
	server := session.NewServer(executor)
	p.discover(listing, server)
	defer p.search.Settle()
	p.announce("protocol %s; entry points to audit: %d", p.setup.Protocol, p.countAudited())

	err = p.drive(ctx, server, executor.AskedForRoots)
	if err != nil {
		executor.Stop()
	}
	return err
}

// drive is the order of work.
func (p *pass) drive(ctx context.Context, server search.Server, askedForRoots func() bool) error {
	p.search.Run(ctx, search.First)
	if err := p.checkRoot(ctx, askedForRoots); err != nil {
		return err
	}
	p.search.Run(ctx, search.Search)
	defer p.startScenarios(ctx)()
	p.search.Run(ctx, search.Afterwards)
	for i := range p.Scripts {
		p.playScript(ctx, server, i)
	}
	p.search.Run(ctx, search.Last)
	return nil
}

// firstStart finds out what the server starts with, and keeps that for the other sessions.
func (p *pass) firstStart(executor *session.Executor) error {
	client, firstErr := executor.Start()
	if mayStartOtherwise(firstErr) {
		client = startOtherwise(executor)
	}
	if client == nil {
		return firstErr
	}
	if client.EraInDoubt {
		if client, firstErr = settleEra(executor); firstErr != nil {
			return firstErr
		}
	}
	if !executor.Setup.StandingLinks && executor.Setup.Purpose == record.PurposeAudit {
		p.warn("the server does not start with links in its root, so none stood there at start-up")
	}
	if p.setup.Inside != nil && executor.Setup.Inside == nil {
		p.recorded.Inside = &record.Inside{Problem: "it does not start with a preload"}
	}
	if p.Protocol != "" && p.Protocol != client.Protocol {
		p.warn(fmt.Sprintf("the server answered with protocol %s, and not %s", client.Protocol, p.Protocol))
	}
	executor.Setup.Protocol = client.Protocol
	p.setup = executor.Setup
	if p.recorded.Confinement == nil {
		p.started = new(p.setup)
	}
	p.named(client.Name)
	p.recorded.Version = client.Version
	p.recorded.Protocols = []string{client.Protocol}
	return nil
}

// settleEra starts a slow server again and greets it in one era only, so that the
// audit does not depend on how fast it started.
func settleEra(executor *session.Executor) (client *driver.Client, err error) {
	for _, protocol := range []string{driver.Modern, driver.Legacy} {
		executor.Stop()
		executor.Setup.Protocol = protocol
		if client, err = executor.Start(); err == nil {
			break
		}
	}
	return client, err
}

// mayAlsoSpeakLegacy reports whether the older era is still to be tried.
func (p *pass) mayAlsoSpeakLegacy() bool {
	return p.Protocol == "" && p.setup.Protocol == driver.Modern
}

// finish completes the recording, once every session has ended.
func (p *pass) finish(ctx context.Context) {
	// Sessions end in any order, and the first proof found is the one shown. The first play of a
	// control is the one that the others must match, and that was never a helper's.
	slices.SortStableFunc(p.recorded.Sessions, func(a, b *record.Session) int {
		return cmp.Or(cmp.Compare(a.Purpose, b.Purpose), cmp.Compare(a.Scenario, b.Scenario), order.Bools(a.Second, b.Second), cmp.Compare(began(a), began(b)))
	})
	if p.search == nil {
		return
	}
	if p.setup.Inside != nil {
		p.recorded.Inside = p.setup.Inside.Result()
	}
	p.search.Record(p.recorded)
	nameTimeLimit(ctx, p.recorded.EntryPoints)
	if len(p.search.Entries()) > 0 {
		p.warnOfUnlisted()
		p.warnOfNotRetried()
		for _, warning := range p.search.CapturedWarnings() {
			p.warn(warning)
		}
	}
	p.learned = slices.Concat(p.learned, p.search.Learned(), p.sessions.Taken())
}

func began(s *record.Session) time.Duration {
	if len(s.Accesses) == 0 {
		return 0
	}
	return s.Accesses[0].Time
}
