package e2e

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add the new exported names to testdata/api.txt")

// Others import these packages. A line may be added to the list, and never removed.
func TestExportedNamesListIsCurrent(t *testing.T) {
	const file = "testdata/api.txt"
	promised := strings.FieldsFunc(contentOf(t, ".", file), func(r rune) bool { return r == '\n' })
	var exported []string
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(strings.TrimSpace(resultOf(t, commandIn(t, ".", "go", "list", "-export", "-f", "{{.Export}}", path)).stdout))
	})
	for _, name := range []string{"bpf", "corpus", "driver", "record", "tracer"} {
		pkg, err := compiled.Import("github.com/rootaudit/rootaudit/" + name)
		must(t, err)
		for _, name := range pkg.Scope().Names() {
			exported = append(exported, describe(pkg.Name(), pkg.Scope().Lookup(name))...)
		}
	}
	for _, line := range promised {
		if !slices.Contains(exported, line) {
			t.Errorf("this would break its users: %s", line)
		}
	}
	for _, line := range exported {
		if !slices.Contains(promised, line) && !*update {
			t.Errorf("this is new; if it must be exported, run make generate: %s", line)
		}
	}
	if *update {
		all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, exported))))
		must(t, os.WriteFile(file, []byte(strings.Join(all, "\n")+"\n"), 0o644))
	}
}

var parameterName = regexp.MustCompile(`(\(|, )\w+ `)

// describe returns a line for an exported name, and for each of its fields and methods.
func describe(owner string, object types.Object) []string {
	if !object.Exported() {
		return nil
	}
	name := owner + "." + object.Name()
	line := func(t types.Type) []string {
		return []string{fmt.Sprint(name, " ", parameterName.ReplaceAllString(types.TypeString(t, (*types.Package).Name), "$1"))}
	}
	if fixed, ok := object.(*types.Const); ok && name != "record.Format" { // most stand in stored files
		return []string{line(object.Type())[0] + " = " + fixed.Val().ExactString()}
	}
	named, ok := object.Type().(*types.Named)
	if _, declares := object.(*types.TypeName); !ok || !declares {
		return line(object.Type())
	}
	lines := line(named.Underlying())
	if fields, ok := named.Underlying().(*types.Struct); ok {
		lines = []string{name + " struct"}
		for i := range fields.NumFields() {
			for _, field := range describe(name, fields.Field(i)) {
				lines = append(lines, strings.TrimSpace(field+" "+fields.Tag(i)))
			}
		}
	}
	for method := range named.Methods() {
		lines = append(lines, describe(name, method)...)
	}
	return lines
}
