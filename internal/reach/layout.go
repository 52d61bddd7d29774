package reach

import (
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/rootaudit/rootaudit/record"
)

// manifests mark the top of a package.
var manifests = []string{
	"package.json", "deno.json", "pyproject.toml", "setup.py", "go.mod", "Cargo.toml",
	"Gemfile", "composer.json", "pom.xml", "build.gradle", "build.gradle.kts",
}

// stores hold installed packages, which link to one another and so are needed
// as a whole. A more specific one comes before the one that holds it.
var stores = []string{
	"/node_modules/.pnpm/", "/node_modules/.bun/", "/node_modules/.deno/", "/node_modules/.store/",
	"/pnpm/store/", "/nix/store/", "/gnu/store/", "/.yarn/cache/", "/.cache/uv/", "/pkg/mod/",
	"/node_modules/", "/site-packages/", "/dist-packages/",
}

// storeOf returns the package store that path is or lies in, or "".
func storeOf(path string) string {
	path += "/"
	for _, store := range stores {
		if i := strings.Index(path, store); i >= 0 {
			return path[:i+len(store)-1]
		}
	}
	return ""
}

// topMarkers are found at the top of a repository. The second row is for a
// workspace that was copied without its history.
var topMarkers = [][]string{
	{".git", ".hg", ".jj", ".svn"},
	{"pnpm-workspace.yaml", "lerna.json", "nx.json", "rush.json", "go.work", "MODULE.bazel"},
}

// repositoryTop returns the top of the repository that holds root, or "".
func repositoryTop(root string) string {
	for _, markers := range topMarkers {
		for dir := range upwards(root) {
			for _, marker := range markers {
				if _, err := os.Lstat(filepath.Join(dir, marker)); err == nil {
					return dir
				}
			}
		}
	}
	return ""
}

// upwards yields an absolute path and then each folder above it, short of "/".
func upwards(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for path != "/" && yield(path) {
			path = filepath.Dir(path)
		}
	}
}

// commonFolder returns the deepest folder that holds all of dirs, or "/".
func commonFolder(dirs ...string) string {
	if len(dirs) == 0 {
		return "/"
	}
	common := dirs[0]
	for _, dir := range dirs {
		for !record.Within(dir, common) {
			common = filepath.Dir(common)
		}
	}
	return common
}
