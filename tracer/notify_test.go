package tracer_test

import (
	"os"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/rootaudit/rootaudit/record"
)

// newFanotify makes the kind of group that needs no privilege.
func newFanotify() int { return must(unix.FanotifyInit(unix.FAN_REPORT_FID, unix.O_RDONLY)) }

var watches = act("watches", func() {
	inotify := must(unix.InotifyInit1(0))
	must(unix.InotifyAddWatch(inotify, "file", unix.IN_MODIFY))
	must(unix.InotifyAddWatch(inotify, "dir", unix.IN_MODIFY|unix.IN_DONT_FOLLOW))

	// Whether the overlay takes such a mark depends on the kernel.
	marks := newFanotify()
	mark := func(flags uint, dir int, name string) {
		_ = unix.FanotifyMark(marks, flags, unix.FAN_MODIFY, dir, name)
	}
	out := int(must(os.Open("dir")).Fd())
	mark(unix.FAN_MARK_ADD, unix.AT_FDCWD, "file")
	mark(unix.FAN_MARK_ADD|unix.FAN_MARK_DONT_FOLLOW, unix.AT_FDCWD, "dir")
	mark(unix.FAN_MARK_ADD, out, "")
	mark(unix.FAN_MARK_REMOVE, out, "unmarked")
	mark(unix.FAN_MARK_FLUSH, out, "ignored")
})

func TestWatches(t *testing.T) {
	tr := play(t, watches)
	var got []string
	for _, a := range tr.naming(work) {
		if a.Call == "inotify_add_watch" || a.Call == "fanotify_mark" {
			got = append(got, a.Call+" "+string(a.Op)+" "+a.Path[len(work):])
		}
	}
	want := []string{
		"inotify_add_watch watch /out/secret", "inotify_add_watch watch /in/dir",
		"fanotify_mark watch /out/secret", "fanotify_mark watch /in/dir", "fanotify_mark watch /out", "fanotify_mark lookup /out/unmarked",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	tr.want(t, record.OpWatch, "/in/dir", "")
}
