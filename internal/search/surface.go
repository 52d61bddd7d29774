package search

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/order"
	"github.com/rootaudit/rootaudit/internal/search/english"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/internal/values"
	"github.com/rootaudit/rootaudit/internal/words"
	"github.com/rootaudit/rootaudit/record"
)

// surface is every entry point that any listing has shown.
type surface struct {
	entries []*request.Entry
	byName  map[record.Entry]*request.Entry
	// histories also holds those of scripts.
	histories []*history
	historyOf map[*request.Entry]*history
	// gaps says what kept any entry point from being known.
	gaps           []string
	laterResources int
	wasListed      bool
	saysNotSetUp   bool
	// namedInCode counts the tools that were guessed from the server's code.
	namedInCode int
	// protocol is that of the first listing.
	protocol string
}

func newSurface() surface {
	return surface{byName: map[record.Entry]*request.Entry{}, historyOf: map[*request.Entry]*history{}}
}

// Entries returns them in the order in which they were first listed.
func (s *surface) Entries() []*request.Entry { return s.entries }

// Find returns nil for an entry point that is not known.
func (s *surface) Find(entry record.Entry) *request.Entry { return s.byName[entry] }

func (s *surface) addHistory(e *request.Entry) *history {
	h := &history{Entry: e, escapes: map[string]*provenEscape{}, keptOddities: map[string][]technique.Oddity{}}
	h.namesPath = slices.ContainsFunc(request.NewCall(e).Slots(), english.MayTakePath)
	s.histories = append(s.histories, h)
	s.historyOf[e] = h
	return h
}

// addListing takes in the entry points that are new, and returns all that it lists. The calls
// of causes may have changed it.
func (b *board) addListing(listing record.Listing, causes []*request.Call) map[*history]bool {
	listed, gaps := request.Entries(listing)
	b.gaps = values.Distinct(append(b.gaps, gaps...))
	var home sequence.Needs
	b.protocol = cmp.Or(b.protocol, listing.Protocol)
	if listing.Protocol != b.protocol {
		home.Protocol = b.options.OtherProtocol
	}
	isListed := map[*history]bool{}
	for _, e := range listed {
		b.dropGuess(e)
		if known := b.Find(e.Entry); known != nil && e.ForApps && !known.ForApps && !e.SameForm(known) {
			// Other code may serve it under the same name.
			e.Name += record.AppsSuffix
		}
		if h := b.admit(e); h != nil {
			h.home, h.unlock, h.isFickle = home, causes, b.wasListed
		}
		isListed[b.historyOf[b.Find(e.Entry)]] = true
	}
	b.wasListed = true
	for _, h := range b.histories {
		if !isListed[h] && !h.IsScript() && h.ForApps == listing.ForApps && h.home == home {
			h.isFickle = true
		}
	}
	return isListed
}

// admit adds an entry point, and returns nil if it is known already or is not taken in.
func (b *board) admit(e *request.Entry) *history {
	if b.Find(e.Entry) != nil {
		return nil
	}
	if b.wasListed && e.InURI() && (!e.IsTemplate() || e.Unlisted) {
		if strings.Contains(e.ListedAs(), b.world.Tag) || b.laterResources >= maxLaterResources {
			return nil
		}
		// It may be gone by its turn, and is reported only if it leads to files.
		e.Unlisted = true
		b.laterResources++
	}
	if len(b.entries) == maxEntries {
		b.gaps = values.Distinct(append(b.gaps, fmt.Sprintf("only the first %d entry points were audited", maxEntries)))
		return nil
	}
	b.options.Admit(e)
	if !e.Unlisted {
		b.hints.NoteEntry(e)
	}
	b.entries = append(b.entries, e)
	b.byName[e.Entry] = e
	h := b.addHistory(e)
	h.wasStuck = b.options.Earlier.wasStuck[e.Entry]
	return h
}

// addLinks guesses templates from the resources that a control's answer linked to.
// They need not be in any listing.
func (b *board) addLinks(uris []string, from *request.Call) {
	for _, uri := range uris[:min(len(uris), maxLaterResources)] {
		prefixes := []string{request.PrefixOf(uri)}
		if prefixes[0] != "" && prefixes[0] != "file://" {
			prefixes = append(prefixes, uri[:strings.LastIndex(uri, "/")+1])
		}
		for _, e := range request.GuessTemplates(b.entries, prefixes) {
			e.ForApps = from.Entry.ForApps
			if h := b.admit(e); h != nil {
				h.home.Protocol = b.historyOf[from.Entry].home.Protocol
				h.leftovers = []*request.Call{from}
			}
		}
	}
}

// addCapturedResources guesses templates for the captured URIs that no listed one fits.
func (b *board) addCapturedResources() {
	for _, call := range b.captured.All() {
		prefix := request.PrefixOf(call.Read)
		if e, _ := b.captured.EntryFor(call); e == nil && !strings.Contains(prefix, "{") {
			for _, guessed := range request.GuessTemplates(b.entries, []string{prefix}) {
				b.admit(guessed)
			}
		}
	}
}

// likelyUnlocks returns the calls that may have changed a listing, if no one call is known to have.
func (b *board) likelyUnlocks() (causes []*request.Call) {
	for _, h := range b.histories {
		if h.IsTool() && !h.Deletes && h.works() {
			causes = append(causes, h.best().Call)
		}
	}
	slices.SortStableFunc(causes, func(x, y *request.Call) int { return order.Bools(unlocks(y.Entry), unlocks(x.Entry)) })
	return causes[:min(len(causes), maxUnlocks)]
}

// unlocks reports whether an entry point's name suggests that others need it.
func unlocks(e *request.Entry) bool { return e.Creates || words.Has(e.Name, english.Unlocking...) }

func (s *surface) needsApps(played sequence.Sequence) bool {
	return slices.ContainsFunc(played.Steps, func(step sequence.Step) bool {
		e := s.Find(step.Entry)
		return e != nil && e.ForApps
	})
}

// makeAvailable has a Sequence first bring the server to a state in which it lists the entry point.
func (b *board) makeAvailable(h *history, s *sequence.Sequence, depth int) {
	if !h.isFickle || h.Unlisted || depth > request.MaxDepth {
		return
	}
	s.Needs = h.ListedAs()
	// Word of a change may have come late, or one call may have needed another. So after the
	// likeliest causes, the other calls are tried in the order in which they first worked.
	others := slices.DeleteFunc(b.likelyUnlocks(), func(c *request.Call) bool { return depth > 0 || b.historyOf[c.Entry].isFickle })
	slices.SortFunc(others, func(x, y *request.Call) int { return cmp.Compare(x.Number, y.Number) })
	for _, c := range slices.Concat(h.unlock, others) {
		unlock := c.AsSupport(b.world)
		b.makeAvailable(b.historyOf[c.Entry], &unlock, depth+1)
		s.Unlock = append(s.Unlock, unlock)
	}
}
