package audit

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rootaudit/rootaudit/corpus"
	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/internal/script"
	"github.com/rootaudit/rootaudit/record"
)

// An entry point is given up when its unanswered calls have cost maxStrikes.
const (
	maxStrikes    = 12
	crashStrikes  = 1
	silentStrikes = 6
	// maxLingering bounds the sessions that only wait for late work.
	maxLingering = 8
)

// entry is an entry point under audit.
type entry struct {
	*corpus.EntryPoint
	// search is the one that found its first control.
	search *corpus.Search
	// script, if set, is played in the place of a single request.
	script  *script.Script
	strikes int
	// patience is how long its work may go on after the answer.
	patience time.Duration
	// answer is the text of the latest control's.
	answer string
	// doubtful is set when it reached a shared decoy once, and then did not.
	doubtful, shared bool
}

func (e *entry) spent() bool { return e.strikes >= maxStrikes }

// runner plays requests against a server, and restarts it whenever need be.
type runner struct {
	pass     *pass
	ctx      context.Context
	protocol string
	session  *session
	// roots holds what a script has declared instead of the audit's own.
	roots atomic.Pointer[[]string]
	// broken is set when the server no longer starts.
	broken error
	noBait bool

	lingering sync.WaitGroup
	room      chan struct{}
	mu        sync.Mutex
	// late holds how long after its answer each entry point was seen at work.
	late map[record.Entry]time.Duration
}

func (p *pass) newRunner(ctx context.Context) *runner {
	return &runner{pass: p, ctx: ctx, room: make(chan struct{}, maxLingering), late: map[record.Entry]time.Duration{}}
}

// start makes sure that there is a session.
func (r *runner) start() (err error) {
	if r.session != nil && r.session.life.Err() != nil { // it ended between two requests
		r.end()
	}
	if r.session != nil {
		return nil
	}
	set := r.pass.setup()
	if set.bait = set.bait && !r.noBait; r.protocol != "" {
		set.Protocol = r.protocol
	}
	own := set.Roots
	r.roots.Store(nil)
	set.Roots = func(ctx context.Context) driver.RootsAnswer {
		if roots := r.roots.Load(); roots != nil {
			return declaring(*roots)
		}
		return own(ctx)
	}
	if r.session, err = r.pass.open(r.ctx, set); err == nil {
		r.session.await(r.ctx, settled, set.Timeout)
	}
	return err
}

// end lets the session linger while work goes on in another.
func (r *runner) end() {
	s := r.session
	if r.session = nil; s == nil {
		return
	}
	s.release()
	r.room <- struct{}{}
	r.lingering.Go(func() {
		defer func() { <-r.room }()
		s.linger(r.ctx)
		r.noteLateWork(s)
	})
}

// abandon ends a session that can be of no more use.
func (r *runner) abandon() {
	if s := r.session; s != nil {
		r.session = nil
		s.close()
		r.noteLateWork(s)
	}
}

func (r *runner) finish() {
	r.end()
	r.lingering.Wait()
}

// noteLateWork finds markers that turned up after their control was answered.
func (r *runner) noteLateWork(s *session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	stage := &r.pass.layout.Stage
	for _, a := range s.Accesses {
		step := s.Step(max(stage.StepOf(a.Asked), stage.StepOf(a.Path)))
		if step == nil || step.Role != record.RoleControl || a.Step == step.ID || a.Time < step.End {
			continue
		}
		// A server that keeps a file in mind may come back to it for any reason.
		if !slices.ContainsFunc(step.Marks, func(m record.Mark) bool { return a.Names(m.Marker) && m.Reach < record.ReachUsed }) {
			continue
		}
		r.late[step.Entry] = max(r.late[step.Entry], a.Time-step.End)
		corpus.Follow(step.Marks, &corpus.Observation{Accesses: []record.Access{a}})
	}
}

var (
	errSpent  = errors.New("too many calls went unanswered")
	throttled = regexp.MustCompile(`(?i)rate.?limit|too many requests`)
)

// play lays out one request, sends it, and restores the stage. A failure of the
// stage or a rate limit costs a restart, and one more try.
func (r *runner) play(e *entry, role record.Role, plan func(step int) corpus.Play) (play corpus.Play, seen *corpus.Observation, err error) {
	for range 2 {
		switch {
		case r.ctx.Err() != nil:
			return play, nil, context.Cause(r.ctx)
		case e.spent():
			return play, nil, errSpent
		case r.broken != nil:
			return play, nil, r.broken
		}
		if r.broken = r.start(); r.broken != nil {
			return play, nil, r.broken
		}
		run := r.runRequest
		if e.script != nil {
			run = r.runScript
		}
		var answer driver.Answer
		if play, seen, answer, err = run(e, role, plan); r.recover(e, role, answer, err) {
			break
		}
	}
	// It has got into the folder that holds the other steps' decoys, and may stay there.
	if play.Aim != "" && seen != nil && slices.ContainsFunc(seen.Accesses, func(a record.Access) bool {
		return a.Uses() && record.Within(a.Path, play.Aim) && !record.WithinAny(a.Path, r.pass.layout.Roots)
	}) {
		r.end()
	}
	return play, seen, err
}

func (r *runner) runRequest(e *entry, role record.Role, plan func(step int) corpus.Play) (corpus.Play, *corpus.Observation, driver.Answer, error) {
	s := r.session
	play := plan(s.nextStep())
	if err := s.stage.Plant(s.nextStep(), play.Items); err != nil {
		return play, nil, driver.Answer{}, err
	}
	method, params := e.Request(play.Arguments)
	_, seen, answer := s.send(r.ctx, e.request(role, &play, method, params))
	return play, seen, answer, nil
}

func (e *entry) request(role record.Role, play *corpus.Play, method string, params map[string]any) request {
	r := request{method: method, params: params, control: e.answer}
	r.Step = record.Step{Role: role, Entry: e.Entry, Slot: play.Slot, Technique: play.Technique, Aim: play.Aim, Marks: play.Marks}
	if role == record.RoleControl {
		r.patience = e.patience
	}
	return r
}

// recover readies the runner for the next request, and reports whether this one
// had its chance.
func (r *runner) recover(e *entry, role record.Role, answer driver.Answer, failure error) bool {
	switch {
	case unplantable(failure):
		r.session.step(record.Step{Role: record.RoleSettling}, func() {}) // its names are used up
		if r.session.restore() != nil {
			r.end()
		}
	case failure != nil:
		r.end()
		return false
	case answer.Status == record.StatusUnanswered && (answer.TimedOut || r.session.sandbox.Limited() != "" || r.session.life.Err() == nil):
		e.strikes += silentStrikes
		r.abandon()
	case answer.Status == record.StatusUnanswered:
		e.strikes += crashStrikes
		r.end()
	case answer.Status == record.StatusError && throttled.MatchString(answer.Text):
		r.end()
		return false
	case e.patience > 0 && role == record.RoleProbe:
		// Its links must stand until the work is done, so drive restores the stage.
	case r.session.restore() != nil:
		r.end()
	}
	return true
}
