package identity

import (
	"encoding/json"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/rootaudit/rootaudit/internal/host/launch"
	"github.com/rootaudit/rootaudit/record"
)

var (
	// nodeModule matches the folder of the installed package that a path is in.
	nodeModule = regexp.MustCompile(`^.*/node_modules/(@[^/]+/)?[^/.][^/]*`)
	// nodeName keeps the name of a dependency from being a path to somewhere else.
	nodeName = regexp.MustCompile(`^(@[^/]+/)?[^/.@][^/]*$`)
)

// nodePackage returns an installed package. All its files count, but for the packages in it.
func nodePackage(folder string) unit {
	u := readPackageJSON(folder)
	u.files = func() ([]string, error) {
		return filesUnder(folder, func(path string, _ fs.DirEntry) bool { return path != filepath.Join(folder, "node_modules") })
	}
	return u
}

func readPackageJSON(folder string) unit {
	var manifest struct {
		Name, Version                                        string
		Dependencies, OptionalDependencies, PeerDependencies map[string]json.RawMessage
	}
	_ = json.Unmarshal([]byte(launch.TextOf(filepath.Join(folder, "package.json"))), &manifest) // What is broken claims nothing.
	u := unit{key: folder}
	u.Package = record.Package{Ecosystem: record.EcosystemNPM, Name: manifest.Name, Version: manifest.Version, Path: folder}
	for _, declared := range []map[string]json.RawMessage{manifest.Dependencies, manifest.OptionalDependencies, manifest.PeerDependencies} {
		for _, name := range slices.Sorted(maps.Keys(declared)) {
			u.needs = append(u.needs, need{name: name})
		}
	}
	return u
}

// findNodeModule returns the real folder that Node would load a package from.
func findNodeModule(from, name string) (string, bool) {
	if !nodeName.MatchString(name) {
		return "", false
	}
	for dir := from; ; dir = filepath.Dir(dir) {
		folder, err := filepath.EvalSymlinks(filepath.Join(dir, "node_modules", name))
		if err == nil && launch.IsFile(filepath.Join(folder, "package.json")) {
			return folder, true
		}
		if dir == "/" {
			return "", false
		}
	}
}
