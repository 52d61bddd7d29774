package reach

import (
	"context"
	"slices"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/rootaudit/rootaudit/record"
)

// Question is what the reach command asks.
type Question struct {
	Roots, ReadOnly []string
	// Widen holds folders to price as a root. Without any, the repository's top
	// and the common target of the links are priced.
	Widen   []string
	Machine bool
}

// Answer is a Summary, with the price of the ways to grant more.
type Answer struct {
	Format int `json:"format"`
	Summary
	Widen []Widening `json:"widen"`
	// ReadOnly holds the folders that were given, and then the package stores
	// that the links need.
	ReadOnly []Widening `json:"read_only"`
	// MachineFiles counts the files that this user can read, if that was asked.
	MachineFiles *int `json:"machine_files,omitempty"`
}

// Widening is what comes with one more folder.
type Widening struct {
	To string `json:"to"`
	// Why says how To was chosen, if the user did not.
	Why string `json:"why,omitempty"`
	// Files counts all that is exposed then, the roots included, and Added what
	// is new.
	Files int `json:"files"`
	Added int `json:"added"`
	// Sensitive and Packages list only what is new.
	Sensitive []Sensitive `json:"sensitive"`
	Packages  []string    `json:"packages"`
	// Links counts those of LinksLeaving that lead into it.
	Links int `json:"links"`
}

// Ask answers a question. No file is visited twice, except for Machine.
func Ask(ctx context.Context, q Question) (*Answer, error) {
	mounts, err := readMounts()
	if err != nil {
		return nil, err
	}
	a := &Answer{Format: 1}
	if a.Widen, err = given("--widen", q.Widen); err != nil {
		return nil, err
	}
	if a.ReadOnly, err = given("--read-only", q.ReadOnly); err != nil {
		return nil, err
	}
	summary, counted, err := survey(ctx, q.Roots, mounts)
	if err != nil {
		return nil, err
	}
	a.Summary = *summary
	var roots, tops []string
	for _, root := range summary.Roots {
		roots = append(roots, root.Path)
	}
	a.suggest(roots, len(q.Widen) == 0)
	for _, w := range slices.Concat(a.Widen, a.ReadOnly) {
		if !record.WithinAny(w.To, roots) {
			tops = append(tops, w.To)
		}
	}
	if err := counted.add(ctx, tops, roots, mounts); err != nil {
		return nil, err
	}
	for _, list := range [][]Widening{a.Widen, a.ReadOnly} {
		for i := range list {
			a.price(&list[i], counted, roots)
		}
	}
	if q.Machine {
		files, err := readable(ctx, mounts)
		a.MachineFiles = &files
		return a, err
	}
	return a, nil
}

func given(flag string, dirs []string) ([]Widening, error) {
	dirs, err := realDirs(flag, dirs)
	list := []Widening{}
	for _, dir := range dirs {
		list = append(list, Widening{To: dir})
	}
	return list, err
}

func (a *Answer) suggest(roots []string, widen bool) {
	add := func(list *[]Widening, dir, why string) {
		// The whole machine is no root, and --machine counts it.
		if dir != "" && dir != "/" && !record.WithinAny(dir, roots) && !slices.ContainsFunc(*list, func(w Widening) bool { return w.To == dir }) {
			*list = append(*list, Widening{To: dir, Why: why})
		}
	}
	var targets []string
	for _, group := range a.LinkGroups {
		targets = append(targets, group.To)
		if group.Store && !slices.ContainsFunc(a.ReadOnly, func(w Widening) bool { return record.Within(group.To, w.To) }) {
			add(&a.ReadOnly, group.To, "a package store")
		}
	}
	if !widen {
		return
	}
	for _, root := range roots {
		add(&a.Widen, repositoryTop(root), "the repository's top")
	}
	add(&a.Widen, commonFolder(targets...), "the links' common target")
}

func (a *Answer) price(w *Widening, counted census, roots []string) {
	added := counted.total(func(top string) bool { return record.Within(top, w.To) && !record.WithinAny(top, roots) })
	w.Added, w.Files, w.Sensitive = added.files, a.Files+added.files, added.sensitive
	// A folder above a root is the workspace, and no sibling.
	w.Packages = slices.DeleteFunc(added.packages, func(dir string) bool {
		return slices.ContainsFunc(roots, func(root string) bool { return record.Within(root, dir) })
	})
	for _, link := range a.LinksLeaving {
		if record.Within(link.Target, w.To) {
			w.Links++
		}
	}
}

// readable counts the regular files that this process may read, anywhere.
func readable(ctx context.Context, mounts mountTable) (int, error) {
	var files atomic.Int64
	w := walker{
		skip:       func(path string) bool { return mounts.virtual[path] },
		unreadable: func(string) {},
		visit: func(dir folder, entries []entry) {
			for _, e := range entries {
				if e.kind == unix.DT_REG && unix.Faccessat(dir.fd, e.name, unix.R_OK, 0) == nil {
					files.Add(1)
				}
			}
		},
	}
	err := w.walk(ctx, "/")
	return int(files.Load()), err
}
