package tracer_test

import (
	"os"
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/rootaudit/rootaudit/record"
)

func newSocket() int { return must(unix.Socket(unix.AF_UNIX, unix.SOCK_DGRAM, 0)) }

// listen makes a socket that takes messages at this name, and returns its address.
func listen(name string) *unix.SockaddrUnix {
	address := &unix.SockaddrUnix{Name: name}
	check(unix.Bind(newSocket(), address))
	return address
}

// wantContacts wants each call that contacts a socket to have written to the one
// whose path is the prefix and the call's name.
func (tr *trace) wantContacts(t *testing.T, prefix string) {
	t.Helper()
	for _, call := range []string{"connect", "sendto", "sendmsg", "sendmmsg"} {
		if a := tr.want(t, record.OpOpen, prefix+call, ""); a.Call != call || a.Mode != record.ModeWrite {
			t.Errorf("got %+v", a)
		}
	}
}

// sendBatch sends one empty message with sendmmsg, to the first length bytes of name.
func sendBatch(fd int, name string, length uint32) {
	address := []byte("\x01\x00" + name) // AF_UNIX, and the path
	batch := struct {
		unix.Msghdr
		_ uint32
	}{Msghdr: unix.Msghdr{Name: &address[0], Namelen: 2 + length}}
	if _, _, errno := unix.Syscall6(unix.SYS_SENDMMSG, uintptr(fd), uintptr(unsafe.Pointer(&batch)), 1, 0, 0, 0); errno != 0 {
		panic(errno)
	}
}

var sockets = act("sockets", func() {
	fd := newSocket()
	listen("dir/connect")
	check(os.Symlink("dir/connect", "last"))
	check(unix.Connect(fd, &unix.SockaddrUnix{Name: "last"}))
	check(unix.Sendto(fd, []byte("x"), 0, listen("dir/sendto")))
	check(unix.Sendmsg(fd, []byte("x"), nil, listen("dir/sendmsg"), 0))
	listen("dir/sendmmsg")
	sendBatch(fd, "dir/sendmmsg-past-its-size\x00", uint32(len("dir/sendmmsg")))
	_ = unix.Connect(newSocket(), &unix.SockaddrUnix{Name: "dir/absent"})

	// None of these names a file.
	check(unix.Sendmsg(fd, []byte("x"), nil, nil, 0))
	check(unix.Send(fd, []byte("x"), 0))
	check(unix.Connect(fd, listen("@abstract")))
})

func TestUnixSockets(t *testing.T) {
	tr := play(t, sockets)
	tr.want(t, record.OpCreate, "/out/connect", "")
	tr.wantContacts(t, "/out/")
	if a := tr.want(t, record.OpLookup, "/out/absent", "ENOENT"); a.Changes() {
		t.Errorf("a connection that failed counts as a write: %+v", a)
	}
	calls := 0
	for _, a := range tr.Accesses {
		if slices.Contains([]string{"bind", "connect", "sendto", "sendmsg", "sendmmsg"}, a.Call) {
			calls += a.Count
		}
	}
	if calls != 9 {
		t.Errorf("9 calls name a path, and the trace has %d:\n%s", calls, tr)
	}
}
