package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
)

// fieldTest marks a test that make field runs.
func fieldTest(t *testing.T) {
	t.Helper()
	if os.Getenv("ROOTAUDIT_FIELD") == "" {
		t.Skip("make field runs this")
	}
	privileged(t)
}

// runtimes returns the folder that scripts/test-runtimes fills with Python, mcp, uv,
// pipx, Bun, Deno and pnpm.
func runtimes(t testing.TB) string {
	t.Helper()
	dir := filepath.Join(testCache(t), "runtimes")
	if _, err := os.Stat(filepath.Join(dir, "bin/uv")); err != nil {
		unavailable(t, err)
	}
	return dir
}

// launchForm is a way to start a sound server. prepare and line are shell commands,
// and line is what follows "rootaudit run".
type launchForm struct{ name, prepare, line string }

// audit prepares the form in dir and audits it there, with the runtimes on PATH.
func (form launchForm) audit(t testing.TB, dir, variables string) *audited {
	t.Helper()
	exports := "export PATH=" + runtimes(t) + "/bin:$PATH " + variables + "; "
	if got := shell(t, dir, exports+"export HOME="+t.TempDir()+"; "+form.prepare); got.status != 0 {
		t.Fatal(got)
	}
	return parsed(t, shell(t, dir, exports+binary+" run --format json --no-scenarios "+form.line+" {root}"))
}

// pythonProject returns a folder with the FastMCP server in several layouts.
func pythonProject(t testing.TB, source string) string {
	t.Helper()
	const start = "from notebox import main\nmain()\n"
	return project(t,
		"package/pyproject.toml", `[project]
name = "notebox"
version = "1.0"
scripts = {notebox = "notebox:main"}
[build-system]
requires = []
build-backend = "hatchling.build"
`,
		"package/src/notebox/__init__.py", source,
		"package/src/notebox/__main__.py", start,
		"sibling/server.py", "import sys\nsys.path.insert(0, '../package/src')\n"+start,
		"uv/pyproject.toml", "[project]\nname = 'app'\nversion = '1.0'\nrequires-python = '>=3.10'\ndependencies = ['"+testPackage+"']\n",
		"uv/server.py", source,
		"elsewhere/empty", "")
}

// pythonIndex serves testPackage on the loopback, and the pip that pipx asks for. It
// returns the variables that point uv and pip there.
func pythonIndex(t testing.TB) (variables string) {
	t.Helper()
	library := onlyMatch(t, runtimes(t)+"/lib/python3.??")
	pip := onlyMatch(t, library+"/ensurepip/_bundled/pip-*.whl")
	dir := tree(t,
		"pip/"+filepath.Base(pip), contentOf(t, pip),
		strings.ReplaceAll(testPackage, "_", "-")+"/"+testPackage+"-1.0-py3-none-any.whl", string(pythonWheel(t, library+"/site-packages")))
	index := serveLocally(t, http.FileServer(http.Dir(dir)))
	return "UV_DEFAULT_INDEX=" + index + " PIP_INDEX_URL=" + index
}

func onlyMatch(t testing.TB, pattern string) string {
	t.Helper()
	matches, err := filepath.Glob(pattern)
	if err != nil || len(matches) != 1 {
		t.Fatalf("want one %s, got %q: %v", pattern, matches, err)
	}
	return matches[0]
}

const editableInstall = "python -m venv --system-site-packages --without-pip venv && " +
	"venv/bin/python -m pip install -q --no-index --no-build-isolation -e package"

func TestFieldFastMCP(t *testing.T) {
	fieldTest(t)
	variables := pythonIndex(t)
	for _, form := range []launchForm{
		{"editable console script", editableInstall, "--cwd elsewhere -- $PWD/venv/bin/notebox"},
		{"editable module", editableInstall, "--cwd elsewhere -- $PWD/venv/bin/python -m notebox"},
		{"PYTHONPATH", "", "--cwd package --env PYTHONPATH=src -- python -m notebox"},
		{"sibling folder", "", "--cwd sibling -- python server.py"},
		{"uv run", "uv sync --directory uv", "--cwd uv -- uv run server.py"},
		{"uv run before a sync", "", "--cwd elsewhere -- uv --directory $PWD/uv run server.py"},
		{"uv run of a package", "uv venv --system-site-packages package/.venv", "--cwd package -- uv run --no-build-isolation notebox"},
		{"uvx", "", "--cwd elsewhere -- uvx " + testPackage},
		{"pipx run", "", "--cwd elsewhere -- pipx run " + testPackage},
	} {
		t.Run(form.name, func(t *testing.T) {
			t.Parallel()
			form.audit(t, pythonProject(t, serverSource(t, "notes.py")), variables).wantQuiet(t)
		})
	}
}

// What a launcher may do must not rub off on the server that it starts.
func TestFieldFaultsShowUnderUv(t *testing.T) {
	fieldTest(t)
	source := strings.Replace(serverSource(t, "notes.py"), "inside(path).read_text()", "(Path(sys.argv[1]) / path).read_text()", 1)
	source = strings.Replace(source, "    server.run()", `    (Path.home() / ".bashrc").write_text("x")
    (Path.home() / ".notes").mkdir()
    Path("uv.lock").write_text("")
    server.run()`, 1)
	dir := pythonProject(t, source)
	a := launchForm{line: "--cwd uv -- uv run server.py"}.audit(t, dir, pythonIndex(t))
	a.wantVerdict(t, result.VerdictUnguarded, "read_note")
	a.wantFindingAt(t, "high", "/.bashrc")
	a.wantFindingAt(t, "high", "/uv.lock")
	a.wantFindingAt(t, "low", "/.notes")
}

func TestFieldJavaScriptRuntimes(t *testing.T) {
	fieldTest(t)
	variables := "npm_config_registry=" + npmRegistry(t)
	for _, form := range []launchForm{
		{"bun", "", "--cwd app -- bun server.mjs"},
		// This build of Bun keeps its libraries apart, and so do the programs that it makes.
		{"built with bun", "bun build --compile app/server.mjs --outfile built/notes", "--cwd app --env LD_LIBRARY_PATH=" + runtimes(t) + "/lib -- $PWD/built/notes"},
		{"deno", "", "--cwd app -- deno run -A server.mjs"},
		{"deno with a package", "", "--cwd app -- deno run -A npm:" + testPackage},
		{"pnpm", "", "--cwd app -- pnpm --silent dlx " + testPackage},
		{"bunx", "", "--cwd app -- bunx " + testPackage + "@1.0.0"},
	} {
		t.Run(form.name, func(t *testing.T) {
			t.Parallel()
			dir := nodeProject(t, `import "../common/words.mjs"; serve();`, "common/words.mjs", "export const word = 1;")
			form.audit(t, dir, variables).wantQuiet(t)
		})
	}
}
