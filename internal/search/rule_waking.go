package search

import (
	"errors"
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
)

// waking plays the calls of a tool that failed or kept to memory once more after each setting, such
// as "allow writes" or "store on disk". If one gets further, the tool is audited anew in that state.
func waking(b *board, h *history) (jobs []job) {
	if !h.IsTool() || h.best() == nil || h.hasEscaped() || h.isExhausted() {
		return nil
	}
	first, home := h.firstLine(), h.homeLine()
	home.conditions = first.conditions
	asleep := first.callsAsleep()
	for _, setting := range b.settingsFor(h) {
		controls := asleep
		if !isMeantAsSetting(setting) {
			controls = lists.Filter(asleep, func(a *attempt.Attempt) bool { return a == first.start.Best })
		}
		if len(controls) == 0 {
			continue
		}
		id := home.under(setting)
		trial := &wake{jobHead{key: key{rule: "wake", of: h, line: id}, tier: Afterwards}, controls}
		jobs = append(jobs, trial)
		r := b.results[trial.key]
		if r == nil || r.woken == nil {
			continue
		}
		anew := b.fromGuesses(h, id, Afterwards)
		anew.starts[0] = r.woken.Call
		jobs = append(jobs, anew)
		if worksOnFiles(r.woken) {
			// The rule settings probes that call after the other settings.
			asleep = lists.Filter(asleep, func(a *attempt.Attempt) bool { return a != r.wasAsleep })
		}
	}
	return jobs
}

// firstLine returns the line that has got furthest where the entry point is at home, with no setting.
func (h *history) firstLine() *line {
	return h.mainAmong(func(l *line) bool { return l.purpose.protocol == h.home.Protocol && l.purpose.setting == nil })
}

// callsAsleep returns the controls with a string that did no work on files: the first one, one for each
// choice, and one for each mode with its optional strings.
func (l *line) callsAsleep() (controls []*attempt.Attempt) {
	for i, r := range l.searches {
		a, head := r.found.Best, r.job.head()
		isChosen := i == 0 || head.rule == ruleChoice || (head.rule == ruleInMode && head.slot == "")
		if isChosen && a != nil && !worksOnFiles(a) && a.Call.Then == nil && slices.ContainsFunc(a.Call.Slots(), takesMarker) {
			controls = append(controls, a)
		}
	}
	return controls
}

// wake plays controls after the setting of its line, until one gets further.
type wake struct {
	jobHead
	controls []*attempt.Attempt
}

func (j *wake) run(p *player, r *result) error {
	for _, before := range j.controls {
		now, err := p.tryOnce(before.Call.After(j.line.purpose.setting), manner{})
		switch {
		case errors.Is(err, sequence.ErrLayout):
		case err != nil:
			return err
		case j.hasWoken(p.world, before, now.Attempt):
			r.wasAsleep, r.woken = before, now.Attempt
			return nil
		}
	}
	return nil
}

func (j *wake) hasWoken(w *sequence.World, before, now *attempt.Attempt) bool {
	if now.TakesFiles() {
		return !before.TakesFiles() || now.Score() > before.Score()
	}
	// Another error may only name the setting, so it counts just while there is nothing better to go on.
	return !j.of.works() && !before.TakesFiles() && !failsAlike(w, before, now)
}
