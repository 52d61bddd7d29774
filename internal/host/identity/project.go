package identity

import (
	"debug/buildinfo"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/host/launch"
	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/record"
)

var (
	// projectFiles count as code in a project, besides those of policy.Source.
	projectFiles = regexp.MustCompile(`^(package\.json|deno\.json|pyproject\.toml|go\.mod|go\.sum|.*\.[jt]sx)$`)
	// standardLibrary matches the files of an interpreter that is not the system's.
	standardLibrary = regexp.MustCompile(`/lib(64)?/(python|pypy|ruby|perl|php)[\d.]*t?/`)
	goModule        = regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`)
)

// project returns a working folder. That also holds reports, logs and data, which change
// while the code does not, so only code counts. used are files that the server loaded.
func (f *finder) project(folder string, used []string) unit {
	u := f.readManifest(folder)
	u.isPicked = true
	u.files = func() ([]string, error) {
		files, err := filesUnder(folder, isProjectCode)
		if err != nil {
			return nil, err
		}
		loaded, err := relativeTo(folder, f.ownAmong(used, folder))
		return slices.Concat(files, loaded), err
	}
	return u
}

// readManifest prefers the manifest of the entry's language, since a project may have several.
func (f *finder) readManifest(folder string) unit {
	module := unit{Package: record.Package{Ecosystem: record.EcosystemGo, Path: folder}, key: folder}
	if match := goModule.FindStringSubmatch(launch.TextOf(filepath.Join(folder, "go.mod"))); match != nil {
		module.Name = match[1]
	}
	units := []unit{readPackageJSON(folder), readPyproject(folder), module}
	switch {
	case f.entry == folder:
		return module
	case len(f.sites()) > 0 || filepath.Ext(f.entry) == ".py":
		units[0], units[1] = units[1], units[0]
	}
	for _, u := range units {
		if u.Name != "" || len(u.needs) > 0 {
			return u
		}
	}
	return unit{Package: record.Package{Path: folder}, key: folder}
}

func isProjectCode(path string, entry fs.DirEntry) bool {
	name := entry.Name()
	if entry.IsDir() {
		isEnvironment := name == "node_modules" || launch.IsFile(filepath.Join(path, "pyvenv.cfg"))
		return !isEnvironment && name != "__pycache__" && !strings.HasPrefix(name, ".")
	}
	if policy.Source(name) || projectFiles.MatchString(name) {
		return true
	}
	info, err := entry.Info()
	return err == nil && filepath.Ext(name) == "" && info.Mode()&0o111 != 0
}

// ownAmong returns the loaded files that are the server's own code: scripts that belong to
// no installed package or interpreter, and the JSON in its folder.
func (f *finder) ownAmong(loaded []string, folder string) (files []string) {
	for _, file := range loaded {
		isInstalled := nodeModule.MatchString(file) || standardLibrary.MatchString(file)
		isInFolder := record.Within(file, folder)
		isScript := policy.Script(file) && (isInFolder || !policy.Runtime(file))
		isData := isInFolder && filepath.Ext(file) == ".json"
		if (file == f.entry || (!isInstalled && (isScript || isData))) && launch.IsFile(file) {
			files = append(files, file)
		}
	}
	return files
}

// program returns an executable file. One that Go built names its module.
func program(file string) unit {
	u := unit{Package: record.Package{Path: file}, key: file}
	if !launch.IsFile(file) {
		return u
	}
	if info, err := buildinfo.ReadFile(file); err == nil {
		u.Ecosystem = record.EcosystemGo
		u.Name = info.Main.Path
		u.Version = strings.TrimPrefix(info.Main.Version, "(devel)")
	}
	return u
}

// filesUnder returns the plain files that count, from folder. It follows no link, and enters
// only the folders that count.
func filesUnder(folder string, counts func(path string, entry fs.DirEntry) bool) ([]string, error) {
	var files []string
	left := budget{files: maxFiles}
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path == folder:
		case entry.IsDir() && !counts(path, entry):
			return fs.SkipDir
		case entry.Type().IsRegular() && counts(path, entry):
			files = append(files, path)
		}
		return left.visit()
	})
	if err != nil {
		return nil, err
	}
	return relativeTo(folder, files)
}

func relativeTo(folder string, files []string) ([]string, error) {
	names := make([]string, len(files))
	for i, file := range files {
		name, err := filepath.Rel(folder, file)
		if err != nil {
			return nil, err
		}
		names[i] = name
	}
	return names, nil
}
