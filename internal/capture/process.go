package capture

import (
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// passedOn are the signals that a client may send. Those of job control go to the whole
// process group, which the server is in.
var passedOn = []os.Signal{
	unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGABRT, unix.SIGUSR1, unix.SIGUSR2,
	unix.SIGALRM, unix.SIGTERM, unix.SIGWINCH,
}

// killedBase and a signal's number make the status that a shell gives for a death by it.
const killedBase = 128

// Run runs the server on this process's streams, and returns its exit status. If a signal
// ends the server, the same one ends this process. An error means that it did not start.
func (r *Recorder) Run(command []string) (status int, err error) {
	signals := make(chan os.Signal, len(passedOn))
	for _, s := range passedOn {
		// One that is ignored, as under nohup, stays so for the server.
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	// A client that stops reading is the server's to find out about.
	signal.Notify(make(chan os.Signal, 1), unix.SIGPIPE)

	server, requests, answers, err := start(command)
	if err != nil {
		return 0, err
	}
	go relay(os.Stdin, requests, r.FromClient)
	relayed, ended := make(chan struct{}), make(chan struct{})
	go func() {
		relay(answers, os.Stdout, r.FromServer)
		close(relayed)
	}()
	go func() {
		_ = server.Wait() // Its state says how it ended.
		close(ended)
	}()
	for running := true; running; {
		select {
		case s := <-signals:
			_ = server.Process.Signal(s) // It may just have ended.
		case <-ended:
			running = false
		}
	}
	_ = answers.SetReadDeadline(time.Now()) // The relay may have closed it.
	awaitLastBytes(relayed, signals)
	r.Close()
	if state, _ := server.ProcessState.Sys().(syscall.WaitStatus); state.Signaled() {
		dieOf(state.Signal())
		return killedBase + int(state.Signal()), nil
	}
	return server.ProcessState.ExitCode(), nil
}

// awaitLastBytes lets a signal end the wait for a client that does not read.
func awaitLastBytes(relayed <-chan struct{}, signals <-chan os.Signal) {
	const grace = time.Second
	select {
	case <-relayed:
		return
	case <-signals:
	}
	select {
	case <-relayed:
	case <-time.After(grace):
	}
}

func start(command []string) (server *exec.Cmd, requests, answers *os.File, err error) {
	stdin, requests, err := os.Pipe()
	if err != nil {
		return nil, nil, nil, err
	}
	defer stdin.Close()
	answers, stdout, err := os.Pipe()
	if err != nil {
		return nil, nil, nil, err
	}
	defer stdout.Close()
	server = exec.Command(command[0], command[1:]...) //nolint:noctx // It runs for as long as its client wants.
	server.Stdin, server.Stdout, server.Stderr = stdin, stdout, os.Stderr
	// SIGKILL cannot be caught, so the kernel passes it on, when the starting thread ends.
	server.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: unix.SIGKILL}
	runtime.LockOSThread()
	return server, requests, answers, server.Start()
}

// dieOf ends this process by a signal. Go's own handlers would ignore some, and print a
// stack for others. It returns only in a container's first process, which cannot die so.
func dieOf(s syscall.Signal) {
	const maskBytes = 8
	// A sigaction of zeros asks for the default.
	var action [4]uint64
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(s), uintptr(unsafe.Pointer(&action)), 0, maskBytes, 0, 0)
	// The server's core is the one to keep.
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	_ = unix.Tgkill(os.Getpid(), unix.Gettid(), s)
}
