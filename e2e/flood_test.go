package e2e

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// flood is what the test binary does as "flood": for ten seconds, it opens a path
// as fast as it can. It takes the cheapest open and closes in batches, since two
// cores could not reach the target's rate otherwise.
func flood() {
	const batch = 200
	time.Sleep(time.Millisecond) // the runtime opens its poller now, while the threads still share their files
	var (
		running sync.WaitGroup
		opens   atomic.Uint64
		start   = time.Now()
	)
	for thread := range runtime.NumCPU() {
		running.Go(func() {
			runtime.LockOSThread()
			// With files, credentials and a folder of its own, a thread shares no lock or counter.
			dir := fmt.Sprint("/dev/shm/", thread)
			if err := errors.Join(
				unix.Unshare(unix.CLONE_FILES|unix.CLONE_FS), unix.Prctl(unix.PR_SET_KEEPCAPS, 0, 0, 0, 0), unix.Mkdir(dir, 0o700), unix.Chdir(dir),
			); err != nil {
				panic(err)
			}
			name := []byte(".\x00")
			for cwd := unix.AT_FDCWD; time.Since(start) < 10*time.Second; opens.Add(batch) {
				var fd uintptr
				for range batch {
					fd, _, _ = unix.RawSyscall(unix.SYS_OPENAT, uintptr(cwd), uintptr(unsafe.Pointer(&name[0])), unix.O_PATH)
				}
				if err := unix.CloseRange(uint(fd-batch+1), uint(fd), 0); err != nil {
					panic(err)
				}
			}
		})
	}
	running.Wait()
	fmt.Fprintln(os.Stderr, opens.Load(), time.Since(start).Seconds())
}

// The rate is that of the machine. What counts is that a run above the target loses nothing.
func BenchmarkFlood(b *testing.B) {
	asRoot(b)
	self, err := os.Executable()
	must(b, err)
	for b.Loop() {
		cmd := commandIn(b, tree(b), binary, "trace", "--format", "json", "--root", ".", "--", self, "flood")
		a := parsed(b, resultOf(b, cmd))
		var opens, seconds float64
		if _, err := fmt.Sscan(a.output.stderr, &opens, &seconds); err != nil || float64(a.Trace.Events+a.Trace.Lost) < opens {
			b.Fatalf("%s", a.output)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(opens/seconds, "opens/s")
		b.ReportMetric(500_000, "target")
		b.ReportMetric(float64(a.Trace.Lost), "lost")
		b.ReportMetric(peakMB(cmd), "MB")
	}
}
