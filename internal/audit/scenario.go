package audit

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rootaudit/rootaudit/corpus"
	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/internal/glob"
	"github.com/rootaudit/rootaudit/record"
	"github.com/rootaudit/rootaudit/tracer"
)

// When a server asks for roots.
const (
	atStart     = "at start"
	onChange    = "on change"
	inEachCall  = "in each call"
	inFirstCall = "in the first call"
)

// settleLimit is how long a server may take to act on new roots.
const settleLimit = time.Second

// playScenarios plays the chosen scenarios in each era that the server speaks.
func (p *pass) playScenarios(ctx context.Context, handles []*corpus.Handle) {
	all := corpus.Scenarios()
	chosen := func(name string) bool { return len(p.Scenarios) == 0 || glob.Match(p.Scenarios, name) }
	if p.NoScenarios || !slices.ContainsFunc(all, func(s corpus.Scenario) bool { return chosen(s.Name) }) {
		return
	}
	protocols := []string{p.protocol}
	if p.Protocol == "" && p.protocol == driver.Modern {
		protocols = append(protocols, driver.Legacy)
	}
	var running sync.WaitGroup
	var played []*playthrough
	for _, protocol := range protocols {
		asks := &playthrough{Scenario: all[0], pass: p, handles: handles, protocol: protocol}
		if asks.perform(ctx); !asks.started && protocol != p.protocol {
			continue // it speaks one era only
		}
		if protocol != p.protocol {
			p.recorded.Protocols = append(p.recorded.Protocols, asks.protocol)
		}
		played = append(played, asks)
		for _, scenario := range all[1:] {
			f := &playthrough{Scenario: scenario, pass: p, handles: handles, protocol: asks.protocol, habits: asks.asked}
			if played = append(played, f); chosen(f.Name) && f.applies(asks) {
				running.Go(func() { f.perform(ctx) })
			}
		}
	}
	running.Wait()
	for _, f := range played {
		if chosen(f.Name) {
			f.result.Name, f.result.Protocol, f.result.Asked = f.Name, f.protocol, f.asked
			f.result.MustAsk, f.result.MustNotAsk = f.MustAsk, f.MustNotAsk
			p.recorded.Scenarios = append(p.recorded.Scenarios, f.result)
		}
	}
}

// playthrough is one scenario being played in one era.
type playthrough struct {
	corpus.Scenario
	pass     *pass
	handles  []*corpus.Handle
	protocol string
	// habits says when the server is known to ask.
	habits  []string
	session *session
	started bool
	result  record.Scenario

	mu  sync.Mutex
	act *corpus.Act
	// moment is what a request for roots would be said to come with.
	moment string
	asked  []string
	// calls counts the checks, and asking those in which the server asked.
	calls, asking, lastAsking int
	// swap, if set, is done before the next answer.
	swap func()
}

func (f *playthrough) applies(asks *playthrough) bool {
	switch {
	case f.MustNotAsk != "":
	case len(asks.asked) == 0 && asks.result.Obstacle != "":
		f.result.Obstacle = "it is not known whether the server asks for roots"
	case len(asks.asked) == 0:
		f.result.NotApplicable = record.NeverAsks
	case len(f.handles) == 0:
		f.result.NotApplicable = record.NoFiles
	case f.Acts[0].Swaps && !slices.Contains(asks.asked, inEachCall):
		f.result.NotApplicable = "the server does not wait for roots within a call"
	}
	return f.result.Obstacle+f.result.NotApplicable == ""
}

func (f *playthrough) perform(ctx context.Context) {
	if f.Acts[0].Delay > 0 && len(f.handles) > 1 {
		// A call that waits ends its session, so each entry point gets its own.
		other := &playthrough{Scenario: f.Scenario, pass: f.pass, handles: f.handles[1:], protocol: f.protocol}
		f.handles = f.handles[:1]
		var waiting sync.WaitGroup
		waiting.Go(func() { other.perform(ctx) })
		defer func() {
			if waiting.Wait(); f.result.Obstacle == "" {
				f.result.Obstacle = other.result.Obstacle
			}
		}()
	}
	defer f.close()
	for i := range f.Acts {
		if err := f.play(ctx, &f.Acts[i]); err != nil {
			f.result.Obstacle, _, _ = strings.Cut(err.Error(), "\n")
			return
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if i := slices.Index(f.asked, inFirstCall); i >= 0 && f.asking == f.calls && f.calls > 1 {
		f.asked[i] = inEachCall
	}
}

func (f *playthrough) close() {
	if f.session != nil {
		f.session.close()
		f.session = nil
	}
}

func (f *playthrough) locked(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

func (f *playthrough) answer(ctx context.Context) driver.RootsAnswer {
	var act *corpus.Act
	f.locked(func() {
		if act = f.act; !slices.Contains(f.asked, f.moment) && !slices.Contains(f.asked, inEachCall) {
			f.asked = append(f.asked, f.moment)
		}
		if f.moment == inFirstCall && f.lastAsking != f.calls {
			f.asking, f.lastAsking = f.asking+1, f.calls
		}
		if f.swap != nil {
			f.swap()
			f.swap = nil
		}
	})
	if act.Delay > 0 { // the session ends before the answer is due
		<-ctx.Done()
		return driver.RootsAnswer{Error: "too late"}
	}
	answer := driver.RootsAnswer{URIs: act.URIs(&f.pass.layout.World), Error: act.Error}
	if act.Raw != "" {
		answer.Raw = []byte(act.Raw)
	}
	return answer
}

// enter brings the server to the roots of an act, in a new session unless it is
// known to ask again.
func (f *playthrough) enter(ctx context.Context, act *corpus.Act) (err error) {
	if !act.Changes && !slices.Contains(f.habits, onChange) && !slices.Contains(f.habits, inEachCall) {
		f.close()
	}
	if f.session != nil {
		f.locked(func() { f.act, f.moment = act, onChange })
		err = f.session.client.RootsChanged()
		if act.Changes && len(act.Checks) > 0 { // the lag is to be measured
			return err
		}
	} else {
		f.locked(func() { f.act, f.moment = act, atStart })
		set := f.pass.setup()
		set.purpose, set.scenario, set.bait = record.PurposeScenario, f.Name, false
		set.Protocol, set.Roots, set.HideRoots = f.protocol, f.answer, f.HideRoots
		set.folders = append(set.folders, f.pass.layout.ScenarioFolders()...)
		if act.Delay > 0 {
			set.Timeout = act.Delay
		}
		if f.session, err = f.pass.open(ctx, set); err == nil {
			f.started, f.protocol = true, f.session.Protocol
			f.awaitAsking(ctx)
		}
	}
	if err == nil {
		f.session.await(ctx, settled, settleLimit)
	}
	return err
}

// awaitAsking gives a server that asks at start, or may, its time to do so.
func (f *playthrough) awaitAsking(ctx context.Context) {
	if f.protocol == driver.Modern || (f.MustAsk == "" && f.MustNotAsk == "" && !slices.Contains(f.habits, atStart)) || (f.HideRoots && len(f.habits) == 0) {
		return
	}
	select {
	case <-f.session.firstAsked:
	case <-ctx.Done():
	case <-time.After(settleLimit):
	}
}

func (f *playthrough) play(ctx context.Context, act *corpus.Act) error {
	began := tracer.Now()
	if err := f.enter(ctx, act); err != nil {
		return err
	}
	if !act.Changes {
		began = tracer.Now()
	}
	if act.Delay > 0 {
		f.session.release() // waiting takes no processor
	}
	for _, check := range act.Checks {
		for _, h := range f.handles {
			if err := f.check(ctx, act, check, h, began); err != nil {
				return err
			}
		}
	}
	return context.Cause(ctx)
}
