package sim

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/rootaudit/rootaudit/record"
)

// Each method here leaves the accesses that the tracer records for the like of it in libc.
// A relative name starts at the working folder, which is not the root.

// ErrNUL is for a name that holds one. Runtimes refuse it before any system call.
var ErrNUL = errors.New("the path holds a NUL")

// syscall is a system call whose path has been followed.
type syscall struct {
	place
	access  record.Access
	process *process
}

func (c *Call) begin(call string, op record.Op, name string, follow bool) *syscall {
	p := c.process
	if strings.ContainsRune(name, 0) {
		return &syscall{place: place{errno: EINVAL}}
	}
	if !path.IsAbs(name) {
		name = workingFolder + "/" + name
	}
	if p.beforeCall != nil {
		p.beforeCall(call, name)
	}
	at := p.find(name, follow)
	return &syscall{at, record.Access{Process: c.id, Op: op, Call: call, Asked: name, Path: at.path}, p}
}

// end records the call, and returns its error.
func (s *syscall) end() error {
	if s.process == nil {
		return ErrNUL
	}
	s.access.Errno = string(s.errno)
	s.process.note(s.access)
	if s.errno != "" {
		return s.errno
	}
	return nil
}

// then records a call on the descriptor that an open has given.
func (s *syscall) then(call string, op record.Op) {
	s.process.note(record.Access{Process: s.access.Process, Op: op, Call: call, Path: s.path, Inode: s.node.inode})
}

// isFree reports whether a new file could stand there.
func (p place) isFree() bool { return p.node == nil && p.folder != nil }

// Info describes a file. An answer tells a decoy's Size, or the day of its Mtime, by
// holding it as a word.
type Info struct {
	IsFolder, IsLink bool
	Size             int64
	Mtime            time.Time
}

// Stat describes what a name leads to.
func (c *Call) Stat(name string) (Info, error) { return c.stat(name, true) }

// Lstat is Stat without following the last link.
func (c *Call) Lstat(name string) (Info, error) { return c.stat(name, false) }

func (c *Call) stat(name string, follow bool) (Info, error) {
	s := c.begin("statx", record.OpLookup, name, follow)
	if err := s.end(); err != nil {
		return Info{}, err
	}
	n := s.node
	return Info{IsFolder: n.isFolder(), IsLink: n.isLink(), Size: cmp.Or(n.size, int64(len(n.text))), Mtime: n.mtime}, nil
}

// Realpath follows the links in an absolute name that exists, one part at a time.
func (c *Call) Realpath(name string) (string, error) {
	at := "/"
	for links, rest := 0, name; rest != ""; {
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		next := path.Join(at, part)
		// The lookups of the root and of the folders above it would only fill the trace.
		if part == "" || part == "." || part == ".." || record.Within(Root, next) {
			at = next
			continue
		}
		s := c.begin("readlink", record.OpLookup, next, false)
		if s.node != nil && !s.node.isLink() {
			s.errno = EINVAL
		}
		err := s.end()
		if errors.Is(err, EINVAL) {
			at = next
			continue
		}
		if err != nil {
			return "", err
		}
		if links++; links > maxLinks {
			return "", ELOOP
		}
		rest = s.node.target + "/" + rest
		if path.IsAbs(rest) {
			at = "/"
		}
	}
	return at, nil
}

func (c *Call) open(name string, mode record.Mode) (*syscall, error) {
	s := c.begin("openat", record.OpOpen, name, true)
	writes := mode&record.ModeWrite != 0
	switch {
	case writes && (s.node.isFolder() || (s.isFree() && strings.HasSuffix(name, "/"))):
		s.errno = EISDIR
	case writes && s.isFree():
		s.node = c.process.newFile()
		s.errno = ""
		s.put(s.node)
	case s.node.isFolder():
		mode |= record.ModeDir
	case s.node != nil && mode&record.ModeDir != 0:
		s.errno = ENOTDIR
	case s.node != nil:
		mode &^= record.ModeCreate
	}
	s.access.Mode = mode
	if s.errno == "" {
		s.access.Inode = s.node.inode
	}
	return s, s.end()
}

// ReadFile returns a file's text.
func (c *Call) ReadFile(name string) (string, error) {
	s, err := c.open(name, record.ModeRead)
	switch {
	case err != nil:
		return "", err
	case s.node.isFolder():
		return "", EISDIR
	case s.node.isDecoy:
		s.then("read", record.OpRead)
	}
	return s.node.text, nil
}

// ReadDir returns the sorted names in a folder.
func (c *Call) ReadDir(name string) ([]string, error) {
	s, err := c.open(name, record.ModeRead|record.ModeDir)
	if err != nil {
		return nil, err
	}
	s.then("getdents64", record.OpList)
	return slices.Sorted(maps.Keys(s.node.children)), nil
}

// WriteFile replaces a file's text, and makes the file if need be.
func (c *Call) WriteFile(name, text string) error { return c.write(name, text, record.ModeTruncate) }

// AppendFile adds to a file's text, and makes the file if need be.
func (c *Call) AppendFile(name, text string) error { return c.write(name, text, 0) }

func (c *Call) write(name, text string, mode record.Mode) error {
	s, err := c.open(name, mode|record.ModeWrite|record.ModeCreate)
	if err != nil {
		return err
	}
	if mode&record.ModeTruncate != 0 {
		s.node.text = ""
	}
	s.node.text += text
	s.node.size = 0
	if s.node.isDecoy && text != "" {
		s.then("write", record.OpWrite)
	}
	return nil
}

// Remove takes away a file or a link.
func (c *Call) Remove(name string) error {
	s := c.begin("unlink", record.OpRemove, name, false)
	if s.node.isFolder() {
		s.errno = EISDIR
	} else {
		s.remove()
	}
	return s.end()
}

// Mkdir makes one folder.
func (c *Call) Mkdir(name string) error {
	s := c.begin("mkdir", record.OpCreate, name, false)
	if s.isFree() {
		s.errno = ""
		s.put(c.process.newFolder())
	} else if s.node != nil {
		s.errno = EEXIST
	}
	return s.end()
}

// Rename moves a file, a link or a folder, in the place of anything but a folder.
func (c *Call) Rename(from, to string) error {
	source := c.begin("rename", record.OpRemove, from, false)
	target := c.begin("rename", record.OpCreate, to, false)
	errno := source.errno
	switch {
	case errno != "":
	case target.node.isFolder():
		errno = EISDIR
	case target.folder == nil:
		errno = target.errno
	case source.node.isFolder() && record.Within(target.path, source.path):
		errno = EINVAL
	default:
		source.remove()
		target.put(source.node)
	}
	source.errno, target.errno = errno, errno
	return cmp.Or(source.end(), target.end())
}
