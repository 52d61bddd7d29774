package sim

import (
	"context"
	"sync"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/record"
)

// Processes is a Server as the search wants it. It does what session.Server does.
type Processes struct {
	server    *Server
	ctx       context.Context
	executors []*Executor
	byNeeds   map[sequence.Needs]*Executor
	needs     sequence.Needs
	helpers   map[int]*Executor
	// playing is held while any of them is used, since they share the server's clock.
	playing  sync.Mutex
	listings []record.Listing
}

// Processes returns those of one audit, of which none runs yet.
func (s *Server) Processes(ctx context.Context) *Processes {
	return &Processes{server: s, ctx: ctx, byNeeds: map[sequence.Needs]*Executor{}, helpers: map[int]*Executor{}}
}

// Player returns that of the processes which meet these needs.
func (p *Processes) Player(needs sequence.Needs) sequence.Player {
	p.playing.Lock()
	defer p.playing.Unlock()
	return inTurn{p.turnTo(needs), &p.playing}
}

// Helper returns that of the nth further process of the usual kind.
func (p *Processes) Helper(n int) sequence.Player {
	if p.helpers[n] == nil {
		p.helpers[n] = p.server.Executor(p.ctx, Setup{StandingLinks: true, IsHelper: true})
		p.executors = append(p.executors, p.helpers[n])
	}
	return inTurn{p.helpers[n], &p.playing}
}

// inTurn is an Executor that waits for the others.
type inTurn struct {
	*Executor
	playing *sync.Mutex
}

func (e inTurn) Play(s sequence.Sequence) (*sequence.Observation, error) {
	e.playing.Lock()
	defer e.playing.Unlock()
	return e.Executor.Play(s)
}

func (e inTurn) Restart() {
	e.playing.Lock()
	defer e.playing.Unlock()
	e.Executor.Restart()
}

func (p *Processes) turnTo(needs sequence.Needs) *Executor {
	if needs != p.needs {
		p.endTurn()
		p.needs = needs
	}
	if p.byNeeds[needs] == nil {
		setup := Setup{Protocol: needs.Protocol, StandingLinks: !needs.Paused, Linger: needs.Linger}
		if needs.Paused {
			setup.Purpose = record.PurposeRace
		}
		p.byNeeds[needs] = p.server.Executor(p.ctx, setup)
		p.executors = append(p.executors, p.byNeeds[needs])
	}
	return p.byNeeds[needs]
}

func (p *Processes) endTurn() {
	e := p.byNeeds[p.needs]
	if e == nil {
		return
	}
	if e.Running() && p.needs == (sequence.Needs{Protocol: p.needs.Protocol}) {
		if listing, err := e.List(); err == nil {
			p.listings = append(p.listings, listing)
		}
	}
	e.Restart()
}

// List returns what the server offers in a protocol era, or nil if it does not speak that.
// The empty one is the era that it prefers.
func (p *Processes) List(protocol string) *record.Listing {
	p.playing.Lock()
	defer p.playing.Unlock()
	listing, err := p.turnTo(sequence.Needs{Protocol: protocol}).List()
	if err != nil {
		return nil
	}
	p.server.Pass.Protocols = append(p.server.Pass.Protocols, listing.Protocol)
	return &listing
}

// Settle ends every process once it has lingered, and returns their sessions and last listings.
func (p *Processes) Settle() (ended []*record.Session, listings []record.Listing) {
	p.endTurn()
	listings, p.listings = p.listings, nil
	for _, e := range p.executors {
		e.Finish()
		ended = append(ended, e.ended...)
		listings = append(listings, e.lateListings...)
		e.ended, e.lateListings = nil, nil
	}
	return ended, listings
}
