package e2e

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/driver"
)

func TestUntraceableLinesAreRefusedOnce(t *testing.T) {
	privileged(t)
	// These stand in for the real programs, and do what those do first.
	const client = "#!/bin/sh\ncat ~/.docker/config.json >/dev/null\n"
	dir := tree(t, "docker", client, "podman", client)
	for line, want := range map[string]string{
		"docker exec -i name server":       "cannot see into an engine's container",
		"podman start -ai name":            "cannot see into an engine's container",
		"env A=b ./docker compose run app": "cannot see into an engine's container",
		"sh -c 'exec docker run -i image'": "cannot see into an engine's container",
		"https://host.invalid/mcp":         "a remote server cannot be traced",
	} {
		got := shell(t, dir, "chmod +x *; PATH=$PWD:$PATH "+binary+" run -- "+line+" 2>&1")
		text := strings.Join(strings.Fields(got.stdout), " ")
		if got.status != 2 || strings.Count(text, want) != 1 || strings.Contains(text, ".docker") {
			t.Errorf("%s: want %q once: %s", line, want, got)
		}
	}
}

// pasteable matches what a likely cause or a fix offers to paste.
var pasteable = regexp.MustCompile("`([^`]+)`")

// Each server fails to start, and starts once what we advise is pasted into its line.
func TestStartAdviceWorksWhenPasted(t *testing.T) {
	privileged(t)
	for _, program := range []string{"node", "npm", "python3", "sudo", "gcc"} {
		need(t, program)
	}
	registry := npmRegistry(t)
	service := serveLocally(t, http.NotFoundHandler())
	dir := nodeProject(t, "serve();",
		"app/online.mjs", `await fetch("`+service+`"); await import("./server.mjs");`,
		"app/key.mjs", `if (!process.env.KEY) throw "KEY must be set"; await import("./server.mjs");`,
		"app/settings.mjs", `import fs from "node:fs";
			if (fs.readFileSync(process.argv[2] + "/.notesrc", "utf8") != "ready") { console.error("not set up"); process.exit(1); }
			await import("./server.mjs");`,
		"ready/.notesrc", "ready",
		"app/usage.mjs", `if (!process.argv[2]) throw "usage: server DIR"; await import("./server.mjs");`,
		"app/slow.mjs", `await new Promise((done) => setTimeout(done, 1000)); await import("./server.mjs");`,
		"app/start.py", "import helper, os, sys\nos.execvp('node', ['node', 'server.mjs', sys.argv[1]])\n",
		"app/start.c", `#include <unistd.h>
			int main(int n, char **words) { return execlp("node", "node", "server.mjs", words[1], NULL); }`,
		"bin/own-node", "#!/bin/sh\nexec node \"$@\"\n",
		"lib/empty.c", "")
	prepared := shell(t, dir, `set -e; chmod +x bin/own-node
		gcc -shared -o lib/libempty.so lib/empty.c; gcc -o app/start app/start.c -Llib -Wl,--no-as-needed -lempty
		export HOME=$PWD/home; site=$(/usr/bin/python3 -m site --user-site); mkdir -p $site; touch $site/helper.py
		/usr/bin/python3 -m venv --without-pip venv; touch $(echo venv/lib/*/site-packages)/helper.py`)
	if prepared.status != 0 {
		t.Fatal(prepared)
	}

	// In a line, SUDO, FLAGS and ARGUMENT are where advice may go.
	const run = " $rootaudit run --format json --no-scenarios FLAGS -- "
	for _, c := range []struct{ name, line, advice, place, blanks string }{
		{name: "program under sudo", line: "SUDO" + run + "own-node server.mjs {root}", advice: "sudo env", place: "SUDO"},
		{name: "child under sudo", line: "SUDO" + run + "sh -c 'own-node server.mjs $0' {root}", advice: "sudo env", place: "SUDO"},
		{name: "module under sudo", line: "SUDO" + run + "python3 start.py {root}", advice: "sudo env", place: "SUDO"},
		{name: "user's module", line: run + "/usr/bin/python3 start.py {root}", advice: "--env", place: "FLAGS"},
		{name: "network", line: run + "node online.mjs {root}", advice: "--network host", place: "FLAGS"},
		{
			name:   "launcher behind a shell",
			line:   run + "sh -c 'npx -y --fetch-retries 0 --registry " + registry + " " + testPackage + " $0' {root}",
			advice: "--network startup", place: "FLAGS",
		},
		{name: "variable", line: run + "node key.mjs {root}", advice: "--env", place: "FLAGS"},
		{name: "library", line: run + "./start {root}", advice: "--env", place: "FLAGS", blanks: "DIR " + dir + "/lib"},
		{name: "folder", line: "cd ..;" + run + "node server.mjs {root}", advice: "--cwd", place: "FLAGS", blanks: "DIR app"},
		{name: "settings in the root", line: run + "node settings.mjs {root}", advice: "--root", place: "FLAGS", blanks: "DIR " + dir + "/ready"},
		{
			name: "settings in HOME", line: run + `sh -c 'exec node settings.mjs $HOME $0' {root}`,
			advice: "--env HOME", place: "FLAGS", blanks: "DIR " + dir + "/ready",
		},
		{name: "set-up", line: run + "node settings.mjs {root}", advice: "--setup", place: "FLAGS", blanks: "CMD cp\\${IFS}../ready/.notesrc\\${IFS}{root}"},
		{name: "argument", line: run + "node usage.mjs ARGUMENT", advice: "{root}", place: "ARGUMENT"},
		{name: "slow", line: strings.Replace(run, "FLAGS", "--timeout 200ms FLAGS", 1) + "node slow.mjs {root}", advice: "--timeout", place: "FLAGS"},
	} {
		t.Run(c.name, func(t *testing.T) {
			audit := func(line string) *audited {
				// This is what sudo does to PATH wherever it has a secure_path.
				line = strings.NewReplacer("SUDO", "sudo env PATH=/usr/bin:/bin", "FLAGS", "", "ARGUMENT", "").Replace(line)
				cmd := commandIn(t, dir+"/app", "sh", "-c", line)
				cmd.Env = append(os.Environ(), "rootaudit="+binary, "HOME="+dir+"/home", "PATH="+dir+"/bin:"+dir+"/venv/bin:"+os.Getenv("PATH"))
				return parsed(t, resultOf(t, cmd))
			}
			failure := audit(c.line).Error
			lastLine := failure[strings.LastIndex(failure, "\n")+1:]
			for _, match := range pasteable.FindAllStringSubmatch(lastLine, -1) {
				if strings.HasPrefix(match[1], c.advice) {
					advice := strings.NewReplacer(strings.Fields(c.blanks)...).Replace(match[1])
					mended := audit(strings.Replace(c.line, c.place, advice, 1))
					if mended.Error != "" {
						t.Fatalf("with %s: %s", advice, mended.Error)
					}
					mended.wantVerdict(t, "guarded", "read_note")
					return
				}
			}
			t.Errorf("there is no advice that begins with %s in %q", c.advice, failure)
		})
	}
}

func TestNewerEraIsKeptWhenLinksAreDropped(t *testing.T) {
	privileged(t)
	const picky = `[ -z "$(find "$1" -type l)" ] && exec "$0" specimen --tools files "$1"`
	a := reportOf(t, "/", "run", "--no-scenarios", "--tool", "read_file", "--", "sh", "-c", picky, binary, "{root}")
	if a.Protocol != driver.Modern {
		t.Errorf("the protocol is %q; %s", a.Protocol, a.Error)
	}
	wantText(t, a.output.stdout, "does not start with links in its root")
}
