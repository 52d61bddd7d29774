// Package tracer records the file accesses of a process tree with eBPF. The
// tree is a PID namespace, and nothing outside it is ever reported.
package tracer

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/btf"
	"github.com/cilium/ebpf/link"
	"github.com/cilium/ebpf/ringbuf"
	"golang.org/x/sys/unix"

	"github.com/rootaudit/rootaudit/bpf"
)

// Options tunes a Tracer. The zero value is right for most uses.
type Options struct {
	// RingSize is the size in bytes of the kernel's buffer of events: a power of
	// two, and a page at least. The default is 32 MiB.
	RingSize uint32
}

// Tracer is the loaded probes. It serves any number of Watches at once.
type Tracer struct {
	objects *ebpf.Collection
	links   []link.Link
	reader  *ringbuf.Reader
	calls   *callIndex
	done    chan struct{}

	mu      sync.Mutex
	watches map[uint32]*Watch
	waiters []waiter
}

type waiter struct {
	since time.Duration
	ready chan struct{}
}

const (
	// Paths that the kernel does not resolve for us are resolved on reading, so
	// the reader must not lag far behind.
	pollInterval = 5 * time.Millisecond
	// Events from two processors enter the ring at most this far out of order.
	disorder = 50 * time.Millisecond
)

// Open loads and attaches the probes. It needs CAP_BPF and CAP_PERFMON, or
// CAP_SYS_ADMIN, and a kernel with BTF.
func Open(options Options) (*Tracer, error) {
	t := &Tracer{calls: newCallIndex(), watches: map[uint32]*Watch{}, done: make(chan struct{})}
	if err := t.load(options); err != nil {
		t.unload()
		return nil, fmt.Errorf("load the probes: %w", err)
	}
	go t.read()
	return t, nil
}

func (t *Tracer) load(options Options) error {
	spec, err := bpf.Spec()
	if err != nil {
		return err
	}
	if options.RingSize != 0 {
		spec.Maps["events"].MaxEntries = options.RingSize
	}
	for number, c := range t.calls.system {
		if c != nil {
			spec.Maps["calls"].Contents = append(spec.Maps["calls"].Contents, ebpf.MapKV{Key: uint32(number), Value: c.shape})
		}
	}
	types := btf.NewCache()
	kernel, err := types.Kernel()
	if err != nil {
		return err
	}
	has := func(name string) bool {
		_, err := kernel.AnyTypesByName(name)
		return err == nil
	}
	switch {
	case !has("io_kiocb"): // a kernel without io_uring has nothing to miss
		delete(spec.Programs, "on_submit")
		delete(spec.Programs, "on_complete")
	case has("btf_trace_io_uring_submit_sqe"): // its name before Linux 6.4
		spec.Programs["on_submit"].AttachTo = "io_uring_submit_sqe"
	}
	if t.objects, err = ebpf.NewCollectionWithOptions(spec, ebpf.CollectionOptions{Cache: types}); err != nil {
		return err
	}
	if t.reader, err = ringbuf.NewReader(t.objects.Maps["events"]); err != nil {
		return err
	}
	for name, program := range t.objects.Programs {
		var attached link.Link
		if program.Type() == ebpf.RawTracepoint {
			attached, err = link.AttachRawTracepoint(link.RawTracepointOptions{Name: spec.Programs[name].AttachTo, Program: program})
		} else {
			attached, err = link.AttachTracing(link.TracingOptions{Program: program})
		}
		if err != nil {
			return fmt.Errorf("attach to %s: %w", spec.Programs[name].AttachTo, err)
		}
		t.links = append(t.links, attached)
	}
	return nil
}

// Close detaches the probes. Every Watch must have been stopped.
func (t *Tracer) Close() {
	t.reader.Close()
	<-t.done
	t.unload()
}

func (t *Tracer) unload() {
	for _, attached := range t.links {
		attached.Close()
	}
	if t.reader != nil {
		t.reader.Close()
	}
	if t.objects != nil {
		t.objects.Close()
	}
}

func (t *Tracer) read() {
	defer close(t.done)
	var (
		raw ringbuf.Record
		e   event
	)
	for {
		t.reader.SetDeadline(time.Now().Add(pollInterval))
		err := t.reader.ReadInto(&raw)
		for ; err == nil; err = t.reader.ReadInto(&raw) {
			if e.parse(raw.RawSample) {
				t.deliver(&e)
			}
		}
		if !errors.Is(err, os.ErrDeadlineExceeded) && !errors.Is(err, ringbuf.ErrFlushed) {
			return
		}
		t.mu.Lock()
		if len(t.waiters) > 0 && t.reader.AvailableBytes() == 0 {
			t.release(Now())
		}
		t.mu.Unlock()
	}
}

func (t *Tracer) deliver(e *event) {
	t.mu.Lock()
	w := t.watches[e.Scope]
	if len(t.waiters) > 0 {
		t.release(time.Duration(e.Time) - disorder) // a flood never lets the ring run empty
	}
	t.mu.Unlock()
	if w != nil {
		w.take(e)
	}
}

func (t *Tracer) release(upTo time.Duration) {
	for len(t.waiters) > 0 && t.waiters[0].since <= upTo {
		close(t.waiters[0].ready)
		t.waiters = t.waiters[1:]
	}
}

// sync returns once every event from before the call has been delivered, or
// false if the reader has ended.
func (t *Tracer) sync() bool {
	ready := make(chan struct{})
	t.mu.Lock()
	t.waiters = append(t.waiters, waiter{Now(), ready})
	t.mu.Unlock()
	_ = t.reader.Flush() // if this fails, the next poll does the same
	select {
	case <-ready:
		return true
	case <-t.done:
		return false
	}
}

// skipped counts the times that the kernel did not run a probe because it was
// already running on that processor.
func (t *Tracer) skipped() uint64 {
	var n uint64
	for _, program := range t.objects.Programs {
		if stats, err := program.Stats(); err == nil {
			n += stats.RecursionMisses
		}
	}
	return n
}

// Now returns the time on the clock that accesses are stamped with.
func Now() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // this clock always exists
	return time.Duration(now.Nano())
}
