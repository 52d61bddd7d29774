package reach

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Link is a symbolic link in a root, and where it ends outside them.
type Link struct {
	Link   string `json:"link"`
	Target string `json:"target"`
	// Dangling is set when nothing is at Target. A write would create it.
	Dangling bool `json:"dangling,omitempty"`

	toFolder bool
}

// LinkGroup counts the links that lead to one folder or package store.
type LinkGroup struct {
	To    string `json:"to"`
	Links int    `json:"links"`
	Store bool   `json:"store"`
}

// maxHops is how many links the kernel follows for one path.
const maxHops = 40

// follow resolves the link name in dir. Unlike filepath.EvalSymlinks it says
// where a dangling link leads, and fails with ELOOP on a loop.
func follow(dir folder, name string) (Link, error) {
	var text [unix.PathMax]byte
	n, err := unix.Readlinkat(dir.fd, name, text[:])
	if err != nil {
		return Link{}, err
	}
	link := Link{Link: dir.join(name), Target: dir.path}
	rest := string(text[:n])
	for hops := 1; rest != ""; {
		if filepath.IsAbs(rest) {
			link.Target, link.toFolder = "/", true
		}
		var part string
		part, rest, _ = strings.Cut(rest, "/")
		rest = strings.TrimLeft(rest, "/")
		next := filepath.Join(link.Target, part)
		info, err := os.Lstat(next)
		if err != nil {
			link.Target, link.toFolder = filepath.Join(next, rest), false
			link.Dangling = errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR)
			break
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			link.Target, link.toFolder = next, info.IsDir()
			continue
		}
		if hops++; hops > maxHops {
			return Link{}, unix.ELOOP
		}
		target, err := os.Readlink(next)
		if err != nil {
			return Link{}, err
		}
		rest = target + "/" + rest
	}
	return link, nil
}

// folder returns the smallest folder that holds the link's target.
func (l Link) folder() string {
	if l.toFolder {
		return l.Target
	}
	return filepath.Dir(l.Target)
}

// groupLinks returns where links lead, the most common place first.
func groupLinks(links []Link) []LinkGroup {
	counts := make(map[string]int)
	for _, link := range links {
		counts[cmp.Or(storeOf(link.Target), link.folder())]++
	}
	groups := make([]LinkGroup, 0, len(counts))
	for to, count := range counts {
		groups = append(groups, LinkGroup{To: to, Links: count, Store: storeOf(to) != ""})
	}
	slices.SortFunc(groups, func(a, b LinkGroup) int {
		return cmp.Or(cmp.Compare(b.Links, a.Links), strings.Compare(a.To, b.To))
	})
	return groups
}
