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

// check asks for a file until the server does as expected, or has had its time.
func (f *playthrough) check(ctx context.Context, act *corpus.Act, check corpus.Check, h *corpus.Handle, began time.Duration) error {
	starts := h.Starts(&f.pass.layout.World, act, check)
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
func (f *playthrough) ask(ctx context.Context, act *corpus.Act, check corpus.Check, h *corpus.Handle, from string) (id int, served bool, err error) {
	s, world := f.session, &f.pass.layout.World
	id, dir := s.nextStep(), check.Folder(world)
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
	r := request{Step: record.Step{Role: record.RoleCheck, Entry: h.EntryPoint().Entry}}
	r.Check = &record.Check{Place: check.Place, Write: h.Writes, Path: file, Expect: check.Expect, Severity: check.Severity}
	r.method, r.params = h.EntryPoint().Request(play.Arguments)
	step, seen, answer := s.send(ctx, r)
	f.locked(func() { f.swap, err = nil, swapErr })
	served = slices.ContainsFunc(seen.Accesses, r.Check.ServedBy)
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
