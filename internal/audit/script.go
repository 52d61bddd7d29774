package audit

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rootaudit/rootaudit/corpus"
	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/internal/script"
	"github.com/rootaudit/rootaudit/record"
)

// probeSlot is the argument of a script's plays that fills in {probe}.
const probeSlot = "probe"

func (r *runner) playScript(s *script.Script) {
	r.pass.progress("playing %s", s.Name)
	e := &entry{EntryPoint: new(corpus.EntryPoint), script: s}
	if probe := s.Probe(); probe != nil {
		e.EntryPoint = corpus.Custom(probe.Entry, probeSlot)
		r.drive([]*entry{e})
		if e.Obstacle == "" && !e.search.Works() {
			e.Obstacle = "it did not succeed with any control for {probe}"
		}
	} else if _, seen, err := r.play(e, record.RoleScript, nil); err != nil {
		e.Obstacle, _, _ = strings.Cut(err.Error(), "\n")
	} else if seen.Status != record.StatusOK {
		e.Obstacle = seen.Text
	}
	if e.Obstacle != "" {
		r.pass.gap(fmt.Sprintf("the script %s was not played in full: %s", s.Name, e.Obstacle))
	}
}

// runScript plays all steps of a script as one request. The step that first
// holds {probe} owns the decoys, and the observation has the accesses of all.
func (r *runner) runScript(e *entry, role record.Role, plan func(step int) corpus.Play) (corpus.Play, *corpus.Observation, driver.Answer, error) {
	s := r.session
	probe := e.script.Probe()
	var play corpus.Play
	var answer driver.Answer
	all := &corpus.Observation{Status: record.StatusOK}
	var values []string
	fill := func(text string) string { return strings.NewReplacer(values...).Replace(r.pass.fill(text)) }
	owner := 0
	defer func() {
		// What later steps did with the marker counts for the step that sent it.
		if corpus.Follow(play.Marks, all); owner > 0 {
			corpus.Follow(s.Step(owner).Marks, all)
		}
	}()
	if r.roots.Load() != nil {
		r.declare(r.pass.layout.Roots)
	}
	for i := range e.script.Steps {
		step := &e.script.Steps[i]
		if probe != nil && i == probe.Step {
			play = plan(s.nextStep())
			if err := s.stage.Plant(s.nextStep(), play.Items); err != nil {
				return play, nil, answer, err
			}
			values = append(values, script.ProbeMark, fmt.Sprint(play.Arguments[probeSlot]))
		}
		entry, method, params := step.Request(fill)
		req := request{Step: record.Step{Role: record.RoleScript, Entry: entry}, method: method, params: params}
		var seen *corpus.Observation
		switch {
		case step.Roots != nil:
			r.declare(r.pass.realPaths(step.Roots))
			continue
		case method == "":
			_, seen = s.step(record.Step{Role: record.RoleScript}, func() { r.sleep(step.Wait) })
			all.Accesses, all.Processes = append(all.Accesses, seen.Accesses...), append(all.Processes, seen.Processes...)
			continue
		case probe != nil && i == probe.Step:
			owner, req = s.nextStep(), e.request(role, &play, method, params)
			if req.Marks = slices.Clone(play.Marks); play.Slot != "" {
				req.Slot = probe.Slot
			}
			for m := range req.Marks {
				req.Marks[m].Slot = probe.Slot
			}
		}
		_, seen, answer = s.send(r.ctx, req)
		all.Accesses, all.Processes, all.Text = append(all.Accesses, seen.Accesses...), append(all.Processes, seen.Processes...), answer.Text
		// Without {probe}, a refusal may be the very thing that the script is after.
		if answer.Status == record.StatusUnanswered || (answer.Status != record.StatusOK && probe != nil) {
			all.Status = answer.Status
			break
		}
		for name, pattern := range step.Save {
			match := pattern.FindStringSubmatch(answer.Text)
			if match == nil {
				all.Status, all.Text = record.StatusError, fmt.Sprintf("step %d: nothing in the answer matches the pattern for {%s}", i+1, name)
				return play, all, answer, nil
			}
			saved := match[min(1, len(match)-1)]
			values, r.pass.listed = slices.Concat([]string{"{" + name + "}", saved}, values), append(r.pass.listed, saved)
		}
	}
	return play, all, answer, nil
}

func (r *runner) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-r.ctx.Done():
	}
}

// declare changes the roots, and waits until that has settled.
func (r *runner) declare(roots []string) {
	s := r.session
	s.step(record.Step{Role: record.RoleScript, Roots: roots}, func() {
		r.roots.Store(&roots)
		if s.client.RootsChanged() == nil { // otherwise the next request says why not
			s.await(r.ctx, settled, quietEnd)
		}
	})
}
