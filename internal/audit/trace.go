package audit

import (
	"context"
	"io"
	"sync"

	"github.com/rootaudit/rootaudit/internal/config"
	"github.com/rootaudit/rootaudit/record"
)

// Trace runs any command in the sandbox, and records what it touches.
func (a *Auditor) Trace(ctx context.Context, command config.Server, input io.Reader, output io.Writer) *record.Server {
	return a.examine(ctx, command, true, func(target *target) error {
		p := target.newPass(nil)
		set := p.setup()
		set.bait = false
		s, err := p.build(ctx, set)
		if err != nil {
			return err
		}
		defer s.close()
		if err := s.sandbox.Start(set.command); err != nil {
			return err
		}
		// Copies, since a descriptor of the host's would be a way out. Each ends
		// when its pipe closes.
		go func() {
			_, _ = io.Copy(s.sandbox.Stdin, input)
			s.sandbox.Stdin.Close()
		}()
		var copying sync.WaitGroup
		copying.Go(func() { _, _ = io.Copy(output, s.sandbox.Stdout) })
		copying.Go(func() { _, _ = io.Copy(output, s.sandbox.Stderr) })
		select {
		case <-s.sandbox.Ended():
			if exit := s.sandbox.Exit(); exit.Status != 0 && !exit.Limited {
				target.warn("the command " + exit.Cause)
			}
			s.await(ctx, quietEnd, lingerLimit)
		case <-ctx.Done():
		}
		if limit := s.sandbox.Unfinished(); limit != "" {
			p.gap("the command " + limit)
		}
		s.sandbox.Stop()
		copying.Wait()
		return nil
	})
}
