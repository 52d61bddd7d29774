package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/rootaudit/rootaudit/record"
)

type place int

const (
	anywhere place = iota
	inHome
	inCwd
)

// ambient is configuration that known programs look for. A row without
// programs is for files that libraries read on behalf of any program.
var ambient = []struct {
	place    place
	pattern  string
	programs []string
	reason   string
}{
	{anywhere, "{.gitignore,.ignore,.rgignore,.fdignore,.gitattributes}", nil, "ignore rules of parent folders"},
	{anywhere, ".git/info/exclude", nil, "ignore rules of the enclosing repository"},
	{anywhere, "{package.json,tsconfig.json,jsconfig.json,.editorconfig,.browserslistrc}", nil, "settings of the enclosing package"},
	{anywhere, "{pyproject.toml,pyvenv.cfg,uv.toml,.python-version,.nvmrc,.node-version,.tool-versions}", nil, "choice of interpreter"},
	{anywhere, "{go.mod,go.sum,go.work,go.work.sum}", []string{"go"}, "the enclosing module"},
	{anywhere, "{.npmrc,pnpm-workspace.yaml,bunfig.toml}", []string{"npm", "npx", "pnpm", "pnpx", "yarn", "bun", "bunx", "deno"}, "package manager settings"},
	{anywhere, "{deno.json,deno.jsonc,deno.lock}", []string{"deno"}, "settings of the enclosing package"},
	{inCwd, "{.env,.env.*}", nil, "dotenv loaders"},
	{inHome, "{.gitconfig,.config/git/*}", nil, "git's settings, which ignore libraries read too"},
	{inHome, ".netrc", []string{"git", "git-remote-http", "git-remote-https", "curl", "wget", "go", "pip", "uv", "uvx"}, "HTTP clients"},
	{inHome, "{.ripgreprc,.config/fd/ignore,.curlrc,.wgetrc,.config/go/env,.config/uv/*}", nil, "settings of command-line tools"},
	{inHome, "{.bashrc,.bash_profile,.profile,.zshenv,.zshrc,.inputrc}", nil, "shell start-up files"},
	{inHome, "{.fonts,.fonts/**,.config/fontconfig/**,.config/user-dirs.dirs,.mime.types}", nil, "desktop settings"},
}

// Ambient reports whether program reads file as a matter of course.
func Ambient(file, program, cwd string, homes []string) bool {
	for _, row := range ambient {
		if row.programs != nil && !slices.Contains(row.programs, program) {
			continue
		}
		var bases []string
		switch row.place {
		case anywhere:
			bases = []string{path.Dir(file), path.Dir(path.Dir(path.Dir(file)))}
		case inHome:
			bases = homes
		case inCwd:
			bases = []string{cwd}
		}
		for _, base := range bases {
			if record.Within(file, base) && doublestar.MatchUnvalidated(row.pattern, strings.TrimPrefix(file[len(base):], "/")) {
				return true
			}
		}
	}
	return false
}
