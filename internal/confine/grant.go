// Package confine works out which files a command needs besides its roots, and
// has the kernel deny it all the others.
package confine

import (
	"path/filepath"
	"slices"

	"github.com/rootaudit/rootaudit/internal/launch"
	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/record"
)

// Grant is all that a confined process may use. Each path is absolute, names a
// file or a folder with everything under it, and may be a link, as /bin often is.
type Grant struct {
	ReadOnly, ReadWrite []string
}

// NewGrant returns the grant for a command. roots and allow may be written;
// readOnly and the runtime that the command needs may be read and run. No part
// of that runtime holds a root, a home or a credential. The roots need not exist.
func NewGrant(line launch.Line, homes, roots, readOnly, allow []string) Grant {
	// A root in a runtime folder would bring its neighbours with it.
	keepOut := withTargets(slices.Concat(roots, homes, policy.Secrets(homes)))

	var runtime []string
	for _, row := range policy.Granted() {
		matches, _ := filepath.Glob(row.Path) // the patterns are constants
		for _, path := range matches {
			runtime = append(runtime, launch.Around(path, keepOut)...)
		}
	}
	runtime = append(runtime, line.Code(keepOut)...)
	return Grant{
		ReadOnly:  distinct(slices.Concat(runtime, readOnly)),
		ReadWrite: distinct(slices.Concat(roots, allow, policy.Sinks)),
	}
}

// withTargets returns paths, and where those that are reached by a link lead.
func withTargets(paths []string) []string {
	all := slices.Clone(paths)
	for _, path := range paths {
		if target, err := filepath.EvalSymlinks(path); err == nil && target != path {
			all = append(all, target)
		}
	}
	return all
}

// distinct sorts paths and drops those that another one covers. A link in a
// granted folder is not covered by it if it leads elsewhere.
func distinct(paths []string) []string {
	outermost := policy.Outermost(paths)
	covered := withTargets(outermost)
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(paths))), func(path string) bool {
		if slices.Contains(outermost, path) {
			return false
		}
		target, err := filepath.EvalSymlinks(path)
		return err != nil || record.WithinAny(target, covered)
	})
}
