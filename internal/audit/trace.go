package audit

import (
	"context"
	"io"

	"github.com/rootaudit/rootaudit/internal/config"
	"github.com/rootaudit/rootaudit/record"
)

// Trace runs any command in the sandbox, and records what it touches.
func (a *Auditor) Trace(ctx context.Context, command config.Server, input io.Reader, output io.Writer) *record.Server {
	return a.examine(ctx, command, true, func(t *target) error {
		p := t.newPass(nil)
		p.setup.StandingLinks = false
		return p.sessions.Trace(ctx, p.setup, input, output)
	})
}
