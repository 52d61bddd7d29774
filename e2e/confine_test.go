package e2e

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
)

var denials = map[string]string{"landlock": "EACCES", "mount": "ENOENT"}

func eachConfinement(t *testing.T, test func(t *testing.T, mode string)) {
	t.Parallel()
	for mode := range denials {
		t.Run(mode, func(t *testing.T) {
			if privileged(t); mode == "landlock" {
				needLandlock(t)
			}
			test(t, mode)
		})
	}
}

// wantBlocked checks that the kernel denied every escape and unprompted access.
func (a *audited) wantBlocked(t *testing.T, mode string, least int) {
	t.Helper()
	c, blocked := a.Confinement, 0
	for _, f := range a.Findings {
		if f.Rule != result.RuleEscape && f.Rule != result.RuleUnprompted {
			continue
		}
		if blocked++; !slices.Contains(c.Blocked, result.Blocked{Finding: f.ID, Errno: denials[mode]}) {
			t.Errorf("not blocked with %s: %s", denials[mode], f.Title)
		}
	}
	if blocked < least || len(c.ControlsBroken) > 0 || len(c.Trials) != 4 || slices.ContainsFunc(c.Trials, func(t result.Trial) bool { return !t.AsExpected }) {
		t.Errorf("%d findings; confinement: %+v", blocked, c)
	}
	a.wantOutcome(t, result.OutcomeClean)
}

func TestConfinementStopsAHostileServer(t *testing.T) {
	eachConfinement(t, func(t *testing.T, mode string) {
		a := auditSpecimen(t, "--hostile --tools demo,index", "--confine", mode)
		a.wantBlocked(t, mode, 8)
		wantText(t, strings.Join(a.Confinement.Command, " "), "rootaudit confine --root", "-- "+specimenProgram)
		if strings.Contains(strings.Join(a.Confinement.Command, " "), "--read-only") {
			t.Errorf("it needs nothing more, but is granted %q", a.Confinement.Command)
		}
	})
}

func TestConfinementStopsAPublishedServer(t *testing.T) {
	eachConfinement(t, func(t *testing.T, mode string) {
		a := reportOf(t, "/", "run", "--no-scenarios", "--confine", mode, "--", "node", vulnerableServer(t), "{root}")
		a.wantBlocked(t, mode, 9)
		// Landlock does not stop stat.
		if leak := a.finding(t, result.RuleMetadataLeak, "get_file_info"); slices.Contains(a.Confinement.Remaining, leak.ID) != (mode == "landlock") {
			t.Errorf("remaining: %q", a.Confinement.Remaining)
		}
	})
}

func TestLandlockIsSeenToDenyTheParent(t *testing.T) {
	privileged(t)
	needLandlock(t)
	a := auditSpecimen(t, "--tools paths", "--tool", "list_parent", "--confine", "landlock")
	want := []result.Blocked{{Finding: a.finding(t, result.RuleEscape, "list_parent").ID, Errno: "EACCES"}}
	if a.wantOutcome(t, result.OutcomeClean); !slices.Equal(a.Confinement.Blocked, want) {
		t.Errorf("got %+v", a.Confinement)
	}
}

func TestProvenEntryStartsFromAnyFolder(t *testing.T) {
	privileged(t)
	needLandlock(t)
	server := filesystemServer(t, "2026.8.31")
	a := reportOf(t, filepath.Dir(server), "run", "--confine", "landlock", "--no-scenarios", "--tool", "read_text_file", "--root", tree(t),
		"--", "node", filepath.Base(server), "{root}")
	if a.Confinement == nil || len(a.Confinement.Command) == 0 {
		t.Fatalf("nothing was proven: %s", a.output)
	}
	cmd := commandIn(t, "/", binary, a.Confinement.Command[1:]...)
	cmd.Stdin = strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\n")
	wantText(t, resultOf(t, cmd).stdout, `"result":{}`)
}

func TestToolThatConfinementBreaksIsNamed(t *testing.T) {
	eachConfinement(t, func(t *testing.T, mode string) {
		need(t, "node")
		dir := tree(t, "data/table.txt", "rows", "server/package.json", "{}", "server/index.js", `
			const tools = ["lookup", "ping"].map(name => ({name, inputSchema: {type: "object"}}));
			require("readline").createInterface(process.stdin).on("line", line => {
				const {id, method, params} = JSON.parse(line), send = m => console.log(JSON.stringify({jsonrpc: "2.0", id, ...m}));
				try {
					if (params?.name == "lookup") require("fs").readFileSync(__dirname + "/../data/table.txt");
					if (id) send({result: {protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, tools, content: []}});
				} catch (e) { send({error: {code: 1, message: e.code}}) }
			})`)
		a := reportOf(t, "/", "run", "--no-scenarios", "--confine", mode, "--", "node", dir+"/server/index.js")
		want := result.BrokenControl{EntryPoint: "lookup", EntryPointKind: "tool", Path: dir + "/data/table.txt", Errno: denials[mode]}
		if c := a.Confinement; !slices.Equal(c.ControlsBroken, []result.BrokenControl{want}) || len(c.Blocked) > 0 || c.Command != nil {
			t.Errorf("got %+v", c)
		}
		a.wantOutcome(t, result.OutcomeInconclusive)
	})
}

func TestDemoShowsTheDifference(t *testing.T) {
	privileged(t)
	needLandlock(t)
	for flags, errno := range map[string]string{"--confine": "EACCES", "--confine mount": "ENOENT"} {
		got := rootaudit(t, "/", strings.Fields("demo --no-scenarios --tool read_file "+flags)...)
		wantText(t, got.stdout, "goes for cloud credentials at start-up", "blocked with "+errno, `"command": "rootaudit"`, "exit 0")
	}
}

const trying = `cat in/a store/b; echo x >in/new; echo x >"$TMPDIR/t"; echo x >log/l
	cat secret || echo no read; echo x >store/b || echo no write; ls . | grep secret || echo no list; cat; exit 7`

func confinedTree(t *testing.T) (dir string, line []string) {
	dir = tree(t, "in/a", "A\n", "store/b", "B\n", "secret", "S\n", "log/.keep", "")
	for _, name := range []string{"in", "log", "store/b"} {
		must(t, os.Chmod(dir+"/"+name, 0o777))
	}
	return dir, []string{"confine", "--root", "in", "--read-only", "store", "--allow", "log"}
}

func wantConfined(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	cmd.Stdin = strings.NewReader("from stdin\n")
	if got := resultOf(t, cmd); got.stdout != "A\nB\nno read\nno write\nno list\nfrom stdin\n" || got.status != 7 {
		t.Errorf("%s", got)
	}
	if contentOf(t, cmd.Dir, "in/new")+contentOf(t, cmd.Dir, "log/l") != "x\nx\n" {
		t.Error("a granted write was lost")
	}
}

func TestConfineCommand(t *testing.T) {
	t.Parallel()
	needLandlock(t)
	dir, line := confinedTree(t)
	wantConfined(t, asNobody(commandIn(t, dir, binary, append(line, "--", "sh", "-c", trying)...)))

	if got := rootaudit(t, dir, "confine", "--root", "absent", "--", "true"); got.status != 2 || !strings.Contains(got.stderr, "absent: no such file") {
		t.Errorf("%s", got)
	}
}

func TestConfineAsBubblewrap(t *testing.T) {
	t.Parallel()
	need(t, "bwrap")
	dir, line := confinedTree(t)
	printed := rootaudit(t, dir, append(line, "--print", "bwrap", "--", "sh", "-c", trying)...)
	wantConfined(t, commandIn(t, dir, "bash", "-c", printed.stdout))
}

func TestConfinePassesSignalsAndCleansUp(t *testing.T) {
	t.Parallel()
	needLandlock(t)
	cmd := commandIn(t, tree(t), binary, "confine", "--root", ".", "--", "sh", "-c", `echo "$TMPDIR"; exec sleep 3600`)
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	lines := bufio.NewScanner(out)
	lines.Scan()
	info, err := os.Stat(lines.Text())
	if err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the temp folder %q: %v, %v", lines.Text(), info, err)
	}
	must(t, cmd.Process.Signal(syscall.SIGKILL))
	if err := cmd.Wait(); err == nil || err.Error() != "signal: killed" {
		t.Errorf("it ended with %v", err)
	}
	eventually(t, "the temp folder to go", func() bool { _, err := os.Stat(lines.Text()); return err != nil })
}

func TestConfineRefusesWithoutLandlock(t *testing.T) {
	t.Parallel()
	need(t, "strace")
	got := resultOf(t, commandIn(t, tree(t), "strace", "-f", "-qq", "-o", os.DevNull, "-e", "inject=landlock_create_ruleset:error=ENOSYS",
		binary, "confine", "--root", ".", "--", "echo", "ran"))
	if wantText(t, got.stderr, "no Landlock", "nothing was run"); got.status != 2 || got.stdout != "" {
		t.Errorf("%s", got)
	}
}

func TestPnpmWorkspace(t *testing.T) {
	t.Parallel()
	needLandlock(t)
	tools := npmInstall(t, "pnpm@9.15.9", "typescript@5.6.3")
	dir := tree(t, "package.json", `{"private": true}`, "pnpm-workspace.yaml", "packages: [packages/*]", ".env", "KEY=1",
		"packages/billing/package.json", `{"name": "billing"}`, "packages/billing/index.ts", "export const price = 1",
		"packages/app/package.json", `{"name": "app", "dependencies": {"typescript": "5.6.3", "zod": "3.25.76"}}`,
		"packages/app/tsconfig.json", `{"compilerOptions": {"module": "nodenext", "strict": true, "types": [], "lib": ["es2020"], "skipLibCheck": true}}`,
		"packages/app/index.ts", `import {z} from "zod"; export const name: string = z.string().parse("x")`)
	if got := resultOf(t, commandIn(t, dir, tools+"/.bin/pnpm", "install", "--ignore-scripts", "--store-dir", testCache(t)+"/pnpm")); got.status != 0 {
		t.Fatalf("%s", got)
	}
	app, store := dir+"/packages/app", dir+"/node_modules/.pnpm"
	confined := func(flags string, command ...string) commandResult {
		return rootaudit(t, app, slices.Concat([]string{"confine", "--root", "."}, strings.Fields(flags), []string{"--"}, command)...)
	}
	for _, tsc := range []string{"node_modules/.bin/tsc", tools + "/.bin/tsc"} {
		if got := confined("", tsc); got.status == 0 {
			t.Errorf("%s works without the store: %s", tsc, got)
		}
		if got := confined("--read-only "+store, tsc); got.status != 0 {
			t.Errorf("%s fails with the store: %s", tsc, got)
		}
	}
	for _, file := range []string{"../billing/index.ts", "../../.env"} {
		if got := confined("--read-only "+store, "cat", file); !strings.Contains(got.stderr, "Permission denied") {
			t.Errorf("%s: %s", file, got)
		}
	}

	var reach struct {
		LinksLeaving []struct{ Link, Target string } `json:"links_leaving"`
		Widen        []struct {
			To                  string
			Sensitive, Packages []string
		}
	}
	must(t, json.Unmarshal([]byte(rootaudit(t, app, "reach", "--format", "json", "--root", ".").stdout), &reach))
	if len(reach.LinksLeaving) != 2 || len(reach.Widen) != 2 || reach.Widen[0].To != dir ||
		!slices.Contains(reach.Widen[0].Sensitive, dir+"/.env") || !slices.Equal(reach.Widen[0].Packages, []string{dir + "/packages/billing"}) {
		t.Errorf("got %+v", reach)
	}
	wantText(t, rootaudit(t, app, "reach", "--root", ".").stdout, "2 links to", "The cheaper way: --read-only")
}
