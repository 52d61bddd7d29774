// Package source finds the line of code that each finding is about.
package source

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/lists"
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

// definition is a line that seems to define an entry point. Of two, the one with the
// higher rank is the likelier.
type definition struct {
	result.Source
	rank int
}

// definitions holds the likeliest one for each entry point's name.
type definitions map[string]definition

// Locate gives each finding its Source and InRepository, and names files from dir, which is
// the top of the repository.
func Locate(r *result.Result, dir string) {
	for i := range r.Servers {
		locateServer(&r.Servers[i], dir)
	}
}

func locateServer(server *result.Server, dir string) {
	findings := findingsOf(server)
	var names []string
	for _, f := range findings {
		if f.EntryPoint != "" {
			names = lists.AppendNew(names, f.EntryPoint)
		}
	}
	var inRepository, inOwnCode definitions
	// Nearly every server has notes, so they alone are not worth a search.
	if slices.ContainsFunc(findings, func(f *result.Finding) bool { return f.EntryPoint != "" && f.Severity != record.SeverityNote }) {
		inRepository, inOwnCode = search(server, dir, names)
	}
	fallback := standIn(server, dir)
	for _, f := range findings {
		for i := range f.Stack {
			f.Stack[i].File = fromTop(f.Stack[i].File, dir)
		}
		if f.InRepository = placesOf(f, dir, inRepository[f.EntryPoint].Source); f.InRepository == nil {
			f.InRepository = []result.Place{{Source: fallback}}
		}
		if at := inOwnCode[f.EntryPoint]; at.File != "" && f.Rule != result.RuleRoots {
			f.Source = &at.Source
		}
	}
	if calls := server.FileCalls; calls != nil {
		for i := range calls.NotRun {
			calls.NotRun[i].File = fromTop(calls.NotRun[i].File, dir)
		}
	}
}

func findingsOf(server *result.Server) (findings []*result.Finding) {
	for i := range server.Findings {
		findings = append(findings, &server.Findings[i])
	}
	if c := server.Confinement; c != nil {
		for i := range c.New {
			findings = append(findings, &c.New[i])
		}
	}
	return findings
}

// search returns where the names are defined in the repository, and where in the code that
// the server ran. Those differ if it was seen to load its code from elsewhere.
func search(server *result.Server, dir string, names []string) (inRepository, inOwnCode definitions) {
	loaded := loadedCode(server)
	if dir != "" && dir != "/" {
		inRepository = searchTree(dir, names)
	}
	// A test client in another language names the entry points too.
	maps.DeleteFunc(inRepository, func(_ string, at definition) bool { return inOtherLanguage(at.File, loaded) })
	isOurs := func(file string) bool { return record.Within(file, dir) && !installed.MatchString(file) }
	if len(loaded) > 0 && !slices.ContainsFunc(loaded, isOurs) {
		return inRepository, searchLoaded(dir, loaded, server)
	}
	if len(inRepository) == len(names) {
		return inRepository, inRepository
	}
	inOwnCode = searchLoaded(dir, loaded, server)
	maps.Copy(inOwnCode, inRepository)
	return inRepository, inOwnCode
}

// inOtherLanguage reports whether a server whose code was seen cannot have come from file.
func inOtherLanguage(file string, loaded []string) bool {
	isPython := func(file string) bool { return path.Ext(file) == ".py" }
	return len(loaded) > 0 && !slices.ContainsFunc(loaded, func(other string) bool { return isPython(other) == isPython(file) })
}

// loadedCode returns the source files that the server read as its code.
func loadedCode(server *result.Server) (files []string) {
	for _, touch := range server.Touched() {
		if touch.Class == result.ClassRuntime && slices.Contains(sourceEndings, path.Ext(touch.Path)) {
			files = lists.AppendNew(files, touch.Path)
		}
	}
	return files
}

// searchLoaded looks in code that is not the repository's. A library may use any one name
// by chance, so it takes only the file that defines most of the server's entry points.
func searchLoaded(dir string, files []string, server *result.Server) definitions {
	names := lists.Map(server.EntryPoints, func(e result.EntryPoint) string { return e.Name })
	best := definitions{}
	for _, file := range files {
		one := definitions{}
		one.scan(fromTop(file, dir), textOf(file), names)
		if len(one) > len(best) && 2*len(one) > len(names) {
			best = one
		}
	}
	return best
}

func searchTree(dir string, names []string) definitions {
	found := definitions{}
	visited := 0
	// What cannot be read is not found.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(file string, entry fs.DirEntry, _ error) error {
		switch visited++; {
		case visited > maxSourceFiles:
			return fs.SkipAll
		case entry == nil:
		case entry.IsDir() && file != "." && (entry.Name()[0] == '.' || slices.Contains(foreignDirs, entry.Name())):
			return fs.SkipDir
		case entry.Type().IsRegular() && slices.Contains(sourceEndings, path.Ext(file)):
			found.scan(file, textOf(filepath.Join(dir, file)), names)
		}
		return nil
	})
	return found
}

func (found definitions) scan(file, text string, names []string) {
	for _, name := range names {
		if !strings.Contains(text, name) {
			continue
		}
		number := 0
		for line := range strings.Lines(text) {
			number++
			if !slices.ContainsFunc([]string{`"%"`, `'%'`, "`%`", "def %("}, func(form string) bool {
				return strings.Contains(line, strings.Replace(form, "%", name, 1))
			}) {
				continue
			}
			at := definition{result.Source{File: file, Line: number}, 1}
			if defining.MatchString(line) {
				at.rank++
			}
			if !secondHand.MatchString(file) {
				at.rank += 2
			}
			if at.rank > found[name].rank {
				found[name] = at
			}
		}
	}
}

// standIn returns the server's line in its configuration, or what else stands for it.
func standIn(server *result.Server, dir string) result.Source {
	for _, file := range slices.Concat([]string{server.Source, "rootaudit.yaml"}, server.Command, []string{"package.json", "pyproject.toml", "go.mod", "README.md"}) {
		for _, base := range []string{".", dir} {
			whole := file
			if !filepath.IsAbs(file) {
				whole, _ = filepath.Abs(filepath.Join(base, file)) // it is tried all the same
			}
			relative, err := filepath.Rel(dir, whole)
			if info, statErr := os.Stat(whole); err != nil || statErr != nil || !filepath.IsLocal(relative) || !info.Mode().IsRegular() {
				continue
			}
			at := result.Source{File: relative, Line: 1}
			if file == server.Source {
				if before, _, ok := strings.Cut(textOf(whole), server.Name); ok {
					at.Line += strings.Count(before, "\n")
				}
			}
			return at
		}
	}
	return result.Source{File: "rootaudit.yaml", Line: 1}
}
