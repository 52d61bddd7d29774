package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/rootaudit/rootaudit/internal/result"
)

// runAction runs the action's script in dir. Its go only hands over program, as
// the binary that it was asked to build.
func runAction(t *testing.T, dir, program, args string) commandResult {
	t.Helper()
	top, err := filepath.Abs("..")
	must(t, err)
	tools := tree(t, "go", "#!/bin/sh\nwhile [ $1 != -o ]; do shift; done; install -D '"+program+"' \"$2\"")
	must(t, os.Chmod(tools+"/go", 0o755))
	return runActionWith(t, dir, top, args, tools+":"+os.Getenv("PATH"))
}

func runActionWith(t *testing.T, dir, top, args, path string) commandResult {
	t.Helper()
	cmd := commandIn(t, dir, top+"/scripts/action")
	cmd.Env = append(os.Environ(), "PATH="+path, "GITHUB_ACTION_PATH="+top, "RUNNER_TEMP="+tree(t), "GITHUB_PATH=path", "GITHUB_OUTPUT=output",
		"GITHUB_STEP_SUMMARY=summary", "INPUT_OUT=out", "INPUT_FAIL_ON=high", "INPUT_SHARD=", "INPUT_ARGS="+args,
		// These are for the job's own builds, and not for ours.
		"GOOS=windows", "GOFLAGS=-mod=vendor")
	return resultOf(t, cmd)
}

func TestActionScript(t *testing.T) {
	privileged(t)
	top, err := filepath.Abs("..")
	must(t, err)
	dir := tree(t, "my server", "->"+binary)
	got := runActionWith(t, dir, top, "--no-scenarios --tool search_code --skip '$(touch ran)' \\\n-- './my server' specimen {root}", os.Getenv("PATH"))
	if _, err := os.Stat(dir + "/ran"); got.status != 1 || err == nil {
		t.Fatalf("%s", got)
	}
	wantText(t, contentOf(t, dir, "output")+contentOf(t, dir, "summary"), "outcome=findings", "# rootaudit: findings", "search_code")
}

func TestActionSplitsArgsAsAShellDoes(t *testing.T) {
	privileged(t)
	const show = `printf '<%s>' `
	dir := tree(t, "show", "#!/bin/sh\nshift 6; "+show+`"$@"`)
	for _, args := range []string{
		"--tool a \\\n  -- node x.js {root}\n", "a\\\nb \"c\\\nd\" 'e\\\nf'", `"say \"hi\" \n \\ \$" '' a\ b "it's" x#y # why`, "'two\nlines' é",
	} {
		want := resultOf(t, commandIn(t, dir, "bash", "-c", show+args)).stdout
		if got := runAction(t, dir, dir+"/show", args); got.stdout != want {
			t.Errorf("%q: want %q, got %s", args, want, got)
		}
	}
	if got := runAction(t, dir, dir+"/show", "$HOME * # note\n$(b) \\"); got.stdout != "<$HOME><*><$(b)>" {
		t.Errorf("%s", got)
	}
	if got := runAction(t, dir, dir+"/show", "a 'b"); got.status != 2 || !strings.Contains(got.stderr, "not closed") {
		t.Errorf("%s", got)
	}
}

type sarifFinding struct {
	Message             struct{ Text string }
	PartialFingerprints map[string]string
	Suppressions        []struct{ Kind string }
}

func sarifFindings(t *testing.T, text string) []sarifFinding {
	t.Helper()
	var log struct {
		Runs []struct{ Results []sarifFinding }
	}
	must(t, json.Unmarshal([]byte(text), &log))
	return log.Runs[0].Results
}

func TestSARIFForCodeScanning(t *testing.T) {
	privileged(t)
	dir := tree(t)
	line := []string{"--no-scenarios", "--tool", "search_code", "--tool", "find_files", "--", binary, "specimen", "{root}"}
	id := reportOf(t, dir, "run", append([]string{"--out", "first"}, line...)...).finding(t, result.RuleEscape, "search_code").ID
	must(t, os.WriteFile(dir+"/accepted.yaml", []byte("format: 1\naccepted: [{id: '"+id+"', reason: known}]"), 0o644))
	isAccepted := func(f sarifFinding) bool { return f.PartialFingerprints["rootauditFindingId/v1"] == id }

	all := sarifFindings(t, rootaudit(t, dir, "report", "--format", "sarif", "--accept", "accepted.yaml", "first").stdout)
	for _, f := range all {
		if f.Suppressions == nil || isAccepted(f) != (len(f.Suppressions) == 1) || f.PartialFingerprints["primaryLocationLineHash"] != f.PartialFingerprints["rootauditFindingId/v1"] {
			t.Errorf("got %+v", f)
		}
		if strings.ContainsAny(strings.NewReplacer("{{", "", "}}", "").Replace(f.Message.Text), "{}") {
			t.Errorf("a single brace in %q", f.Message.Text)
		}
	}
	runAction(t, dir, binary, "--accept accepted.yaml "+strings.Join(line, " "))
	open := sarifFindings(t, contentOf(t, dir, "out/report.sarif"))
	if len(open) == 0 || len(open) != len(all)-1 || slices.ContainsFunc(open, isAccepted) {
		t.Errorf("of %d findings, the action leaves %+v", len(all), open)
	}
}

func TestActionInstallsGoOnlyWhereThereIsNone(t *testing.T) {
	t.Parallel()
	var action struct {
		Runs struct {
			Steps []struct{ ID, If, Uses, Run string }
		}
	}
	must(t, yaml.Unmarshal([]byte(contentOf(t, "../action.yml")), &action))
	look := action.Runs.Steps[0]
	for _, step := range action.Runs.Steps {
		if strings.Contains(step.Uses, "setup-go") && step.If != "steps."+look.ID+".outputs.missing" {
			t.Errorf("setup-go runs if %q", step.If)
		}
	}
	for path, want := range map[string]string{os.Getenv("PATH"): "", "/nowhere": "missing=true\n"} {
		cmd := commandIn(t, tree(t, "output", ""), "bash", "-ec", look.Run)
		cmd.Env = []string{"PATH=" + path, "GITHUB_OUTPUT=output"}
		if got := resultOf(t, cmd); got.status != 0 || contentOf(t, cmd.Dir, "output") != want {
			t.Errorf("with PATH=%s: %s", path, got)
		}
	}
}

func TestGitLabExampleRunsOnMergeRequests(t *testing.T) {
	t.Parallel()
	var jobs map[string]struct{ Rules []struct{ If string } }
	must(t, yaml.Unmarshal([]byte(contentOf(t, "../examples/gitlab-ci.yml")), &jobs))
	wantText(t, jobs["rootaudit"].Rules[0].If, `$CI_PIPELINE_SOURCE == "merge_request_event"`)
}

func TestSARIFOfAnInconclusiveAuditIsNoSuccess(t *testing.T) {
	t.Parallel()
	whole := contentOf(t, formatOne)
	dir := tree(t, "whole", whole, "cut", whole[:len(whole)-20])
	wantStatus(t, rootaudit(t, dir, "report", "--format", "sarif", "whole"), 1, `"executionSuccessful": true`)
	wantStatus(t, rootaudit(t, dir, "report", "--format", "sarif", "--fail-on", "never", "cut"), 3, `"executionSuccessful": false`)
}

func TestGitHubExampleMayUploadSARIF(t *testing.T) {
	t.Parallel()
	var workflow struct{ Permissions map[string]string }
	must(t, yaml.Unmarshal([]byte(contentOf(t, "../examples/github-server.yml")), &workflow))
	if got := workflow.Permissions; got["actions"] != "read" || got["security-events"] != "write" {
		t.Errorf("got %v", got)
	}
}
