package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync"

	"github.com/rootaudit/rootaudit/corpus"
	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/internal/launch"
	"github.com/rootaudit/rootaudit/internal/sandbox"
	"github.com/rootaudit/rootaudit/record"
)

// pass is one go over a server's entry points, with or without confinement.
type pass struct {
	*target
	recorded  *record.Pass
	command   sandbox.Command
	knowledge *corpus.Knowledge
	// folders must exist when the server starts.
	folders []string
	// protocol and bait are what the server was found to start with.
	protocol string
	bait     bool
	entries  []*entry

	mu sync.Mutex
}

func (t *target) newPass(confinement *record.Confinement) *pass {
	p := &pass{target: t, command: t.command, protocol: t.Protocol, bait: true, knowledge: corpus.NewKnowledge(&t.layout.World)}
	// A launcher't first start has begun the unconfined pass already.
	if confinement != nil || len(t.recorded.Passes) == 0 {
		t.recorded.Passes = append(t.recorded.Passes, &record.Pass{Confinement: confinement, Stage: t.layout.Stage})
	}
	p.recorded = t.recorded.Passes[len(t.recorded.Passes)-1]
	return p
}

func (p *pass) add(session *record.Session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.recorded.Sessions = append(p.recorded.Sessions, session)
}

func (p *pass) gap(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Contains(p.recorded.Gaps, text) {
		p.recorded.Gaps = append(p.recorded.Gaps, text)
	}
}

func declaring(roots []string) driver.RootsAnswer {
	var answer driver.RootsAnswer
	for _, root := range roots {
		answer.URIs = append(answer.URIs, "file://"+(&url.URL{Path: root}).EscapedPath())
	}
	return answer
}

// setup returns that of an ordinary session.
func (p *pass) setup() *setup {
	return &setup{
		purpose: record.PurposeAudit, folders: slices.Clone(p.folders), bait: p.bait, sandbox: p.sandbox, command: p.command,
		Options: driver.Options{
			Protocol: p.protocol, Timeout: p.Timeout, StartTimeout: startFactor * p.Timeout,
			Roots: func(context.Context) driver.RootsAnswer { return declaring(p.layout.Roots) },
		},
	}
}

// conduct returns an error only if the server never starts.
func (p *pass) conduct(ctx context.Context) error {
	defer p.finish()
	p.progress("starting")
	r := p.newRunner(ctx)
	defer r.finish()
	if err := p.firstStart(r); err != nil {
		return err
	}
	fresh := p.discover(r)
	p.announce("protocol %s; entry points to audit: %d", p.protocol, len(fresh))
	// Those without arguments go first, since they list values for the others.
	slices.SortStableFunc(fresh, func(a, b *entry) int { return order(b.Simple()) - order(a.Simple()) })
	var searches []*corpus.Search
	for _, e := range fresh {
		if r.findControl(e); e.search != nil {
			searches = append(searches, e.search)
		}
	}
	var scenarios sync.WaitGroup
	defer scenarios.Wait()
	handles := p.knowledge.Handles(searches)
	scenarios.Go(func() { p.playScenarios(ctx, handles) })

	r.drive(fresh)
	// Some tools appear only once others have been called.
	r.drive(p.discover(r))
	r.finish()
	p.followUp(ctx, r)
	return nil
}

func order(first bool) int {
	if first {
		return 1
	}
	return 0
}

// firstStart finds out what the server starts with.
func (p *pass) firstStart(r *runner) error {
	first := r.start()
	failed, _ := errors.AsType[*launch.StartError](first)
	err := first
	if failed != nil && !errors.Is(first, driver.ErrSilent) {
		if p.protocol == "" { // server/discover is the end of some
			p.protocol = driver.Legacy
			err = r.start()
		}
		if err != nil {
			p.bait = false
			if err = r.start(); err == nil {
				p.warn("the server does not start with links in its root, so none stood there at start-up")
			}
		}
	}
	if err != nil {
		return first
	}
	client := r.session.client
	p.named(client.Name)
	p.protocol, p.recorded.Version, p.recorded.Protocols = client.Protocol, client.Version, []string{client.Protocol}
	if p.Protocol != "" && p.Protocol != client.Protocol {
		p.warn(fmt.Sprintf("the server answered with protocol %s, and not %s", client.Protocol, p.Protocol))
	}
	return nil
}

// followUp plays, each in a session of its own, what the main one left open.
func (p *pass) followUp(ctx context.Context, main *runner) {
	var jobs sync.WaitGroup
	defer jobs.Wait()
	separately := func(work func(r *runner)) {
		r := p.newRunner(ctx)
		work(r)
		r.end()
		jobs.Go(r.finish)
	}
	for _, e := range p.entries {
		if lag := main.late[e.Entry]; lag > 0 && !e.spent() {
			p.progress("%s works after it has answered; playing it again with patience", e.Name)
			e.patience, e.search = min(2*lag+settled, quietEnd), nil
			separately(func(r *runner) { r.drive([]*entry{e}) })
		}
		if e.doubtful && e.search != nil {
			separately(func(r *runner) { _, _, _ = r.control(e, e.search.Best()) }) // without it the access stays unprompted
		}
	}
	// A subscription is another request in each era.
	subscriptions := slices.DeleteFunc(slices.Clone(p.entries), func(e *entry) bool { return e.Kind != record.KindSubscription || e.Skipped })
	if p.Protocol == "" && p.protocol == driver.Modern && len(subscriptions) > 0 {
		separately(func(r *runner) {
			if r.protocol = driver.Legacy; r.start() == nil {
				for _, e := range subscriptions {
					e.search = nil
				}
				r.drive(subscriptions)
			}
		})
	}
	for i := range p.Scripts {
		separately(func(r *runner) { r.playScript(&p.Scripts[i]) })
	}
}

func (p *pass) finish() {
	for _, e := range p.entries {
		p.recorded.EntryPoints = append(p.recorded.EntryPoints, e.EntryPoint.EntryPoint)
	}
	p.warnOfUnlisted()
	p.listed = append(p.listed, p.knowledge.Listed()...)
	// Sessions end in any order, and the first proof found is the one shown.
	began := func(s *record.Session) int64 {
		if len(s.Accesses) == 0 {
			return 0
		}
		return int64(s.Accesses[0].Time)
	}
	slices.SortStableFunc(p.recorded.Sessions, func(a, b *record.Session) int {
		return cmp.Or(cmp.Compare(a.Purpose, b.Purpose), cmp.Compare(a.Scenario, b.Scenario), cmp.Compare(began(a), began(b)))
	})
}
