package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/clipperhouse/displaywidth"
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

// eraseLine takes the cursor back over a line of progress.
const eraseLine = "\r\x1b[K"

// progress writes to standard error: a line for each stage of the work and, on a
// terminal, one more that says what is going on and how long the run has taken.
type progress struct {
	out   io.Writer
	width int
	began time.Time
	done  chan struct{}

	mu      sync.Mutex
	current string
}

func newProgress() *progress {
	p := &progress{out: os.Stderr, width: columns(os.Stderr), began: time.Now(), done: make(chan struct{})}
	if p.width > 0 {
		go p.keepTime()
	}
	return p
}

// keepTime moves the clock on while a slow call leaves nothing else to tell.
func (p *progress) keepTime() {
	for tick := time.Tick(time.Second); ; {
		select {
		case <-p.done:
			return
		case <-tick:
			p.mu.Lock()
			p.draw()
			p.mu.Unlock()
		}
	}
}

func (p *progress) show(text string, passing bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if passing {
		p.current = report.Plain(text)
	} else {
		p.erase()
		fmt.Fprintln(p.out, "rootaudit:", report.Plain(text))
	}
	p.draw()
}

func (p *progress) draw() {
	if p.width == 0 || p.current == "" {
		return
	}
	seconds := int(time.Since(p.began).Seconds())
	line := fmt.Sprintf("%d:%02d %s", seconds/60, seconds%60, p.current)
	fmt.Fprint(p.out, eraseLine, displaywidth.TruncateString(line, p.width-1, ""))
}

func (p *progress) erase() {
	if p.width > 0 {
		fmt.Fprint(p.out, eraseLine)
	}
}

// stop leaves the terminal ready for the report.
func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	close(p.done)
	p.current = ""
	p.erase()
}

// complain writes an error, which may quote a server.
func complain(err error) {
	lines := strings.Split(err.Error(), "\n")
	for i := range lines {
		lines[i] = report.Plain(lines[i])
	}
	fmt.Fprintln(os.Stderr, "rootaudit:", strings.Join(lines, "\n"))
}
