package tracer

import (
	"testing"
	"unicode/utf8"
)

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
	f.Add(append(bytesOf(&h), "fileb\x00a\x00\x00"...))
	h.Skip[0] = 200
	f.Add(append(bytesOf(&h), "\xff/..\x00\x00\x00\x00\x00"...))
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
