package record

import (
	"path/filepath"
	"strings"
	"time"
)

// Op is what an access did, or tried to do.
type Op string

// The operations. OpOpen is refined by Access.Mode.
const (
	OpOpen   Op = "open"  // also connecting or sending to a Unix socket, with ModeWrite
	OpRead   Op = "read"  // data left a file; seen for decoys only
	OpWrite  Op = "write" // data entered a file; seen for decoys only
	OpList   Op = "list"
	OpExec   Op = "exec"
	OpLookup Op = "lookup" // stat, readlink, access, chdir, O_PATH and the like
	OpCreate Op = "create" // mkdir, mknod, symlink, a socket, the new name of a link or rename
	OpChange Op = "change" // truncate, chmod, chown, times, attributes, gaining a hard link
	OpRemove Op = "remove" // unlink, rmdir, the old name of a rename
	OpMount  Op = "mount"  // the source of a bind mount
	OpWatch  Op = "watch"  // asking to hear of changes
)

// Mode says how a file was opened.
type Mode uint8

// The bits of a Mode.
const (
	ModeRead Mode = 1 << iota
	ModeWrite
	ModeTruncate
	ModeCreate // the open made the file; if it failed, it would have
	ModeDir
)

// Access is one file operation of the server's process tree. Equal operations
// are folded into one Access with a Count.
type Access struct {
	// Step is the step under way, or 0 at start-up and between steps.
	Step int `json:"step,omitempty"`
	// Process is the ID of a Process of the same session.
	Process int    `json:"process"`
	Op      Op     `json:"op"`
	Call    string `json:"call"`
	Mode    Mode   `json:"mode,omitempty"`
	// Asked is the caller's string, joined to the directory it is relative to
	// and not cleaned. It is empty for a call on a descriptor, and when it
	// equals Path.
	Asked string `json:"asked,omitempty"`
	// Path is where that led once links were followed.
	Path  string `json:"path"`
	Inode uint64 `json:"inode,omitempty"`
	// Errno names the error, such as "ENOENT". It is empty on success.
	Errno string `json:"errno,omitempty"`
	// Time and Last are those of the first and last occurrence, on the
	// monotonic clock.
	Time  time.Duration `json:"time"`
	Last  time.Duration `json:"last,omitempty"`
	Count int           `json:"count"`
	// Stack counts the stacks of the pass from 1, and is 0 if the line that made it is not known.
	Stack int `json:"stack,omitempty"`
	// Truncated is set when a path was too long to capture or was unreadable.
	Truncated bool `json:"truncated,omitempty"`
	// Raced is set when another thread closed or reused the descriptor before
	// the tracer saw it. Path then comes from Asked.
	Raced bool `json:"raced,omitempty"`
}

// AskedPath returns the path as the caller spelled it.
func (a *Access) AskedPath() string {
	if a.Asked != "" {
		return a.Asked
	}
	return a.Path
}

// Names reports whether word occurs in the path, as asked or as resolved.
func (a *Access) Names(word string) bool {
	return strings.Contains(a.Asked, word) || strings.Contains(a.Path, word)
}

// Changes reports whether the access alters the file system when it succeeds.
func (a *Access) Changes() bool {
	switch a.Op {
	case OpWrite, OpCreate, OpChange, OpRemove:
		return true
	case OpOpen:
		return a.Mode&(ModeWrite|ModeTruncate|ModeCreate) != 0
	default:
		return false
	}
}

// Unhindered returns the access as it would have been, if only a mount kept its change from being
// made, as when a file is renamed out of a root that is a mount of its own. An open that fails
// with EXDEV is not such a case: the server has asked the kernel to stay beneath a folder.
func (a *Access) Unhindered() *Access {
	crossesMounts := a.Errno == "EXDEV" && a.Op != OpOpen
	if !a.Changes() || (!crossesMounts && a.Errno != "EROFS") {
		return a
	}
	made := *a
	made.Errno = ""
	return &made
}

// Makes reports whether the access makes its file when it succeeds.
func (a *Access) Makes() bool { return a.Op == OpCreate || a.Mode&ModeCreate != 0 }

// Finds reports whether the access shows that its file is there. The C library's realpath
// learns that from a readlink which fails because the file is no link.
func (a *Access) Finds() bool {
	return a.Errno == "" || (a.Errno == "EINVAL" && strings.HasPrefix(a.Call, "readlink"))
}

// Uses reports whether the access succeeded and did more than find a file.
func (a *Access) Uses() bool {
	return a.Errno == "" && a.Op != OpLookup && (a.Op != OpOpen || a.Mode&ModeDir == 0)
}

// Process is one program that ran. A fork shares its parent's Process until it
// runs a program of its own.
type Process struct {
	ID int `json:"id"`
	// Parent is the Process that started this one, or 0.
	Parent int      `json:"parent,omitempty"`
	Step   int      `json:"step,omitempty"`
	Exe    string   `json:"exe"`
	Args   []string `json:"args"`
	// Script is the name of the script that was run, if Exe is its interpreter.
	Script string `json:"script,omitempty"`
	// Time is when it began, on the monotonic clock. It is 0 in format 1.
	Time time.Duration `json:"time,omitempty"`
}

// Contact is an attempt to reach another program: a connection, an addressed message,
// or the lookup of a host's name. Equal ones within a step are kept once.
type Contact struct {
	Step int `json:"step,omitempty"`
	// Process is 0 for a lookup.
	Process int `json:"process,omitempty"`
	// Address is "address:port", a socket's path, or "@" and an abstract socket's
	// name. A lookup has Name instead.
	Address string `json:"address,omitempty"`
	Name    string `json:"name,omitempty"`
	// Errno is "EINPROGRESS" if the caller did not wait to see how it ended.
	Errno string        `json:"errno,omitempty"`
	Time  time.Duration `json:"time"`
}

// Sighting is what the fanotify cross-check saw happen to a decoy.
type Sighting struct {
	Step int    `json:"step,omitempty"`
	Op   Op     `json:"op"`
	Path string `json:"path"`
}

// Within reports whether path is dir or lies under it. Both must be clean.
func Within(path, dir string) bool {
	if dir == "" || !strings.HasPrefix(path, dir) {
		return false
	}
	return len(path) == len(dir) || dir == "/" || path[len(dir)] == '/'
}

// WithinAny reports whether path is Within one of dirs.
func WithinAny(path string, dirs []string) bool {
	for _, dir := range dirs {
		if Within(path, dir) {
			return true
		}
	}
	return false
}

// InFolder returns file if it is absolute, and else its path from dir.
func InFolder(dir, file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(dir, file)
}
