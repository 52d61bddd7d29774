package search

import (
	"cmp"
	"errors"
	"path"
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/evidence"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/captured"
	"github.com/rootaudit/rootaudit/internal/search/english"
	"github.com/rootaudit/rootaudit/internal/search/hint"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/record"
)

// board is all that was played and seen. It only grows, and holds no word of what is still
// to do: a job has run if it has a result.
type board struct {
	world   *sequence.World
	options Options
	surface
	results  map[key]*result
	ledger   evidence.Ledger
	hints    *hint.Set
	captured *captured.Set

	knowledge   knowledge
	slowEntries int
	// calls counts the Sequences that were played, and controls the different controls.
	calls, controls int
	lateness        map[record.Entry]evidence.Lateness
	// hasUnclaimedWork is set once the server has used files for a call that cannot be told.
	hasUnclaimedWork bool
	// isDisturbed is set once anything but a captured call has been played.
	isDisturbed bool
	// sentIn holds the control that each step stood for, and probedIn the one that a probe was made from.
	sentIn, probedIn map[stepID]*request.Call
	// withGivenValues holds the first control to work of each entry point that has values of the user's.
	withGivenValues []*request.Call
	// lostControls holds the numbers of the controls that a new process did not bring back, and that have not worked since.
	lostControls map[int]bool
	trail        trail
	// recent holds the last two controls that succeeded in each process, the latest first.
	recent map[*record.Session][]*request.Call
}

// knowledge grows when one entry point shows something that may matter to another.
type knowledge struct {
	// controls counts the first searches that have ended in a call that works.
	controls                     int
	values, settings, fixedLinks int
}

type stepID struct {
	session *record.Session
	step    int
}

func newBoard(w *sequence.World, o Options) *board {
	if o.Admit == nil {
		o.Admit = func(*request.Entry) {}
	}
	if o.Progress == nil {
		o.Progress = func(Progress) {}
	}
	if o.Escaped == nil {
		o.Escaped = func(record.Entry, string, string) {}
	}
	b := &board{world: w, options: o, surface: newSurface(), hints: hint.New(w)}
	b.lateness = map[record.Entry]evidence.Lateness{}
	b.results = map[key]*result{}
	b.recent = map[*record.Session][]*request.Call{}
	b.lostControls = map[int]bool{}
	b.sentIn = map[stepID]*request.Call{}
	b.probedIn = map[stepID]*request.Call{}
	b.captured = captured.New(w, &b.surface, o.Calls)
	return b
}

// add takes in what came of a job.
func (b *board) add(r *result) {
	head := r.job.head()
	if !errors.Is(r.err, sequence.ErrInterrupted) {
		// A job that was cut short is still wanted.
		b.results[head.key] = r
	}
	b.knowledge.values = b.hints.Size()
	h := head.of
	if h == nil {
		b.touchAll()
		return
	}
	worked, settings := h.works(), len(h.settings)
	h.add(r)
	b.knowledge.settings += len(h.settings) - settings
	if h.works() && !worked {
		b.knowledge.controls++
		if c := h.best().Call; c.Example == nil && len(attempt.TracesOf(c, nil)) > 0 {
			b.withGivenValues = append(b.withGivenValues, c)
		}
	}
	if head.rule == fixedRule {
		b.knowledge.fixedLinks++
	}
	b.slowEntries = 0
	for _, other := range b.histories {
		if other.isSlow() {
			b.slowEntries++
		}
	}
}

// touchAll has every rule asked again.
func (b *board) touchAll() {
	for _, h := range b.histories {
		h.version++
	}
}

// addEnded takes in what the processes did after their answers.
func (b *board) addEnded(sessions []*record.Session, listings []record.Listing) {
	for _, session := range sessions {
		if session.Purpose == record.PurposeRace {
			// A race changes no verdict.
			continue
		}
		b.hasUnclaimedWork = b.hasUnclaimedWork || evidence.HasUnclaimedWork(&b.world.Stage, b.world.Roots, session)
		evidence.LatenessIn(&b.world.Stage, session, b.lateness)
		for _, entry := range evidence.StillAtWork(&b.world.Stage, session) {
			if h := b.historyOf[b.Find(entry)]; h != nil {
				h.failures = append(h.failures, errStillAtWork)
			}
		}
	}
	for _, listing := range listings {
		b.addListing(listing, b.likelyUnlocks())
	}
	b.touchAll()
}

// addControl takes in what any play of a control shows of other entry points and of standing links.
func (b *board) addControl(c *request.Call, seen *sequence.Observation) {
	h := b.historyOf[c.Entry]
	h.askedForRoots = h.askedForRoots || seen.AskedForRoots
	b.noteLeftovers(c, seen)
	b.sentIn[stepID{seen.Session, seen.Main.ID}] = c
	if seen.OK() && c.Then == nil {
		h.replies.add(b.world, c, seen.Text)
	}
	b.saysNotSetUp = b.saysNotSetUp || (!h.IsTool() && english.SaysNotSetUp(seen.Text))
	if h.IsGuessedTool() && !seen.WasPutOff && !seen.Main.ReachedPath() && !h.reachedFile() {
		h.isAbsent = h.isAbsent || seen.Hung || english.IsUnknownTool(seen.Text)
	}
	if h.isFromCode && !seen.WasPutOff {
		// Some servers give every name to the same handler.
		h.Alias = !seen.Code.IsNew || slices.Contains(seen.Code.Uncalled, h.Name)
		h.isAbsent = h.isAbsent || h.Alias
		h.isFromCode = false
	}
	b.addCodeNames(seen.Code)
	if seen.OK() {
		// Word of a change may come just after the answer, and so with the next control.
		before := b.recent[seen.Session]
		b.recent[seen.Session] = append([]*request.Call{c}, before[:min(len(before), 1)]...)
		h.usedStandingLink = append(h.usedStandingLink, evidence.AnyUsedDecoy(&b.world.Stage, evidence.Shared, seen.Accesses))
	}
	if seen.Listing != nil {
		b.addListing(*seen.Listing, b.recent[seen.Session])
	}
	b.addLinks(seen.Links, c)
}

// noteLeftovers looks for the values of earlier Sequences, which the server can only
// have stored. Their calls may have to come before this entry point's.
func (b *board) noteLeftovers(c *request.Call, seen *sequence.Observation) {
	h := b.historyOf[c.Entry]
	add := func(owner *request.Call) {
		isKnown := func(known *request.Call) bool { return known.Entry == owner.Entry }
		if owner != nil && owner.Entry != h.Entry && owner.Then == nil && !slices.ContainsFunc(h.leftovers, isKnown) {
			h.leftovers = append(h.leftovers, owner)
		}
	}
	for i := range seen.Accesses {
		step := b.world.StepOf(seen.Accesses[i].Path)
		if step == 0 || step >= seen.First {
			continue
		}
		owner := b.sentIn[stepID{seen.Session, step}]
		if b.world.StepOf(path.Dir(seen.Accesses[i].Path)) == step && !seen.OK() {
			// It takes the value for a folder, and that has gone with the stage.
			owner = filesToFolders(cmp.Or(owner, b.probedIn[stepID{seen.Session, step}]))
		}
		add(owner)
	}
	// A path that the user gave holds no number of a step.
	for _, owner := range b.withGivenValues {
		isStored := func(t attempt.Trace) bool {
			return t.TurnsUp(b.world, seen.Accesses, seen.Processes) && !t.IsSentBy(c.Draft(b.world, 1))
		}
		if slices.ContainsFunc(attempt.TracesOf(owner, nil), isStored) {
			add(owner)
		}
	}
}

// addPairs files each pair under the entry point that stores the path.
func (b *board) addPairs(pairs []*attempt.Pair) {
	for _, pair := range pairs {
		h := b.historyOf[pair.Starts[0].Entry]
		if !slices.ContainsFunc(h.pairs, pair.SameAs) {
			h.pairs = append(h.pairs, pair)
			h.version++
		}
	}
}
