package tracer

import (
	"hash/maphash"
	"slices"
	"time"

	"github.com/rootaudit/rootaudit/record"
)

// maxAccesses bounds one watch's memory, at about 1.5 GB. Beyond it, accesses
// count as lost.
const maxAccesses = 4 << 20

// maxRecent bounds the cache of raw events.
const maxRecent = 1 << 12

// accessLog folds equal accesses into one.
type accessLog struct {
	accesses []record.Access
	bulk     func(*record.Access) bool
	step     int
	turned   int // how many accesses turn has handed out
	seed     maphash.Seed
	// Both find an access by a hash of its key: within the step, and for good.
	inStep, inBulk map[uint64]int32
	// recent finds the access of an event that was seen before, without
	// formatting it. That is what keeps up with a hot loop.
	recent map[uint64]int32
}

func newAccessLog(bulk func(*record.Access) bool) accessLog {
	return accessLog{
		bulk: bulk, seed: maphash.MakeSeed(),
		inStep: map[uint64]int32{}, inBulk: map[uint64]int32{}, recent: map[uint64]int32{},
	}
}

// same reports whether two accesses differ only in what folding gives up.
func same(a, b *record.Access, bulk bool) bool {
	k := *a
	k.Time, k.Last, k.Count = b.Time, b.Last, b.Count
	if bulk {
		k.Step, k.Process = b.Step, b.Process
	}
	return k == *b
}

func (l *accessLog) hash(a *record.Access, bulk bool) uint64 {
	hash := a.Inode<<8 | uint64(a.Mode)
	if !bulk {
		hash += uint64(a.Process) << 40
	}
	for _, text := range [...]string{a.Path, a.Asked, a.Call, string(a.Op), a.Errno} {
		if hash *= 31; text != "" {
			hash += maphash.String(l.seed, text)
		}
	}
	return hash
}

// add returns the index of the access, or -1 if the log is full.
func (l *accessLog) add(access record.Access) int32 {
	if len(l.accesses) >= maxAccesses {
		return -1
	}
	if len(l.accesses) == cap(l.accesses) { // append would grow a long list by a quarter at a time
		l.accesses = slices.Grow(l.accesses, max(1024, min(len(l.accesses), 1<<18)))
	}
	// It is put in its place at once, and taken back if it is known.
	i := int32(len(l.accesses))
	l.accesses = append(l.accesses, access)
	a := &l.accesses[i]
	a.Step, a.Count = l.step, 1
	a.Asked, a.Path = printable(a.Asked), printable(a.Path)
	if a.Asked == a.Path {
		a.Asked = ""
	}
	index, bulk := l.inStep, l.bulk != nil && l.bulk(a)
	if bulk {
		index = l.inBulk
	}
	hash := l.hash(a, bulk)
	if known, ok := index[hash]; ok && same(&l.accesses[known], a, bulk) {
		l.repeat(known, a.Time)
		l.accesses = l.accesses[:i]
		return known
	}
	index[hash] = i
	return i
}

func (l *accessLog) repeat(i int32, at time.Duration) {
	l.accesses[i].Count++
	l.accesses[i].Last = at
}

// fingerprint hashes what makes two events the same access.
func (l *accessLog) fingerprint(e *event, process int) uint64 {
	h := e.header
	h.Time, h.Request, h.Result, h.Tgid = 0, 0, min(h.Result, 0), uint32(process)
	return maphash.Bytes(l.seed, h.bytes())*31 + maphash.Bytes(l.seed, e.data)
}

func (l *accessLog) remember(fingerprint uint64, i int32) {
	if len(l.recent) >= maxRecent {
		clear(l.recent)
	}
	l.recent[fingerprint] = i
}

func (l *accessLog) turn(step int) []record.Access {
	fresh := slices.Clone(l.accesses[l.turned:])
	l.step, l.turned = step, len(l.accesses)
	l.inStep, l.recent = map[uint64]int32{}, map[uint64]int32{}
	return fresh
}
