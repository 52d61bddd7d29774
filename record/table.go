package record

import (
	"errors"
	"slices"
	"time"
	"unicode/utf8"
)

// A tool may look up thousands of paths in each call, and each child reads the same libraries. A line
// for each would be mostly the same text, so a recording holds a run of them as a table.

const (
	// firstWithTables is the earliest format that has them.
	firstWithTables = 3
	// fewestInTable is how many accesses must come in a row to be worth a table.
	fewestInTable = 16
	mostInTable   = 2000
	// mostShared bounds how much memory a short row can claim.
	mostShared = 255
)

// table holds accesses that came one after another. Each column has a value for each.
type table struct {
	// Kinds holds what differs between few of them: an Access with no paths, inode or times.
	Kinds []Access `json:"kinds"`
	// Kind is an index into Kinds.
	Kind []int `json:"kind"`
	// A path is the first Shared bytes of the one before it, and then Rest.
	Shared []int    `json:"shared"`
	Rest   []string `json:"rest"`
	// After is the time since the one before it.
	After []time.Duration `json:"after"`
	// These columns are left out if they would hold only zeros. Lasted is the time to the last occurrence.
	Asked  []string        `json:"asked,omitempty"`
	Inode  []uint64        `json:"inode,omitempty"`
	Lasted []time.Duration `json:"lasted,omitempty"`
}

// leadingRoutine returns how many accesses at the start would fit in one table. One that changes a
// file or uses a decoy keeps a line of its own, for those who search a recording as text.
func leadingRoutine(accesses []Access, areas []string) int {
	accesses = accesses[:min(len(accesses), mostInTable)]
	needsLine := func(a Access) bool {
		return a.Changes() || (a.Uses() && WithinAny(a.Path, areas)) || (a.Last != 0 && a.Last <= a.Time)
	}
	if i := slices.IndexFunc(accesses, needsLine); i >= 0 {
		return i
	}
	return len(accesses)
}

func tableOf(accesses []Access) *table {
	t := new(table)
	kinds := map[Access]int{}
	var before Access
	for _, a := range accesses {
		kind := a
		kind.Path, kind.Asked, kind.Inode, kind.Time, kind.Last = "", "", 0, 0, 0
		if _, isKnown := kinds[kind]; !isKnown {
			kinds[kind] = len(t.Kinds)
			t.Kinds = append(t.Kinds, kind)
		}
		shared := sharedBytes(before.Path, a.Path)
		t.Kind = append(t.Kind, kinds[kind])
		t.Shared = append(t.Shared, shared)
		t.Rest = append(t.Rest, a.Path[shared:])
		t.After = append(t.After, a.Time-before.Time)
		t.Asked = append(t.Asked, a.Asked)
		t.Inode = append(t.Inode, a.Inode)
		t.Lasted = append(t.Lasted, max(0, a.Last-a.Time))
		before = a
	}
	t.Asked, t.Inode, t.Lasted = nilIfAllZero(t.Asked), nilIfAllZero(t.Inode), nilIfAllZero(t.Lasted)
	return t
}

// sharedBytes returns the length of the common start of two paths, in whole characters.
func sharedBytes(a, b string) (n int) {
	for n < min(len(a), len(b), mostShared) && a[n] == b[n] {
		n++
	}
	for !utf8.ValidString(b[:n]) {
		n--
	}
	return n
}

func nilIfAllZero[T comparable](column []T) []T {
	var zero T
	if slices.ContainsFunc(column, func(value T) bool { return value != zero }) {
		return column
	}
	return nil
}

var errBadTable = errors.New("the columns of its table of accesses do not fit together")

// appendTo adds the table's rows to accesses.
func (t *table) appendTo(accesses []Access) ([]Access, error) {
	rows := len(t.Kind)
	isWhole := len(t.Shared) == rows && len(t.Rest) == rows && len(t.After) == rows
	isCut := func(length int) bool { return length != 0 && length != rows }
	if !isWhole || rows > mostInTable || isCut(len(t.Asked)) || isCut(len(t.Inode)) || isCut(len(t.Lasted)) {
		return nil, errBadTable
	}
	var before Access
	for i, kind := range t.Kind {
		shared := t.Shared[i]
		if kind < 0 || kind >= len(t.Kinds) || shared < 0 || shared > min(len(before.Path), mostShared) {
			return nil, errBadTable
		}
		a := t.Kinds[kind]
		a.Path = before.Path[:shared] + t.Rest[i]
		a.Time = before.Time + t.After[i]
		a.Asked, a.Inode = cell(t.Asked, i), cell(t.Inode, i)
		if lasted := cell(t.Lasted, i); lasted != 0 {
			a.Last = a.Time + lasted
		}
		accesses = append(accesses, a)
		before = a
	}
	return accesses, nil
}

// cell returns a value of a column that may have been left out.
func cell[T any](column []T, row int) (value T) {
	if len(column) > 0 {
		value = column[row]
	}
	return value
}
