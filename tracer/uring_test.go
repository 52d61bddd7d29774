package tracer_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/rootaudit/rootaudit/record"
	"github.com/rootaudit/rootaudit/tracer"
)

// submission is struct io_uring_sqe.
type submission struct {
	opcode, flags uint8
	_             uint16
	fd            int32
	second        uintptr // an address or a size
	first         unsafe.Pointer
	length, _     uint32
	_             uint64
	_             uint32
	slot          uint32 // for a send, the size of its address
	_             [2]uint64
}

const (
	opOpen, opStatx, opRead, opRename, opUnlink, opMkdir = 18, 21, 22, 35, 36, 37
	inWorker                                             = 16
)

// newRing returns a function that runs one request through a ring of one entry.
func newRing() func(submission) int32 {
	var params [30]uint32 // struct io_uring_params
	const sqTail, sqArray, cqHead, cqTail, cqes = 11, 16, 20, 21, 25
	ring, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, 1, uintptr(unsafe.Pointer(&params)), 0)
	if errno != 0 {
		panic(errno)
	}
	mapped := func(offset int64) []byte {
		return must(unix.Mmap(int(ring), offset, 4096, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED))
	}
	rings, entries := mapped(0), mapped(0x10000000)
	word := func(offset uint32) *uint32 { return (*uint32)(unsafe.Pointer(&rings[offset])) }
	const registerFiles = 2
	if _, _, errno := unix.Syscall6(unix.SYS_IO_URING_REGISTER, ring, registerFiles, uintptr(unsafe.Pointer(new(int32(-1)))), 1, 0, 0); errno != 0 {
		panic(errno)
	}
	return func(s submission) int32 {
		copy(entries, unsafe.Slice((*byte)(unsafe.Pointer(&s)), unsafe.Sizeof(s)))
		*word(params[sqArray]) = 0
		atomic.AddUint32(word(params[sqTail]), 1)
		head := *word(params[cqHead])
		for atomic.LoadUint32(word(params[cqTail])) == head {
			_, _, _ = unix.Syscall6(unix.SYS_IO_URING_ENTER, ring, 1, 1, 1, 0, 0) // a signal may cut it short
		}
		result := int32(*word(params[cqes] + head%2*16 + 8))
		atomic.AddUint32(word(params[cqHead]), 1)
		runtime.KeepAlive(s)
		return result
	}
}

var pins []unsafe.Pointer

// pinned keeps memory on the heap and alive, so that its address can be a number.
func pinned(p unsafe.Pointer) uintptr {
	pins = append(pins, p)
	return uintptr(p)
}

func text(s string) unsafe.Pointer { return unsafe.Pointer(must(unix.BytePtrFromString(s))) }

var (
	ringAlone = act("ring alone", func() { newRing() })
	usingRing = act("ring", func() {
		do, cwd := newRing(), int32(unix.AT_FDCWD)
		fd := do(submission{opcode: opOpen, fd: cwd, first: text("file"), flags: inWorker})
		do(submission{opcode: opRead, fd: fd, first: text("12345678"), length: 8})
		do(submission{opcode: opStatx, fd: cwd, first: text("file"), second: pinned(unsafe.Pointer(new(unix.Statx_t)))})
		do(submission{opcode: opMkdir, fd: cwd, first: text("dir/made"), length: 0o755})
		do(submission{opcode: opOpen, fd: cwd, first: text("dir/made"), slot: 1})
		do(submission{opcode: opOpen, fd: cwd, first: text("dir/absent")})
		do(submission{opcode: opRename, fd: cwd, first: text("dir/secret"), length: uint32(cwd), second: pinned(text("dir/renamed"))})
		do(submission{opcode: opUnlink, fd: cwd, first: text("dir/renamed")})
	})
)

func TestIOUring(t *testing.T) {
	s := newScene(open(t, tracer.Options{}))
	var info unix.Stat_t
	check(unix.Stat(fmt.Sprintf("/proc/%d/root%s/out/secret", s.Init(), work), &info))
	check(s.watch.Follow(info.Ino))
	s.start(usingRing)
	tr := s.finish(t)
	for _, want := range []record.Access{
		{Op: record.OpOpen, Path: "/out/secret"}, {Op: record.OpRead, Path: "/out/secret"}, {Op: record.OpLookup, Path: "/out/secret"},
		{Op: record.OpCreate, Path: "/out/made"}, {Op: record.OpOpen, Path: "/out/made"}, {Op: record.OpOpen, Path: "/out/absent", Errno: "ENOENT"},
		{Op: record.OpRemove, Path: "/out/secret"}, {Op: record.OpCreate, Path: "/out/renamed"}, {Op: record.OpRemove, Path: "/out/renamed"},
	} {
		if a := tr.want(t, want.Op, want.Path, want.Errno); !strings.HasPrefix(a.Call, "io_uring") || a.Process == 0 {
			t.Errorf("got %+v", a)
		}
	}
}

func TestRingAloneIsNoAccess(t *testing.T) {
	if tr := play(t, ringAlone); slices.ContainsFunc(tr.Accesses, func(a record.Access) bool { return strings.HasPrefix(a.Call, "io_uring") }) {
		t.Errorf("got %+v", tr.Accesses)
	}
}
