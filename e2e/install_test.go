package e2e

import (
	"debug/buildinfo"
	"os"
	"path/filepath"
	"runtime"
	"strings"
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

func TestInstalledBinaryHasTheLatestPatchOfGo(t *testing.T) {
	dir := tree(t)
	resultOf(t, commandIn(t, dir, "tar", "--strip-components=1", "-xf", released(t, "*_amd64.tar.gz")[0]))
	built, err := buildinfo.ReadFile(dir + "/rootaudit")
	must(t, err)
	latest := resultOf(t, commandIn(t, "..", "go", "list", "-m", "-f", "go{{.Version}}", "go@patch"))
	if built.GoVersion != strings.TrimSpace(latest.stdout) {
		t.Errorf("built with %s; the latest: %s", built.GoVersion, latest)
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
