package sandbox

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/unix"
)

// unshared lists, for each ABI, the calls that reach what no namespace divides:
// the user's keyrings, and the hypervisor through socket.
var unshared = []struct {
	arch, socket uint32
	keyring      [3]uint32
}{
	{unix.AUDIT_ARCH_X86_64, 41, [3]uint32{248, 249, 250}},
	{unix.AUDIT_ARCH_I386, 359, [3]uint32{286, 287, 288}},
	{unix.AUDIT_ARCH_AARCH64, 198, [3]uint32{217, 218, 219}},
	{unix.AUDIT_ARCH_ARM, 281, [3]uint32{309, 310, 311}},
}

func filterCalls() error {
	const (
		number, arch, firstArgument = 0, 4, 16 // in struct seccomp_data
		x32                         = 0x40000000
		load                        = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		equal                       = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
	)
	deny := unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)}
	var filter []unix.SockFilter
	for _, abi := range unshared {
		filter = append(filter, []unix.SockFilter{
			{Code: load, K: arch},
			{Code: equal, K: abi.arch, Jf: 10},
			{Code: load, K: number},
			{Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: x32, Jt: 7},
			{Code: equal, K: abi.keyring[0], Jt: 6},
			{Code: equal, K: abi.keyring[1], Jt: 5},
			{Code: equal, K: abi.keyring[2], Jt: 4},
			{Code: equal, K: abi.socket, Jf: 2},
			{Code: load, K: firstArgument},
			{Code: equal, K: unix.AF_VSOCK, Jt: 1},
			{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
			deny,
		}...)
	}
	filter = append(filter, deny)
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return fmt.Errorf("filter system calls: %w", errno)
	}
	return nil
}
