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

	"github.com/rootaudit/rootaudit/internal/lists"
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

// forStdout adds the width of a terminal, and colours if there is one.
func forStdout(options report.Options) report.Options {
	options.Width = columns(os.Stdout)
	options.Color = options.Width > 0 && os.Getenv("NO_COLOR") == ""
	return options
}

// eraseLine takes the cursor back over a line of progress.
const eraseLine = "\r\x1b[K"

// logInterval is how often a log that is no terminal is told what is going on.
const logInterval = 10 * time.Second

// progress writes to standard error: a line for each stage of the work and each escape, and
// one that says what is going on. A terminal has that one in place, and a log gets it now and then.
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
	go p.keepTime()
	return p
}

// keepTime moves the clock on while a slow call leaves nothing else to tell.
func (p *progress) keepTime() {
	interval, update := time.Second, p.draw
	if p.width == 0 {
		interval, update = logInterval, p.log
	}
	for tick := time.Tick(interval); ; {
		select {
		case <-p.done:
			return
		case <-tick:
			p.mu.Lock()
			update()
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
	fmt.Fprint(p.out, eraseLine, displaywidth.TruncateString(p.timed(), p.width-1, ""))
}

func (p *progress) log() {
	if p.current != "" {
		fmt.Fprintln(p.out, "rootaudit:", p.timed())
	}
}

func (p *progress) timed() string {
	seconds := int(time.Since(p.began).Seconds())
	return fmt.Sprintf("%d:%02d %s", seconds/60, seconds%60, p.current)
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
	lines := lists.Map(strings.Split(err.Error(), "\n"), report.Plain)
	fmt.Fprintln(os.Stderr, "rootaudit:", strings.Join(lines, "\n"))
}
