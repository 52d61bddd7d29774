package judge

import (
	"slices"
	"strconv"

	"github.com/rootaudit/rootaudit/internal/glob"
	"github.com/rootaudit/rootaudit/internal/result"
)

// reproduce returns a command that shows a finding again, word by word, or nil.
func (p *pass) reproduce(f *result.Finding) []string {
	rerun := p.server.Rerun
	if len(rerun) == 0 {
		return nil
	}
	flags := []string{"--seed", strconv.FormatUint(p.seed, 10)}
	switch {
	case p.server.Traced:
		flags = nil
	case f.Scenario != "":
		flags = append(flags, "--scenario", f.Scenario)
	case f.EntryPoint != "":
		flags = append(flags, "--no-scenarios", "--tool", glob.Escape(f.EntryPoint))
	}
	return slices.Concat([]string{"sudo", "rootaudit"}, rerun[:1], flags, rerun[1:])
}
