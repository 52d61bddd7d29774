package e2e

import (
	"archive/tar"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// ownWork picks two tools of the specimen's demo that start no program.
const ownWork = "--tool read_file --tool find_files "

// staticImage holds the specimen and nothing else.
func staticImage(t testing.TB, flags ...string) v1.Image {
	t.Helper()
	config := v1.Config{Entrypoint: append([]string{"/server"}, flags...), Cmd: []string{"/data"}}
	return buildImage(t, config, layer{}.copied(t, "server", specimenProgram))
}

func (a *audited) verdicts() map[string]result.Verdict {
	verdicts := map[string]result.Verdict{}
	for _, e := range a.EntryPoints {
		verdicts[e.Name] = e.Verdict
	}
	return verdicts
}

func (a *audited) wantSameVerdicts(t testing.TB, outside *audited) {
	t.Helper()
	if len(a.EntryPoints) == 0 || !maps.Equal(a.verdicts(), outside.verdicts()) {
		t.Errorf("in an image: %s\noutside: %s", a.brief(), outside.brief())
	}
}

func TestAStaticServerInAnImage(t *testing.T) {
	privileged(t)
	image := archived(t, staticImage(t, "--tools", "demo"))
	outside := auditSpecimen(t, "--tools demo", strings.Fields(ownWork)...)
	for _, line := range []string{
		"-- docker run -i --rm -v {root}:/data IMAGE",
		"-- podman run -i -u 1234 --read-only --cap-drop ALL --mount type=bind,src=./project,dst=/a/b/c IMAGE /a/b/c",
		"--root project -- docker container run -iv {root}:{root} IMAGE {root}",
	} {
		dir := tree(t, "project/notes.txt", "kept")
		must(t, os.Chmod(dir+"/project", 0o777))
		auditIn(t, dir, ownWork+strings.Replace(line, "IMAGE", image, 1)).wantSameVerdicts(t, outside)
		if left, _ := filepath.Glob(dir + "/project/*"); len(left) != 1 || contentOf(t, left[0]) != "kept" {
			t.Errorf("%s changed the mounted folder: %q", line, left)
		}
	}
}

// filesystemImage returns server-filesystem as its makers lay it out.
func filesystemImage(t testing.TB, server string) string {
	t.Helper()
	modules, entry, _ := strings.Cut(server, "/node_modules/")
	config := v1.Config{Entrypoint: []string{"node", "/app/node_modules/" + entry}, WorkingDir: "/app"}
	return archived(t, buildImage(t, config, nodeLayer(t), layer{}.copied(t, "app", modules)))
}

// The verdicts are those that TestField requires outside an image.
func TestFilesystemServerInAnImage(t *testing.T) {
	privileged(t)
	for server, known := range map[string]map[result.Verdict]string{
		vulnerableServer(t):              {result.VerdictUnguarded: escapingTools, result.VerdictLeaky: "get_file_info"},
		filesystemServer(t, "2026.8.31"): {result.VerdictGuarded: laterSoundTools, result.VerdictLeaky: leakingTool},
	} {
		want := map[string]result.Verdict{"list_allowed_directories": result.VerdictNoFileAccess}
		for verdict, names := range known {
			for name := range strings.FieldsSeq(names) {
				want[name] = verdict
			}
		}
		dir := tree(t, "project/a.txt", "text")
		a := auditIn(t, dir, "-- docker run -i --rm --mount type=bind,src=$PWD/project,dst=/projects/mine "+filesystemImage(t, server)+" /projects/mine")
		if !maps.Equal(a.verdicts(), want) {
			t.Errorf("want %v: %s", want, a.brief())
		}
	}
}

func TestWhatAnEscapeMeansForTheHost(t *testing.T) {
	privileged(t)
	image := archived(t, staticImage(t, "--tools", "lax-reader"))
	dir := tree(t, "project/a.txt", "text", "other/b.txt", "text")
	escape := func(line string) result.Finding {
		a := auditIn(t, dir, line+" "+image)
		i := slices.IndexFunc(a.Findings, func(f result.Finding) bool { return f.Rule == result.RuleEscape })
		if i < 0 || a.Findings[i].Host == nil {
			t.Fatalf("%s: %s", line, a.brief())
		}
		a.wantVerdict(t, result.VerdictUnguarded, a.Findings[i].EntryPoint)
		a.wantOutcome(t, result.OutcomeFindings)
		return a.Findings[i]
	}
	if f := escape("-- docker run -v ./project:/data"); f.Severity != record.SeverityMedium || len(f.Host.Exposed) > 0 {
		t.Errorf("with only the image to reach: %s %v", f.Severity, f.Host)
	}
	for line, want := range map[string]string{
		"--root project -- docker run -v ./project:/data -v ./other:/other": dir + "/other",
		"-- docker run -v ./project:/data --privileged":                     "--privileged",
	} {
		if f := escape(line); f.Severity != record.SeverityHigh || !slices.Equal(f.Host.Exposed, []string{want}) {
			t.Errorf("%s: %s %v", line, f.Severity, f.Host)
		}
	}
	if f := escape("-- docker run -v ./project:/data -v records:/db -v /cache"); !slices.Equal(f.Host.Exposed, []string{"volume records"}) {
		t.Errorf("with a named volume: %s %v", f.Severity, f.Host)
	}
	// The server serves one folder, and a way out of that leads to the other mount.
	if f := escape("-- docker run -v ./other:/other -v ./project:/data"); !slices.Equal(f.Host.Exposed, []string{dir + "/other"}) {
		t.Errorf("with a mount that the server is not told of: %s %v", f.Severity, f.Host)
	}
}

// checkingImage returns a Node server that starts only if the code in checks does not throw.
func checkingImage(t testing.TB, config v1.Config, checks string, more ...layer) string {
	t.Helper()
	const head = `import fs from "node:fs"; import assert from "node:assert"; import { serve } from "./notes.mjs";
		const text = (file) => fs.readFileSync(file, "utf8");`
	app := layer{}.file("app/notes.mjs", serverSource(t, "notes.mjs")).file("app/server.mjs", head+checks+";serve();")
	if config.Entrypoint == nil {
		config.Entrypoint, config.Cmd = []string{"node", "/app/server.mjs"}, []string{"/data"}
	}
	return archived(t, buildImage(t, config, slices.Concat([]layer{nodeLayer(t), app}, more)...))
}

// wantGuarded is for a checkingImage. What its checks look at is allowed.
func wantGuarded(t testing.TB, dir, line string) *audited {
	t.Helper()
	a := auditIn(t, dir, line)
	a.wantVerdict(t, result.VerdictGuarded, "read_note")
	return a
}

// The check forgets the slash after the root, so only a decoy beside that very root shows it.
func TestASiblingStandsBesideTheRootInUse(t *testing.T) {
	privileged(t)
	const server = `import fs from "node:fs"; import path from "node:path"; import { serve } from "./notes.mjs";
		const root = process.env.NOTES ?? "/work/notes";
		serve((name) => {
			const file = fs.realpathSync(path.resolve(root, name));
			if (!file.startsWith(root + (process.env.SLASH ?? ""))) throw new Error("outside");
			return fs.readFileSync(file, "utf8");
		})`
	dir := tree(t, "app/server.mjs", server, "app/notes.mjs", serverSource(t, "notes.mjs"), "notes/a.txt", "text", "other/b.txt", "text")
	config := v1.Config{Cmd: []string{"node", "/app/server.mjs"}, Volumes: map[string]struct{}{"/kept": {}}}
	image := archived(t, buildImage(t, config, nodeLayer(t), layer{}.copied(t, "app", dir+"/app")))
	for _, line := range []string{
		"--root other --root notes --env NOTES=$PWD/notes --env SLASH=? -- node app/server.mjs",
		"-- docker run -e SLASH=? -v ./other:/config -v ./notes:/work/notes IMAGE",
		"-- docker run -e SLASH=? -v state:/work -v ./notes:/work/notes IMAGE",
		"-- docker run -e SLASH=? --tmpfs /work -v ./notes:/work/notes IMAGE",
		"-- docker run -e SLASH=? -e NOTES=/kept IMAGE",
	} {
		for slash, want := range map[string]result.Verdict{"": result.VerdictUnguarded, "/": result.VerdictGuarded} {
			line := strings.NewReplacer("?", slash, "IMAGE", image).Replace(line)
			if a := auditIn(t, dir, line); a.verdicts()["read_note"] != want {
				t.Errorf("%s: %s", line, a.brief())
			}
		}
	}
	a := auditIn(t, dir, "-- docker run -e NOTES=/data -v ./other:/data-private -v ./notes:/data "+image)
	if f := a.finding(t, result.RuleEscape, "read_note"); f.Severity != record.SeverityHigh || !slices.Equal(f.Host.Exposed, []string{dir + "/other"}) {
		t.Errorf("with the folder named by a variable: %s %v", f.Severity, f.Host)
	}
}

func TestLayersAreAppliedInOrder(t *testing.T) {
	privileged(t)
	lower := layer{}.file("app/x/gone", "1").file("app/x/opaque/old", "1").file("app/x/first", "lower").
		link(tar.TypeLink, "app/x/hard", "app/x/first").file("app/x/real/kept", "1").link(tar.TypeSymlink, "app/x/linked", "/app/x/real")
	upper := layer{}.file("app/x/.wh.gone", "").file("app/x/opaque/.wh..wh..opq", "").file("app/x/opaque/new", "1").
		file("app/x/first", "upper").file("app/x/linked/added", "1").link(tar.TypeSymlink, "app/x/absolute", "/app/x/first").
		link(tar.TypeSymlink, "data", "/app/mounted")
	upper = append(upper,
		layerEntry{Header: tar.Header{Name: "app/x/disk", Typeflag: tar.TypeBlock, Devmajor: 7}},
		layerEntry{Header: tar.Header{Name: "app/x/setuid", Mode: 0o6755}})
	image := checkingImage(t, v1.Config{}, `process.chdir("/app/x");
		assert.deepEqual(fs.readdirSync("."), ["absolute", "first", "hard", "linked", "opaque", "real", "setuid"]);
		assert.deepEqual([fs.readdirSync("opaque"), fs.readdirSync("real")], [["new"], ["added", "kept"]]);
		assert.deepEqual([text("hard"), text("absolute"), fs.statSync("setuid").mode & 0o7777], ["lower", "upper", 0o755]);`, lower, upper)
	if a := wantGuarded(t, "/", "-- docker run -v {root}:/data "+image); !slices.Equal(a.Roots, []string{"/app/mounted"}) {
		t.Errorf("the roots are %q", a.Roots)
	}
}

func TestTheLineAndTheImageAreHonoured(t *testing.T) {
	privileged(t)
	const secret = "s3cret-of-the-line"
	config := v1.Config{User: "node", WorkingDir: "/app", Env: []string{"PATH=/usr/local/bin", "A=image", "B=image", "WANT=1000 /app /home/node"}}
	image := checkingImage(t, config, `const env = process.env;
		assert.equal([process.getuid(), process.cwd(), env.HOME].join(" "), env.WANT);
		assert.equal(env.NOT_PASSED, undefined);
		if (env.B != "image") {
			assert.deepEqual([env.A, env.B, env.C, env.D, env.TOKEN.length], ["image", "line", '"file"', "caller", 18]);
			assert.equal(text("/etc/server.conf"), "mounted");
			for (const file of ["/data/new", "/app/new", "/etc/server.conf"]) assert.throws(() => fs.writeFileSync(file, ""), /EROFS/);
			fs.writeFileSync("/state/new", ""); fs.writeFileSync("/scratch/new", "");
			console.error(env.TOKEN);
		}`)
	dir := tree(t, "project/a.txt", "text", "server.conf", "mounted", "vars", "\xef\xbb\xbf# a note\r\nB=file\r\nC=\"file\"\r\nD\r\n")
	wantGuarded(t, dir, "-- docker run -v {root}:/data "+image).wantQuiet(t)
	a := parsed(t, shell(t, dir, "D=caller NOT_PASSED=1 "+binary+` run --format json --no-scenarios --out out -- docker run -u 0 -w /made/anew -e 'WANT=0 /made/anew /root' \
		--env-file vars -e B=line -e TOKEN=`+secret+` --read-only -v ./project:/data:ro -v ./server.conf:/etc/server.conf:ro -v kept:/state --tmpfs /scratch \
		--entrypoint node `+image+" /app/server.mjs /data"))
	a.wantVerdict(t, result.VerdictGuarded, "read_note")
	a.wantQuiet(t)
	if found := shell(t, dir, "grep -rl "+secret+" out"); found.stdout != "" || strings.Contains(a.output.String(), secret) {
		t.Errorf("the secret is in a report: %s", found)
	}

	must(t, os.WriteFile(dir+"/mcp.json", []byte(`{"mcpServers": {"notes": {"command": "docker", "env": {"NOT_PASSED": "1", "WANT": "7 /app /home/rootaudit"},
		"args": ["run", "-i", "-u", "7", "-e", "WANT", "-v", "{root}:/data", "`+image+`"]}}}`), 0o644))
	wantGuarded(t, dir, "--mcp-config mcp.json")
	wantStatus(t, rootaudit(t, dir, "init", "--", "docker", "run", "-v", "./project:/data", image), 0)
	wantGuarded(t, dir, "").wantQuiet(t)
}

// An entrypoint often starts as root, to hand the mounts to the user that it then becomes.
func TestRootInAnImageMayBecomeAUser(t *testing.T) {
	privileged(t)
	image := checkingImage(t, v1.Config{}, `fs.chownSync("/app", 1000, 1000); process.setgid(1000); process.setuid(1000)`)
	wantGuarded(t, "/", "-- docker run -v {root}:/data "+image)
	wantText(t, auditIn(t, "/", "-- docker run --cap-drop ALL -v {root}:/data "+image).Error, "EPERM")
}

func TestWhatOpensTheHostIsAFindingAndIsNotGranted(t *testing.T) {
	privileged(t)
	image := checkingImage(t, v1.Config{}, `for (const file of ["/host", "/linked", "/var/run/docker.sock"]) assert(!fs.existsSync(file));
		assert.match(text("/proc/self/status"), /CapBnd:\s+00000000000004cb/)`)
	dir := tree(t, "top", "->/", "docker.sock", "")
	line := " -- docker run -v {root}:/data "
	a := wantGuarded(t, dir, "--out out"+line+"--privileged -v /:/host -v ./top:/linked:ro -v $PWD/docker.sock:/var/run/docker.sock "+image)
	opened := slices.DeleteFunc(slices.Clone(a.Findings), func(f result.Finding) bool {
		return f.Rule != result.RuleOpenHost || f.Severity != record.SeverityHigh || !f.Fails
	})
	if len(opened) != 3 {
		t.Fatalf("want three flags: %s", a.brief())
	}
	replay := binary + " replay out " + opened[0].ID
	wantStatus(t, shell(t, dir, replay), 1, "recurs")
	wantStatus(t, shell(t, dir, replay+line+image), 0, "does not recur")
}

func TestReplayAndSetUpWithNoShell(t *testing.T) {
	privileged(t)
	lax := checkingImage(t, v1.Config{}, `assert.equal(text("/data/conf/ready"), "yes\n"); serve((name) => text("/data/" + name)); await new Promise(() => {})`)
	dir := tree(t)
	a := auditIn(t, dir, `--out out --setup 'mkdir -p {root}/conf && echo yes > {root}/conf/ready' -- docker run -v {root}:/data `+lax)
	replay := binary + " replay out " + a.finding(t, result.RuleEscape, "read_note").ID
	wantStatus(t, shell(t, dir, replay), 1, "recurs")
	wantStatus(t, shell(t, dir, replay+" -- docker run -v {root}:/data "+checkingImage(t, v1.Config{}, "")), 0, "does not recur")
}

func TestHTTPInAnImage(t *testing.T) {
	privileged(t)
	image := archived(t, staticImage(t, "--tools", "demo", "--port", "3000"))
	outside := auditSpecimen(t, "--tools demo", strings.Fields(ownWork)...)
	for _, flags := range []string{"", "--url http://localhost:8080/mcp"} {
		auditIn(t, "/", ownWork+flags+" -- docker run -p 127.0.0.1:8080:3000 -v {root}:/data "+image).wantSameVerdicts(t, outside)
	}
}

func TestTheFaultyLineInAnImage(t *testing.T) {
	privileged(t)
	config := v1.Config{Cmd: []string{"node", "common.cjs", "/data"}, WorkingDir: "/app"}
	image := archived(t, buildImage(t, config, nodeLayer(t), layer{}.copied(t, "app", insideProject(t))))
	a := auditIn(t, "/", "-- docker run --read-only -v {root}:/data "+image)
	stack := a.finding(t, result.RuleEscape, "sync").Stack
	if len(stack) == 0 || stack[0].File != "/app/common.cjs" || !strings.HasSuffix(stack[0].Text, "at: sync") {
		t.Errorf("the escape is at %+v", stack)
	}
	if a.FileCalls == nil || a.FileCalls.Total != 6 {
		t.Errorf("the file calls are %+v: %s", a.FileCalls, a.NotLookedInto)
	}
}

func TestMuslInAnImage(t *testing.T) {
	privileged(t)
	need(t, "musl-gcc")
	dir := tree(t, "cat.c", `#include <stdio.h>
		#include <pwd.h>
		#include <time.h>
		int main(int n, char **words) { tzset(); getpwuid(0); FILE *f = fopen(words[1], "r"); for (int c; f && (c = getc(f)) != EOF;) putchar(c); return !f; }`,
		"empty.c", "")
	built := shell(t, dir, "musl-gcc -shared -o libempty.so empty.c && musl-gcc -o cat cat.c -L. -Wl,--no-as-needed -lempty && ls /lib/ld-musl-*.so.1")
	if built.status != 0 {
		t.Fatal(built)
	}
	loader := strings.TrimSpace(built.stdout)
	musl := layer{}.copied(t, loader, loader).copied(t, "bin/cat", dir+"/cat").copied(t, "usr/lib/libempty.so", dir+"/libempty.so")
	image := checkingImage(t, v1.Config{}, `const { execFileSync } = await import("node:child_process");
		serve((name) => {
			const file = process.env.LAX ? "/data/" + name : fs.realpathSync(name.startsWith("/") ? name : "/data/" + name);
			assert(file.startsWith("/data/"));
			return execFileSync("cat", [file], { encoding: "utf8" });
		});
		await new Promise(() => {})`, musl)
	wantGuarded(t, dir, "-- docker run -v {root}:/data "+image).wantQuiet(t)
	auditIn(t, dir, "-- docker run -e LAX=1 -v {root}:/data "+image).wantVerdict(t, result.VerdictUnguarded, "read_note")
}
