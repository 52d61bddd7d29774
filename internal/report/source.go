package report

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/result"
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
