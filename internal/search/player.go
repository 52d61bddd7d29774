package search

import (
	"cmp"
	"errors"
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/english"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/record"
)

var errControlStopped = errors.New("its control stopped working during the probes, so their refusals prove nothing")

// player plays the Sequences of one job under that job's conditions, and puts each on the board.
type player struct {
	*board
	sequence.Player
	// world is the board's, unless another root is being tried.
	world  *sequence.World
	server Server
	conditions
	tier     Tier
	isHelper bool
}

func (s *Scheduler) playerFor(w *worker, head *jobHead) *player {
	p := &player{board: s.board, world: s.board.world, server: s.server, conditions: head.line.conditions, tier: head.tier, isHelper: w.number > 0}
	if p.isHelper {
		p.Player = s.server.Helper(w.number)
	} else {
		p.Player = s.server.Player(head.line.Needs)
	}
	p.eachAlone = p.eachAlone || head.care == isolated || (head.of != nil && head.of.worksOnce)
	return p
}

// play is the one place where the search hands a Sequence to the server. The step that it
// returns is the main one, as the ledger knows it.
func (p *player) play(e *request.Entry, s sequence.Sequence) (*sequence.Observation, *record.Step, error) {
	h := p.historyOf[e]
	if h.silence >= maxSilence {
		return nil, nil, errSilent
	}
	if p.eachAlone {
		p.Restart()
	}
	s.NoStandingLinks = p.noStandingLinks
	s.Apps = p.showsViews || p.needsApps(s)
	p.makeAvailable(h, &s, 0)
	seen, err := p.Play(s)
	if err == nil && seen.Status == record.StatusError && english.IsRateLimit(seen.Text) {
		// Such a refusal is not the check's, and a new process has a new allowance.
		p.count(h, seen)
		p.Restart()
		seen, err = p.Play(s)
	}
	if err != nil {
		return nil, nil, err
	}
	return seen, p.count(h, seen), nil
}

// count notes what a Sequence has cost, and adds its main step to the ledger.
func (p *player) count(h *history, seen *sequence.Observation) *record.Step {
	p.calls++
	p.isDisturbed = p.isDisturbed || p.tier != Captured
	h.calls++
	h.callsIn[p.tier]++
	if seen.Hung || !p.options.Repeatable {
		h.took += seen.Took
	}
	switch {
	case seen.WasPutOff:
	case seen.Hung:
		h.silence += hangCost
	case seen.Status == record.StatusUnanswered:
		h.silence += crashCost
	}
	step := new(seen.Main)
	p.ledger.Add(seen.Session, step)
	return step
}

// manner says how a control is played.
type manner struct {
	// isNew is set the first time that it is played.
	isNew bool
	// isHurried waits only briefly for the answer.
	isHurried bool
	// watchesCode asks which code it ran, which costs more than most calls.
	watchesCode bool
	// watchesReads asks what it looked for in the stand-in's answers. isGuess is set while those are being grown.
	watchesReads, isGuess bool
}

// playControl plays a call that has its number.
func (p *player) playControl(c *request.Call, how manner) (*sequence.Observation, error) {
	s := c.Control(p.world)
	s.MainStep().Patience = p.patience
	s.WatchCode = how.watchesCode
	s.WatchReads = how.watchesReads
	if how.isGuess {
		s.PutOffAfter = servedWait
	} else if how.isHurried {
		s.PutOffAfter = firstWait
		if p.slowEntries >= manySlow {
			s.PutOffAfter = slowCall
		}
	}
	seen, _, err := p.play(c.Entry, s)
	if err != nil {
		return nil, err
	}
	switch {
	case p.isHelper && p.eachAlone:
		// Its process is as new as the main one's would be, and ends with it.
		p.addControl(c, seen)
	case p.isHelper && !how.isNew:
		// A control that a helper only repeats shows nothing new, and its process has another past.
	default:
		p.addControl(c, seen)
		// One that hung would only do so again.
		if p.options.Helpers > 0 && p.world == p.board.world && seen.Status != record.StatusUnanswered {
			p.trail.add(c, seen, !p.isHelper)
		}
	}
	return seen, nil
}

// tryOnce plays a call as a new control.
func (p *player) tryOnce(c *request.Call, how manner) (trial, error) {
	p.controls++
	numbered := *c
	numbered.Number = p.controls
	how.isNew = true
	seen, err := p.playControl(&numbered, how)
	if err != nil {
		return trial{}, err
	}
	return trial{Attempt: attempt.New(p.world, &numbered, seen), seen: seen}, nil
}

// stillWorks plays an attempt's control again, and reports whether it got as far.
func (p *player) stillWorks(a *attempt.Attempt) (bool, error) {
	seen, err := p.playControl(a.Call, manner{})
	if err != nil || !p.ledger.Works(seen.Session, a.Call.Number) {
		return false, err
	}
	delete(p.lostControls, a.Call.Number)
	return true, nil
}

// revive brings the server to a state in which a control works, and reports whether it has.
// The control may have worked by what other calls left behind, or may work only once.
func (p *player) revive(a *attempt.Attempt) (works bool, err error) {
	isFresh := p.Session() == nil
	if works, err = p.stillWorks(a); works || err != nil {
		return works, err
	}
	setups := p.setupsFor(p.historyOf[a.Call.Entry])
	// The likeliest comes last, so that no other undoes it.
	for _, setup := range slices.Backward(setups) {
		if _, err := p.playControl(setup, manner{}); errors.Is(err, sequence.ErrInterrupted) {
			return false, err
		}
	}
	if len(setups) > 0 {
		works, err = p.stillWorks(a)
	}
	if works || err != nil {
		return works, err
	}
	if isFresh && !p.lostControls[a.Call.Number] {
		if works, err = p.reviveBySetting(a); works || err != nil {
			return works, err
		}
	}
	if isFresh || p.lostControls[a.Call.Number] {
		p.lostControls[a.Call.Number] = true
		return false, nil
	}
	p.Restart()
	return p.revive(a)
}

// reviveBySetting tries a control after each setting in turn, since one may have been on when it worked.
func (p *player) reviveBySetting(a *attempt.Attempt) (works bool, err error) {
	tried := lists.Filter(p.settingsFor(p.historyOf[a.Call.Entry]), isMeantAsSetting)
	for _, setting := range tried {
		if _, err := p.playControl(setting, manner{}); errors.Is(err, sequence.ErrInterrupted) {
			return false, err
		}
		if works, err = p.stillWorks(a); works || err != nil {
			return works, err
		}
	}
	if len(tried) > 0 {
		// No other job is to meet all those settings at once.
		p.Restart()
	}
	return false, nil
}

// checkAlone makes sure that a control works as the first call of a process. It notes in r
// if the control then stops working.
func (p *player) checkAlone(a *attempt.Attempt, r *result) error {
	if r.job.head().care != isolated && p.ledger.WorksAfresh(a.Call.Number) {
		return nil
	}
	if works, err := p.stillWorks(a); !works {
		return cmp.Or(err, errControlStopped)
	}
	inSameProcess := *p
	inSameProcess.eachAlone = false
	worksTwice, err := inSameProcess.stillWorks(a)
	r.worksOnce = !worksTwice
	return err
}
