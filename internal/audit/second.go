package audit

import (
	"context"
	"sync"

	"github.com/rootaudit/rootaudit/internal/planner"
)

// driveWithSecondProcess drives the waiting entry points, if a second process is worth
// its start. That process comes up once the scenarios no longer need the processors.
// The function that it returns waits until it has lingered.
func (p *pass) driveWithSecondProcess(ctx context.Context, run *planner.Run, scenariosPlayed <-chan struct{}) (await func()) {
	// On the host's network, two processes could get in each other's way.
	if p.auditor.Jobs() < 2 || p.auditor.options.Repeatable || p.sandbox.Network || !run.WorthSharing() {
		return func() {}
	}
	setup := p.setup
	setup.Second = true
	setup.StandingLinks = false
	second := p.sessions.Executor(ctx, setup)
	driven := make(chan struct{})
	releaseJob := func() {}
	endSharing := run.Share(second, func() bool {
		select {
		case <-scenariosPlayed:
		case <-driven:
			return false
		}
		select {
		case p.auditor.jobs <- struct{}{}:
			releaseJob = func() { <-p.auditor.jobs }
		default:
			// The audits of other servers keep the processors busy.
			return false
		}
		_, err := second.Start()
		return err == nil
	})
	run.DriveWaiting()
	close(driven)
	endSharing()
	releaseJob()
	var lingering sync.WaitGroup
	lingering.Go(second.Finish)
	return lingering.Wait
}
