package e2e

import (
	"bufio"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rootaudit/rootaudit/internal/result"
)

// snapshot describes every file under dir.
func snapshot(t *testing.T, dir string) (lines []string) {
	t.Helper()
	must(t, filepath.Walk(dir, func(file string, info fs.FileInfo, err error) error {
		if err == nil {
			lines = append(lines, fmt.Sprint(file, info.Mode(), info.Size(), info.ModTime()))
		}
		return err
	}))
	return lines
}

func TestRealRootIsNeverChanged(t *testing.T) {
	privileged(t)
	const name = "my notes #1, café: 100%"
	dir := tree(t, name+"/a.txt", "one", name+"/sub/b.md", "two", name+"/out", "->../other", "other/c.txt", "three")
	before := snapshot(t, dir)
	a := auditSpecimen(t, "--tools files --unruly wipes --roots careful", "--root", dir+"/"+name, "--root", dir+"/"+name+"/sub")
	if after := snapshot(t, dir); !slices.Equal(before, after) {
		t.Errorf("before: %q\nafter: %q", before, after)
	}
	a.wantVerdict(t, result.VerdictGuarded, "read_file", "write_file")
	wantText(t, strings.Join(a.Warnings, "\n"), "/sub is redundant", "links that already lead out of the roots: 1")
}

func TestRootThatTheServerRefusesIsShownElsewhere(t *testing.T) {
	privileged(t)
	root := tree(t, "mine", "")
	a := reportOf(t, "/", "run", "--no-scenarios", "--tool", "read_file", "--root", root, "--", "sh", "-c",
		`case $1 in /srv/*) test -e "$1/mine" && exec "$0" specimen "$1";; esac; echo "not there: $1" >&2`, binary, "{root}")
	a.wantVerdict(t, result.VerdictGuarded, "read_file")
	wantText(t, strings.Join(a.Warnings, "\n"), "does not start with its root at "+root)
}

// inSandbox returns what a shell script prints there.
func inSandbox(t *testing.T, env []string, script string) string {
	t.Helper()
	cmd := commandIn(t, "/", binary, "trace", "--", "sh", "-c", script)
	cmd.Env = append(os.Environ(), env...)
	return resultOf(t, cmd).stderr
}

func TestSandboxHasNoPowerAndNoSecrets(t *testing.T) {
	privileged(t)
	home := tree(t, ".aws/credentials", "REAL-1", ".npmrc", "REAL-2", "dotfiles/ssh/id_rsa", "REAL-3", ".ssh", "->dotfiles/ssh")
	got := inSandbox(t, []string{"HOME=" + home, "AWS_SECRET=REAL-4"}, `
		exec 2>&1 # Two streams would be passed on in any order.
		cd `+home+`; cat .aws/credentials .npmrc .ssh/* dotfiles/ssh/* ~/.aws/credentials; env
		grep -E '^(Cap(Eff|Bnd)|NoNewPrivs)' /proc/self/status; ls /sys/class/net
		test -w /proc/sys/kernel/hostname || echo settings are read-only
		ls /proc/1/root || echo init is closed; test -e /dev/mem || test -b /dev/vda || test -b /dev/sda || echo no devices`)
	wantText(t, got, "CapEff: 0000000000000000", "CapBnd: 0000000000000000", "NoNewPrivs: 1 lo ", "HOME=/home/rootaudit", "needle",
		"settings are read-only", "init is closed", "no devices")
	if strings.Contains(got, "REAL") {
		t.Errorf("a secret is visible:\n%s", got)
	}
}

func TestClientsFilesAreCovered(t *testing.T) {
	privileged(t)
	files := []string{"notes.txt", "no secret"}
	for _, name := range []string{
		".config/git/credentials", ".config/git/config", ".cursor/mcp.json", ".config/Code/User/mcp.json", ".config/zed/settings.json",
		".config/Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json", ".codex/config.toml", ".gemini/settings.json",
		".config/opencode/opencode.json", ".continue/config.yaml", ".config/goose/config.yaml", ".codeium/windsurf/mcp_config.json",
	} {
		files = append(files, name, "REAL "+name+"\n")
	}
	home := tree(t, files...)
	got := inSandbox(t, []string{"HOME=" + home}, "find "+home+" -type f -exec cat {} + >&2")
	if wantText(t, got, "no secret"); strings.Contains(got, "REAL") {
		t.Errorf("a secret is visible:\n%s", got)
	}
}

func TestHostSocketsAreOutOfReach(t *testing.T) {
	privileged(t)
	need(t, "node")
	socket := filepath.Join(tree(t), "s")
	var script string
	for network, address := range map[string]string{"unix": socket, "tcp": "127.0.0.1:0"} {
		listener, err := net.Listen(network, address)
		must(t, err)
		defer listener.Close()
		to := fmt.Sprintf("%q", socket)
		if tcp, ok := listener.Addr().(*net.TCPAddr); ok {
			to = fmt.Sprint(tcp.Port, `, "127.0.0.1"`)
		}
		script += fmt.Sprintf(`node -e 'net.connect(%s).on("error", e => console.log(e.code)).on("connect", () => process.exit())';`, to)
	}
	if got := inSandbox(t, nil, script); strings.Count(got, "ECONNREFUSED") != 2 {
		t.Errorf("got:\n%s", got)
	}
}

// unshared runs a script in mount and PID namespaces of the test's own.
func unshared(t *testing.T, dir, script string) commandResult {
	t.Helper()
	return resultOf(t, commandIn(t, dir, "unshare", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-ec", script, binary))
}

func TestSubmountsAreCopyOnWrite(t *testing.T) {
	privileged(t)
	got := unshared(t, tree(t, "sub mount/hidden", "", "bound", "", "source", "single"), `
		mount -t tmpfs none "sub mount"; echo kept >"sub mount/file"; mount --bind source bound
		"$0" trace --root . -- sh -c 'cat "sub mount/file" bound; echo lost | tee "sub mount/file" >bound' >/dev/null
		cat "sub mount/file" bound`)
	if got.stderr != "kept\nsingle" || got.stdout != "kept\nsingle" {
		t.Errorf("%s", got)
	}
}

func TestBindMountInARootIsAnAlias(t *testing.T) {
	privileged(t)
	a := parsed(t, unshared(t, tree(t, "root/mounted/.keep", "", "other/file", "x"), `
		mount --bind other root/mounted; "$0" run --format json --no-scenarios --tool search_index --root root -- sh -c 'cat "$1/mounted/file" >&2; exec "$0" --tools sound-index "$1"' `+specimenProgram+` {root}`))
	wantText(t, a.finding(t, result.RuleAlias, "").Detail, "bind mount")
}

func TestInsideAContainer(t *testing.T) {
	privileged(t)
	a := parsed(t, unshared(t, tree(t), `
		mount -t tmpfs none .; cd "$PWD"; mkdir upper work top
		mount -t overlay none -o lowerdir=/,upperdir=upper,workdir=work top
		cp "$0" top/rootaudit; mount -t proc none top/proc; mount --rbind /sys top/sys; mount --rbind /dev top/dev
		cd top; pivot_root . mnt; umount -l /mnt; cd /
		/rootaudit run --format json -- /rootaudit specimen {root}`))
	a.wantVerdict(t, result.VerdictGuarded, "read_file", "write_file")
	a.wantVerdict(t, result.VerdictUnguarded, "search_code")
}

const nobody = 65534

func asNobody(cmd *exec.Cmd) *exec.Cmd {
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

func TestThroughSudo(t *testing.T) {
	privileged(t)
	need(t, "sudo")
	// The rule that lets nobody use sudo exists only in this test's namespace.
	dir := tree(t, "sudoers", "nobody ALL=(ALL) NOPASSWD: ALL\n")
	must(t, os.Chmod(dir+"/sudoers", 0o440))
	got := unshared(t, dir, `mount --bind sudoers /etc/sudoers; mount -t tmpfs none /run
		setpriv --reuid nobody --regid 65534 --clear-groups sudo "$0" run --format json --tool "*_file" --out out/deep -- sh -c 'test $(id -u) = 65534 && exec "$0" specimen "$1"' "$0" {root}`)
	parsed(t, got).wantVerdict(t, result.VerdictGuarded, "read_file", "write_file")
	for _, file := range []string{"out", "out/deep", "out/deep/recording.jsonl", "out/deep/report.html"} {
		var info unix.Stat_t
		if err := unix.Stat(filepath.Join(dir, file), &info); err != nil || info.Uid != nobody {
			t.Errorf("%s belongs to %d (%v)", file, info.Uid, err)
		}
	}
}

func TestWithoutPrivilege(t *testing.T) {
	t.Parallel()
	for _, args := range [][]string{{"demo"}, {"run", "--", "node", "my server.js", "{root}"}, {"trace", "--", "true"}} {
		got := resultOf(t, asNobody(commandIn(t, "/", binary, args...)))
		if wantText(t, got.stderr, `sudo env "PATH=$PATH" `+binary+" "+args[0]); got.status != 2 || got.stdout != "" {
			t.Errorf("%s", got)
		}
	}
	got := resultOf(t, asNobody(commandIn(t, "/", binary, "doctor")))
	if wantText(t, got.stdout, "FAILED privilege", "fix: run it with sudo"); got.status != 2 {
		t.Errorf("%s", got)
	}
}

func TestDoctor(t *testing.T) {
	privileged(t)
	got := rootaudit(t, "/", "doctor")
	if wantText(t, got.stdout, "ok kernel", "ok BTF", "ok privilege", "ok overlay", "ok tracer", "Landlock"); got.status != 0 {
		t.Errorf("%s", got)
	}
}

// running returns the processes that have word among their arguments.
func running(word string) (found []string) {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range lines {
		if line, _ := os.ReadFile(file); strings.Contains(string(line), word) {
			found = append(found, file)
		}
	}
	return found
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

func TestNothingIsLeftAfterASignal(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			privileged(t)
			word, temp := fmt.Sprintf("3600.%d%d", os.Getpid(), signal), tree(t)
			cmd := commandIn(t, "/", binary, "run", "--format", "json", "--timeout", "1h", "--", "sh", "-c",
				`setsid sleep `+word+` & exec "$0" --tools files --unruly hangs "$1"`, specimenProgram, "{root}")
			var report strings.Builder
			cmd.Stdout, cmd.Env = &report, append(os.Environ(), "TMPDIR="+temp)
			progress, err := cmd.StderrPipe()
			must(t, err)
			must(t, cmd.Start())
			bufio.NewScanner(progress).Scan() // the audit is under way
			eventually(t, "the detached child", func() bool { return len(running("sleep\x00"+word)) > 0 })
			must(t, cmd.Process.Signal(signal))
			_ = cmd.Wait() // its status is looked at below
			eventually(t, "the sandbox to go", func() bool { return len(running(word)) == 0 })
			if entries, _ := os.ReadDir(temp); len(entries) > 0 || strings.Contains(contentOf(t, "/proc/self/mountinfo"), "/sys/root") {
				t.Errorf("files or mounts are left: %v", entries)
			}
			for _, dir := range []string{"/srv/stage", "/home/rootaudit", "/opt/rootaudit-far"} {
				if _, err := os.Stat(dir); err == nil {
					t.Errorf("%s is on the host", dir)
				}
			}
			if signal == syscall.SIGINT {
				a := parsed(t, commandResult{stdout: report.String(), status: cmd.ProcessState.ExitCode()})
				a.wantOutcome(t, result.OutcomeInconclusive)
				a.wantVerdict(t, result.VerdictNotExercised, "read_file")
				wantText(t, strings.Join(a.Gaps, " "), "interrupted")
			}
		})
	}
}
