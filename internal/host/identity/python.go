package identity

import (
	"cmp"
	"encoding/csv"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/rootaudit/rootaudit/internal/host/launch"
	"github.com/rootaudit/rootaudit/record"
)

// maxRecord bounds the list of one package's files, in bytes.
const maxRecord = 16 << 20

var (
	requirement = regexp.MustCompile(`^\s*([\w.-]+)\s*(?:\[([^\]]*)\])?`)
	extraMarker = regexp.MustCompile(`;.*\bextra\s*==\s*["']([^"']+)`)
	separators  = regexp.MustCompile(`[-_.]+`)
)

// distributions finds the .dist-info folder of an installed package.
type distributions struct{ byName, byFile, byCommand map[string]string }

func distributionsIn(sites []string) distributions {
	d := distributions{byName: map[string]string{}, byFile: map[string]string{}, byCommand: map[string]string{}}
	for _, site := range sites {
		entries, _ := os.ReadDir(site) // What the server cannot list, it cannot import from.
		for _, entry := range entries {
			if !strings.HasSuffix(entry.Name(), ".dist-info") {
				continue
			}
			info := filepath.Join(site, entry.Name())
			name, _, _ := strings.Cut(entry.Name(), "-")
			d.byName[normalName(name)] = cmp.Or(d.byName[normalName(name)], info)
			files, _ := recorded(info) // This is told if the package turns out to be needed.
			for _, file := range files {
				if len(d.byFile) >= maxFiles {
					break
				}
				d.byFile[filepath.Join(site, file)] = info
				if strings.HasSuffix(filepath.Dir(file), "../bin") {
					d.byCommand[filepath.Base(file)] = info
				}
			}
		}
	}
	return d
}

func normalName(name string) string {
	return separators.ReplaceAllString(strings.ToLower(strings.TrimSpace(name)), "-")
}

// recorded returns the files that an installer wrote for a package, from its site.
func recorded(info string) (files []string, err error) {
	path := filepath.Join(info, "RECORD")
	if !launch.IsFile(path) {
		return nil, &os.PathError{Op: "open", Path: path, Err: os.ErrNotExist}
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	limited := &io.LimitedReader{R: file, N: maxRecord}
	rows := csv.NewReader(limited)
	rows.FieldsPerRecord = -1
	rows.LazyQuotes = true
	all, err := rows.ReadAll()
	if limited.N == 0 {
		return nil, errTooLarge
	}
	for _, row := range all {
		files = append(files, row[0])
	}
	return files, err
}

// distribution returns an installed package, or the project of an editable one.
func (f *finder) distribution(info string) unit {
	site := filepath.Dir(info)
	u := unit{Package: record.Package{Ecosystem: record.EcosystemPython, Path: site}, key: info}
	for line := range strings.Lines(launch.TextOf(filepath.Join(info, "METADATA"))) {
		if strings.TrimRight(line, "\r\n") == "" {
			break // The description follows.
		}
		switch key, value, _ := strings.Cut(line, ":"); key {
		case "Name":
			u.Name = strings.TrimSpace(value)
		case "Version":
			u.Version = strings.TrimSpace(value)
		case "Requires-Dist":
			u.needs = append(u.needs, needsOf(value)...)
		}
	}
	project := launch.EditableProject(info)
	// The project may be gone.
	if folder, err := filepath.EvalSymlinks(project); project != "" && err == nil {
		u.Path = folder
		u.key = folder
		u.files = f.project(folder, nil).files
		u.isPicked = true
		return u
	}
	u.files = func() ([]string, error) {
		files, err := recorded(info)
		return slices.DeleteFunc(files, isInstallersOwn), err
	}
	return u
}

// isInstallersOwn reports whether a recorded file depends on who installed it, and where.
func isInstallersOwn(file string) bool {
	folder, name := filepath.Split(file)
	isNote := strings.Contains(folder, ".dist-info/") && name != "METADATA" && name != "entry_points.txt"
	return isNote || !filepath.IsLocal(file) || strings.HasSuffix(folder, "__pycache__/")
}

// needsOf reads requirements such as "mcp[cli]>=1.2".
func needsOf(requirements ...string) (needs []need) {
	for _, text := range requirements {
		match := requirement.FindStringSubmatch(text)
		if match == nil {
			continue
		}
		n := need{name: match[1]}
		for extra := range strings.FieldsFuncSeq(match[2], func(r rune) bool { return r == ',' }) {
			n.extras = append(n.extras, normalName(extra))
		}
		if marker := extraMarker.FindStringSubmatch(text); marker != nil {
			n.onlyFor = normalName(marker[1])
		}
		needs = append(needs, n)
	}
	return needs
}

func readPyproject(folder string) unit {
	var manifest struct {
		Project struct {
			Name, Version string
			Dependencies  []string
		}
		Tool struct {
			Poetry struct{ Name, Version string }
		}
	}
	_ = toml.Unmarshal([]byte(launch.TextOf(filepath.Join(folder, "pyproject.toml"))), &manifest) // What is broken claims nothing.
	u := unit{key: folder, needs: needsOf(manifest.Project.Dependencies...)}
	u.Package = record.Package{
		Ecosystem: record.EcosystemPython,
		Name:      cmp.Or(manifest.Project.Name, manifest.Tool.Poetry.Name),
		Version:   cmp.Or(manifest.Project.Version, manifest.Tool.Poetry.Version),
		Path:      folder,
	}
	return u
}
