package tracer

import (
	"testing"
	"unicode/utf8"

	"github.com/cilium/ebpf/btf"

	"github.com/rootaudit/rootaudit/bpf"
)

func TestTypesMirrorTheProbes(t *testing.T) {
	spec, err := bpf.Spec()
	if err != nil {
		t.Fatal(err)
	}
	var event *btf.Struct
	if err := spec.Types.TypeByName("event", &event); err != nil || int(event.Size) != headerSize {
		t.Errorf("struct event is %v (%v), and header has %d bytes", event, err, headerSize)
	}
	for name, want := range map[string][]uint64{
		"kind":  {kindCall, kindFork, kindExec, kindSubmit, kindComplete},
		"part":  {partText1, partBase1, partText2, partBase2, partFile, parts},
		"flag":  {flagTruncated, flagUnreadable, flagNoFile, flagCreated, flagDirectory, flagScript, flagSilent},
		"trait": {traitTraced, traitOpens, traitHow, traitMovesData, traitFollowed, traitNeedsText, traitFailureOnly, traitSocket},
	} {
		var enum *btf.Enum
		if err := spec.Types.TypeByName(name, &enum); err != nil || len(enum.Values) != len(want) {
			t.Fatalf("enum %s is %v (%v)", name, enum, err)
		}
		for i, value := range enum.Values {
			if value.Value != want[i] {
				t.Errorf("%s is %d in C and %d in Go", value.Name, value.Value, want[i])
			}
		}
	}
}

func TestEveryNumberedCallIsDescribed(t *testing.T) {
	for abi, numbers := range callNumbers {
		table, taken := callTable(abi == 1), map[uint32]string{}
		for name, number := range numbers {
			if _, ok := table[name]; !ok || taken[number] != "" {
				t.Errorf("%s (%d) is not described, or has the number of %q", name, number, taken[number])
			}
			taken[number] = name
		}
	}
}

func FuzzEvent(f *testing.F) {
	h := header{Length: [parts]uint16{4, 5}}
	f.Add(append(h.bytes(), "fileb\x00a\x00\x00"...))
	h.Skip[0] = 200
	f.Add(append(h.bytes(), "\xff/..\x00\x00\x00\x00\x00"...))
	f.Fuzz(func(t *testing.T, raw []byte) {
		var e event
		if !e.parse(raw) {
			return
		}
		for _, part := range []int{partBase1, partBase2, partFile} {
			if path := printable(e.path(part)); !utf8.ValidString(path) || (path != "" && path[0] != '/') {
				t.Errorf("got the path %q", path)
			}
		}
		e.operand(0, true)
	})
}
