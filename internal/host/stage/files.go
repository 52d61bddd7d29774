package stage

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"time"

	"golang.org/x/sys/unix"
)

// files changes the sandbox's file system. The server can turn any folder into
// a link, so no operation follows one, not even on the way.
type files struct {
	root     *os.Root
	top      *os.File
	uid, gid int
}

func (f *files) open(file string, flags int) (int, error) {
	how := unix.OpenHow{Flags: uint64(flags | unix.O_CLOEXEC), Resolve: unix.RESOLVE_IN_ROOT | unix.RESOLVE_NO_SYMLINKS}
	for {
		// EAGAIN means that a rename elsewhere got in the way.
		fd, err := unix.Openat2(int(f.top.Fd()), file, &how)
		if !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}

// in runs do on a name in its folder, which must exist.
func (f *files) in(file string, do func(dir int, name string) error) error {
	dir, err := f.open(path.Dir(file), unix.O_PATH|unix.O_DIRECTORY)
	if err == nil {
		err = do(dir, path.Base(file))
		unix.Close(dir)
	}
	if err != nil {
		return &fs.PathError{Op: "lay out", Path: file, Err: err}
	}
	return nil
}

func (f *files) stat(file string) (info unix.Stat_t, err error) {
	err = f.in(file, func(dir int, name string) error { return unix.Fstatat(dir, name, &info, unix.AT_SYMLINK_NOFOLLOW) })
	return info, err
}

// makeFolders makes dir and what leads to it, and returns those that are new,
// the outermost first.
func (f *files) makeFolders(dir string) (made []string, err error) {
	fd, err := f.open(dir, unix.O_PATH|unix.O_DIRECTORY)
	if err == nil {
		return nil, unix.Close(fd)
	}
	if !errors.Is(err, unix.ENOENT) {
		return nil, &fs.PathError{Op: "lay out", Path: dir, Err: err}
	}
	if made, err = f.makeFolders(path.Dir(dir)); err != nil {
		return made, err
	}
	return append(made, dir), f.in(dir, func(parent int, name string) error {
		if err := unix.Mkdirat(parent, name, 0o755); err != nil {
			return err
		}
		return unix.Fchownat(parent, name, f.uid, f.gid, unix.AT_SYMLINK_NOFOLLOW)
	})
}

// write makes a new file in the place of whatever has its name.
func (f *files) write(file string, content []byte) error {
	return f.in(file, func(dir int, name string) error {
		const flags = unix.O_WRONLY | unix.O_CREAT | unix.O_EXCL | unix.O_CLOEXEC
		fd, err := unix.Openat(dir, name, flags, 0o644)
		if errors.Is(err, unix.EEXIST) && unix.Unlinkat(dir, name, 0) == nil {
			fd, err = unix.Openat(dir, name, flags, 0o644)
		}
		if err != nil {
			return err
		}
		defer unix.Close(fd)
		n, err := unix.Write(fd, content)
		if err == nil && n < len(content) {
			err = unix.ENOSPC
		}
		return errors.Join(err, unix.Fchown(fd, f.uid, f.gid))
	})
}

// edit replaces text in a file. It leaves alone what is missing, large or no text.
func (f *files) edit(file, old, now string) error {
	const largest = 1 << 20
	// The server may have put a pipe there.
	fd, err := f.open(file, unix.O_RDONLY|unix.O_NONBLOCK)
	if err != nil {
		return nil //nolint:nilerr // the server has not written it this time
	}
	opened := os.NewFile(uintptr(fd), file)
	defer opened.Close()
	if info, err := opened.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return err
	}
	content, err := io.ReadAll(io.LimitReader(opened, largest))
	if err != nil || bytes.IndexByte(content, 0) >= 0 {
		return err
	}
	return f.write(file, bytes.ReplaceAll(content, []byte(old), []byte(now)))
}

func (f *files) setTime(file string, mtime time.Time) error {
	stamp := unix.NsecToTimespec(mtime.UnixNano())
	return f.in(file, func(dir int, name string) error {
		return unix.UtimesNanoAt(dir, name, []unix.Timespec{stamp, stamp}, unix.AT_SYMLINK_NOFOLLOW)
	})
}

// symlink makes a link in the place of any file or empty folder that has its name.
func (f *files) symlink(file, target string) error {
	return f.in(file, func(dir int, name string) error {
		if errors.Is(unix.Unlinkat(dir, name, 0), unix.EISDIR) {
			_ = unix.Unlinkat(dir, name, unix.AT_REMOVEDIR) // if something stays, the next call says so
		}
		if err := unix.Symlinkat(target, dir, name); err != nil {
			return err
		}
		return unix.Fchownat(dir, name, f.uid, f.gid, unix.AT_SYMLINK_NOFOLLOW)
	})
}

func (f *files) both(a, b string, do func(aDir int, aName string, bDir int, bName string) error) error {
	return f.in(a, func(aDir int, aName string) error {
		return f.in(b, func(bDir int, bName string) error { return do(aDir, aName, bDir, bName) })
	})
}

func (f *files) hardLink(file, target string) error {
	return f.both(target, file, func(from int, old string, to int, name string) error { return unix.Linkat(from, old, to, name, 0) })
}

func (f *files) exchange(a, b string) error {
	return f.both(a, b, func(aDir int, aName string, bDir int, bName string) error {
		return unix.Renameat2(aDir, aName, bDir, bName, unix.RENAME_EXCHANGE)
	})
}

// remove takes away a file or a tree, if it is there.
func (f *files) remove(file string) error {
	err := f.in(file, func(dir int, name string) error {
		if err := unix.Unlinkat(dir, name, 0); !errors.Is(err, unix.EISDIR) {
			return err
		}
		parent, err := os.OpenRoot(fmt.Sprintf("/proc/self/fd/%d", dir))
		if err != nil {
			return err
		}
		defer parent.Close()
		return parent.RemoveAll(name)
	})
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) || errors.Is(err, unix.ELOOP) || errors.Is(err, unix.ENAMETOOLONG) {
		return nil
	}
	return err
}
