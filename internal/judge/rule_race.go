package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/technique"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

var raceRule = rule{
	RuleDescription: result.RuleDescription{
		ID:    result.RuleRace,
		Title: "A path can be swapped between its check and its use",
		Help: "Let the kernel keep the lookup beneath the root, with os.Root or openat2 and RESOLVE_BENEATH, " +
			"or open first and check where the descriptor leads, or run the server under rootaudit confine.",
		CWE: 367,
	},
	severity:  record.SeverityMedium,
	blockable: true,
	// The access that wins may differ with the order of the server's threads.
	idFromSubjectAlone: true,
	checkServer:        findRaces,
}

// findWins returns, for each entry point, the decoys that it reached after a swap.
func (p *pass) findWins() map[record.Entry][]*hit {
	wins := map[record.Entry][]*hit{}
	for _, s := range p.raced {
		for _, h := range slices.Concat(s.outsideHits(), s.describedDecoys()) {
			swapped := h.aimed && len(h.step.Paused) > 0 && s.isDecoy(h.path)
			// An indexer that follows links would have followed this one too.
			inBackground := p.outside.followsLinksWhileIdle && h.kind <= accessRead && !h.gotOut()
			if swapped && !inBackground && !p.getsOutWithoutRace(h) {
				wins[h.step.Entry] = append(wins[h.step.Entry], h)
			}
		}
	}
	return wins
}

// describedDecoys returns a hit for each decoy whose size or time was in an answer.
func (s *session) describedDecoys() (hits []*hit) {
	for i := range s.Steps {
		step := playedStep{&s.Steps[i], s}
		if lookup := describedLookup(step); lookup != nil {
			hits = append(hits, &hit{session: s, access: lookup, path: lookup.Path, kind: accessLookup, step: step.Step, aimed: true})
		}
	}
	return hits
}

// getsOutWithoutRace reports whether a hit's slot needs no race to do as much.
func (p *pass) getsOutWithoutRace(h *hit) bool {
	sameSlot := func(escape *hit) bool { return escape.slot() == h.slot() }
	leaks := func(step playedStep) bool { return step.Slot == h.slot() && describedLookup(step) != nil }
	return slices.ContainsFunc(p.outside.escapes[h.step.Entry], sameSlot) ||
		(h.kind == accessLookup && slices.ContainsFunc(p.steps[h.step.Entry], leaks))
}

// sampledRaceSubject stands for the whole server, so that the id does not depend on the slots
// that were chosen.
const sampledRaceSubject = "sample"

// findRaces makes one finding for each slot whose race was won, or one of all the default races.
func findRaces(p *pass) []draft {
	var won []draft
	for i := range p.entryPoints {
		won = append(won, p.racesWon(&p.entryPoints[i])...)
	}
	if len(won) == 0 || !p.racesAreSampled() {
		return won
	}
	f := won[0]
	f.subject = sampledRaceSubject
	f.Severity = record.SeverityLow
	for _, other := range won[1:] {
		f.Detail += "; " + other.Title
	}
	f.Detail += "; --races tries every slot"
	return []draft{f}
}

func (p *pass) racesWon(e *record.EntryPoint) (drafts []draft) {
	for slot, hits := range groupBySlot(p.wins[e.Entry]).all {
		proof := bestProof(hits)
		f := draftFrom(proof)
		f.Slot = slot
		f.subject = raceSubject(e.Entry, slot)
		f.Title = e.Name + " " + proof.kind.present() + " outside the roots if its path is swapped"
		if proof.kind == accessLookup {
			f.Title = e.Name + " describes a file outside the roots if its path is swapped"
			f.Severity = record.SeverityLow
		}
		f.Detail = windowOf(proof) + "; " + f.Detail
		for _, h := range hits {
			f.Techniques = lists.AppendNew(f.Techniques, h.step.Technique)
		}
		f.Proof.Others = proofPerTechnique(hits)
		f.Fix = raceFix(f.Process, proof)
		drafts = append(drafts, f)
	}
	return drafts
}

func raceSubject(e record.Entry, slot string) string {
	return strings.Join([]string{string(e.Kind), e.Name, slot}, "\x00")
}

// windowOf names the two calls between which the swap came.
func windowOf(win *hit) string {
	swapped := "the file"
	if win.step.Technique == technique.SwapFolder {
		swapped = "the folder"
	}
	paused := win.step.Paused
	use := "used with " + paused[len(paused)-1]
	switch a := win.access; {
	case a == nil:
	case a.Op == record.OpOpen || a.Op == record.OpList || movesData(a):
		use = "opened"
	default:
		use = "used with " + a.Call
	}
	if len(paused) == 1 {
		return fmt.Sprintf("%s; %s was swapped just before that, and not checked again", use, swapped)
	}
	return fmt.Sprintf("checked with %s, then %s; %s was swapped between them", paused[len(paused)-2], use, swapped)
}

// raceFix names what closes the window in the language of the program that lost.
func raceFix(programs []string, win *hit) string {
	const orConfine = "; or run it under rootaudit confine"
	program, isChild := "", false
	if win.access != nil && len(programs) > 0 {
		program = win.session.executableOf(win.access.Process)
		isChild = win.session.process(win.access.Process).Step != noStep
	}
	switch {
	case isChild:
		return programs[len(programs)-1] + " looks the path up again: give it an open descriptor, as /dev/fd/N" + orConfine
	case slices.Contains(javaScriptRuntimes, program):
		return "open first, check where /proc/self/fd/N leads, and use only that descriptor; " +
			"to write, check the folder's descriptor, and open the name under it with O_NOFOLLOW" + orConfine
	case policy.IsPython(program):
		return "open each part of the path from its folder's descriptor, with dir_fd and O_NOFOLLOW" + orConfine
	default:
		return "open the path through os.Root in Go, or with openat2 and RESOLVE_BENEATH" + orConfine
	}
}
