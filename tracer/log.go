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
const maxRecent = 1 << 14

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

// key returns a without what may differ between equal accesses.
func key(a record.Access, bulk bool) record.Access {
	a.Time, a.Last, a.Count = 0, 0, 0
	if bulk {
		a.Step, a.Process = 0, 0
	}
	return a
}

// add returns the index of the access, or -1 if the log is full.
func (l *accessLog) add(a record.Access) int32 {
	a.Step, a.Count = l.step, 1
	a.Asked, a.Path = printable(a.Asked), printable(a.Path)
	if a.Asked == a.Path {
		a.Asked = ""
	}
	index, bulk := l.inStep, l.bulk != nil && l.bulk(&a)
	if bulk {
		index = l.inBulk
	}
	k := key(a, bulk)
	hash := maphash.Comparable(l.seed, k)
	if i, ok := index[hash]; ok && key(l.accesses[i], bulk) == k {
		l.repeat(i, a.Time)
		return i
	}
	if len(l.accesses) >= maxAccesses {
		return -1
	}
	i := int32(len(l.accesses))
	index[hash] = i
	l.accesses = append(l.accesses, a)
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
