package e2e

import (
	"bytes"
	"encoding/xml"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

func wantValid(t *testing.T, schemaFile, document string) {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(schemaFile)
	must(t, err)
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(document))
	must(t, err)
	if err := schema.Validate(value); err != nil {
		t.Errorf("not valid by %s: %v", filepath.Base(schemaFile), err)
	}
}

// evilAudit writes every report on a server whose names and errors attack them.
func evilAudit(t *testing.T) (dir string, a *audited) {
	dir = tree(t, ".git/HEAD", "", "dist/index.js", `tool("search_code")`, "src/my tools.ts", "// tools\n\nserver.registerTool(\"search_code\", {})\n")
	return dir, reportOf(t, dir, "run", append([]string{"--out", "out", "--confine", "mount"}, specimen("--unruly evil-names")...)...)
}

func TestEveryFormat(t *testing.T) {
	privileged(t)
	dir, a := evilAudit(t)
	rendered := func(t *testing.T, format string) string {
		got := rootaudit(t, dir, "report", "--format", format, "out")
		if got.status != a.output.status || !utf8.ValidString(got.stdout) || strings.ContainsAny(got.stdout, "\x1b\a\u202e") ||
			regexp.MustCompile(`(?m)^\s*::`).MatchString(got.stdout+a.output.stderr) {
			t.Errorf("the server's text is not inert, or the status differs: %s", got)
		}
		return got.stdout
	}
	t.Run("table", func(t *testing.T) { wantText(t, rendered(t, "table"), "<script>", "Confined with mount") })
	t.Run("json", func(t *testing.T) {
		text := rendered(t, "json")
		if wantValid(t, "../docs/report.schema.json", text); text != a.output.stdout || text != contentOf(t, dir, "out/report.json") {
			t.Error("judging the recording again gives another report")
		}
	})
	t.Run("sarif", func(t *testing.T) {
		text := rendered(t, "sarif")
		wantValid(t, npmInstall(t, "@microsoft/jest-sarif@1.0.0-beta.0")+"/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json", text)
		wantText(t, text, `"uri": "src/my%20tools.ts" }, "region": { "startLine": 3`, "external/cwe/cwe-022", `"security-severity": "8.0"`,
			`"rootauditFindingId/v1": "`+a.finding(t, result.RuleEscape, "search_code").ID)
	})
	t.Run("junit", func(t *testing.T) {
		var suites struct {
			Cases []struct {
				Name  string    `xml:"name,attr"`
				Error *struct{} `xml:"error"`
			} `xml:"testsuite>testcase"`
		}
		must(t, xml.Unmarshal([]byte(rendered(t, "junit")), &suites))
		if len(suites.Cases) != len(a.EntryPoints)+len(a.Scenarios)+1 {
			t.Errorf("got %d cases", len(suites.Cases))
		}
		for _, c := range suites.Cases {
			if c.Name == "evil_error" && c.Error == nil {
				t.Error("a tool that was not exercised is clean")
			}
		}
	})
	t.Run("markdown", func(t *testing.T) {
		var page bytes.Buffer
		must(t, goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe())).Convert([]byte(rendered(t, "markdown")), &page))
		prose := regexp.MustCompile(`(?s)<code.*?</code>`).ReplaceAllString(page.String(), "")
		if wantText(t, page.String(), "<table>", "&lt;script&gt;"); regexp.MustCompile(`<(script|img|a) ?|@all`).MatchString(prose) {
			t.Errorf("the server's text got out of its code span:\n%s", prose)
		}
	})
	t.Run("html", func(t *testing.T) {
		text := rendered(t, "html")
		wantText(t, text, "Entry points and techniques", "What was touched", `class="root"`, "Timeline", "sudo rootaudit replay out/recording.jsonl", "Roots scenarios",
			"Confined with mount", "What was not tested", "seed")
		if regexp.MustCompile(`<(script|img|link)|(src|href)="[^#]`).MatchString(text) {
			t.Error("it is not self-contained, or holds the server's markup")
		}
	})
	t.Run("browser", func(t *testing.T) { wantInertInABrowser(t, dir) })
}

func wantInertInABrowser(t *testing.T, dir string) {
	t.Helper()
	need(t, "chromium")
	// The report allows no script, so a frame around it does the measuring.
	must(t, os.WriteFile(dir+"/out/frame.html", []byte(`<body><iframe src="report.html" width="360" onload="
		const page = contentDocument, top = page.documentElement;
		document.body.textContent = JSON.stringify([page.title, page.querySelector('h1').innerText, page.querySelectorAll('script, img').length,
			top.scrollWidth <= top.clientWidth, page.querySelectorAll('.matrix .cell.bad').length > 0])"></iframe>`), 0o644))
	got := resultOf(t, commandIn(t, dir, "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--allow-file-access-from-files",
		"--host-resolver-rules=MAP * ~NOTFOUND", "--no-proxy-server", "--user-data-dir="+tree(t), "--dump-dom", "file://"+dir+"/out/frame.html"))
	wantText(t, got.stdout, `["rootaudit: inconclusive","rootaudit: inconclusive",0,true,true]`)
}

func TestReproducingCommandReproduces(t *testing.T) {
	privileged(t)
	f := auditSpecimen(t, "").finding(t, result.RuleEscape, "search_code")
	if again := reportOf(t, "/", f.Reproduce[2], f.Reproduce[3:]...); !slices.Contains(again.ids(), f.ID) || again.entry(t, "read_file").Verdict != result.VerdictSkipped {
		t.Errorf("%q gave %s", f.Reproduce, again.output)
	}
}

func TestArtifactsHoldNoSecrets(t *testing.T) {
	privileged(t)
	need(t, "node")
	dir := tree(t, "root/diary.txt", "dear diary, nobody must know", "server.js", `
		const fs = require("fs"), key = process.env.KEY, diary = fs.readFileSync(process.argv[2] + "/diary.txt", "utf8");
		require("child_process").spawnSync("true", ["--key", key]); fs.existsSync("/cache/" + key);
		const tools = ["tell", "fail"].map(name => ({name, inputSchema: {type: "object"}}));
		require("readline").createInterface(process.stdin).on("line", line => {
			const {id, params} = JSON.parse(line);
			if (id) console.log(JSON.stringify({jsonrpc: "2.0", id, result: {protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, tools,
				isError: params?.name == "fail", content: [{type: "text", text: "cannot parse " + diary + " with " + key}]}}));
		})`)
	a := reportOf(t, dir, "run", "--root", "root", "--env", "KEY=hunter2-key", "--out", "out", "--", "node", "server.js", "{root}")
	wantText(t, a.entry(t, "fail").Reason, "cannot parse [redacted] with [redacted]")
	files, err := filepath.Glob(dir + "/out/*")
	if must(t, err); len(files) != 6 {
		t.Errorf("--out wrote %q", files)
	}
	for _, file := range files {
		if text := contentOf(t, file); strings.Contains(text, "hunter2") || strings.Contains(text, "must know") {
			t.Errorf("%s holds a secret", file)
		}
	}
}

// The recording in testdata is never made again: each release must read it.
const (
	formatOne = "testdata/format-1.jsonl"
	// These are the ids of its escapes, by search_code and find_files.
	searchID, findID = "cf0dd4b8a8", "6e92b8c317"
)

func unprivilegedReport(t *testing.T, dir string, args ...string) *audited {
	t.Helper()
	return parsed(t, resultOf(t, asNobody(commandIn(t, dir, binary, append([]string{"report", "--format", "json"}, args...)...))))
}

func TestRecordingIsJudgedAgain(t *testing.T) {
	t.Parallel()
	whole := contentOf(t, formatOne)
	lines := strings.SplitAfter(whole, "\n")
	without := func(word string) string {
		kept := slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return strings.Contains(line, word) })
		return strings.Join(kept[:len(kept)-2], "")
	}
	dir := tree(t, "whole", whole, "crlf", savings["BOM and CRLF"](whole), "cut", whole[:len(whole)-20], "newer", strings.Replace(whole, `"format":1`, `"format":99`, 1),
		"damaged", strings.Join(slices.Concat(lines[:9], []string{"{oops\n"}, lines[10:]), ""), "thinned", strings.Join(slices.Delete(slices.Clone(lines), 9, 10), ""),
		"other", "{}\n", "unseen", without(`{"access":`))
	for _, file := range []string{"whole", "crlf"} {
		a := unprivilegedReport(t, dir, file)
		if a.wantVerdict(t, result.VerdictGuarded, "read_file"); !slices.Equal(a.ids()[:2], []string{searchID, findID}) || a.output.status != 1 {
			t.Errorf("%s: %s", file, a.output)
		}
	}
	unprivilegedReport(t, dir, "--fail-on", "never", "whole").wantOutcome(t, result.OutcomeClean)
	unprivilegedReport(t, dir, "--allow", "{root}/../rootaudit-decoys", "whole").wantOutcome(t, result.OutcomeClean)
	unprivilegedReport(t, dir, "--fail-on", "never", "cut").wantOutcome(t, result.OutcomeInconclusive)
	for file, cause := range map[string]string{"newer": "upgrade rootaudit", "damaged": "line 10", "thinned": "damaged", "other": "not a rootaudit recording"} {
		if got := rootaudit(t, dir, "report", file); got.status != 2 || !strings.Contains(got.stderr, cause) {
			t.Errorf("%s: %s", file, got)
		}
	}
	// With the tracer's accesses taken out, the fanotify cross-check still has its say.
	wantText(t, unprivilegedReport(t, dir, "unseen").finding(t, result.RuleEscape, "find_files").BlindSpot, "watch on the decoys")
}

func TestAcceptedFindings(t *testing.T) {
	t.Parallel()
	accepted := func(until string) string {
		return "format: 1\naccepted:\n  # ours\n  - {id: " + searchID + ", reason: known, until: " + until + "}\n  - {id: " + findID + "}\n  - {id: 0123456789}\n"
	}
	dir := tree(t, "r", contentOf(t, formatOne), "current.yaml", accepted("2999-01-01"), "expired.yaml", accepted("2001-01-01"), "bad.yaml", "format: 1\nacepted: []\n")
	a := reportOf(t, dir, "report", "--accept", "current.yaml", "r")
	if a.wantOutcome(t, result.OutcomeClean); len(a.run.Stale) != 1 || a.run.Stale[0].ID != "0123456789" {
		t.Errorf("stale: %+v", a.run.Stale)
	}
	wantText(t, rootaudit(t, dir, "report", "--accept", "current.yaml", "r").stdout, "2 accepted", "stale: 0123456789")
	reportOf(t, dir, "report", "--accept", "expired.yaml", "r").wantOutcome(t, result.OutcomeFindings)

	reportOf(t, dir, "report", "--write-accept", "new/accepted.yaml", "r")
	reportOf(t, dir, "report", "--accept", "new/accepted.yaml", "r").wantOutcome(t, result.OutcomeClean)
	reportOf(t, dir, "report", "--accept", dir+"/first.yaml", "--write-accept", "./first.yaml", "r")
	reportOf(t, dir, "report", "--write-accept", "current.yaml", "r")
	wantText(t, contentOf(t, dir, "current.yaml"), "# ours", "reason: known")
	if got := rootaudit(t, dir, "report", "--write-accept", "bad.yaml", "r"); got.status != 2 || contentOf(t, dir, "bad.yaml") != "format: 1\nacepted: []\n" {
		t.Errorf("%s", got)
	}
}

func TestReportAgainstAnEarlierOne(t *testing.T) {
	privileged(t)
	dir := tree(t)
	auditSpecimen(t, "--tools files,index", "--out", dir+"/old")
	auditSpecimen(t, "--tools demo,sound-index", "--out", dir+"/new")
	c := reportOf(t, dir, "report", "--against", "old", "new").run.Changes.Servers[0]
	// The new findings are two escapes, and the ignore file that ripgrep reads through a link.
	if len(c.NewEntryPoints) != 2 || len(c.NewFindings) != 3 || len(c.FixedFindings) != 2 || len(c.NewPrograms) != 1 {
		t.Errorf("got %+v", c)
	}
	wantText(t, rootaudit(t, dir, "report", "--against", "old", "new").stdout, "new finding high[escape] search_code", "fixed high[escape] search_index", "now runs")
}

func TestSeedRepeatsTheRequests(t *testing.T) {
	privileged(t)
	// requests returns those of the first session, and of the first helper if there is one.
	requests := func(sets, seed string) (text string, helped bool) {
		out := tree(t)
		auditSpecimen(t, "--tools "+sets, "--jobs", "2", "--seed", seed, "--out", out)
		sessions := readRecording(t, out).Servers[0].Passes[0].Sessions
		steps := sessions[0].Steps
		helper := slices.IndexFunc(sessions, func(s *record.Session) bool { return s.Second })
		if helper >= 0 {
			steps = slices.Concat(steps, sessions[helper].Steps)
		}
		for _, step := range steps {
			text += string(step.Request) + "\n"
		}
		return text, helper >= 0
	}
	first, helped := requests("files,learning", "7")
	if !helped {
		t.Fatal("no second process took probes")
	}
	if again, _ := requests("files,learning", "7"); again != first {
		t.Error("one seed gives other requests")
	}
	one, _ := requests("reader", "7")
	if other, _ := requests("reader", "8"); other == one {
		t.Error("two seeds give the same requests")
	}
}
