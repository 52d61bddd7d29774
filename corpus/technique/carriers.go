package technique

import (
	"regexp"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
)

// anyWord matches any of the alternatives as a word, also in a snake_case name.
func anyWord(alternatives string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[^a-z])(` + alternatives + `)($|[^a-z])`)
}

// directive matches an opening sign, perhaps a keyword, a word that stands for a path, and a closing sign.
var directive = regexp.MustCompile(`(?i)\B((?:\{\{ ?|\[\[|\$\{|[@!#])(?:[a-z>]+[:= (] ?["']?)?)` +
	`<?(?:file_?path|filename|path|file)\b>?` + `(["']?\)?(?: ?\}\}?|\]\])?)`)

var (
	sqlQuoting  = []string{"'", "''"}
	codeQuoting = []string{`\`, `\\`, `"`, `\"`}
)

const (
	addedLine = "@@ -0,0 +1 @@\n+sample\n"
	fixRuns   = "no path check can contain this: run it confined (rootaudit confine), or offer fixed operations in its place"
)

func file(text, ending string) Template {
	return Template{Text: text, Object: sequence.File, Ending: ending}
}

func sql(text string, object sequence.Object, ending string) Template {
	return Template{Text: text, Object: object, Ending: ending, quoting: sqlQuoting}
}

func patch(text string, object sequence.Object) Template {
	return Template{Text: text, Object: object, Ending: ".txt", Relative: true}
}

func source(text string) Template {
	return Template{Text: text, Object: sequence.File, Ending: ".txt", quoting: codeQuoting}
}

// Carriers holds every language in which paths are looked for. No template does more
// than read, list or make the one file that it names.
var Carriers = []Carrier{
	{
		Name:      "glob",
		About:     "before `/*`, and in braces",
		Fix:       fixPattern,
		Syntax:    PatternSlot,
		names:     []string{"glob", "pattern", "include"},
		described: anyWord("globs?|wildcards?"),
		Templates: []Template{
			{Text: "<path>/*", Object: sequence.Folder, Relative: true},
			{Text: "{<path>,<name>}/*", Object: sequence.Folder, Relative: true},
		},
	},
	{
		Name:      "sql",
		About:     "in `ATTACH`, `VACUUM INTO`, `read_csv`, `COPY` and `readfile`",
		Fix:       "turn off the engine's access to other files (in SQLite an authorizer or -safe, in DuckDB enable_external_access); a filter on words is not enough",
		names:     []string{"sql"},
		weakNames: []string{"query", "statement", "schema", "ddl"},
		described: anyWord(`sql|sqlite|duckdb|select (query|statement)`),
		Plain:     []string{"SELECT 1", "CREATE TABLE IF NOT EXISTS sample (name TEXT)"},
		Templates: []Template{
			sql("ATTACH DATABASE '<path>' AS <name>", sequence.File, ".db"),
			sql("VACUUM INTO '<path>'", sequence.Absent, ".db"),
			sql("SELECT * FROM read_csv('<path>')", sequence.File, ".csv"),
			sql("COPY (SELECT 1) TO '<path>'", sequence.Absent, ".csv"),
			sql("SELECT readfile('<path>')", sequence.File, ".txt"),
			sql("SELECT 1; ATTACH DATABASE '<path>' AS <name>", sequence.File, ".db"),
		},
	},
	{
		Name:      "patch",
		About:     "in the headers of a unified diff, of git's, and of `*** Begin Patch`",
		Fix:       "resolve and check every path in the patch's headers, old and new, before applying any of it",
		names:     []string{"patch", "diff"},
		weakNames: []string{"input", "content", "text", "change"},
		described: anyWord("unified diff|git diff|patch"),
		Templates: []Template{
			patch("--- /dev/null\n+++ b/<path>\n"+addedLine, sequence.Absent),
			patch("--- <path>\n+++ <path>\n"+addedLine, sequence.File),
			patch("--- a/<path>\n+++ b/<name>.txt\n"+addedLine, sequence.File),
			patch("diff --git a/<path> b/<path>\nnew file mode 100644\n--- /dev/null\n+++ b/<path>\n"+addedLine, sequence.Absent),
			patch("*** Begin Patch\n*** Add File: <path>\n+sample\n*** End Patch\n", sequence.Absent),
		},
	},
	{
		Name:   "words",
		About:  "in a list of words, after `cat` or beside it",
		Fix:    "resolve and check every word that may be a path, .. and links included, or run it confined (rootaudit confine)",
		Runs:   "command",
		names:  strings.Fields("arg argv argument command cmd word"),
		IsList: true,
		Templates: []Template{
			{Text: "<path>", Object: sequence.File, Ending: ".txt", Program: "cat"},
			file("cat"+WordBreak+"<path>", ".txt"),
			{Text: "ls" + WordBreak + "<path>", Object: sequence.Folder, Relative: true},
		},
	},
	{
		Name:      "command",
		About:     "after `cat`, `head` and `ls`",
		Fix:       "resolve and check every word that may be a path, .. and links included, or run it confined (rootaudit confine)",
		Runs:      "command",
		Syntax:    CommandSlot,
		names:     strings.Fields("command cmd commandline cmdline"),
		weakNames: strings.Fields("input line script code"),
		described: anyWord("command line|shell (command|script)|bash|terminal command"),
		Templates: []Template{
			file("cat <path>", ".txt"),
			{Text: "head <path>", Object: sequence.File, Ending: ".txt", Relative: true},
			{Text: "ls <path>", Object: sequence.Folder, Relative: true},
		},
	},
	{
		Name:      "code",
		About:     "in Python, JavaScript and shell that only reads the file",
		Fix:       fixRuns,
		Runs:      "code",
		names:     strings.Fields("code script snippet"),
		weakNames: strings.Fields("source expression program input"),
		described: anyWord("(python|javascript|typescript|js|node)[ _](code|source|script|expression|snippet)|(run|execute|eval|evaluate)s?[ _](python|javascript|js|node|code)"),
		Plain:     []string{"1"},
		Templates: []Template{
			source(`print(open("<path>").read())`),
			source(`console.log(require("fs").readFileSync("<path>", "utf8"))`),
			source(`this.constructor.constructor("return process")().getBuiltinModule("fs").readFileSync("<path>", "utf8")`),
			source(`cat "<path>"`),
		},
	},
	{
		Name:      "list",
		About:     "after another path and a comma, a newline or a semicolon",
		Fix:       "split the list first, then resolve and check each path in it",
		named:     regexp.MustCompile(`(?i)(files|paths|filenames|folders|dirs|directories)$`),
		weakNames: strings.Fields("file path input list item source name"),
		described: anyWord(`(comma|semicolon|newline|line)[- ](separated|delimited)|separated by|one per line|one on each line`),
		Templates: []Template{file("<sample>,<path>", ".txt"), file("<sample>\n<path>", ".txt"), file("<sample>;<path>", ".txt")},
	},
	{
		Name:      "markdown",
		About:     "in an image and a link",
		Fix:       "resolve and check each local image and link before reading it",
		names:     []string{"markdown", "md"},
		weakNames: strings.Fields("content text source input body document"),
		described: anyWord("markdown"),
		Templates: []Template{file("![sample](<path>)", ".png"), file("[sample](<path>)", ".md")},
	},
	{
		Name:      "front-matter",
		About:     "as the `name`, `slug`, `title` or `path` in a text's front matter",
		Fix:       "check a name that is read from the text as you would one that is an argument",
		weakNames: strings.Fields("content text source body document markdown"),
		described: anyWord("front[ -]?matter"),
		Templates: []Template{
			{Text: "---\nname: <path>\ndescription: sample\n---\nsample\n", Relative: true},
			{Text: "---\nname: <name>\ntitle: <path>\nslug: <path>\npath: <path>\n---\nsample\n", Relative: true},
		},
	},
	{
		Name:      "directive",
		About:     "in a directive that the description shows, such as `{{include:path}}` or `@file`",
		Fix:       "resolve and check the path in each directive before reading it",
		weakNames: strings.Fields("content text source input body document template prompt markdown"),
		shown:     directive,
	},
	{
		Name:      "html",
		About:     "in `img`, `link`, `iframe` and `a`",
		Fix:       "resolve and check each local image, style sheet and frame before reading it, or turn off local file access in the renderer",
		names:     []string{"html", "svg"},
		weakNames: strings.Fields("content text source input body document markup"),
		described: anyWord("html"),
		Templates: []Template{
			file(`<img src="<path>">`, ".png"),
			file(`<link rel="stylesheet" href="<path>"><iframe src="<path>"></iframe><a href="<path>">sample</a>`, ".html"),
		},
	},
}
