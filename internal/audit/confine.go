package audit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/confine"
	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/record"
)

// privateTemp stands for the folder that rootaudit confine makes.
const privateTemp = "/var/tmp/rootaudit-private"

// confine audits again, granting only what start-up and the controls needed.
func (s *subject) confine(ctx context.Context) error {
	if _, err := confine.ABI(); err != nil && s.Confine == "landlock" {
		return fmt.Errorf("%w; --confine mount needs none", err)
	}
	r, l := s.recorded, s.layout
	grant := func(readOnly, allow []string) confine.Grant {
		return confine.NewGrant(s.command.Path, s.command.Args[1:], r.Cwd, variable(s.command.Env, "PATH"),
			append([]string{l.Home}, l.RealHomes...), r.Roots, readOnly, allow)
	}
	usual := grant(r.ReadOnly, r.Allow)
	granted := func(file string) bool {
		return record.WithinAny(file, s.realPaths(slices.Concat(usual.ReadOnly, usual.ReadWrite))) || record.Within(file, policy.CacheDir)
	}
	readOnly, allow := s.auditor.options.Needs(r)
	readOnly, allow = slices.DeleteFunc(readOnly, granted), slices.DeleteFunc(allow, granted)
	c := &record.Confinement{Mode: s.Confine, ReadOnly: slices.Concat(r.ReadOnly, readOnly), Allow: slices.Concat(r.Allow, allow)}

	p := s.newPass(c)
	p.folders = append(allow, privateTemp) //nolint:gocritic // allow is not used again
	p.command.Confine, p.command.Env = s.Confine, override(s.command.Env, "TMPDIR="+privateTemp)
	p.command.Grant = grant(c.ReadOnly, append(slices.Clone(c.Allow), privateTemp))
	if s.cache != nil {
		p.command.Grant.ReadWrite = append(p.command.Grant.ReadWrite, policy.CacheDir)
		s.warn("a launcher needs its cache and the network, so no confined launch line is proven; install the server and audit that")
	}
	s.announce("auditing again, confined with %s", s.Confine)
	if err := p.tryConfinement(ctx); err != nil {
		return fmt.Errorf("confine with %s: %w", s.Confine, err)
	}
	err := p.conduct(ctx)
	if failed, ok := errors.AsType[*startError](err); ok { // that is a result
		p.gap("under confinement " + strings.TrimSuffix(fmt.Sprintf("the server did not start: %v\n%s", failed.cause, failed.stderr), "\n"))
		return nil
	}
	return err
}
