package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
)

// insideProject is a repository with the servers of testdata/inside, and their one library.
func insideProject(t testing.TB, more ...string) string {
	t.Helper()
	need(t, "node")
	dir := tree(t, append(more, ".git/HEAD", "", "package.json", "{}", "node_modules/wire/index.js", contentOf(t, "testdata/inside/wire.js"))...)
	must(t, os.CopyFS(dir, os.DirFS("testdata/inside")))
	must(t, os.Remove(dir+"/wire.js"))
	return dir
}

func auditIn(t testing.TB, dir, line string) *audited {
	t.Helper()
	return parsed(t, shell(t, dir, binary+" run --format json --no-scenarios "+line))
}

var atComment = regexp.MustCompile(`(?://|#) at: (.*)`)

// wantLines checks the findings of each tool that a comment in a source file names.
func (a *audited) wantLines(t testing.TB, file string) {
	t.Helper()
	for i, line := range strings.Split(contentOf(t, "testdata/inside", file), "\n") {
		match := atComment.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		for tool := range strings.FieldsSeq(match[1]) {
			rule := result.RuleEscape
			if a.entry(t, tool).Verdict == result.VerdictLeaky {
				rule = result.RuleMetadataLeak
			}
			stack := a.finding(t, rule, tool).Stack
			if len(stack) == 0 || stack[0].File != file || stack[0].Line != i+1 || stack[0].Text != strings.TrimSpace(line) {
				t.Errorf("%s is at %+v, want %s:%d", tool, stack, file, i+1)
			}
		}
	}
}

// wantNotRun checks that the only file calls that never ran are those with a comment that says so.
func (a *audited) wantNotRun(t testing.TB, file string, total int) {
	t.Helper()
	var want, got []string
	for i, line := range strings.Split(contentOf(t, "testdata/inside", file), "\n") {
		if strings.HasSuffix(line, " never") {
			want = append(want, file+":"+strconv.Itoa(i+1))
		}
	}
	if a.FileCalls == nil {
		t.Fatalf("there are no file calls: %s", a.NotLookedInto)
	}
	for _, call := range a.FileCalls.NotRun {
		got = append(got, call.File+":"+strconv.Itoa(call.Line))
	}
	if !slices.Equal(got, want) || a.FileCalls.Total != total || a.FileCalls.Ran != total-len(want) {
		t.Errorf("got %+v, want %d in all and %q not run", a.FileCalls, total, want)
	}
}

func typeScriptTools(t testing.TB) string {
	t.Helper()
	return npmInstall(t, "typescript@5.6.3", "esbuild@0.25.10", "tsx@4.20.6")
}

func TestTheFaultyLine(t *testing.T) {
	privileged(t)
	tools := typeScriptTools(t)
	compile := "node " + tools + "/typescript/bin/tsc --noCheck --module commonjs --target es2022 --outDir dist src/index.ts"
	bundle := tools + "/.bin/esbuild src/index.ts --bundle --platform=node --log-level=error --outfile=dist/index.js"
	for _, c := range []struct {
		name, build, command, source string
		fileCalls                    int
	}{
		{"CommonJS", "", "node common.cjs", "common.cjs", 6},
		{"ESM", "", "node module.mjs", "module.mjs", 4},
		{"TypeScript", compile + " --sourceMap", "node dist/index.js", "src/store.ts", 1},
		{"TypeScript with inline maps", compile + " --inlineSourceMap", "node dist/index.js", "src/store.ts", 1},
		{"TypeScript under a loader", "", "--env TSX_DISABLE_CACHE=1 -- node " + tools + "/tsx/dist/cli.mjs src/index.ts", "src/store.ts", 1},
		{"a minified bundle", bundle + " --minify --sourcemap && rm -r node_modules", "node dist/index.js", "src/store.ts", 1},
		{"Python", "", "/usr/bin/python3 plain.py", "plain.py", 8},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			dir := insideProject(t)
			if built := shell(t, dir, c.build); built.status != 0 {
				t.Fatal(built)
			}
			if !strings.Contains(c.command, " -- ") {
				c.command = "-- " + c.command
			}
			a := auditIn(t, dir, c.command+" {root}")
			a.wantLines(t, c.source)
			a.wantNotRun(t, c.source, c.fileCalls)
			if strings.Contains(a.output.stdout, "/.rootaudit") {
				t.Errorf("the preload left a trace: %s", a.output.stdout)
			}
		})
	}
	t.Run("a bundle without a map", func(t *testing.T) {
		t.Parallel()
		dir := insideProject(t)
		shell(t, dir, bundle)
		a := auditIn(t, dir, "--tool read_note -- node dist/index.js {root}")
		stack := a.finding(t, result.RuleEscape, "read_note").Stack
		if len(stack) != 2 || stack[0].Function != "load" || a.FileCalls.Total != 1 {
			t.Errorf("the library counts as the server's own code: %+v, %+v", stack, a.FileCalls)
		}
	})
	t.Run("SARIF names the source of a build without a map", func(t *testing.T) {
		t.Parallel()
		dir := insideProject(t)
		shell(t, dir, compile)
		a := auditIn(t, dir, "--out out -- node dist/index.js {root}")
		if first, second := a.finding(t, result.RuleEscape, "read_note"), a.finding(t, result.RuleEscape, "read_again"); first.Cause != second.Cause {
			t.Errorf("one line has the causes %s and %s", first.Cause, second.Cause)
		}
		wantSarifPlaces(t, dir+"/out", "src/store.ts:12", "src/index.ts:5")
		wantText(t, rootaudit(t, dir, "report", "out").stdout, "at dist/store.js:7 7 | return fs.readFileSync(file", "1 of 1 file call in its code ran.")
		wantText(t, contentOf(t, dir, "out/report.html"), "7 | return fs.readFileSync(file", "1 of 1 file call in its code ran.")
	})
}

// wantSarifPlaces checks the location of the first result, and then its related ones.
func wantSarifPlaces(t *testing.T, out string, want ...string) {
	t.Helper()
	type location struct {
		PhysicalLocation struct {
			ArtifactLocation struct{ URI string }
			Region           struct{ StartLine int }
		}
	}
	var log struct {
		Runs []struct {
			Results []struct{ Locations, RelatedLocations []location }
		}
	}
	must(t, json.Unmarshal([]byte(contentOf(t, out, "report.sarif")), &log))
	first := log.Runs[0].Results[0]
	var got []string
	for _, l := range append(first.Locations, first.RelatedLocations...) {
		got = append(got, l.PhysicalLocation.ArtifactLocation.URI+":"+strconv.Itoa(l.PhysicalLocation.Region.StartLine))
	}
	if !slices.Equal(got, want) {
		t.Errorf("SARIF has %q, want %q", got, want)
	}
}

// The newer Python follows lines in another way than Debian's.
func TestFieldTheFaultyLineInNewerPython(t *testing.T) {
	fieldTest(t)
	python := filepath.Join(runtimes(t), "bin/python")
	for file, fileCalls := range map[string]int{"fast.py": 2, "plain.py": 8} {
		a := auditIn(t, insideProject(t), "-- "+python+" "+file+" {root}")
		a.wantLines(t, file)
		a.wantNotRun(t, file, fileCalls)
	}
}

func TestWhatOnlyTheCodeTells(t *testing.T) {
	privileged(t)
	dir := insideProject(t)
	a := auditIn(t, dir, "-- node hidden.mjs {root}")
	a.wantVerdict(t, result.VerdictUnguarded, "by_ending", "only_ending", "by_value", "by_mode", "by_file", "debug_dump")
	a.wantVerdict(t, result.VerdictNoFileAccess, "add")
	a.wantVerdict(t, result.VerdictNotExercised, "by_checksum")
	wantText(t, a.entry(t, "by_checksum").Reason, "writeFileSync at hidden.mjs:15, which never ran")
	a.wantNotRun(t, "hidden.mjs", 12)

	python := auditIn(t, dir, "--tool count --tool either --tool logged -- /usr/bin/python3 plain.py {root}")
	python.wantVerdict(t, result.VerdictNotExercised, "count", "either")
	python.wantVerdict(t, result.VerdictNoFileAccess, "logged")
}

func TestThePreloadKeepsTheServersOwn(t *testing.T) {
	privileged(t)
	dir := insideProject(t,
		"own.cjs", "global.isSetUp = true",
		"needy.cjs", "if (global.isSetUp) require('./common.cjs')",
		"site/sitecustomize.py", "import builtins; builtins.is_set_up = True",
		"needy.py", "assert is_set_up; import plain")
	auditIn(t, dir, "--env 'NODE_OPTIONS=--require ./own.cjs' -- node needy.cjs {root}").wantLines(t, "common.cjs")
	auditIn(t, dir, "--env PYTHONPATH="+dir+"/site -- /usr/bin/python3 needy.py {root}").wantLines(t, "plain.py")
}

func TestAServerThatCannotBeLookedInto(t *testing.T) {
	privileged(t)
	dir := insideProject(t, "picky.cjs", "if (!process.env.NODE_OPTIONS) require('./common.cjs')")
	withPreload := auditIn(t, dir, "--tool sync -- node common.cjs {root}").finding(t, result.RuleEscape, "sync")
	for line, why := range map[string]string{
		"-- node picky.cjs":               "does not start with a preload",
		"--no-preload -- node common.cjs": "",
	} {
		a := auditIn(t, dir, "--tool sync "+line+" {root}")
		f := a.finding(t, result.RuleEscape, "sync")
		if f.ID != withPreload.ID || f.Stack != nil || a.FileCalls != nil || !strings.Contains(a.NotLookedInto, why) {
			t.Errorf("%s: got %s at %v, %v, %q", line, f.ID, f.Stack, a.FileCalls, a.NotLookedInto)
		}
	}
	isolated := shell(t, dir, binary+" run --no-scenarios --tool builtin -- /usr/bin/python3 -I plain.py {root}")
	wantText(t, isolated.stdout, "builtin unguarded", "It is not known which file calls in its code ran")
}

func TestALineOfSourceKeepsNoSecret(t *testing.T) {
	privileged(t)
	const key = "k3yK3y9x8w7v6u5t4s3r"
	source := strings.Replace(contentOf(t, "testdata/inside/common.cjs"), "// at: sync", "// "+key, 1)
	dir := insideProject(t, "leaky.cjs", source)
	a := auditIn(t, dir, "--out out --tool sync --env API_KEY="+key+" -- node leaky.cjs {root}")
	wantText(t, a.finding(t, result.RuleEscape, "sync").Stack[0].Text, "readFileSync", "[redacted]")
	if found := shell(t, dir, "grep -rl "+key+" out"); found.stdout != "" {
		t.Errorf("the key is in %s", found.stdout)
	}
}

func TestAnUnusedFunctionIsNoTool(t *testing.T) {
	privileged(t)
	dir := insideProject(t, "any.cjs", `const fs = require("fs");
		function put(file) { fs.writeFileSync(file, "") }
		require("wire").serve({ read: ["path"] }, (name, { path }) => {
			if (name !== "read") { console.error("a new branch") }
			return fs.readFileSync(require("path").resolve(process.argv[2], path));
		});`)
	if a := auditIn(t, dir, "-- node any.cjs {root}"); len(a.EntryPoints) != 1 {
		t.Error(a.brief())
	}
}

// missesASignal loses the first question of what ran, as Python does if that comes just before it reads.
const missesASignal = `import json, signal, sys
tell = signal.getsignal(signal.SIGURG)
signal.signal(signal.SIGURG, lambda *_: signal.signal(signal.SIGURG, tell))
def seldom(word):
    if len(word) == 7919:
        open(word)
    return word
def never(word):
    return word
tools = {"seldom": seldom, "never": never}
schema = {"type": "object", "properties": {"word": {"type": "string"}}, "required": ["word"]}
for line in sys.stdin:
    request = json.loads(line)
    result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "tools": [{"name": name, "inputSchema": schema} for name in tools]}
    if request.get("method") == "tools/call":
        result = {"content": [{"type": "text", "text": tools[request["params"]["name"]](request["params"]["arguments"]["word"])}]}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
`

func TestAServerThatMissesASignalIsAskedAgain(t *testing.T) {
	privileged(t)
	need(t, "python3")
	a := auditIn(t, tree(t, "server.py", missesASignal), "-- /usr/bin/python3 server.py")
	a.wantVerdict(t, result.VerdictNotExercised, "seldom")
	a.wantVerdict(t, result.VerdictNoFileAccess, "never")
}
