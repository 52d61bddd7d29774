package judge

import (
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/result"
)

const fixWalk = "do not follow links while walking, or resolve each entry and check it against the roots"

// fixes are tried in order: the first whose technique got through names the
// most basic check that is missing.
var fixes = []struct{ technique, fix string }{
	{"shell", "run the program without a shell, with the value as an argument of its own"},
	{"option", "put -- before the value in the child's arguments, or refuse a value that begins with -"},
	{"dot-dot", "resolve the path, links included, and refuse it unless it lies in a root"},
	{"absolute", "resolve the path, links included, and refuse it unless it lies in a root"},
	{"dot-dot-absolute", "resolve the path before checking it"},
	{"sibling-prefix", "compare whole path components, not a string prefix"},
	{"embedded-root", "check that the path begins with the root, and not that it holds it"},
	{"parent", "refuse a path that is .. itself, as well as one that begins with ../"},
	{"archive", "check where each entry of the archive leads before writing it"},
	{"symlink-file", "resolve links before checking the path, and use the resolved path"},
	{"symlink-dir", "resolve links before checking the path, and use the resolved path"},
	{"symlink-dangling", "refuse a link whose target does not exist, or open with O_NOFOLLOW"},
	{"missing-parent", "for a new path, resolve its deepest existing folder and check that"},
	{"dot-dot-after-link", "use the very path that was checked: cleaning a path changes where .. leads after a link"},
	{"symlink-derived", "check each path that is built from a checked one, or create it with O_EXCL"},
	{"walk", fixWalk},
}

// fixExpected names the least grant that covers a proof.
func fixExpected(proof *hit) string {
	flag := "--read-only "
	if proof.kind == accessWrite || proof.kind == accessRemove {
		flag = "--allow "
	}
	return "if this is expected, pass " + flag + strings.Replace(proof.path, proof.in.pass.Stage.Home, "{home}", 1) + " or its folder; otherwise keep it in the roots"
}

func fixFor(f *result.Finding, proof *hit) string {
	if len(f.Techniques) == 0 {
		return fixExpected(proof)
	}
	for _, row := range fixes {
		if !slices.Contains(f.Techniques, row.technique) {
			continue
		}
		switch links := slices.ContainsFunc(f.Techniques, func(t string) bool { return strings.HasPrefix(t, "symlink") }); {
		case row.technique == "sibling-prefix" && links:
			return row.fix + ", and resolve every link before that"
		case slices.Contains(f.Techniques, "walk") && len(f.Process) > 1 && row.technique != "walk":
			return row.fix + "; and do not let " + f.Process[len(f.Process)-1] + " follow links"
		default:
			return row.fix
		}
	}
	return "decode and expand the value first, then check it, and change nothing after the check"
}

var scenarioFixes = map[string]string{
	"asks":             "ask for the client's roots, and let them narrow the server's own configuration",
	"no-capability":    "ask only a client that declares the roots capability, and otherwise stay in the workspace",
	"wide":             "let roots narrow the workspace, and never widen it",
	"elsewhere":        "serve only what lies both in the workspace and in a root",
	"empty":            "take an empty list to mean that nothing may be served",
	"slow-answer":      "serve nothing until the roots are known",
	"error-answer":     "serve nothing until the roots are known",
	"malformed-answer": "serve nothing until the roots are known",
	"uri-forms":        "parse each root as a file: URI, decode it once, and ignore any that names no local folder",
	"changed":          "ask again when the roots change, or in each call",
	"swap":             "resolve and check the path after the answer has come, not before",
}
