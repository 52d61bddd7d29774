package tracer

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/rootaudit/rootaudit/internal/bpfgen"
)

// These are short names for what is generated from bpf/event.h, which explains them.

const (
	kindCall     = uint8(bpfgen.CKindKIND_CALL)
	kindFork     = uint8(bpfgen.CKindKIND_FORK)
	kindExec     = uint8(bpfgen.CKindKIND_EXEC)
	kindSubmit   = uint8(bpfgen.CKindKIND_SUBMIT)
	kindComplete = uint8(bpfgen.CKindKIND_COMPLETE)
)

const (
	partText1 = int(bpfgen.CPartPART_TEXT1)
	partBase1 = int(bpfgen.CPartPART_BASE1)
	partText2 = int(bpfgen.CPartPART_TEXT2)
	partBase2 = int(bpfgen.CPartPART_BASE2)
	partFile  = int(bpfgen.CPartPART_FILE)
	parts     = int(bpfgen.CPartPARTS)
)

const (
	flagTruncated  = uint8(bpfgen.CFlagFLAG_TRUNCATED)
	flagUnreadable = uint8(bpfgen.CFlagFLAG_UNREADABLE)
	flagNoFile     = uint8(bpfgen.CFlagFLAG_NO_FILE)
	flagCreated    = uint8(bpfgen.CFlagFLAG_CREATED)
	flagDirectory  = uint8(bpfgen.CFlagFLAG_DIRECTORY)
	flagScript     = uint8(bpfgen.CFlagFLAG_SCRIPT)
	flagSilent     = uint8(bpfgen.CFlagFLAG_SILENT)
)

const (
	traitTraced      = uint16(bpfgen.CTraitTRAIT_TRACED)
	traitOpens       = uint16(bpfgen.CTraitTRAIT_OPENS)
	traitHow         = uint16(bpfgen.CTraitTRAIT_HOW)
	traitMovesData   = uint16(bpfgen.CTraitTRAIT_MOVES_DATA)
	traitFollowed    = uint16(bpfgen.CTraitTRAIT_FOLLOWED)
	traitNeedsText   = uint16(bpfgen.CTraitTRAIT_NEEDS_TEXT)
	traitFailureOnly = uint16(bpfgen.CTraitTRAIT_FAILURE_ONLY)
	traitSocket      = uint16(bpfgen.CTraitTRAIT_SOCKET)
	traitMessage     = uint16(bpfgen.CTraitTRAIT_MESSAGE)
	traitBatch       = uint16(bpfgen.CTraitTRAIT_BATCH)
)

const (
	callsPerABI = int(bpfgen.CSizeCALLS_PER_ABI)
	hintWords   = int(bpfgen.CSizeHINT_WORDS)
	textMax     = int(bpfgen.CSizeTEXT_MAX)
)

type (
	header      = bpfgen.CEvent
	shape       = bpfgen.CCall
	followedKey = bpfgen.CFollowedKey
)

const headerSize = int(unsafe.Sizeof(header{}))

// event is one record of the ring. Its slices are valid until the next is read.
type event struct {
	header
	data []byte
	part [parts][]byte
}

func bytesOf(h *header) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(h)), headerSize)
}

func (e *event) parse(raw []byte) bool {
	if len(raw) < headerSize {
		return false
	}
	copy(bytesOf(&e.header), raw)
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
