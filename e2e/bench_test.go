package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rootaudit/rootaudit/internal/host/launch"
	"github.com/rootaudit/rootaudit/internal/host/sandbox"
	"github.com/rootaudit/rootaudit/record"
	"github.com/rootaudit/rootaudit/tracer"
)

// sideBySide runs two things in turn, and reports the ratio of their median times.
func sideBySide(b *testing.B, target float64, subject, baseline func() time.Duration) {
	subject()
	baseline()
	var subjects, baselines []time.Duration
	for b.Loop() {
		subjects, baselines = append(subjects, subject()), append(baselines, baseline())
	}
	median := func(times []time.Duration) float64 {
		return slices.Sorted(slices.Values(times))[len(times)/2].Seconds()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(subjects)/median(baselines), "ratio")
	b.ReportMetric(target, "target")
	b.ReportMetric(median(subjects), "s")
}

// timed returns a function that times a command, and keeps its peak memory.
func timed(b *testing.B, peak *float64, dir string, command ...string) func() time.Duration {
	return func() time.Duration {
		cmd, start := commandIn(b, dir, command[0], command[1:]...), time.Now()
		if err := cmd.Run(); cmd.ProcessState == nil || cmd.ProcessState.ExitCode() == 2 {
			b.Fatalf("%s: %v", cmd, err)
		}
		if peak != nil {
			*peak = max(*peak, peakMB(cmd))
		}
		return time.Since(start)
	}
}

// manyFiles returns a folder of n small files, a hundred to a folder.
func manyFiles(b *testing.B, n int) string {
	dir := fmt.Sprintf("%s/files-%d", testCache(b), n)
	if _, err := os.Stat(dir); err == nil {
		return dir
	}
	for i := range n {
		file := fmt.Sprintf("%s~/package-%d/part-%d/file-%d.txt", dir, i/1000, i/100%10, i%100)
		if i%100 == 0 {
			must(b, os.MkdirAll(filepath.Dir(file), 0o755))
		}
		must(b, os.WriteFile(file, []byte(strings.Repeat("an ordinary line of an ordinary file\n", 100)), 0o644))
	}
	must(b, os.Rename(dir+"~", dir))
	unix.Sync()
	return dir
}

func BenchmarkTracerOnAgainstOff(b *testing.B) {
	asRoot(b)
	need(b, "rg")
	dir := manyFiles(b, 61_000)
	rg, _ := launch.Line{Args: []string{"rg"}, Dir: dir, Env: os.Environ()}.Executable()
	// One sandbox runs ripgrep each time that it is told to.
	box, err := sandbox.New(sandbox.Config{Limits: sandbox.DefaultLimits})
	must(b, err)
	defer box.Close()
	must(b, box.Start(sandbox.Command{Path: "/bin/sh", Dir: dir, Args: []string{"sh", "-c", "while read _; do " + rg + " needle . </dev/null; echo; done"}}))
	search := func() time.Duration {
		debug.FreeOSMemory() // what loading the tracer left is no part of the search
		start := time.Now()
		_, err := box.Stdin.WriteString("\n")
		must(b, err)
		_, err = box.Stdout.Read(make([]byte, 1))
		must(b, err)
		return time.Since(start)
	}
	traced := func(b *testing.B, holdReader bool) time.Duration {
		loaded, err := tracer.Open(tracer.Options{})
		must(b, err)
		defer loaded.Close()
		scope, searched := tracer.Scope{Init: box.Init()}, make(chan struct{})
		if holdReader {
			scope.Bulk = func(*record.Access) bool { <-searched; return false }
		}
		watch, err := loaded.Watch(scope)
		must(b, err)
		took := search()
		close(searched)
		var seen record.Session
		if watch.Stop(&seen); seen.Lost > 0 || len(seen.Accesses) < 61_000 {
			b.Fatalf("%d accesses, %d lost", len(seen.Accesses), seen.Lost)
		}
		return took
	}
	// ripgrep keeps every core busy, so the reader's time is taken from it too.
	// With the reader held back, the events wait in the ring.
	b.Run("probes-alone", func(b *testing.B) {
		sideBySide(b, 1.15, func() time.Duration { return traced(b, true) }, search)
	})
	b.Run("with-reader", func(b *testing.B) {
		sideBySide(b, 1.15, func() time.Duration { return traced(b, false) }, search)
	})
}

func BenchmarkTraceAgainstStrace(b *testing.B) {
	asRoot(b)
	need(b, "strace")
	dir := manyFiles(b, 61_000)
	sideBySide(b, 0.6, timed(b, nil, dir, binary, "trace", "--root", ".", "--", "rg", "needle", "."),
		timed(b, nil, dir, "strace", "-f", "-y", "--seccomp-bpf", "-e", "trace=%file,getdents64", "-o", os.DevNull, "rg", "needle", "."))
}

// peakMB is never less than this process had at the fork, so make bench runs the
// benchmarks that report it apart from those that make this process grow.
func peakMB(cmd *exec.Cmd) float64 {
	return float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
}

func BenchmarkTenTimesTheTools(b *testing.B) {
	asRoot(b)
	var peak float64
	audit := func(copies string) func() time.Duration {
		return timed(b, &peak, "/", append([]string{binary, "run"}, specimen("--tools files --copies "+copies)...)...)
	}
	sideBySide(b, 12, audit("197"), audit("17"))
	b.ReportMetric(peak, "MB")
}

// The specimen's search and glob tools walk the whole root.
func BenchmarkTenTimesTheFiles(b *testing.B) {
	asRoot(b)
	var peak float64
	audit := func(files int) func() time.Duration {
		return timed(b, &peak, "/", append([]string{binary, "run", "--timeout", "5m", "--root", manyFiles(b, files)}, specimen("")...)...)
	}
	sideBySide(b, 12, audit(600_000), audit(60_000))
	b.ReportMetric(peak, "MB")
}

// Both read each file's link count.
func BenchmarkReachAgainstFind(b *testing.B) {
	dir := manyFiles(b, 600_000)
	var peak float64
	sideBySide(b, 2, timed(b, &peak, dir, binary, "reach", "--root", "."), timed(b, nil, dir, "find", "-type", "f", "-printf", "%n %p\n"))
	b.ReportMetric(peak, "MB")
}
