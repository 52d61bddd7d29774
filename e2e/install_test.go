package e2e

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// released returns the files of make dist that match a pattern.
func released(t *testing.T, pattern string) []string {
	t.Helper()
	dist := os.Getenv("ROOTAUDIT_DIST")
	if dist == "" {
		t.Skip("make test-install runs this")
	}
	files, err := filepath.Glob(dist + "/" + pattern)
	if err != nil || len(files) == 0 {
		t.Fatalf("dist has no %s", pattern)
	}
	return files
}

// inThrowaway runs a script in a copy-on-write view of the machine.
func inThrowaway(t *testing.T, script string) commandResult {
	t.Helper()
	return unshared(t, tree(t), `mount -t tmpfs none .; cd "$PWD"
		for dir in usr var/lib/dpkg var/log var/cache; do
			mkdir -p upper/$dir work/$dir; mount -t overlay none -o lowerdir=/$dir,upperdir=upper/$dir,workdir=work/$dir /$dir
		done; cd /; `+script)
}

func TestInstallFromDeb(t *testing.T) {
	privileged(t)
	if files := released(t, "*.*[bz]"); len(files) != 4 {
		t.Errorf("want a .deb and a tarball for two architectures: %q", files)
	}
	got := inThrowaway(t, `dpkg --path-include '/usr/share/*' -i "`+released(t, "*_"+runtime.GOARCH+".deb")[0]+`"
		zcat /usr/share/man/man1/rootaudit-run.1.gz; cat /usr/share/bash-completion/completions/rootaudit
		/usr/bin/rootaudit version; /usr/bin/rootaudit demo`)
	if wantText(t, got.stdout, "mcp-config", "__start_rootaudit", "rootaudit version v", "search_code unguarded"); got.status != 0 {
		t.Errorf("%s", got)
	}
}

func TestInstallFromGitWithoutClang(t *testing.T) {
	privileged(t)
	released(t, "*")
	top, err := filepath.Abs("..")
	must(t, err)
	dir := tree(t)
	got := inThrowaway(t, `rm -f /usr/bin/clang* /usr/bin/llvm*; git -c safe.directory='*' clone -q "file://`+top+`" `+dir+`/clone
		cd `+dir+`/clone; CGO_ENABLED=0 GOBIN=`+dir+` go install ./cmd/rootaudit; cd /; rm -rf `+dir+`/clone; `+dir+`/rootaudit demo`)
	if wantText(t, got.stdout, "search_code unguarded"); got.status != 0 {
		t.Errorf("%s", got)
	}
}

func TestActionScript(t *testing.T) {
	privileged(t)
	top, err := filepath.Abs("..")
	must(t, err)
	dir := tree(t, "my server", "->"+binary)
	cmd := commandIn(t, dir, top+"/scripts/action")
	cmd.Env = append(os.Environ(), "GITHUB_ACTION_PATH="+top, "RUNNER_TEMP="+tree(t), "GITHUB_PATH=path", "GITHUB_OUTPUT=output", "GITHUB_STEP_SUMMARY=summary",
		"INPUT_OUT=out", "INPUT_FAIL_ON=high", "INPUT_SHARD=", "INPUT_ARGS=--no-scenarios --skip '$(touch ran)'\n-- './my server' specimen {root}")
	got := resultOf(t, cmd)
	if _, err := os.Stat(dir + "/ran"); got.status != 1 || err == nil {
		t.Fatalf("%s", got)
	}
	wantText(t, contentOf(t, dir, "output")+contentOf(t, dir, "summary"), "outcome=findings", "# rootaudit: findings", "search_code")
}
