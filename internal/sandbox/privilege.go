package sandbox

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// onOwnThread runs f on a thread that ends with it, so f may change the thread.
func onOwnThread(f func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() { // this one stands for the whole process
			defer runtime.UnlockOSThread()
			done <- onOwnThread(f)
			return
		}
		done <- f()
	}()
	return <-done
}

// dropPrivilege leaves no capability to any program that this thread starts.
func dropPrivilege() error {
	const noRootLocked = 0b11
	for capability := uintptr(0); ; capability++ {
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); errors.Is(err, unix.EINVAL) {
			break
		} else if err != nil {
			return fmt.Errorf("drop capabilities: %w", err)
		}
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	sets[0].Inheritable, sets[1].Inheritable = 0, 0 // which empties the ambient set too
	return errors.Join(
		unix.Capset(&header, &sets[0]),
		unix.Prctl(unix.PR_SET_SECUREBITS, noRootLocked, 0, 0, 0),
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		// A core dump would be handed to the host's crash reporter; 1 turns that off.
		ignore(unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{Cur: 1, Max: 1}), unix.EPERM),
		filterCalls(),
	)
}

func ignore(err, harmless error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}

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
