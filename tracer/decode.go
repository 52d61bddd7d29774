package tracer

import (
	"bytes"
	"path"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rootaudit/rootaudit/record"
)

// take turns one event into accesses.
func (w *Watch) take(e *event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.events++
	accesses, contacts := w.log.length, len(w.contacts.list)
	switch e.Kind {
	case kindCall:
		w.call(w.tracer.calls.system[e.Call], e)
	case kindFork:
		w.procs.fork(e.Tgid, uint32(e.Result))
	case kindExec:
		w.exec(e)
	case kindSubmit:
		w.submit(e)
	case kindComplete:
		w.complete(e)
	}
	if w.log.length > accesses || len(w.contacts.list) > contacts {
		w.latest = max(w.latest, time.Duration(e.Time))
	}
}

func (w *Watch) begin(e *event, name string, op record.Op) record.Access {
	a := record.Access{
		Process: w.procs.running[e.Tgid], Op: op, Call: name, Time: time.Duration(e.Time),
		Truncated: e.Seen&(flagTruncated|flagUnreadable) != 0,
	}
	if e.Result < 0 {
		if a.Errno = unix.ErrnoName(syscall.Errno(-e.Result)); a.Errno == "" {
			a.Errno = "EINTR" // the kernel's own codes for a call that it restarts
		}
	}
	return a
}

func (w *Watch) add(a *record.Access) int32 {
	if a.Path == "" && !a.Truncated && !a.Raced {
		return -1 // a pipe or a socket
	}
	if record.Within(a.Path, w.ours) {
		return -1
	}
	i := w.log.add(a)
	if i < 0 {
		w.lost++
	}
	return i
}

func (w *Watch) exec(e *event) {
	a := w.begin(e, "execve", record.OpExec)
	a.Path, a.Inode = e.path(partFile), e.Inode[0]
	name := e.operand(0, true)
	a.Asked = name.asked
	exe := a.Path
	var scriptName string
	if e.Seen&flagScript != 0 {
		script := a
		script.Path, script.Inode = w.names.resolve(name), 0
		w.add(&script)
		a.Asked = ""
		scriptName = path.Base(name.asked)
	}
	w.add(&a)
	w.procs.exec(e, exe, scriptName)
}

func (w *Watch) submit(e *event) {
	if e.Seen&flagSilent != 0 { // no end will be seen unless it fails
		w.call(w.tracer.calls.ring[e.Call], e)
		return
	}
	if earlier := w.pending[e.Request]; earlier != nil {
		w.call(w.tracer.calls.ring[earlier.Call], earlier)
	}
	kept := new(event)
	kept.parse(append(bytes.Clone(bytesOf(&e.header)), e.data...))
	w.pending[e.Request] = kept
}

func (w *Watch) complete(e *event) {
	c := w.tracer.calls.ring[e.Call]
	if c.shape.Text[0] == 0 {
		e.part[partBase1] = e.part[partFile]
		w.call(c, e)
		return
	}
	request := w.pending[e.Request]
	if request == nil {
		return
	}
	delete(w.pending, e.Request)
	request.Time, request.Result, request.Inode = e.Time, e.Result, e.Inode
	request.Seen |= e.Seen
	request.part[partFile] = e.part[partFile]
	request.data = append(request.data, e.data...)
	w.call(c, request)
}

// namesNothing reports whether a call failed before it looked at any path.
func namesNothing(e *event) bool {
	switch syscall.Errno(-e.Result) {
	case unix.EFAULT, unix.EBADF:
		return true
	default:
		return e.Result < 0 && e.Seen&flagUnreadable != 0
	}
}

func (w *Watch) call(c *call, e *event) {
	if c == nil || namesNothing(e) {
		return
	}
	op := c.op[0]
	// What alters the tree of names must be replayed each time.
	repeats := c.op[1] == "" && op != record.OpRemove && op != record.OpCreate
	var fingerprint uint64
	if repeats {
		fingerprint = w.log.fingerprint(e, w.procs.running[e.Tgid])
		if w.log.recall(fingerprint, time.Duration(e.Time)) {
			return
		}
	}
	i := int32(-1)
	switch {
	case c.shape.Traits&traitSocket != 0:
		i = w.socket(c, e)
	case op == record.OpOpen:
		i = w.open(c, e)
	case c.effect == bindsIfFlagged && e.Flags&unix.MS_BIND == 0:
	case c.effect == watchesIfFlagged && e.Flags&unix.FAN_MARK_FLUSH != 0: // the kernel ignores its path
	default:
		i = w.operands(c, e)
	}
	if repeats && i >= 0 {
		w.log.remember(fingerprint, i)
	}
}

// onlyLooks reports whether a call that can do more did no more than find its file.
func onlyLooks(c *call, e *event) bool {
	switch c.effect {
	case clonesIfFlagged:
		return e.Flags&unix.OPEN_TREE_CLONE == 0
	case watchesIfFlagged:
		return e.Flags&unix.FAN_MARK_ADD == 0
	case contacts:
		// Libraries try the sockets of daemons such as nscd just to learn whether
		// they run. That must not look like an attempt to write.
		return e.Result < 0
	default:
		return false
	}
}

// operands records what a call did to each of its one or two files.
func (w *Watch) operands(c *call, e *event) int32 {
	var paths [2]string
	i := int32(-1)
	for n, op := range c.op {
		if op == "" || (c.shape.Traits&traitFollowed != 0 && e.Inode[n] == 0) {
			continue
		}
		if onlyLooks(c, e) {
			op = record.OpLookup
		}
		a := w.begin(e, c.name, op)
		if op == record.OpOpen && c.effect == contacts {
			a.Mode = record.ModeWrite // which is the permission that the kernel asks for
		}
		a.Inode = e.Inode[n]
		text, base := string(e.part[partText1+2*n]), e.path(partBase1+2*n)
		switch {
		case base == "" && e.Seen&flagNoFile != 0 && e.Skip[n] == 0:
			a.Raced, a.Asked = true, text
		case c.effect == enters && e.Result == 0 && (!strings.HasPrefix(text, "/") || strings.HasPrefix(text, "/proc/self/cwd")):
			a.Path = base
		case text == "":
			if e.Result == -int64(unix.ENOENT) {
				continue // an empty path, and not the folder that it would start from
			}
			a.Path = base
		default:
			name := e.operand(n, n == 0 && c.followsLink(e.Flags))
			a.Asked, a.Path = name.asked, w.names.resolve(name)
			// Where another process's descriptor led cannot be known any more.
			a.Truncated = a.Truncated || (a.Changes() && a.Errno == "" && pastMagic.MatchString(a.Path))
		}
		paths[n] = a.Path
		i = w.add(&a)
	}
	if e.Result >= 0 {
		w.replay(c, e, paths)
	}
	return i
}

// replay keeps the resolver in step with what the call did to the tree.
func (w *Watch) replay(c *call, e *event, paths [2]string) {
	switch {
	case c.effect == makesSymlink:
		w.names.setLink(paths[1], string(e.part[partText1]))
	case c.effect == renames:
		w.names.rename(paths[0], paths[1], e.Flags&unix.RENAME_EXCHANGE != 0)
	case c.op[0] == record.OpRemove:
		w.names.setLink(paths[0], "")
	case c.op[0] == record.OpCreate:
		// A new folder or device is no link, and changes no other path.
		w.names.setLink(paths[0], "")
	case c.op[1] == record.OpCreate:
		w.names.forget()
	default:
		return
	}
	w.log.forget()
}

func (w *Watch) open(c *call, e *event) int32 {
	flags := e.Flags
	if c.effect == creates {
		flags = unix.O_CREAT | unix.O_WRONLY | unix.O_TRUNC
	}
	a := w.begin(e, c.name, record.OpOpen)
	a.Path, a.Inode = e.path(partFile), e.Inode[0]
	if flags&unix.O_PATH != 0 {
		a.Op = record.OpLookup
	} else {
		a.Mode = openMode(flags, e)
	}
	if len(e.part[partText1]) == 0 || e.direct(a.Path) {
		return w.add(&a)
	}
	const exclusive = unix.O_CREAT | unix.O_EXCL
	name := e.operand(0, flags&unix.O_NOFOLLOW == 0 && flags&exclusive != exclusive)
	a.Asked = name.asked
	if a.Path != "" && (a.Path == a.Asked || a.Path == path.Clean(a.Asked) || flags&unix.O_TMPFILE == unix.O_TMPFILE) {
		return w.add(&a)
	}
	named := w.names.resolve(name)
	if a.Inode == 0 { // it failed, or its descriptor was not there to look at
		a.Path, a.Raced = named, e.Seen&flagNoFile != 0
		return w.add(&a)
	}
	i := w.add(&a)
	if named != a.Path && !record.Within(named, "/proc") {
		// Another thread may have put a different file behind the descriptor.
		a.Path, a.Inode, a.Raced = named, 0, true
		a.Mode &^= record.ModeDir | record.ModeCreate
		w.add(&a)
		return -1
	}
	return i
}

func openMode(flags uint64, e *event) record.Mode {
	var mode record.Mode
	set := func(bit record.Mode, on bool) {
		if on {
			mode |= bit
		}
	}
	unseen := e.Inode[0] == 0
	set(record.ModeRead, flags&unix.O_ACCMODE != unix.O_WRONLY)
	set(record.ModeWrite, flags&unix.O_ACCMODE != unix.O_RDONLY)
	set(record.ModeTruncate, flags&unix.O_TRUNC != 0)
	set(record.ModeCreate, e.Seen&flagCreated != 0 || flags&unix.O_TMPFILE == unix.O_TMPFILE || (unseen && flags&unix.O_CREAT != 0))
	set(record.ModeDir, e.Seen&flagDirectory != 0 || (unseen && flags&unix.O_TMPFILE == unix.O_DIRECTORY))
	return mode
}
