package tracer

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/rootaudit/rootaudit/record"
)

// The log must fold as a plain map would, across its chunks and as its index grows.
func TestLogFoldsLikeAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bulk := func(a *record.Access) bool { return a.Op == record.OpList }
		log, want, step := newAccessLog(bulk), map[record.Access]int{}, 0
		key := func(a record.Access) record.Access {
			if a.Count = 0; bulk(&a) {
				a.Step, a.Process = 0, 0
			}
			return a
		}
		handedOut := 0
		for range rapid.IntRange(1, 8).Draw(t, "runs") {
			a := record.Access{
				Op:      rapid.SampledFrom([]record.Op{record.OpOpen, record.OpList}).Draw(t, "op"),
				Errno:   rapid.SampledFrom([]string{"", "ENOENT"}).Draw(t, "errno"), // which is not hashed
				Process: rapid.IntRange(1, 2).Draw(t, "process"),
				Step:    step,
			}
			for i := range rapid.IntRange(0, 3*chunkLength).Draw(t, "paths") {
				a.Path = fmt.Sprint("/", i)
				log.add(&a)
				want[key(a)]++
			}
			if rapid.Bool().Draw(t, "turns") {
				step++
				handedOut += len(log.turn(step))
			}
		}
		all := log.since(0)
		if handedOut += len(log.turn(0)); len(all) != len(want) || handedOut != len(want) {
			t.Fatalf("it holds %d accesses and handed out %d, want %d", len(all), handedOut, len(want))
		}
		for _, a := range all {
			if a.Count != want[key(a)] {
				t.Fatalf("%+v should count %d", a, want[key(a)])
			}
		}
	})
}
