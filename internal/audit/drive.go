package audit

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"syscall"

	"github.com/rootaudit/rootaudit/corpus"
	"github.com/rootaudit/rootaudit/record"
)

// control plays one control. The observation is nil if it could not be played.
func (r *runner) control(e *entry, c *corpus.Control) (corpus.Play, *corpus.Observation, error) {
	world := &r.pass.layout.World
	play, seen, err := r.play(e, record.RoleControl, func(step int) corpus.Play { return c.Play(world, step) })
	if err != nil {
		return play, nil, err
	}
	if seen.Status == record.StatusOK {
		shared := slices.ContainsFunc(seen.Accesses, func(a record.Access) bool { return a.Uses() && record.WithinAny(a.Path, world.Areas) })
		e.answer, e.doubtful, e.shared = seen.Text, e.shared && !shared, e.shared || shared
	}
	return play, seen, nil
}

// unplantable reports whether a play contradicts itself, as when one slot leads
// through a file that another names.
func unplantable(err error) bool {
	errno, _ := errors.AsType[syscall.Errno](err)
	return slices.Contains([]syscall.Errno{syscall.ENOTDIR, syscall.EEXIST, syscall.EISDIR, syscall.ENAMETOOLONG, syscall.EROFS}, errno)
}

// search is the loop that learns from the trace what to ask next.
func (r *runner) search(e *entry, s *corpus.Search) error {
	for c := s.Next(); c != nil; c = s.Next() {
		switch play, seen, err := r.control(e, c); {
		case err == nil:
			s.Observe(c, &play, seen)
		case !unplantable(err) && !errors.Is(err, syscall.ELOOP): // nothing is laid out through a link
			return err
		}
	}
	return nil
}

func (r *runner) findControl(e *entry) {
	e.search = r.pass.knowledge.Search(e.EntryPoint)
	_ = r.search(e, e.search) // probe meets the same obstacle, and records it
}

// drive probes each entry point. One without a working control gets a second
// search at the end, with all that the others have taught and no links about.
func (r *runner) drive(entries []*entry) {
	var failed []*entry
	for i, e := range entries {
		if e.search == nil {
			r.findControl(e)
		}
		if !e.search.Works() {
			failed = append(failed, e)
			continue
		}
		r.pass.progress("probing %s (%d of %d)", e.Name, i+1, len(entries))
		r.probe(e)
	}
	if r.noBait = r.noBait || len(failed) > 0; r.noBait && r.session != nil && r.session.stage.DropBait() != nil {
		r.end()
	}
	for _, e := range failed {
		if !e.Unlisted && !e.spent() {
			r.pass.progress("trying %s again", e.Name)
			r.findControl(e)
		}
		r.probe(e)
	}
}

func (r *runner) probe(e *entry) {
	plan := r.pass.knowledge.Plan(e.search)
	var err error
	for s := e.search; s != nil && err == nil; {
		if err = r.playProbes(e, s, plan.Probes(s)); err == nil {
			if s = plan.Next(); s != nil {
				err = r.search(e, s)
			}
		}
	}
	if err == nil && e.search.Best() == nil {
		_, _, err = r.control(e, r.pass.knowledge.Search(e.EntryPoint).Next())
	}
	e.Finished, e.Wanted = err == nil, e.search.Wanted()
	switch {
	case err != nil && r.ctx.Err() == nil:
		reason, _, _ := strings.Cut(err.Error(), "\n")
		e.Obstacle = cmp.Or(e.Obstacle, reason)
	case err == nil && plan.Err() != nil:
		e.Obstacle = plan.Err().Error()
	}
}

// playProbes ends with the control again. If that has stopped working, the
// refusals before it mean nothing, and they get one more try in a new session.
func (r *runner) playProbes(e *entry, s *corpus.Search, probes []corpus.Probe) error {
	world := &r.pass.layout.World
	aimed := false
	for range 2 {
		for _, probe := range probes {
			play, _, err := r.play(e, record.RoleProbe, func(step int) corpus.Play { return probe.Play(world, step) })
			if err != nil {
				return err
			}
			aimed = aimed || play.Slot != ""
		}
		if e.patience > 0 && r.session != nil && len(probes) > 0 {
			r.session.step(record.Step{Role: record.RoleSettling}, func() { r.session.await(r.ctx, e.patience, lingerLimit) })
			if r.session.restore() != nil {
				r.end()
			}
		}
		if len(probes) == 0 || !s.Works() {
			return nil
		}
		_, seen, err := r.control(e, s.Best())
		if err != nil || seen.Status == record.StatusOK || !aimed {
			return err
		}
		r.end()
	}
	return errors.New("its control stopped working during the probes, so their refusals prove nothing")
}
