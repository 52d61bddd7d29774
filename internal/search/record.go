package search

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/rootaudit/rootaudit/internal/evidence"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/english"
	"github.com/rootaudit/rootaudit/internal/search/race"
	"github.com/rootaudit/rootaudit/record"
)

// Record adds to a pass its entry points, what each slot is owed, and each probe's outcome.
// The server must have settled, and the pass must have its sessions in the order of their start.
func (s *Scheduler) Record(pass *record.Pass) {
	b := s.board
	for _, h := range b.histories {
		h.writeOutcomes(&b.ledger)
	}
	ledger := evidence.LedgerOf(pass)
	for _, e := range b.entries {
		recorded := s.recorded(b.historyOf[e])
		if recorded.Evidence != nil {
			for i := range recorded.Evidence.Slots {
				slot := &recorded.Evidence.Slots[i]
				slot.Outcomes = ledger.Outcomes(e.Entry, slot.Name)
			}
		}
		pass.EntryPoints = append(pass.EntryPoints, recorded)
	}
	pass.Gaps = slices.Concat(pass.Gaps, b.gaps, b.setUpGaps())
	for _, h := range b.histories {
		if slices.ContainsFunc(s.stillWanted(h), func(j job) bool { return errors.Is(h.boundOn(j), errManyFixed) }) {
			pass.Gaps = append(pass.Gaps, errManyFixed.Error())
			break
		}
	}
}

// stillWanted returns all the jobs that the rules want for an entry point.
func (s *Scheduler) stillWanted(h *history) (jobs []job) {
	if h.Skipped || h.isAbsent {
		return nil
	}
	return s.wantedThrough(h, Last)
}

// writeOutcomes copies each outcome into its session. Those of a line that was replaced say
// nothing, unless the probe escaped.
func (h *history) writeOutcomes(ledger *evidence.Ledger) {
	for _, r := range h.results {
		for _, played := range r.played {
			step := played.step
			if step.Slot == "" || step.Outcome == "" {
				continue
			}
			// Nothing is done to confirm the probes of a control that failed.
			isVoid := step.Outcome != record.OutcomeEscaped && (!h.inUse(r.job) || h.isOutweighed(played) || (!played.compared.OK && !ledger.Counts(step)))
			if !isVoid {
				played.session.Step(step.ID).Outcome = step.Outcome
			}
		}
	}
}

// isOutweighed reports whether a probe's outcome is unknown only because its control was itself
// turned down, in an answer that passes for a success, while another control did better.
func (h *history) isOutweighed(p playedProbe) bool {
	slot := p.step.Slot
	if p.step.Outcome != record.OutcomeUnknown || p.compared.Slot(slot).UsedFile() {
		return false
	}
	for _, r := range h.results {
		for _, other := range r.played {
			if other.step == p.step {
				return h.usedFile(slot)
			}
			isRival := other.step.Slot == slot && other.Technique == p.Technique && other.compared != p.compared
			if isRival && other.step.Outcome != "" && other.step.Outcome != record.OutcomeUnknown {
				return true
			}
		}
	}
	return false
}

// recorded returns an entry point as a recording keeps it, without the outcomes.
func (s *Scheduler) recorded(h *history) record.EntryPoint {
	e := h.EntryPoint
	if e.Skipped {
		return e
	}
	wanted := s.stillWanted(h)
	e.Evidence = s.evidenceOf(h, wanted)
	e.Doubt = s.board.doubtOf(h)
	e.Recipe = h.recipe()
	e.StandIn = h.standIn()
	e.UnusedName = h.hasUnusedName()
	e.OnlyReads = !h.works() && h.onlyReads()
	if main := h.main(); main != nil {
		e.Wanted = main.start.Wanted()
	}
	left := slices.DeleteFunc(slices.Clone(wanted), func(j job) bool { return j.head().isOptional })
	failure := cmp.Or(cmp.Or(h.failures...), h.unplayable())
	e.Finished = len(left) == 0 && failure == nil
	e.Bound, failure = h.boundOf(left, failure)
	if hindrance := h.hindrance(); hindrance != "" && e.Bound == "" {
		e.Obstacle = cmp.Or(e.Obstacle, hindrance)
		// No value that the user could give would help.
		e.Wanted = nil
	}
	if failure != nil {
		reason, _, _ := strings.Cut(failure.Error(), "\n")
		e.Obstacle = cmp.Or(e.Obstacle, reason)
	}
	if e.Bound == record.BoundSize {
		e.Wanted = h.largestChoices()
	}
	if e.Finished {
		e.Obstacle = cmp.Or(e.Obstacle, h.usedTooLate(s.board.lateness[e.Entry].Unasked), h.onlyLookedUp(), h.reachedUnprobed())
		if reason, slots := h.owedBranch(); reason != "" && e.Obstacle == "" {
			e.Obstacle, e.Wanted = reason, slots
		}
	}
	return e
}

// boundOf returns the bound that has left jobs unplayed, if one has, and the failure to tell.
func (h *history) boundOf(left []job, failure error) (record.Bound, error) {
	switch {
	case errors.Is(failure, errSilent) || (len(left) > 0 && h.silence >= maxSilence):
		return record.BoundSilence, errSilent
	case len(left) == 0 || h.isGivenUp():
		return "", failure
	case slices.ContainsFunc(left, func(j job) bool { return h.boundOn(j) == nil }):
		// Nothing but the end of the audit has kept this job from running.
		return record.BoundTime, nil
	default:
		return record.BoundSize, h.boundOn(left[0])
	}
}

// unplayable says why a needed probe, or every control, could not be laid out.
func (h *history) unplayable() error {
	for _, r := range h.results {
		if r.unplayable != nil && h.inUse(r.job) && len(r.played)+len(r.spared) > 0 {
			return r.unplayable
		}
		if r.unplayable != nil && h.main() == nil {
			return r.unplayable
		}
	}
	return nil
}

// largestChoices names the arguments that have the most variants.
func (h *history) largestChoices() (paths []string) {
	const most = 3
	main := h.main()
	if main == nil {
		return nil
	}
	choices := slices.Clone(main.choices)
	slices.SortStableFunc(choices, func(a, b seenChoice) int { return cmp.Compare(len(b.Schema.Values), len(a.Schema.Values)) })
	for _, choice := range choices {
		if len(paths) < most && choice.Path != "" && !slices.Contains(paths, choice.Path) {
			paths = append(paths, choice.Path)
		}
	}
	return paths
}

// usedTooLate says so if the entry point gets to its file later than a probe is waited for.
func (h *history) usedTooLate(lateness time.Duration) string {
	isUsedInTime := h.anyAttempt(func(a *attempt.Attempt) bool { return a.Any((*attempt.Slot).UsedFile) })
	isTooLate := lateness > maxPatience || (lateness > 0 && !h.reachedFile())
	if isTooLate && !isUsedInTime && len(h.pairs) == 0 {
		return "it uses its file so long after the answer that no probe could be followed"
	}
	return ""
}

// reachedUnprobed says so if a control led to a path only when no probe could follow it.
func (h *history) reachedUnprobed() string {
	if !h.reachedFile() && slices.ContainsFunc(h.results, func(r *result) bool { return r.reachedPath }) {
		return "it got to its file only in a new process, so other calls may have kept its probes from arriving"
	}
	return ""
}

// onlyLookedUp says so if a tool that should use its file has only checked for it.
// The code that would use it has then not run.
func (h *history) onlyLookedUp() string {
	usesOrPasses := func(s *attempt.Slot) bool { return s.UsedFile() || s.Argument }
	best := h.furthest()
	if best == nil || best.UsedRoot || !english.UsesItsFile(h.Name) || h.anyAttempt(func(a *attempt.Attempt) bool { return a.Any(usesOrPasses) }) {
		return ""
	}
	for _, slot := range h.slotEvidence() {
		if slot.Kind == record.SlotPath {
			return "the file that " + slot.Name + " names was looked up, but no control got it used"
		}
	}
	return ""
}

// raceResult returns what came of a slot's races, or nil if none was due or no link can stand
// where it leads.
func (h *history) raceResult(slot *record.SlotEvidence, wanted []job) *record.Race {
	leadsToPath := slot.Kind == record.SlotPath || slot.Kind == record.SlotStored
	if !leadsToPath || h.escapes[slot.Name] != nil {
		return nil
	}
	sum := h.raceOf(slot.Name)
	isLeft := func(j job) bool { return j.head().tier == Last && j.head().slot == slot.Name }
	switch {
	case slices.ContainsFunc(wanted, isLeft):
		sum = race.Combine(sum, race.NotRaced(0, "the audit ended first"))
	case sum.Outcome == "":
		sum = race.NotRaced(0, "no call that succeeded got to its file")
	case sum.Outcome == record.RaceHeld && sum.Points == 0:
		return nil
	}
	return &sum
}
