package launch

import (
	"encoding/json"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/record"
)

const venvFile = "pyvenv.cfg"

var (
	pythonName = regexp.MustCompile(`^(python|pypy)[\d.]*$`)
	venvHome   = regexp.MustCompile(`(?m)^home\s*=\s*(/.*\S)`)
	// finderPath matches a place in the table by which setuptools finds an editable package.
	finderPath = regexp.MustCompile(`': '(/[^']+)'`)
)

func isPython(path string) bool { return pythonName.MatchString(filepath.Base(path)) }

// addVenv adds a virtual environment by its parts, since one can be made in a
// folder that holds other things too.
func (f *finder) addVenv(dir string) {
	for _, name := range []string{venvFile, "bin", "lib", "lib64", "include", "share"} {
		if part, err := filepath.EvalSymlinks(filepath.Join(dir, name)); err == nil && filepath.Base(part) == name {
			f.add(part, "the virtual environment")
		}
	}
	if home := venvHome.FindStringSubmatch(TextOf(filepath.Join(dir, venvFile))); home != nil {
		if base := installation(home[1]); base != "" && holdsMatch(base, installationMarks) {
			f.add(base, "the interpreter's installation")
		}
	}
}

// addPython adds what python imports from outside its installation. started is the
// first program of the line.
func (f *finder) addPython(l Line, python program, started string) {
	sites := f.sitePackages(l, python.path)
	folders := []string{l.Dir}
	for _, dir := range filepath.SplitList(l.Getenv("PYTHONPATH")) {
		folders = append(folders, l.absolute(dir))
		f.addModules(l.absolute(dir), "a module on PYTHONPATH")
	}
	for _, site := range sites {
		for _, project := range editableProjects(site, started) {
			f.addProject(project)
		}
		folders = append(folders, f.addEditable(site)...)
	}
	if i := slices.Index(python.args, "-m"); i >= 0 && i+1 < len(python.args) {
		f.addMainModule(python.args[i+1], folders)
	}
}

// sitePackages returns the folders that packages are installed in for python.
func (f *finder) sitePackages(l Line, python string) []string {
	const pattern = "lib/python*/*-packages"
	prefix := filepath.Dir(filepath.Dir(python))
	sites := matches(prefix, pattern)
	if exists(filepath.Join(prefix, venvFile)) {
		return sites
	}
	if home := l.Getenv("HOME"); home != "" {
		for _, site := range matches(filepath.Join(home, ".local"), pattern) {
			f.add(site, "the user's Python packages")
			sites = append(sites, site)
		}
	}
	return slices.Concat(sites, matches(prefix, "local/"+pattern), matches(prefix, "versions/*/"+pattern))
}

// editableProjects returns those editable installs in site that are the server's
// own: the project that holds site, and the one that installed the command.
func editableProjects(site, started string) []string {
	var projects []string
	for _, info := range matches(site, "*.dist-info") {
		project := EditableProject(info)
		if project == "" || firstIn(project, manifests) == "" {
			continue
		}
		installed := TextOf(filepath.Join(info, "RECORD"))
		if record.Within(site, project) || strings.Contains(installed, "/bin/"+filepath.Base(started)+",") {
			projects = append(projects, project)
		}
	}
	return projects
}

// EditableProject returns the folder that a .dist-info names, or "" if the install is not editable.
func EditableProject(info string) string {
	var origin struct {
		URL     string
		DirInfo struct{ Editable bool } `json:"dir_info"`
	}
	if json.Unmarshal([]byte(TextOf(filepath.Join(info, "direct_url.json"))), &origin) != nil || !origin.DirInfo.Editable {
		return ""
	}
	place, err := url.Parse(origin.URL)
	if err != nil || !filepath.IsAbs(place.Path) {
		return ""
	}
	return place.Path
}

// addEditable adds the modules of all editable installs in site, and returns the
// folders that they are found in.
func (f *finder) addEditable(site string) []string {
	const reason = "a module of an editable install"
	var folders []string
	for _, file := range matches(site, "*.pth") {
		for line := range strings.Lines(TextOf(file)) {
			if dir := strings.TrimSpace(line); filepath.IsAbs(dir) {
				f.addModules(dir, reason)
				f.addPlace(dir)
				folders = append(folders, dir)
			}
		}
	}
	for _, file := range matches(site, "__editable__*_finder.py") {
		for _, match := range finderPath.FindAllStringSubmatch(TextOf(file), -1) {
			f.addFile(match[1]+".py", reason)
			f.addCodeUnder(match[1], reason)
			f.addListing(match[1], "")
			folders = append(folders, filepath.Dir(match[1]))
		}
	}
	return folders
}

// addModules adds the code that Python can import from dir.
func (f *finder) addModules(dir, reason string) {
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return
	}
	for _, file := range matches(dir, "*.py") {
		f.addFile(file, reason)
	}
	for _, file := range matches(dir, "*/__init__.py") {
		f.addCodeUnder(filepath.Dir(file), reason)
	}
	f.addListing(dir, "")
}

// addMainModule treats the module of python -m as the script, in the first of
// folders that has it.
func (f *finder) addMainModule(name string, folders []string) {
	for _, dir := range folders {
		base := filepath.Join(dir, strings.ReplaceAll(name, ".", "/"))
		for _, file := range []string{base + ".py", base + "/__main__.py"} {
			if exists(file) {
				f.addModules(dir, "a module beside the main one")
				f.addProgram(file)
				return
			}
		}
	}
}
