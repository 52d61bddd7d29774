package launch

import (
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/textfile"
	"github.com/rootaudit/rootaudit/record"
)

const (
	// maxLooked bounds the search for a loose script's code, in files.
	maxLooked = 20000
	// maxText is how much is read of a script or a manifest.
	maxText = 1 << 20
	// maxCopied is how much is copied of a lock file.
	maxCopied = 32 << 20

	besideScript = "code beside the script"
)

var (
	// sourceFolders are where a package keeps its own scripts.
	sourceFolders = []string{"dist", "build", "out", "src", "lib", "bin", "server", "cmd"}
	// personalFolders hold the user's files, whatever manifest has strayed into them.
	personalFolders = []string{"Desktop", "Documents", "Downloads"}

	pythonProject  = regexp.MustCompile(`(?m)^\[(project|tool\.poetry)\]`)
	relativeImport = regexp.MustCompile(`\b(?:require|from|import)\s*\(?\s*["'](\.\.?/[^"'\n]*)["']`)
	importedName   = regexp.MustCompile(`(?:^|,)\s*(\w+)`)
	pythonImport   = regexp.MustCompile(`(?m)^[ \t]*(?:from[ \t]+(\w+)|import[ \t]+(.+))`)
)

// addScript adds a script's package. A script that has none gets the code beside it.
func (f *finder) addScript(script string) {
	top := filepath.Dir(script)
	for dir := top; dir != "/"; dir = filepath.Dir(dir) {
		f.addNodeModules(dir)
	}
	if manifest := nearest(top, manifests...); manifest != "" {
		top = filepath.Dir(manifest)
		if owns(manifest, script) && f.addProject(top) {
			return
		}
		// Node reads the nearest one, to learn what kind of module the script is.
		f.addFile(manifest, "the nearest manifest")
	}
	f.addCodeIn(filepath.Dir(script), top)
	f.addImports(script, top)
	if isPythonScript(script) {
		f.addListing(filepath.Dir(script), script)
	}
}

// addPlacesAround adds a script's folder and the nearest package around it, whoever's that
// is. Of a package that holds more than code, it adds only the manifest.
func (f *finder) addPlacesAround(script string) {
	f.addPlace(filepath.Dir(script))
	if manifest := nearest(filepath.Dir(script), manifests...); manifest != "" && !f.addPlace(filepath.Dir(manifest)) {
		f.addPlace(manifest)
	}
}

func (f *finder) addNodeModules(dir string) {
	f.addPlace(filepath.Join(dir, "node_modules"))
	modules, err := filepath.EvalSymlinks(filepath.Join(dir, "node_modules"))
	if err == nil && filepath.Base(modules) == "node_modules" {
		f.add(modules, "packages that it can import")
	}
}

// addProject adds a package whole, unless its folder holds more than one project.
func (f *finder) addProject(dir string) bool {
	if slices.Contains(personalFolders, filepath.Base(dir)) {
		return false
	}
	// A submodule's .git is a file, so this finds only independent repositories.
	if !exists(filepath.Join(dir, ".git")) && len(matches(dir, "*/.git/HEAD")) > 0 {
		return false
	}
	resolved, ok := f.mayOpen(dir)
	if ok {
		f.add(resolved, "the server's package")
		f.Packages = append(f.Packages, resolved)
	}
	return ok
}

// owns reports whether a manifest is that of script's package, and not a stray one
// above it.
func owns(manifest, script string) bool {
	dir := filepath.Dir(manifest)
	relative := strings.TrimPrefix(script, dir+"/")
	text := TextOf(manifest)
	if regexp.MustCompile(`["'\s](\./)?` + regexp.QuoteMeta(relative) + `["'\s]`).MatchString(text) {
		return true
	}
	if !declaresPackage(manifest, text) {
		return false
	}
	folder, _, nested := strings.Cut(relative, "/")
	return !nested || slices.Contains(sourceFolders, folder) || exists(filepath.Join(dir, folder, "__init__.py"))
}

// declaresPackage is false for the manifest that npm install leaves wherever it is
// run, and for one that holds only the settings of tools.
func declaresPackage(manifest, text string) bool {
	switch filepath.Base(manifest) {
	case "package.json":
		return readPackageJSON(text).Name != ""
	case "pyproject.toml":
		return pythonProject.MatchString(text)
	}
	return true
}

type packageJSON struct {
	Name    string
	Scripts map[string]string
}

func readPackageJSON(text string) packageJSON {
	var manifest packageJSON
	_ = json.Unmarshal([]byte(text), &manifest) // A broken one declares nothing.
	return manifest
}

// addCodeIn adds the code in dir, and that in the folders which it imports from,
// as far as they lie under top.
func (f *finder) addCodeIn(dir, top string) {
	for _, entry := range f.search(dir) {
		if !isCodeFile(entry) {
			continue
		}
		file := filepath.Join(dir, entry.Name())
		f.add(file, besideScript)
		if policy.Script(file) {
			f.addImports(file, top)
		}
	}
}

// addImports adds the code in the folders under top that a script imports from.
func (f *finder) addImports(script, top string) {
	dir := filepath.Dir(script)
	text := TextOf(script)
	for _, match := range relativeImport.FindAllStringSubmatch(text, -1) {
		target := filepath.Join(dir, match[1])
		if !IsFolder(target) {
			target = filepath.Dir(target)
		}
		if record.Within(target, top) {
			f.addCodeIn(target, top)
		}
	}
	if !isPythonScript(script) {
		return
	}
	for _, match := range pythonImport.FindAllStringSubmatch(text, -1) {
		for _, name := range importedName.FindAllStringSubmatch(match[1]+match[2], -1) {
			f.addCodeUnder(filepath.Join(dir, name[1]), besideScript)
		}
	}
}

func isPythonScript(file string) bool {
	return filepath.Ext(file) == ".py" || slices.ContainsFunc(shebang(file), isPython)
}

// addCodeUnder adds the code in dir and in all the folders under it.
func (f *finder) addCodeUnder(dir, reason string) {
	for _, entry := range f.search(dir) {
		path := filepath.Join(dir, entry.Name())
		switch {
		case isCodeFile(entry):
			f.add(path, reason)
		case entry.IsDir() && entry.Name() != "__pycache__":
			f.addCodeUnder(path, reason)
		case isLibraryLink(path):
			// The link itself must be there when only the granted paths are mounted.
			f.Read = append(f.Read, policy.Row{Path: path, Reason: reason})
		}
	}
}

// search returns the entries of dir that are not hidden, the first time that it is
// asked. It follows no link.
func (f *finder) search(dir string) []os.DirEntry {
	if f.searched[dir] || f.looked > maxLooked {
		return nil
	}
	f.searched[dir] = true
	if resolved, err := filepath.EvalSymlinks(dir); err != nil || resolved != dir {
		return nil
	}
	entries, _ := os.ReadDir(dir) // What cannot be listed is left out.
	f.looked += len(entries)
	return slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return strings.HasPrefix(entry.Name(), ".") })
}

func isCodeFile(entry os.DirEntry) bool {
	name := entry.Name()
	// A versioned library and .NET's descriptions of a program have other endings.
	return entry.Type().IsRegular() && (policy.Source(name) || strings.Contains(name, ".so.") ||
		strings.HasSuffix(name, ".deps.json") || strings.HasSuffix(name, ".runtimeconfig.json"))
}

// isLibraryLink reports whether path is a link such as libx.so.1, to a library beside it.
func isLibraryLink(path string) bool {
	target, err := filepath.EvalSymlinks(path)
	if err != nil || target == path || filepath.Dir(target) != filepath.Dir(path) {
		return false
	}
	info, err := os.Stat(target)
	return err == nil && isCodeFile(fs.FileInfoToDirEntry(info))
}

// addListing lets Python list dir, if a module besides script is to be found there.
func (f *finder) addListing(dir, script string) {
	hasModule := slices.ContainsFunc(f.Read, func(row policy.Row) bool {
		return row.Path != script && record.Within(row.Path, dir) && policy.Source(row.Path)
	})
	if resolved, ok := f.mayOpen(dir); ok && hasModule {
		f.List = append(f.List, policy.Row{Path: resolved, Reason: "Python lists it to find modules"})
	}
}

// TextOf returns at most the first MiB of a plain file, or "" for any other.
func TextOf(path string) string { return startOf(path, maxText) }

func startOf(path string, size int64) string {
	if !IsFile(path) {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(textfile.NewReader(io.LimitReader(file, size))) // A part is as good as any.
	return string(text)
}
