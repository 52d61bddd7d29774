// Package tempdir makes temporary folders that do not outlive the process.
package tempdir

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// These names make this program the process that removes a private temp folder.
// The first only starts the second, so that the server has no child of ours.
const (
	detachName  = "rootaudit-detach"
	sweeperName = "rootaudit-sweeper"
	// owner is the descriptor of the process whose folder it is.
	owner = 3
)

func init() {
	if len(os.Args) != 2 {
		return
	}
	switch os.Args[0] {
	case detachName:
		if sweeper(sweeperName, os.Args[1], os.NewFile(owner, "owner")).Start() != nil {
			os.Exit(1)
		}
		os.Exit(0)
	case sweeperName:
		for {
			if _, err := unix.Poll([]unix.PollFd{{Fd: owner, Events: unix.POLLIN}}, -1); !errors.Is(err, unix.EINTR) {
				break
			}
		}
		os.RemoveAll(os.Args[1])
		os.Exit(0)
	}
}

func sweeper(name, dir string, owner *os.File) *exec.Cmd {
	return &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{name, dir}, Dir: "/",
		ExtraFiles: []*os.File{owner}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
}

// New makes a private folder that is removed when this process ends, whatever
// it has become by then and however it ends.
func New() (string, error) {
	fd, err := unix.PidfdOpen(os.Getpid(), 0)
	if err != nil {
		return "", err
	}
	self := os.NewFile(uintptr(fd), "self")
	defer self.Close()
	dir, err := os.MkdirTemp("", "rootaudit-")
	if err != nil {
		return "", err
	}
	if dir, err = filepath.Abs(dir); err == nil {
		err = sweeper(detachName, dir, self).Run()
	}
	if err != nil {
		os.Remove(dir)
	}
	return dir, err
}
