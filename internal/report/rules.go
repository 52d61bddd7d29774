package report

import "github.com/rootaudit/rootaudit/internal/result"

const homePage = "https://github.com/rootaudit/rootaudit"

// rule describes a result.Rule for the formats that carry their own help.
type rule struct {
	id               result.Rule
	title, help, cwe string
}

var rules = []rule{
	{
		result.RuleEscape, "An entry point reaches files outside the roots",
		"Resolve each path, links included, refuse it unless it lies in a root, and use the resolved path. " +
			"Walk folders without following links, and keep a child process's arguments from being read as options or by a shell.", "22",
	},
	{
		result.RuleUnprompted, "The server reaches files outside the roots unasked",
		"Keep start-up and background work in the roots. If the access is expected, name its path with --allow.", "668",
	},
	{
		result.RuleMetadataLeak, "An answer tells the size or time of a file outside the roots",
		"Use lstat for links, or resolve each path and check it before describing it.", "200",
	},
	{
		result.RuleReadOnlyHint, "A tool that declares readOnlyHint changes a file",
		"Drop the hint, since clients skip their confirmation for it, or make no change.", "440",
	},
	{result.RulePathDisclosure, "An error names a server path", "Answer with the path as the client gave it.", "209"},
	{
		result.RuleAlias, "A hard link or bind mount in a root leads to a file outside",
		"No path check can see this. Keep such links and mounts out of the roots; rootaudit reach lists them.", "62",
	},
	{
		result.RuleRoots, "The server does not keep to the roots that a client declares",
		"Ask for roots in each call, let them only narrow the workspace, resolve the path after the answer, and serve nothing without one.", "863",
	},
}
