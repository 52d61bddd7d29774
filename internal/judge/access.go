package judge

import (
	"slices"

	"github.com/rootaudit/rootaudit/record"
)

// The values of Finding.Access.
const (
	accessLookup = "lookup"
	accessList   = "list"
	accessRead   = "read"
	accessWrite  = "write"
	accessRemove = "remove"
	accessRun    = "run"
)

var byGravity = []string{accessLookup, accessList, accessRead, accessWrite, accessRemove, accessRun}

func gravity(access string) int { return slices.Index(byGravity, access) }

func accessOf(a *record.Access) string {
	switch {
	case !a.Uses():
		return accessLookup
	case a.Op == record.OpExec:
		return accessRun
	case a.Op == record.OpRemove:
		return accessRemove
	case a.Changes():
		return accessWrite
	case a.Op == record.OpList || a.Op == record.OpWatch:
		return accessList
	default:
		return accessRead
	}
}

var verbs = map[string]struct{ present, past string }{
	accessLookup: {"looks", "looked up"},
	accessList:   {"lists", "listed"},
	accessRead:   {"reads", "read"},
	accessWrite:  {"writes", "written"},
	accessRemove: {"removes files", "removed"},
	accessRun:    {"runs files", "run"},
}
