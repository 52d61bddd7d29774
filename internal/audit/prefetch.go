package audit

import (
	"context"
	"errors"
	"time"

	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/internal/launch"
	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/sandbox"
)

const fetchTimeout = 10 * time.Minute

// prefetch starts the server once with the network, so that its launcher fills a
// cache for the later sessions, which are offline. It calls no entry point.
func (t *target) prefetch(ctx context.Context) error {
	if t.Network != "startup" {
		return nil
	}
	cache, err := sandbox.NewCache(t.sandbox.User, t.sandbox.Limits.Disk)
	if err != nil {
		return err
	}
	t.cache = cache
	t.sandbox.Cache = cache
	t.layout.Code = append(t.layout.Code, policy.CacheDir)

	plan := t.line().Prefetch(t.auditor.user.Home)
	t.Secrets = append(t.Secrets, plan.Secrets...)
	t.command.Env = plan.OfflineEnv

	t.announce("starting it once with the network, to fetch it; no entry point is called, and later sessions are offline")
	p := t.newPass(nil)
	set := p.setup()
	set.command.Env = plan.OnlineEnv
	set.sandbox.Network = true
	set.sandbox.FillCache = true
	set.bait = false
	set.StartTimeout = max(fetchTimeout, set.StartTimeout)
	if set.Protocol == "" {
		// While the driver tries out the revisions, it would take a slow start for silence.
		set.Protocol = driver.Legacy
	}
	session, err := p.open(ctx, set)
	if failed, ok := errors.AsType[*launch.StartError](err); ok && errors.Is(failed.Cause, driver.ErrRefused) {
		// The server runs, so it has been fetched. It only speaks another revision.
		return nil
	}
	if err != nil {
		return err
	}
	session.await(ctx, settled, quietEnd)
	session.close()
	return nil
}
