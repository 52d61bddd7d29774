package reach

import (
	"fmt"
	"maps"
	"slices"

	"github.com/moby/sys/mountinfo"

	"github.com/rootaudit/rootaudit/record"
)

// Mount is a file system, or part of one, that is mounted under a root.
type Mount struct {
	Path   string `json:"path"`
	Type   string `json:"type"`
	Source string `json:"source"`
	// Subtree is the part of Source that it shows: "/" unless it is a bind mount.
	Subtree string `json:"subtree"`
}

// virtualTypes are views of the kernel, whose files are nobody's data. To enter
// autofs would mount whatever it stands for.
var virtualTypes = []string{
	"autofs", "binfmt_misc", "bpf", "cgroup", "cgroup2", "configfs", "debugfs", "devpts", "efivarfs",
	"fusectl", "mqueue", "proc", "pstore", "securityfs", "selinuxfs", "sysfs", "tracefs",
}

// mountTable holds the mounts by their path.
type mountTable struct {
	all     map[string]Mount
	virtual map[string]bool
}

func readMounts() (mountTable, error) {
	infos, err := mountinfo.GetMounts(nil)
	if err != nil {
		return mountTable{}, fmt.Errorf("list mounts: %w", err)
	}
	table := mountTable{all: make(map[string]Mount), virtual: make(map[string]bool)}
	for _, info := range infos { // a later mount hides an earlier one
		table.all[info.Mountpoint] = Mount{info.Mountpoint, info.FSType, info.Source, info.Root}
		table.virtual[info.Mountpoint] = slices.Contains(virtualTypes, info.FSType)
	}
	return table, nil
}

// under returns the mounts that lie strictly under one of roots.
func (t mountTable) under(roots []string) []Mount {
	mounts := []Mount{}
	for _, path := range slices.Sorted(maps.Keys(t.all)) {
		if slices.ContainsFunc(roots, func(root string) bool { return path != root && record.Within(path, root) }) {
			mounts = append(mounts, t.all[path])
		}
	}
	return mounts
}
