package e2e

import (
	"math"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

func TestNoSocketToTheHypervisorCanBeMade(t *testing.T) {
	privileged(t)
	need(t, "gcc")
	program := tree(t) + "/sockets"
	if got := resultOf(t, commandIn(t, ".", "gcc", "-o", program, "testdata/sockets/sockets.c")); got.status != 0 {
		t.Fatalf("%s", got)
	}
	got := inSandbox(t, nil, program+" >&2")
	wantText(t, got, "unix-socket:made", "vsock-socket:refused", "unix-ring:made")
	if runtime.GOARCH == "amd64" {
		wantText(t, got, "unix-i386:made", "vsock-i386:refused", "vsock-socketcall:refused")
	}
	// Only a kernel that knows the request looks at its missing argument.
	const noRing, registerFilter = math.MaxUint32, 37
	if _, _, errno := unix.Syscall6(unix.SYS_IO_URING_REGISTER, noRing, registerFilter, 0, 1, 0, 0); errno != unix.EFAULT {
		t.Skipf("the rest passed, but this kernel has no filters for io_uring: %v", errno)
	}
	wantText(t, got, "vsock-ring:refused")
}
