package audit

import (
	"cmp"
	"context"
	"slices"

	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/internal/glob"
	"github.com/rootaudit/rootaudit/internal/planner"
	"github.com/rootaudit/rootaudit/internal/scenario"
	"github.com/rootaudit/rootaudit/record"
)

// startScenarios plays the chosen scenarios beside the probes. played is closed when
// they are over. await waits for that, and records them.
func (p *pass) startScenarios(ctx context.Context, handles []*planner.Handle) (played chan struct{}, await func()) {
	var results []record.Scenario
	played = make(chan struct{})
	go func() {
		defer close(played)
		results = p.playScenarios(ctx, handles)
	}()
	return played, func() {
		<-played
		p.recorded.Scenarios = results
		for _, e := range p.planner.Entries() {
			if e.AskedForRoots() {
				scenario.NoteAsker(p.recorded.Scenarios, e.Name)
				return
			}
		}
	}
}

// playScenarios plays them in each era that the server speaks.
func (p *pass) playScenarios(ctx context.Context, handles []*planner.Handle) []record.Scenario {
	if p.NoScenarios || p.recorded.Serves != "" {
		return nil
	}
	protocols := []string{p.setup.Protocol}
	if p.mayAlsoSpeakLegacy() {
		protocols = append(protocols, driver.Legacy)
	}
	player := scenario.Player{
		World:   &p.layout.World,
		Handles: handles,
		Chosen:  func(name string) bool { return len(p.Scenarios) == 0 || glob.Match(p.Scenarios, name) },
		Server:  func(client scenario.Client) scenario.Server { return p.scenarioServer(ctx, client) },
	}
	return player.Play(ctx, protocols)
}

func (p *pass) scenarioServer(ctx context.Context, client scenario.Client) scenario.Server {
	setup := p.setup
	setup.Purpose = record.PurposeScenario
	setup.Scenario = client.Scenario
	setup.StandingLinks = false
	setup.Folders = slices.Concat(setup.Folders, scenario.Folders(&p.layout.World))
	setup.Protocol = client.Protocol
	setup.Roots = client.Roots
	setup.HideRoots = client.HideRoots
	setup.Timeout = cmp.Or(client.Timeout, setup.Timeout)
	return p.sessions.Executor(ctx, setup)
}
