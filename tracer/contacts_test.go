package tracer_test

import (
	"encoding/binary"
	"net/netip"
	"os"
	"os/exec"
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/rootaudit/rootaudit/record"
)

// These acts run in an empty network of their own, which nothing can leave.

var (
	loopback = [4]byte{127, 0, 0, 1}
	noRoute  = [4]byte{192, 0, 2, 1} // an address for documentation
)

func inetSocket(kind int) int { return must(unix.Socket(unix.AF_INET, kind, 0)) }

// rawAddress returns a struct sockaddr_in.
func rawAddress(ip [4]byte, port uint16) []byte {
	head := binary.BigEndian.AppendUint16(le.AppendUint16(nil, unix.AF_INET), port)
	return slices.Concat(head, ip[:], make([]byte, 8))
}

func messageTo(address []byte) unix.Msghdr {
	return unix.Msghdr{Name: &address[0], Namelen: uint32(len(address))}
}

// wantOnly compares the addresses and errors, in order.
func (tr *trace) wantOnly(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, c := range tr.Contacts {
		got = append(got, c.Address+" "+c.Errno)
		if c.Process == 0 || c.Time == 0 {
			t.Errorf("got %+v", c)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

var connecting = act("connections", func() {
	own, listener := &unix.SockaddrInet4{Addr: loopback, Port: 4000}, inetSocket(unix.SOCK_STREAM)
	check(unix.Bind(listener, own))
	check(unix.Listen(listener, 8))
	for range 3 {
		check(unix.Connect(inetSocket(unix.SOCK_STREAM), own))
	}
	_ = unix.Connect(inetSocket(unix.SOCK_STREAM), &unix.SockaddrInet4{Addr: loopback, Port: 4001})
	_ = unix.Connect(inetSocket(unix.SOCK_STREAM), &unix.SockaddrInet4{Addr: noRoute, Port: 443})

	udp := inetSocket(unix.SOCK_DGRAM)
	_ = unix.Sendto(udp, []byte("x"), 0, &unix.SockaddrInet4{Addr: noRoute, Port: 1})
	_ = unix.Sendmsg(udp, []byte("x"), nil, &unix.SockaddrInet4{Addr: noRoute, Port: 2}, 0)
	batch := []struct {
		unix.Msghdr
		_ uint32
	}{{Msghdr: messageTo(rawAddress(loopback, 4002))}, {Msghdr: messageTo(rawAddress(loopback, 4003))}}
	_, _, _ = unix.Syscall6(unix.SYS_SENDMMSG, uintptr(udp), uintptr(unsafe.Pointer(&batch[0])), 2, 0, 0, 0)

	check(unix.Connect(newSocket(), listen("@abstract")))
	check(unix.Connect(newSocket(), listen("dir/socket")))
})

func TestConnections(t *testing.T) {
	play(t, connecting).wantOnly(t,
		"127.0.0.1:4000 ", "127.0.0.1:4001 ECONNREFUSED", "192.0.2.1:443 ENETUNREACH",
		"192.0.2.1:1 ENETUNREACH", "192.0.2.1:2 ENETUNREACH", "127.0.0.1:4003 ", "127.0.0.1:4002 ",
		"@abstract ", work+"/out/socket ")
}

var connectingOverIPv6 = act("IPv6", func() {
	for _, ip := range []string{"::1", "::ffff:127.0.0.1"} {
		// The call is traced even where the kernel has no IPv6 to make a socket for.
		_ = unix.Connect(newSocket(), &unix.SockaddrInet6{Addr: netip.MustParseAddr(ip).As16(), Port: 4000})
	}
})

func TestIPv6Addresses(t *testing.T) {
	play(t, connectingOverIPv6).wantOnly(t, "[::1]:4000 EINVAL", "127.0.0.1:4000 EINVAL")
}

var connectingByRing = act("ring connections", func() {
	const opSendmsg, opConnect, opSend = 9, 16, 26
	do := newRing()
	connect := func(fd int, address []byte) {
		do(submission{opcode: opConnect, fd: int32(fd), first: unsafe.Pointer(&address[0]), second: uintptr(len(address))})
	}
	connect(inetSocket(unix.SOCK_STREAM), rawAddress(noRoute, 443))
	listen("dir/socket")
	local := newSocket()
	connect(local, []byte("\x01\x00dir/socket"))

	udp := int32(inetSocket(unix.SOCK_DGRAM))
	do(submission{opcode: opSendmsg, fd: udp, first: unsafe.Pointer(new(messageTo(rawAddress(noRoute, 1))))})
	address := rawAddress(noRoute, 2)
	do(submission{opcode: opSend, fd: udp, first: text("x"), length: 1, second: pinned(unsafe.Pointer(&address[0])), slot: uint32(len(address))})

	// Neither of these has an address.
	do(submission{opcode: opSend, fd: int32(local), first: text("x"), length: 1})
	do(submission{opcode: opSendmsg, fd: int32(local), first: unsafe.Pointer(new(unix.Msghdr))})
})

func TestConnectionsThroughIOUring(t *testing.T) {
	tr := play(t, connectingByRing)
	tr.wantOnly(t, "192.0.2.1:443 ENETUNREACH", work+"/out/socket ", "192.0.2.1:1 ENETUNREACH", "192.0.2.1:2 ENETUNREACH")
	if a := tr.want(t, record.OpOpen, "/out/socket", ""); a.Call != "io_uring connect" {
		t.Errorf("got %+v", a)
	}
}

var runningScript = act("named script", func() {
	check(os.WriteFile("job", []byte("#!/bin/sh\n"), 0o755))
	check(exec.Command("./job").Run())
})

func TestScriptKeepsItsName(t *testing.T) {
	if processes := play(t, runningScript).Processes; len(processes) != 2 || processes[0].Script != "" || processes[1].Script != "job" {
		t.Errorf("got %+v", processes)
	}
}
