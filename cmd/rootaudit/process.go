package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/term"

	"github.com/rootaudit/rootaudit/internal/machine"
	"github.com/rootaudit/rootaudit/internal/report"
)

func needPrivilege() error {
	switch err := machine.Privileged(); {
	case err == nil:
		return nil
	case os.Geteuid() == 0:
		return fmt.Errorf("%w\nin a container, run it with --privileged", err)
	}
	// sudo has a PATH of its own, in which neither we nor the server may be.
	self, err := os.Executable()
	if err != nil {
		self, _ = exec.LookPath(os.Args[0])
	}
	return fmt.Errorf("loading the probes and building the sandbox need root; run:\n\n  sudo env \"PATH=$PATH\" %s",
		report.ShellLine(append([]string{self}, os.Args[1:]...)))
}

// interruptible returns a context that the first signal ends. The second ends
// the process, and the kernel then takes the sandboxes down.
func interruptible(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(parent, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// columns returns the width of a terminal, or 0 for anything else.
func columns(file *os.File) int {
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil || os.Getenv("TERM") == "dumb" {
		return 0
	}
	return width
}

// progress writes to standard error: over one line on a terminal, and otherwise
// a line for each stage of the work.
type progress struct {
	mu    sync.Mutex
	width int
}

func newProgress() *progress { return &progress{width: columns(os.Stderr)} }

func (p *progress) show(text string, passing bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
	text = report.Plain(text)
	switch runes := []rune(text); {
	case !passing:
		fmt.Fprintln(os.Stderr, "rootaudit:", text)
	case p.width > 0:
		fmt.Fprint(os.Stderr, string(runes[:min(len(runes), p.width-1)]))
	}
}

func (p *progress) clear() {
	if p.width > 0 {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}

// complain writes an error, which may quote a server.
func complain(err error) {
	lines := strings.Split(err.Error(), "\n")
	for i := range lines {
		lines[i] = report.Plain(lines[i])
	}
	fmt.Fprintln(os.Stderr, "rootaudit:", strings.Join(lines, "\n"))
}
