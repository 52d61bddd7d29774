package audit

import (
	"context"
	"errors"
	"sync"

	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/internal/session"
)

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
	for _, e := range p.planner.Entries() {
		if lateness := main.Lateness(e.Entry); lateness > 0 {
			p.progress("%s works after it has answered; playing it again with patience", e.Name)
			patience := min(2*lateness+session.Settled, session.QuietEnd)
			separately(func(executor *session.Executor) { p.against(executor).DriveSlowly(e, patience) })
		}
		if e.NeedsRecheck() {
			separately(func(executor *session.Executor) { p.against(executor).Recheck(e) })
		}
	}
	separately(func(executor *session.Executor) { p.against(executor).ProbeFixedFiles() })
	for i := range p.Scripts {
		separately(func(executor *session.Executor) { p.playScript(executor, &p.Scripts[i]) })
	}
	if p.mayAlsoSpeakLegacy() {
		separately(p.driveInLegacyEra)
	}
}

// driveInLegacyEra audits the older era too, if the server speaks both. It may run
// other code in each.
func (p *pass) driveInLegacyEra(executor *session.Executor) {
	executor.Setup.Protocol = driver.Legacy
	client, err := executor.Start()
	if errors.Is(err, driver.ErrSilent) {
		p.sessions.Gap("it did not answer initialize, so it is not known whether it speaks the older protocol era too; --protocol chooses one")
	}
	if err != nil {
		return
	}
	p.recorded.Protocols = append(p.recorded.Protocols, client.Protocol)
	listing, _ := executor.List() // It is running.
	run := p.against(executor)
	run.DriveInOtherEra(listing)
	p.driveWholeSurface(executor, run)
}
