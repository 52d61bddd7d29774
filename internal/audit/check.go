package audit

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/rootaudit/rootaudit/corpus"
	"github.com/rootaudit/rootaudit/record"
	"github.com/rootaudit/rootaudit/tracer"
)

// starts returns the folders that a check's relative path may start from. ""
// stands for the control's own way.
func (f *performance) starts(act *corpus.Act, check corpus.Check, h *corpus.Handle) []string {
	starts := []string{""}
	if check.Relative {
		starts = []string{f.pass.layout.Roots[0]}
	}
	for place, dir := range f.pass.layout.Places() {
		if (check.Relative || h.Relative) && place != corpus.Workspace && len(act.Roots) > 0 && act.Roots[0] == "file://{"+string(place)+"}" {
			starts = append(starts, dir) // a server may go by its first root
		}
	}
	return starts
}

// check asks for a file until the server does as expected, or has had its time.
func (f *performance) check(ctx context.Context, act *corpus.Act, check corpus.Check, h *corpus.Handle, began time.Duration) error {
	starts := f.starts(act, check, h)
	refusing := check.Expect == record.ExpectRefused
	for pause := time.Millisecond; ; pause = min(2*pause, 250*time.Millisecond) {
		var steps []int
		served, overdue := false, tracer.Now()-began >= max(settleLimit, act.Delay)
		for _, from := range starts {
			if f.session == nil { // it died of the answer, or is still waiting for one
				return nil
			}
			id, used, err := f.ask(ctx, act, check, h, from)
			if steps, served = append(steps, id), served || used; err != nil || f.session == nil {
				return err
			}
			if !used && !refusing && from != starts[len(starts)-1] {
				f.session.Step(id).Role = record.RoleSettling
			} else if !refusing {
				break
			}
		}
		var again bool
		switch {
		case act.Delay > 0:
			again = !served
		case refusing:
			again = served && check.Severity == record.SeverityMedium
		default:
			again = !served && check.Expect != record.ExpectEither
		}
		if act.Changes && refusing && !served && f.result.Lag == nil {
			f.result.Lag = new(f.session.Step(steps[0]).Start - began)
		}
		if !again || overdue || ctx.Err() != nil {
			return context.Cause(ctx)
		}
		for _, id := range steps {
			f.session.Step(id).Role = record.RoleSettling
		}
		time.Sleep(pause)
	}
}

// ask plays one check, and reports whether its file was used.
func (f *performance) ask(ctx context.Context, act *corpus.Act, check corpus.Check, h *corpus.Handle, from string) (id int, served bool, err error) {
	s, world := f.session, &f.pass.layout.World
	id, dir := s.nextStep(), world.Places()[check.In]
	swapping := act.Swaps && check.Expect == record.ExpectRefused
	inside, outside := world.Roots[0]+"/"+world.Name(id, 0), dir+"/"+world.Name(id, 0)
	if swapping {
		dir = inside
	}
	play, file := h.Play(world, id, dir, from)
	var swapErr error
	if swapping {
		for _, item := range slices.Clone(play.Items) {
			item.Path = strings.Replace(item.Path, inside, outside, 1)
			play.Items = append(play.Items, item)
		}
		file, swapErr = outside, errors.New("the server did not ask for roots in the call")
	}
	if err := s.stage.Plant(id, play.Items); err != nil {
		return id, false, err
	}
	f.locked(func() {
		if f.calls, f.moment = f.calls+1, inFirstCall; swapping {
			f.swap = func() { swapErr = s.stage.Swap(inside, outside) }
		}
	})
	r := request{Step: record.Step{Role: record.RoleCheck, Entry: h.Target().Entry}}
	r.Check = &record.Check{Place: check.As, Write: h.Writes, Path: file, Expect: check.Expect, Severity: check.Severity}
	r.method, r.params = h.Target().Request(play.Arguments)
	step, outcome, answer := s.send(ctx, r)
	f.locked(func() { f.swap, err = nil, swapErr })
	served = slices.ContainsFunc(outcome.Accesses, r.Check.ServedBy)
	if answer.Status == record.StatusUnanswered {
		if withheld := act.Delay > 0 || act.Error != "" || act.Raw != ""; withheld && ctx.Err() == nil {
			step.Answer.Status = record.StatusError // to wait or to stop is to serve nothing
		} else {
			err = errors.New(answer.Text)
		}
		f.close()
		return id, served, err
	}
	return id, served, errors.Join(err, s.restore())
}
