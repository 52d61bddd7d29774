// Package audit conducts audits: it stages a sandbox, starts the server under
// the probes, learns from the trace what to ask, and records what happens.
package audit

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"

	"github.com/rootaudit/rootaudit/internal/config"
	"github.com/rootaudit/rootaudit/internal/reach"
	"github.com/rootaudit/rootaudit/internal/sandbox"
	"github.com/rootaudit/rootaudit/record"
	"github.com/rootaudit/rootaudit/tracer"
)

// Options holds what is the same for every server of a run.
type Options struct {
	Seed uint64
	// Jobs is how many sessions may work at once, or 0 for one for each processor.
	Jobs     int
	RingSize uint32
	// Progress is told what is going on, a line at a time, and whether that is of
	// passing interest. The text may come from the server.
	Progress func(text string, passing bool)
	// Needs returns what a server was seen to need outside the roots, to read and
	// to write. An audit under confinement grants that, so it must be set for one.
	Needs func(*record.Server) (readOnly, allow []string)
}

// Auditor audits any number of servers, also at once.
type Auditor struct {
	options Options
	user    sandbox.User
	tracer  *tracer.Tracer
	// jobs holds a token for each session at work.
	jobs chan struct{}
	// checked waits for the self-check of the probes.
	checked func() error
}

// Open loads the probes and begins their self-check.
func Open(options Options) (*Auditor, error) {
	t, err := tracer.Open(tracer.Options{RingSize: options.RingSize})
	if err != nil {
		return nil, err
	}
	if options.Progress == nil {
		options.Progress = func(string, bool) {}
	}
	a := &Auditor{options: options, user: sandbox.Caller(), tracer: t, jobs: make(chan struct{}, cmp.Or(options.Jobs, min(runtime.NumCPU(), 8)))}
	a.checked = sync.OnceValue(a.selfCheck)
	go a.checked() //nolint:errcheck // each audit asks for the result
	return a, nil
}

// Jobs returns how many sessions work at once.
func (a *Auditor) Jobs() int { return cap(a.jobs) }

// SelfCheck returns why the probes cannot be trusted, if they cannot.
func (a *Auditor) SelfCheck() error { return a.checked() }

// Close detaches the probes.
func (a *Auditor) Close() {
	_ = a.checked() // only to wait for it
	a.tracer.Close()
}

// Audit audits one server. If ctx ends, it returns what is known so far.
func (a *Auditor) Audit(ctx context.Context, server config.Server) *record.Server {
	return a.examine(ctx, server, false, func(s *subject) error {
		err := s.audit(ctx)
		if failed, ok := errors.AsType[*startError](err); ok && s.movable(failed) {
			err = s.auditMoved(ctx, err)
		}
		if err != nil || s.Confine == "" || ctx.Err() != nil {
			return err
		}
		return s.confine(ctx)
	})
}

func (s *subject) audit(ctx context.Context) error {
	if err := s.warm(ctx); err != nil {
		return err
	}
	return s.newPass(nil).conduct(ctx)
}

// examine does what an audit and a trace have in common.
func (a *Auditor) examine(ctx context.Context, server config.Server, traced bool, work func(*subject) error) *record.Server {
	s := &subject{Server: server, auditor: a, recorded: &record.Server{
		Name: server.Name, Source: server.Source, Command: server.Command, Skipped: server.Skipped, Error: server.Problem, Traced: traced,
	}}
	defer s.redact()
	if server.Skipped != "" || server.Problem != "" {
		return s.recorded
	}
	err := s.prepare()
	var survey *reach.Summary
	var surveying sync.WaitGroup
	if err == nil {
		if !s.layout.Generated && !traced {
			roots := s.layout.Roots
			surveying.Go(func() { survey, _ = reach.Survey(ctx, roots) }) // it gives only warnings
		}
		err = work(s)
	}
	surveying.Wait()
	if s.cache != nil {
		s.cache.Close()
	}
	s.recorded.Name = cmp.Or(s.recorded.Name, s.fallbackName())
	if err != nil && ctx.Err() == nil {
		s.recorded.Error = err.Error()
	}
	s.warnOf(survey)
	for _, pass := range s.recorded.Passes {
		if err := a.checked(); err != nil {
			pass.Gaps = append(pass.Gaps, "the self-check of the probes failed: "+err.Error())
		}
		if ctx.Err() != nil {
			pass.Gaps = append(pass.Gaps, "it was interrupted")
		}
	}
	return s.recorded
}
