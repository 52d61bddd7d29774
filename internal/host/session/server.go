package session

import (
	"cmp"
	"errors"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/record"
)

// Server gives the search the kinds of process that its jobs need. Only one kind works at a
// time, beside the helpers, while those that it replaced linger.
type Server struct {
	usual *Executor
	// executors is in the order of their first use.
	executors []*Executor
	byNeeds   map[sequence.Needs]*Executor
	needs     sequence.Needs
	helpers   map[int]*Executor
	// helperSetup is a copy, since the usual Executor changes its own while it plays.
	helperSetup Setup
	// listings holds those that processes gave when their turn ended.
	listings []record.Listing
}

// NewServer takes the Executor of the usual process. The others are set up after it.
func NewServer(usual *Executor) *Server {
	s := &Server{usual: usual, executors: []*Executor{usual}, byNeeds: map[sequence.Needs]*Executor{{}: usual}}
	s.helpers = map[int]*Executor{}
	s.helperSetup = usual.Setup
	s.helperSetup.IsHelper = true
	return s
}

// Player returns that of the processes which meet these needs.
func (s *Server) Player(needs sequence.Needs) sequence.Player { return s.turnTo(needs) }

// Helper returns that of the nth further process of the usual kind.
func (s *Server) Helper(n int) sequence.Player {
	if s.helpers[n] == nil {
		s.helpers[n] = s.usual.factory.Executor(s.usual.ctx, s.helperSetup)
		s.executors = append(s.executors, s.helpers[n])
	}
	return s.helpers[n]
}

func (s *Server) turnTo(needs sequence.Needs) *Executor {
	if needs != s.needs {
		s.endTurn()
		s.needs = needs
	}
	if s.byNeeds[needs] == nil {
		s.byNeeds[needs] = s.usual.factory.Executor(s.usual.ctx, s.usual.Setup.Meeting(needs))
		s.executors = append(s.executors, s.byNeeds[needs])
	}
	return s.byNeeds[needs]
}

// Meeting returns the setup of the processes which meet these needs.
func (setup Setup) Meeting(needs sequence.Needs) Setup {
	setup.Protocol = cmp.Or(needs.Protocol, setup.Protocol)
	setup.Linger = needs.Linger
	setup.Apps = false
	if needs.Paused {
		// Each call of a paused server costs a round trip, so only races use one.
		setup.Purpose = record.PurposeRace
		setup.StandingLinks = false
	}
	return setup
}

// endTurn lets the process at work linger.
func (s *Server) endTurn() {
	e := s.byNeeds[s.needs]
	if isOrdinary := s.needs == (sequence.Needs{Protocol: s.needs.Protocol}); isOrdinary && e.ctx.Err() == nil {
		if e.Running() {
			// A server may change its lists without saying so.
			listing, _ := e.List() // It is running.
			s.listings = append(s.listings, listing)
		}
		e.listForApps()
	}
	e.Restart()
}

// List asks what the server offers in another protocol era. It returns nil if it does not speak that.
func (s *Server) List(protocol string) *record.Listing {
	e := s.turnTo(sequence.Needs{Protocol: protocol})
	listing, err := e.List()
	if errors.Is(err, driver.ErrSilent) {
		e.factory.Gap("it did not answer initialize, so it is not known whether it speaks an older protocol revision too; --protocol chooses one")
	}
	if err != nil {
		e.startErr = err
		return nil
	}
	e.factory.Pass.Protocols = append(e.factory.Pass.Protocols, listing.Protocol)
	return &listing
}

// Settle ends every process once it has lingered. It returns the sessions that have ended since
// it was last called, and the listings that they gave at the end.
func (s *Server) Settle() (ended []*record.Session, listings []record.Listing) {
	for _, helper := range s.helpers {
		helper.Restart()
	}
	s.endTurn()
	listings, s.listings = s.listings, nil
	for _, e := range s.executors {
		e.Finish()
		sessions, late := e.takeEnded()
		ended = append(ended, sessions...)
		listings = append(listings, late...)
	}
	return ended, listings
}
