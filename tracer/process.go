package tracer

import (
	"strings"
	"time"

	"github.com/rootaudit/rootaudit/record"
)

// processTable knows which program each process runs.
type processTable struct {
	list    []record.Process
	running map[uint32]int // by the kernel's id, which a fork's event renews
	known   map[launch]int // so that a loop of equal launches is kept once
	step    int
	turned  int
}

type launch struct {
	parent    int
	exe, args string
}

func newProcessTable() processTable {
	return processTable{running: map[uint32]int{}, known: map[launch]int{}}
}

func (t *processTable) fork(parent, child uint32) {
	t.running[child] = t.running[parent]
}

func (t *processTable) exec(e *event, exe, script string) {
	tgid, args := e.Tgid, e.part[partText2]
	l := launch{t.running[tgid], printable(exe), printable(string(args))}
	id, ok := t.known[l]
	if !ok {
		id = len(t.list) + 1
		words := strings.Split(strings.TrimSuffix(l.args, "\x00"), "\x00")
		if len(args) == textMax {
			words[len(words)-1] += "…"
		}
		t.list = append(t.list, record.Process{
			ID: id, Parent: l.parent, Step: t.step, Time: time.Duration(e.Time),
			Exe: l.exe, Script: printable(script), Args: words,
		})
		t.known[l] = id
	}
	t.running[tgid] = id
}

func (t *processTable) turn(step int) []record.Process {
	fresh := t.list[t.turned:len(t.list):len(t.list)]
	t.step, t.turned = step, len(t.list)
	clear(t.known)
	return fresh
}
