package main

import (
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/rootaudit/rootaudit/internal/report"
)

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
