package e2e

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestReach(t *testing.T) {
	t.Parallel()
	dir := tree(t, "repo/.git/HEAD", "", "repo/.env", "", "repo/other/package.json", "", "repo/other/key.pem", "",
		"repo/app/a", "", "repo/app/.env.local", "", "repo/app/.env.example", "", "repo/app/sub/b", "", "repo/app/closed/c", "",
		"repo/app/inner", "->sub/b", "repo/app/outer", "->../other/key.pem", "repo/app/loop", "->loop")
	app := dir + "/repo/app"
	must(t, os.Link(dir+"/repo/other/package.json", app+"/hard"))
	must(t, os.Chmod(app+"/closed", 0))
	defer os.Chmod(app+"/closed", 0o755) //nolint:errcheck // the test's own clean-up says if it matters

	type count struct{ Count int }
	type root struct {
		Path      string
		Files     int
		Redundant bool
	}
	type widening struct {
		To        string
		Files     int
		Sensitive []string
	}
	type answer struct {
		Files        int
		Roots        []root
		Sensitive    []string
		LinksLeaving []map[string]string `json:"links_leaving"`
		Widen        []widening
		HardLinked   count `json:"hard_linked"`
		Unreadable   count
		LinkLoops    count `json:"link_loops"`
	}
	output := resultOf(t, asNobody(commandIn(t, app, binary, "reach", "--format", "json", "--root", ".", "sub")))
	var got answer
	must(t, json.Unmarshal([]byte(output.stdout), &got))
	other := dir + "/repo/other"
	want := answer{
		Files: 5, Roots: []root{{app, 5, false}, {app + "/sub", 1, true}}, Sensitive: []string{app + "/.env.local"},
		LinksLeaving: []map[string]string{{"link": app + "/outer", "target": other + "/key.pem"}},
		Widen: []widening{
			{dir + "/repo", 9, []string{dir + "/repo/.env", dir + "/repo/.git", other + "/key.pem"}},
			{other, 7, []string{other + "/key.pem"}},
		},
		HardLinked: count{1}, Unreadable: count{1}, LinkLoops: count{1},
	}
	if diff := cmp.Diff(want, got); diff != "" || output.status != 0 {
		t.Errorf("%s\n%s", diff, output.stderr)
	}
	if got := rootaudit(t, app, "reach", "--root", "a"); got.status != 2 {
		t.Errorf("a file as a root: %s", got)
	}
}

func TestReachCountsTheMachine(t *testing.T) {
	privileged(t)
	// A machine of four files, of which nobody can read three.
	dir := tree(t, "root/a", "", "b", "", "private", "", "proc/.keep", "")
	must(t, os.Chmod(dir+"/private", 0o600))
	got := unshared(t, dir, `cp "$0" rootaudit; mount --bind . .; cd "$PWD"; mount -t proc none proc; chroot --userspec 65534:65534 . /rootaudit reach --machine --root /root`)
	wantText(t, got.stdout+got.stderr, "/root 1", "all that this user can read, unconfined 3")
}
