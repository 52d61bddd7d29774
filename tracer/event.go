package tracer

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// The types and constants in this file mirror bpf/event.h.

const (
	kindCall = iota
	kindFork
	kindExec
	kindSubmit
	kindComplete
)

const (
	partText1 = iota
	partBase1
	partText2
	partBase2
	partFile
	parts
)

const (
	flagTruncated = 1 << iota
	flagUnreadable
	flagNoFile
	flagCreated
	flagDirectory
	flagScript
	flagSilent
)

const (
	traitTraced = 1 << iota
	traitOpens
	traitHow
	traitMovesData
	traitFollowed
	traitNeedsText
	traitFailureOnly
	traitSocket
)

const (
	callsPerABI = 512
	hintWords   = 1024
	textMax     = 4096
)

type header struct {
	Time    uint64
	Result  int64
	Request uint64
	Inode   [2]uint64
	Flags   uint64
	Resolve uint64
	Scope   uint32
	Tgid    uint32
	Call    uint16
	Length  [parts]uint16
	Kind    uint8
	Seen    uint8
	Skip    [2]uint8
}

const headerSize = int(unsafe.Sizeof(header{}))

// shape says which arguments of a call hold what. They count from 1.
type shape struct {
	Traits      uint8
	Fd          [2]uint8
	Text        [2]uint8
	Flags       uint8
	Stat        uint8
	InodeOffset uint8
}

type followedKey struct{ Scope, Inode uint64 }

// event is one record of the ring. Its slices are valid until the next is read.
type event struct {
	header
	data []byte
	part [parts][]byte
}

func (h *header) bytes() []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(h)), headerSize)
}

func (e *event) parse(raw []byte) bool {
	if len(raw) < headerSize {
		return false
	}
	copy(e.bytes(), raw)
	e.data = raw[headerSize:]
	rest := e.data
	for i, n := range e.Length {
		if int(n) > len(rest) {
			return false
		}
		e.part[i], rest = rest[:n], rest[n:]
	}
	return true
}

// path returns a resolved path, or "" if the part is absent or names something
// that has no path.
func (e *event) path(part int) string {
	names := e.part[part]
	if len(names) == 0 {
		return ""
	}
	if len(names) == 1 || names[len(names)-2] == 0 {
		names = names[:len(names)-1] // the root's own NUL
	}
	if len(names) == 0 {
		return "/"
	}
	path, end := make([]byte, len(names)), len(names)
	for len(names) > 0 {
		name, rest, _ := bytes.Cut(names, []byte{0})
		names, end = rest, max(0, end-len(name)-1)
		path[end] = '/'
		copy(path[end+1:], name)
	}
	return unsafe.String(&path[0], len(path))
}

// printable spells the bytes that are not UTF-8 as \xNN, which JSON can keep.
func printable(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	var b strings.Builder
	for len(s) > 0 {
		r, n := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && n == 1 {
			b.WriteString(`\x` + strconv.FormatUint(uint64(s[0]), 16))
		} else {
			b.WriteString(s[:n])
		}
		s = s[n:]
	}
	return b.String()
}
