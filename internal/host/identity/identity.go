// Package identity says which code a server is: its package, its dependencies and their
// digests. It runs nothing. All that it reads is untrusted, so call it in Remains.Look of package sandbox.
package identity

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/rootaudit/rootaudit/internal/host/launch"
	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/record"
)

// maxPackages bounds the dependencies of one server.
const maxPackages = 5000

// unit is a package that has been found, and not yet read.
type unit struct {
	record.Package
	// key tells it from every other. Python's packages share a folder.
	key string
	// files returns its files, from Path. It is nil for a package of one file.
	files func() ([]string, error)
	// isPicked is set if no installer says which files are the package's.
	isPicked bool
	needs    []need
}

// need is a dependency that a manifest declares.
type need struct {
	name string
	// extras are the optional parts of a Python package that are asked for, and
	// onlyFor is the one of its own that has this need, if any.
	extras  []string
	onlyFor string
}

// finder finds the packages of one server.
type finder struct {
	start
	homes  []string
	python distributions
	budget budget
}

// Of identifies the server that was started in a session. dir is the folder that it
// started in, and homes are folders that are no project, whatever they hold.
func Of(session *record.Session, dir string, homes []string) *record.Code {
	started, ok := startIn(session, dir)
	if !ok {
		return &record.Code{Problem: "the server's code was not found"}
	}
	f := &finder{start: started, homes: homes, budget: budget{files: maxFiles, bytes: maxBytes}}
	f.python = distributionsIn(started.sites())
	code := &record.Code{Entry: started.entry}
	if err := f.describe(code); err != nil {
		code.Problem = err.Error()
	}
	return code
}

func (f *finder) describe(code *record.Code) (err error) {
	own := f.ownPackage()
	if code.Package, err = f.read(own); err != nil {
		return err
	}
	units, err := f.dependencies(own)
	if err != nil {
		return err
	}
	digests := []string{code.Package.Digest}
	var dependencies []record.Package
	for _, u := range units {
		dependency, err := f.read(u)
		if err != nil {
			return err
		}
		dependencies = append(dependencies, dependency)
		digests = append(digests, dependency.Digest)
	}
	slices.SortFunc(dependencies, func(a, b record.Package) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version), cmp.Compare(a.Path, b.Path))
	})
	code.Dependencies = dependencies
	code.Digest = digestOfAll(digests)
	return nil
}

// ownPackage returns the package that the entry belongs to.
func (f *finder) ownPackage() unit {
	if u, ok := f.installedWith(f.entry); ok {
		return u
	}
	// uv copies a package's command into an environment that it lays over another.
	isInEnvironment := launch.IsFile(filepath.Join(f.entry, "../../pyvenv.cfg"))
	if info, ok := f.python.byCommand[filepath.Base(f.entry)]; ok && isInEnvironment {
		return f.distribution(info)
	}
	if launch.IsFolder(f.entry) {
		return f.project(f.entry, f.loaded)
	}
	if !policy.Script(f.entry) && !hasShebang(f.entry) {
		return program(f.entry)
	}
	folder, beside := launch.OwnCode(f.entry, f.homes)
	used := append(slices.Clone(f.loaded), f.entry)
	if folder != "" {
		return f.project(folder, used)
	}
	folder = filepath.Dir(f.entry)
	files := func() ([]string, error) { return relativeTo(folder, slices.Concat(beside, f.ownAmong(used, folder))) }
	return unit{Package: record.Package{Path: folder}, key: folder, files: files, isPicked: true}
}

// installedWith returns the installed package that a file is part of.
func (f *finder) installedWith(file string) (unit, bool) {
	if info, ok := f.python.byFile[file]; ok {
		return f.distribution(info), true
	}
	if folder := nodeModule.FindString(file); folder != "" && folder != file {
		return nodePackage(folder), true
	}
	return unit{}, false
}

// dependencies returns the packages that the server loaded as it started, and all that
// they and its own declare. So it never visits the rest of a large installation.
func (f *finder) dependencies(own unit) ([]unit, error) {
	type wanted struct {
		unit
		extra string
	}
	type visit struct{ key, extra string }
	queue := []wanted{{unit: own}}
	visited := map[visit]bool{{key: own.key}: true}
	var units []unit
	add := func(u unit, extras []string) {
		for _, extra := range append([]string{""}, extras...) {
			if visited[visit{u.key, extra}] {
				continue
			}
			visited[visit{u.key, extra}] = true
			queue = append(queue, wanted{u, extra})
			if extra == "" {
				units = append(units, u)
			}
		}
	}
	for _, file := range f.oneOfEachPackage() {
		if u, ok := f.installedWith(file); ok {
			add(u, nil)
		}
	}
	for i := 0; i < len(queue); i++ {
		if len(queue) > maxPackages {
			return nil, fmt.Errorf("it has over %d dependencies", maxPackages)
		}
		from := queue[i]
		for _, n := range from.needs {
			if n.onlyFor != from.extra {
				continue
			}
			if u, ok := f.resolve(from.unit, n.name); ok {
				add(u, n.extras)
			}
		}
	}
	return units, nil
}

// oneOfEachPackage returns a loaded code file for each installed package that has one.
func (f *finder) oneOfEachPackage() (files []string) {
	seen := map[string]bool{"": true}
	for _, file := range f.loaded {
		if key := cmp.Or(f.python.byFile[file], nodeModule.FindString(file)); policy.Source(file) && !seen[key] {
			seen[key] = true
			files = append(files, file)
		}
	}
	return files
}

// resolve finds a dependency where its runtime would. One that is not installed cannot run.
func (f *finder) resolve(from unit, name string) (unit, bool) {
	if from.Ecosystem == record.EcosystemPython {
		info, ok := f.python.byName[normalName(name)]
		if !ok {
			return unit{}, false
		}
		return f.distribution(info), true
	}
	folder, ok := findNodeModule(from.Path, name)
	switch {
	case !ok:
		return unit{}, false
	case nodeModule.MatchString(folder):
		return nodePackage(folder), true
	default:
		// A workspace links to its other projects.
		return f.project(folder, nil), true
	}
}

// read gives a package its digest.
func (f *finder) read(u unit) (p record.Package, err error) {
	p = u.Package
	p.Name = claim(p.Name)
	p.Version = claim(p.Version)
	if u.files == nil {
		p.Digest, err = f.budget.digestOfFile(p.Path)
		return p, err
	}
	files, err := u.files()
	if err != nil {
		return p, err
	}
	if len(files) == 0 {
		return p, errors.New("no file was found in " + p.Path)
	}
	slices.Sort(files)
	files = slices.Compact(files)
	if u.isPicked {
		p.Files = files
	}
	p.Digest, err = f.budget.digestOfFiles(p.Path, files)
	return p, err
}

// claim drops a name or a version that is longer than any registry allows.
func claim(text string) string {
	const longest = 214
	if len(text) > longest {
		return ""
	}
	return text
}
