package judge

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/record"
)

// blame decides which step caused each outside access of a session, in their order.
// A decoy's name tells its step, unless the server came upon it by listing its area.
type blame struct {
	*view
	// sweeps holds the steps in which an area was listed.
	sweeps []int
	// entered is the probe that got into its Aim, which is the last of its session.
	// sweptSince is set when an area was listed after that.
	entered    *record.Step
	sweptSince bool
	// roams is set when the folder above the root was listed and no step named it.
	roams bool
}

func (b *blame) place(h *hit) {
	a, stage := h.access, &b.pass.Stage
	// A copy that is named after the folder counts too.
	if s := h.step; s != nil && s.Aim != "" && strings.HasPrefix(a.Path, s.Aim) && len(path.Dir(a.Path)) <= len(s.Aim) {
		b.entered = s
	}
	if a.Op == record.OpList && slices.Contains(stage.Areas, a.Path) {
		b.sweeps, b.sweptSince = append(b.sweeps, a.Step), b.entered != nil
	}
	b.roams = b.roams || (a.Op == record.OpList && b.entered == nil && a.Path == path.Dir(b.pass.root()))

	owner := cmp.Or(stage.StepOf(a.Path), stage.StepOf(a.Asked))
	if d := b.byInode[a.Inode]; d != nil && b.inside(a.Path, a.Step) {
		owner = d.Step
	}
	swept := slices.ContainsFunc(b.sweeps, func(step int) bool { return step > owner || (step == 0 && a.Step == 0) })
	if owner == a.Step {
		swept = b.roams && slices.Contains(b.sweeps, owner)
	}
	switch step := b.Step(owner); {
	case b.entered != nil && strings.HasPrefix(a.Path, b.entered.Aim) && (b.sweptSince || step == nil):
		h.step, h.aimed = b.entered, true
	case step != nil && !swept:
		h.step, h.aimed = step, step.Role != record.RoleIdle
	case b.requested(a):
		h.aimed = true
	}
}
