package sim

import (
	"cmp"
	"math"
	"time"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/record"
)

// These are what things take in simulated time. The waits are those of package session.
const (
	accessTime = 10 * time.Microsecond
	callTime   = time.Millisecond
	startTime  = 100 * time.Millisecond

	settled     = 60 * time.Millisecond
	quietEnd    = time.Second
	lingerLimit = 5 * time.Second

	never = time.Duration(math.MaxInt64)
)

// process is one running server, with its own files, and the session that records it.
type process struct {
	*record.Session
	*stage
	server *Server
	state  State
	// roots is what it is told when it asks, and askedForRoots is set when it does.
	roots         []string
	askedForRoots bool
	listsChanged  bool
	// ended is set once it has crashed or hung.
	ended ending

	// now runs ahead of the server's clock while the process lingers.
	now        time.Duration
	lastAccess time.Duration
	// deadline is when the call under way is given up.
	deadline time.Duration
	// pending holds the work that is still to come, the earliest first.
	pending []work

	// underWay is the step under way, or 0.
	underWay int
	// These are indexes into Accesses: the first of the step, and the first since the stage was restored.
	firstOfStep, firstToUndo int
	// beforeCall and beforeRoots, if set, are run before each system call with a path, and
	// before it is told its roots.
	beforeCall  func(call, name string)
	beforeRoots func()
}

// ending is how a process stopped answering. A tool's code is left by a panic with one.
type ending string

const (
	crashed ending = "the server exited with status 1"
	hung    ending = "no answer in time"
)

type work struct {
	due time.Duration
	do  func()
}

func (s *Server) start(setup Setup, protocol string) (*process, error) {
	stage, err := newStage(s.World, setup.StandingLinks)
	if err != nil {
		return nil, err
	}
	p := &process{
		Session:  &record.Session{Purpose: cmp.Or(setup.Purpose, record.PurposeAudit), Protocol: protocol, Second: setup.IsHelper},
		stage:    stage,
		server:   s,
		state:    State{},
		roots:    s.World.Roots,
		now:      s.now + startTime,
		deadline: never,
	}
	main := (&Call{State: p.state, process: p}).Spawn(program, Root)
	for _, tool := range s.tools {
		if tool.Start != nil {
			p.run(func() { tool.Start(main) })
		}
	}
	p.await(settled, setup.timeout())
	if len(p.pending) > 0 {
		p.await(quietEnd, lingerLimit)
	}
	p.AtRest = len(p.pending) == 0 || p.pending[0].due > p.now+lingerLimit
	s.advance(p.now)
	return p, nil
}

// run runs a tool's code, until it returns or the process ends.
func (p *process) run(code func()) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case ending:
			p.ended = cause
		default:
			panic(cause)
		}
	}()
	if p.ended == "" {
		code()
	}
}

// passTime does the work that is due until then.
func (p *process) passTime(until time.Duration) {
	for len(p.pending) > 0 && p.pending[0].due <= until {
		next := p.pending[0]
		p.pending = p.pending[1:]
		p.now = max(p.now, next.due)
		p.run(next.do)
	}
	p.now = max(p.now, until)
}

// await returns when the process has been idle for quiet or is certain to stay so, or after limit.
// It reports whether it gave up at that limit.
func (p *process) await(quiet, limit time.Duration) (gaveUp bool) {
	start := p.now
	for len(p.pending) > 0 {
		end := min(max(start, p.lastAccess)+quiet, start+limit)
		if p.pending[0].due > end {
			p.passTime(end)
			return end < max(start, p.lastAccess)+quiet
		}
		p.passTime(p.pending[0].due)
	}
	p.passTime(p.now + min(quiet, settled))
	return false
}

// note records an access. Equal ones within a step are folded into one.
func (p *process) note(a record.Access) {
	p.now += accessTime
	p.Events++
	a.Step = p.underWay
	if a.Asked == a.Path {
		a.Asked = ""
	}
	for i := p.firstOfStep; i < len(p.Accesses); i++ {
		known := &p.Accesses[i]
		a.Time, a.Last, a.Count = known.Time, known.Last, known.Count
		if a == *known {
			known.Count++
			known.Last = p.now
			return
		}
	}
	a.Time, a.Last, a.Count = p.now, 0, 1
	p.Accesses = append(p.Accesses, a)
	p.lastAccess = p.now
}

func (p *process) nextStep() int { return len(p.Steps) + 1 }

// step records what happens while do runs.
func (p *process) step(step record.Step, do func()) sequence.Traced {
	step.ID = p.nextStep()
	firstAccess, firstProcess := len(p.Accesses), len(p.Processes)
	if step.ID == 1 {
		// What start-up made is the server's own, and stays.
		p.firstToUndo = firstAccess
	}
	p.underWay, p.firstOfStep = step.ID, firstAccess
	step.Start = p.now
	do()
	step.End = p.now
	p.underWay, p.firstOfStep = 0, len(p.Accesses)
	p.Steps = append(p.Steps, step)
	return sequence.Traced{Step: p.Step(step.ID), Accesses: p.Accesses[firstAccess:], Processes: p.Processes[firstProcess:]}
}

// restoreStage reports whether the stage is as the first step found it.
func (p *process) restoreStage() bool {
	accesses := p.Accesses[p.firstToUndo:]
	p.firstToUndo = len(p.Accesses)
	return p.restore(accesses)
}

// offered returns the tool of this name, or nil if the process does not list it now.
func (p *process) offered(name string) *Tool {
	for i := range p.server.tools {
		if tool := &p.server.tools[i]; tool.Name == name && tool.isListed(p.state) {
			return tool
		}
	}
	return nil
}

func (p *process) list() *record.Listing {
	p.listsChanged = false
	listing := p.server.list(p.state)
	listing.Protocol = p.Protocol
	return listing
}

// linger waits for late work, while links stand in the root. It returns the listing if
// that has changed since the latest one.
func (p *process) linger(quiet time.Duration) (changed *record.Listing) {
	links := technique.LinksToWalk(p.world, p.nextStep(), Root, technique.UsualEndings)
	_ = p.plant(p.nextStep(), links) // A damaged stage may have no room.
	var gaveUp bool
	idle := p.step(record.Step{Role: record.RoleIdle}, func() { gaveUp = p.await(quiet, lingerLimit) })
	idle.Unsettled = gaveUp
	if p.listsChanged && p.ended == "" && p.restoreStage() {
		return p.list()
	}
	return nil
}
