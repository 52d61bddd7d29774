package record

import (
	"errors"
	"slices"
	"time"
	"unicode/utf8"
)

// A tool may look up thousands of paths in each call. A line for each would be mostly the same
// text, so a recording holds a run of them as a table.

const (
	// firstWithTables is the earliest format that has them.
	firstWithTables = 3
	// fewestInTable is how many lookups must come in a row to be worth a table.
	fewestInTable = 16
	mostInTable   = 2000
	// mostShared bounds how much memory a short row can claim.
	mostShared = 255
)

// lookupTable holds lookups that came one after another. Each column has a value for each.
type lookupTable struct {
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

// leadingLookups returns how many accesses at the start would fit in one table.
func leadingLookups(accesses []Access) int {
	accesses = accesses[:min(len(accesses), mostInTable)]
	if i := slices.IndexFunc(accesses, func(a Access) bool { return a.Op != OpLookup || (a.Last != 0 && a.Last <= a.Time) }); i >= 0 {
		return i
	}
	return len(accesses)
}

func tableOf(lookups []Access) *lookupTable {
	t := new(lookupTable)
	kinds := map[Access]int{}
	var before Access
	for _, a := range lookups {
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
	for n > 0 && n < len(b) && !utf8.RuneStart(b[n]) {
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

var errBadTable = errors.New("the columns of its table of lookups do not fit together")

// appendTo adds the table's lookups to accesses.
func (t *lookupTable) appendTo(accesses []Access) ([]Access, error) {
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
