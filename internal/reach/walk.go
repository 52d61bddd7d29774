package reach

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// folder is an open directory.
type folder struct {
	fd   int
	path string
}

func (f folder) join(name string) string {
	return strings.TrimSuffix(f.path, "/") + "/" + name
}

// entry is a name in a folder, and its type as one of unix.DT_*.
type entry struct {
	name  string
	kind  uint8
	inode uint64
}

// walker visits a tree on every core. It opens each folder relative to its
// parent, so that no link is followed and no path is too long.
type walker struct {
	// skip reports whether to stay out of a folder.
	skip func(path string) bool
	// visit is given a folder's entries a batch at a time, and unreadable the
	// folders that cannot be listed. Both are called concurrently.
	visit      func(dir folder, entries []entry)
	unreadable func(path string)

	helpers errgroup.Group
}

// batch is the room for one read of a folder.
type batch struct {
	raw     [32 << 10]byte
	entries []entry
}

var batches = sync.Pool{New: func() any { return new(batch) }}

func (w *walker) walk(ctx context.Context, top string) error {
	// One helper more than there are other cores, since this goroutine may run
	// out of work long before they do.
	w.helpers.SetLimit(runtime.GOMAXPROCS(0))
	if dir, ok := w.open(unix.AT_FDCWD, top, top); ok {
		w.descend(ctx, dir)
	}
	return errors.Join(w.helpers.Wait(), ctx.Err())
}

func (w *walker) open(parent int, name, path string) (folder, bool) {
	if w.skip(path) {
		return folder{}, false
	}
	fd, err := uninterrupted(func() (int, error) {
		return unix.Openat(parent, name, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	})
	if err != nil && !errors.Is(err, unix.ENOENT) {
		w.unreadable(path)
	}
	return folder{fd, path}, err == nil
}

// descend visits dir and all under it, and closes it.
func (w *walker) descend(ctx context.Context, dir folder) {
	defer unix.Close(dir.fd)
	for ctx.Err() == nil {
		subfolders, more := w.read(dir)
		if !more {
			return
		}
		for _, name := range subfolders {
			sub, ok := w.open(dir.fd, name, dir.join(name))
			if ok && !w.helpers.TryGo(func() error { w.descend(ctx, sub); return nil }) {
				w.descend(ctx, sub)
			}
		}
	}
}

// read visits the next batch of dir's entries and returns the folders among them.
func (w *walker) read(dir folder) (subfolders []string, more bool) {
	b := batches.Get().(*batch)
	defer batches.Put(b)
	n, err := uninterrupted(func() (int, error) { return unix.Getdents(dir.fd, b.raw[:]) })
	if err != nil && !errors.Is(err, unix.ENOENT) {
		w.unreadable(dir.path)
	}
	if n <= 0 {
		return nil, false
	}
	b.entries = appendEntries(b.entries[:0], b.raw[:n])
	// Inodes with near numbers lie near each other, in memory and on disk.
	slices.SortFunc(b.entries, func(x, y entry) int { return cmp.Compare(x.inode, y.inode) })
	for i := range b.entries {
		e := &b.entries[i]
		if e.kind == unix.DT_UNKNOWN {
			e.kind = kindOf(dir, e.name)
		}
		if e.kind == unix.DT_DIR {
			subfolders = append(subfolders, e.name)
		}
	}
	w.visit(dir, b.entries)
	return subfolders, true
}

// appendEntries parses the result of getdents64. The names share one string,
// where os.ReadDir would make two allocations for each.
func appendEntries(entries []entry, raw []byte) []entry {
	const (
		inodeAt  = int(unsafe.Offsetof(unix.Dirent{}.Ino))
		lengthAt = int(unsafe.Offsetof(unix.Dirent{}.Reclen))
		kindAt   = int(unsafe.Offsetof(unix.Dirent{}.Type))
		nameAt   = int(unsafe.Offsetof(unix.Dirent{}.Name))
	)
	text := string(raw)
	for at := 0; at < len(raw); at += int(binary.NativeEndian.Uint16(raw[at+lengthAt:])) {
		name, _, _ := strings.Cut(text[at+nameAt:], "\x00")
		if name != "." && name != ".." {
			entries = append(entries, entry{name, raw[at+kindAt], binary.NativeEndian.Uint64(raw[at+inodeAt:])})
		}
	}
	return entries
}

// kindOf is for the file systems that leave the type out of a listing.
func kindOf(dir folder, name string) uint8 {
	var stat unix.Stat_t
	if unix.Fstatat(dir.fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return unix.DT_UNKNOWN
	}
	return uint8(stat.Mode & unix.S_IFMT >> 12) // IFTODT of dirent.h
}

// uninterrupted repeats a call that a signal cut short, as happens on FUSE and
// network file systems.
func uninterrupted(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}
