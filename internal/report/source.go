package report

import (
	"bytes"
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

const (
	maxSourceFiles = 20_000
	maxSourceSize  = 1 << 20
)

var (
	sourceEndings = strings.Fields(".ts .mts .cts .tsx .js .mjs .cjs .py .go .rs .rb .java .kt .cs .php .swift")
	foreignDirs   = strings.Fields("node_modules vendor venv site-packages target")
	// secondHand matches files that repeat a name without being its source.
	secondHand = regexp.MustCompile(`(^|/)(dist|build|out|tests?|__tests__|testdata|examples?)/|[._](test|spec)\.|(^|/)test_`)
	installed  = regexp.MustCompile(`/(node_modules|site-packages)/`)
	defining   = regexp.MustCompile(`(?i)name\W{0,3}[:=]|tool\w*\(|prompt\w*\(|resource\w*\(|def `)
)

// source is a line of a file, which is relative to the repository's top.
type source struct {
	file       string
	line, rank int
}

// sources knows where entry points are defined.
type sources struct {
	dir   string
	found map[string]source
}

// Locate gives each finding the place where its entry point is defined. dir is the top
// of the repository. It is searched unless the server's code was seen to lie elsewhere.
func Locate(r *result.Result, dir string) {
	for i := range r.Servers {
		server := &r.Servers[i]
		if !slices.ContainsFunc(server.Findings, func(f result.Finding) bool { return f.EntryPoint != "" && !isUsual(finding{Finding: &f}) }) {
			continue
		}
		s := sources{dir, map[string]source{}}
		loaded := loadedCode(server)
		isOurs := func(file string) bool { return record.Within(file, dir) && !installed.MatchString(file) }
		if dir != "/" && (len(loaded) == 0 || slices.ContainsFunc(loaded, isOurs)) {
			s = findSources(&result.Result{Servers: r.Servers[i : i+1]}, dir)
			// A test client in another language names the entry points too.
			maps.DeleteFunc(s.found, func(_ string, at source) bool { return inOtherLanguage(at.file, loaded) })
		}
		for j := range server.Findings {
			f := &server.Findings[j]
			if _, known := s.found[f.EntryPoint]; !known && f.EntryPoint != "" {
				s.scanLoaded(loaded, server)
				loaded = nil
			}
			if at := s.found[f.EntryPoint]; at.file != "" && f.Rule != result.RuleRoots {
				f.Source = &result.Source{File: at.file, Line: at.line}
			}
		}
	}
}

// inOtherLanguage reports whether a server whose code was seen cannot have come from file.
func inOtherLanguage(file string, loaded []string) bool {
	isPython := func(file string) bool { return path.Ext(file) == ".py" }
	return len(loaded) > 0 && !slices.ContainsFunc(loaded, func(other string) bool { return isPython(other) == isPython(file) })
}

// loadedCode returns the source files that the server read as its code.
func loadedCode(server *result.Server) (files []string) {
	for _, touch := range server.Touched() {
		if touch.Class == result.ClassRuntime && slices.Contains(sourceEndings, path.Ext(touch.Path)) && !slices.Contains(files, touch.Path) {
			files = append(files, touch.Path)
		}
	}
	return files
}

// scanLoaded looks in code that is not the repository's. A library may use any one name
// by chance, so it takes only the file that defines most of the server's entry points.
func (s sources) scanLoaded(files []string, server *result.Server) {
	var names []string
	for _, e := range server.EntryPoints {
		names = append(names, e.Name)
	}
	var best map[string]source
	for _, file := range files {
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceSize {
			continue
		}
		text, _ := os.ReadFile(file) // What cannot be read is not found.
		one := sources{found: map[string]source{}}
		one.scan(strings.TrimPrefix(file, s.dir+"/"), text, names)
		if len(one.found) > len(best) && 2*len(one.found) > len(names) {
			best = one.found
		}
	}
	for name, at := range best {
		s.found[name] = cmp.Or(s.found[name], at)
	}
}

func findSources(r *result.Result, dir string) sources {
	s := sources{dir, map[string]source{}}
	var names []string
	for i := range r.Servers {
		for _, f := range r.Servers[i].AllFindings() {
			if f.EntryPoint != "" && !slices.Contains(names, f.EntryPoint) {
				names = append(names, f.EntryPoint)
			}
		}
	}
	if dir == "" || len(names) == 0 {
		return s
	}
	tree, visited := os.DirFS(dir), 0
	// What cannot be read is not found.
	_ = fs.WalkDir(tree, ".", func(file string, entry fs.DirEntry, _ error) error {
		switch visited++; {
		case visited > maxSourceFiles:
			return fs.SkipAll
		case entry == nil:
		case entry.IsDir() && file != "." && (entry.Name()[0] == '.' || slices.Contains(foreignDirs, entry.Name())):
			return fs.SkipDir
		case entry.Type().IsRegular() && slices.Contains(sourceEndings, path.Ext(file)):
			if info, err := entry.Info(); err == nil && info.Size() <= maxSourceSize {
				text, _ := fs.ReadFile(tree, file)
				s.scan(file, text, names)
			}
		}
		return nil
	})
	return s
}

func (s sources) scan(file string, text []byte, names []string) {
	for _, name := range names {
		if !bytes.Contains(text, []byte(name)) {
			continue
		}
		number := 0
		for line := range strings.Lines(string(text)) {
			number++
			if !slices.ContainsFunc([]string{`"%"`, `'%'`, "`%`", "def %("}, func(form string) bool {
				return strings.Contains(line, strings.Replace(form, "%", name, 1))
			}) {
				continue
			}
			at := source{file, number, 1}
			if defining.MatchString(line) {
				at.rank++
			}
			if !secondHand.MatchString(file) {
				at.rank += 2
			}
			if at.rank > s.found[name].rank {
				s.found[name] = at
			}
		}
	}
}

// locate falls back on the configuration, or on what else stands for the server.
func (s sources) locate(server *result.Server, name string) source {
	if at, ok := s.found[name]; ok {
		return at
	}
	for _, file := range slices.Concat([]string{server.Source, "rootaudit.yaml"}, server.Command, []string{"package.json", "pyproject.toml", "go.mod", "README.md"}) {
		for _, base := range []string{".", s.dir} {
			whole := file
			if !filepath.IsAbs(file) {
				whole, _ = filepath.Abs(filepath.Join(base, file)) // it is tried all the same
			}
			relative, err := filepath.Rel(s.dir, whole)
			if info, statErr := os.Stat(whole); err != nil || statErr != nil || !filepath.IsLocal(relative) || !info.Mode().IsRegular() {
				continue
			}
			at := source{file: relative, line: 1}
			if file == server.Source {
				text, _ := os.ReadFile(whole) // line 1 will do
				if before, _, ok := bytes.Cut(text, []byte(server.Name)); ok {
					at.line += bytes.Count(before, []byte("\n"))
				}
			}
			return at
		}
	}
	return source{file: "rootaudit.yaml", line: 1}
}
