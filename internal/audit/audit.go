// Package audit conducts audits: it stages a sandbox, starts the server under
// the tracer, learns from the trace what to ask, and records what happens.
package audit

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/rootaudit/rootaudit/internal/config"
	"github.com/rootaudit/rootaudit/internal/host/launch"
	"github.com/rootaudit/rootaudit/internal/host/sandbox"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
	"github.com/rootaudit/rootaudit/tracer"
)

// maxDefaultJobs bounds how many sessions work at once, unless the user says how many.
const maxDefaultJobs = 8

// Options holds what is the same for every server of a run.
type Options struct {
	Seed uint64
	// Repeatable keeps the time that answers take from changing the order of work.
	Repeatable bool
	// Jobs is how many sessions may work at once, or 0 for one for each processor.
	Jobs int
	// Servers is how many are audited, which share the jobs.
	Servers  int
	RingSize uint32
	// Earlier, if set, saves the guesses that have failed before.
	Earlier Earlier
	// Progress is told what is going on, a line at a time, and whether that is of
	// passing interest. The text may come from the server.
	Progress func(text string, passing bool)
	// Needs returns what a server was seen to need outside the roots, to read and
	// to write. An audit under confinement grants that, so it must be set for one.
	Needs func(*record.Server) (readOnly, allow []string)
	// Findings, if set, judges a server, so that its findings keep their ids through redaction.
	Findings func(*record.Server) []result.Finding
	// Survey, if set, looks through the user's own roots. It returns warnings about
	// them, and the bind mounts that are under them.
	Survey func(ctx context.Context, roots []string) (warnings, mounts []string)
}

// Auditor audits any number of servers, also at once.
type Auditor struct {
	options Options
	user    sandbox.User
	tracer  *tracer.Tracer
	// jobs holds a token for each session at work.
	jobs chan struct{}
	// checked waits for the self-check of the tracer.
	checked func() error
}

// Open loads the tracer and begins its self-check.
func Open(options Options) (*Auditor, error) {
	t, err := tracer.Open(tracer.Options{RingSize: options.RingSize})
	if err != nil {
		return nil, err
	}
	if options.Progress == nil {
		options.Progress = func(string, bool) {}
	}
	jobs := cmp.Or(options.Jobs, min(runtime.NumCPU(), maxDefaultJobs))
	a := &Auditor{options: options, user: sandbox.Caller(), tracer: t, jobs: make(chan struct{}, jobs)}
	a.checked = sync.OnceValue(a.selfCheck)
	go a.checked() //nolint:errcheck // Each audit asks for the result.
	return a, nil
}

// Jobs returns how many sessions work at once.
func (a *Auditor) Jobs() int { return cap(a.jobs) }

// helpers returns how many further processes of one server may take probes.
func (a *Auditor) helpers() int { return max(0, a.Jobs()/max(1, a.options.Servers)-1) }

// SelfCheck returns why the tracer cannot be trusted, if it cannot.
func (a *Auditor) SelfCheck() error { return a.checked() }

// Close detaches the tracer.
func (a *Auditor) Close() {
	_ = a.checked() // The self-check must end before the tracer goes.
	a.tracer.Close()
}

// Audit audits one server. If ctx ends, it returns what is known so far.
func (a *Auditor) Audit(ctx context.Context, server config.Server) *record.Server {
	return a.auditWith(ctx, server, nil)
}

// auditWith gives the server the files that an earlier audit made up.
func (a *Auditor) auditWith(ctx context.Context, server config.Server, madeUp []record.MadeUp) *record.Server {
	ctx, cancel := limitTime(ctx, server.MaxTime)
	defer cancel()
	return a.examine(ctx, server, false, func(t *target) error {
		defer t.identify(ctx)
		t.madeUpBefore = madeUp
		err := t.audit(ctx)
		if failed, ok := errors.AsType[*launch.StartError](err); ok && t.mayHaveRefusedRoot(failed) {
			err = t.auditWithRootMoved(ctx, err)
		}
		if elsewhere, ok := errors.AsType[*wrongRootError](err); ok {
			err = t.auditServed(ctx, elsewhere.served)
		}
		if err != nil || t.Confine == "" || ctx.Err() != nil {
			return err
		}
		return t.auditConfined(ctx)
	})
}

// audit makes the unconfined pass.
func (t *target) audit(ctx context.Context) error {
	if err := t.getReady(ctx); err != nil {
		return err
	}
	p := t.newPass(nil)
	// A launcher's install is judged, whatever becomes of the first start.
	fetched := *p.recorded
	fetched.Sessions = slices.Clone(fetched.Sessions)
	if err := p.conduct(ctx); !errors.Is(err, errMadeUp) {
		return err
	}
	*p.recorded = fetched
	return t.newPass(nil).conduct(ctx)
}

// examine does what an audit and a trace have in common. It prepares the target,
// calls work, and returns the recording, which is redacted however work ended.
func (a *Auditor) examine(ctx context.Context, server config.Server, traced bool, work func(*target) error) *record.Server {
	t := &target{Server: server, auditor: a}
	t.recorded = &record.Server{
		Name:       server.Name,
		Unnamed:    server.Name == "",
		Variables:  server.Variables,
		Source:     server.Source,
		Command:    server.Command,
		Settings:   server.Settings,
		Invocation: server.Invocation,
		Skipped:    server.Skipped,
		Error:      server.Problem,
		Traced:     traced,
	}
	if server.Skipped == "" && server.Problem == "" {
		if err := t.run(ctx, work); err != nil {
			t.recorded.Error = err.Error()
		}
	}
	t.redact()
	return t.recorded
}

// run prepares the target and calls work. An interruption is not an error: it
// leaves a gap in each pass.
func (t *target) run(ctx context.Context, work func(*target) error) error {
	var found survey
	err := t.begin(ctx)
	if err == nil {
		awaitSurvey := t.startSurvey(ctx)
		err = work(t)
		found = awaitSurvey()
	}
	stopped := whyStopped(ctx)
	if stopped != "" {
		err = nil
	}
	if stopped != "" && len(t.recorded.Passes) == 0 {
		t.warn(stopped)
	}
	if t.cache != nil {
		t.cache.Close()
	}
	t.recorded.Name = cmp.Or(t.recorded.Name, t.fallbackName())
	t.recordSurvey(found)
	for _, pass := range t.recorded.Passes {
		if err := t.auditor.checked(); err != nil {
			pass.Gaps = append(pass.Gaps, "the self-check of the tracer failed: "+err.Error())
		}
		if stopped != "" {
			pass.Gaps = append(pass.Gaps, stopped)
		}
	}
	return err
}

// Trace runs any command in the sandbox, and records what it touches.
func (a *Auditor) Trace(ctx context.Context, command config.Server, input io.Reader, output io.Writer) *record.Server {
	return a.examine(ctx, command, true, func(t *target) error {
		p := t.newPass(nil)
		p.setup.StandingLinks = false
		return p.sessions.Trace(ctx, p.setup, input, output)
	})
}
