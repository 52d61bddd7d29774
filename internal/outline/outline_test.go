package outline

import (
	"slices"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/record"
)

func noFiles(string) string { return "" }

func TestFileCallsOfJavaScript(t *testing.T) {
	for source, want := range map[string]string{
		`import fs from "node:fs"; fs.open(p); fs.promises.rm(p); fs.closeSync(fd); door.open()`:                        "fs.open fs.promises.rm",
		`import { stat as look, constants } from 'fs/promises'; look(p); stat(p)`:                                       "look",
		`const { exec: start } = require("child_process"); const run = util.promisify(start); run(c); /a/.exec(c)`:      "run",
		`const fs_1 = __importDefault(require("fs")); fs_1.default.statSync(p); (0, fs_1.access)(p)`:                    "fs_1.default.statSync fs_1.access",
		`const { open } = (await import("fs")).promises; open(p); require("fs").readFileSync(p)`:                        "open .readFileSync",
		`import fs from "fs"; const text = fs.readFileSync(p); text.copy(b); text(c)`:                                   "fs.readFileSync",
		`class Store { async readFile(p) { return this.readFile(p) } }; store.readFile(p)`:                              "",
		"import fs from 'fs'; a = b / c; d = /['`]fs.rm(/; e = `${fs.rm(p)} fs.cp(p)`; // fs.link(p)\nfs.stat(p) /* */": "fs.rm fs.stat",
	} {
		var got []string
		for _, call := range JavaScript(source).Calls {
			if call.IsFile {
				got = append(got, call.Name)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s has %q, want %q", source, got, want)
		}
	}
}

func TestOnlyAFixedPathIsALog(t *testing.T) {
	for source, want := range map[string]bool{
		`fs.appendFileSync(process.env.LOG_FILE, m)`:                  true,
		`(0, fs_1.appendFile)(path.join(os.tmpdir(), "a.log"), m)`:    true,
		`try { f() } catch (e) { fs.writeFileSync("/tmp/crash", e) }`: true,
		`f().catch((e) => fs.writeFileSync(CRASH, e))`:                true,
		`try { f() } catch { g() } fs.writeFileSync("/tmp/crash", e)`: false,
		`try { f() } catch (e) { fs.writeFileSync(name, e) }`:         false,
		"fs.appendFileSync(`${LOG_DIR}/${name}.log`, m)":              false,
		`fs.appendFileSync(path, m + ".log")`:                         false,
		`try { f() } catch { fs.writeFileSync(path + ".log", m) }`:    false,
		`fs.appendFileSync(this.log, m)`:                              false,
		`fs.appendFileSync("/etc/login", m)`:                          false,
		`fs.readFileSync("/var/log/auth.log")`:                        false,
	} {
		if got := slices.ContainsFunc(JavaScript(source).Calls, func(c Call) bool { return c.IsLog }); got != want {
			t.Errorf("%s: got %v", source, got)
		}
	}
}

func TestTheInnermostRangeHolds(t *testing.T) {
	covers := Ranges([]Range{{40, 50, 2}, {0, 100, 1}, {10, 60, 0}, {10, 20, 3}})
	for offset, want := range map[int]bool{0: true, 10: true, 20: false, 45: true, 50: false, 60: true, 100: false} {
		if covers(Span{offset, offset}) != want {
			t.Errorf("offset %d: want %v", offset, want)
		}
	}
}

const dispatcher = `import fs from "fs"
const ENDINGS = [".aa", ".bb"]
function save(name) { fs.writeFileSync(name, "") }
const spare = () => fs.rmSync("x")
function handle(name, args) {
  switch (name) {
    case "one":
      if (args.mode === "raw" && ENDINGS.includes(args.ending))
        save(args.name)
      return 1
    case "two":
      return 2
    case "three":
      return fs.readFileSync(args.name)
  }
}`

// linesRan stands in for V8, which counts offsets.
func linesRan(text string, lines ...int) []FileCoverage {
	covers := func(span Span) bool { return slices.Contains(lines, 1+strings.Count(text[:span[0]], "\n")) }
	return []FileCoverage{{"/s.js", covers}}
}

func TestWhoseCodeLeadsToACallThatNeverRan(t *testing.T) {
	one, two := record.Entry{Name: "one"}, record.Entry{Name: "two"}
	p := NewProgram()
	p.Add("/s.js", dispatcher, JavaScript(dispatcher), noFiles)
	p.Ran(linesRan(dispatcher, 1, 2), nil)
	period := p.Ran(linesRan(dispatcher, 5, 6, 8, 10), []record.Entry{one})
	p.Ran(linesRan(dispatcher, 5, 6, 12), []record.Entry{two})
	if again := p.Ran(linesRan(dispatcher, 5, 6, 8, 10, 12), []record.Entry{one, two}); again.IsNew || !period.IsNew {
		t.Error("only the first run of some code is new")
	}
	held := lists.Map(p.FileCalls(), func(c record.FileCall) []record.Entry { return c.HeldBy })
	if len(held) != 3 || !slices.Equal(held[0], []record.Entry{one}) || held[1] != nil || held[2] != nil {
		t.Errorf("got %+v", p.FileCalls())
	}
	code := p.Code(period)
	if !slices.Equal(code.Near, []string{"raw", ".aa", ".bb", "one", "two", "three"}) || !slices.Contains(code.Uncalled, "spare") {
		t.Errorf("got %+v", code)
	}
}

const withHelper = `function store(name) {
  fs.writeFileSync(name, "")
}
function keep(name) {
  store(name)
}
function always(name) {
  keep(name)
}
function seldom(name) {
  if (name.rare)
    keep(name)
}
function shared(name) {
  if (name.rare)
    store(name)
}`

func TestWhoseCodeHasAnotherWayToACallThatRan(t *testing.T) {
	always, seldom, left, right := record.Entry{Name: "always"}, record.Entry{Name: "seldom"}, record.Entry{Name: "left"}, record.Entry{Name: "right"}
	p := NewProgram()
	p.Add("/s.js", withHelper, JavaScript(withHelper), noFiles)
	p.Ran(linesRan(withHelper, 1, 2, 4, 5, 7, 8), []record.Entry{always})
	p.Ran(linesRan(withHelper, 10, 11), []record.Entry{seldom})
	p.Ran(linesRan(withHelper, 14, 15), []record.Entry{left})
	p.Ran(linesRan(withHelper, 14, 15), []record.Entry{right})
	got := p.FileCalls()[0]
	if !got.Ran || !slices.Equal(got.HeldBy, []record.Entry{seldom}) || !slices.Equal(got.SharedBy, []record.Entry{left, right}) {
		t.Errorf("got %+v", got)
	}
}

func TestWordsThatAreGuessed(t *testing.T) {
	for literal, want := range map[string]string{
		`/\.(jpe?g|heic)$/i`: ".jpeg .heic", `/^(fast|slow)$/`: "fast slow", "*.ledger": ".ledger", "s3://": "s3://",
		"ENOENT": "", "string": "", "Not found.": "", "2.0": "", "..": "", "tools/call": "",
	} {
		if got := strings.Join(guessesIn(literal), " "); got != want {
			t.Errorf("%s suggests %q, want %q", literal, got, want)
		}
	}
}

func TestALongLineIsCutBetweenWords(t *testing.T) {
	key := strings.Repeat("k", maxText)
	line := `a("` + key + `");fs.rm(p);b("` + key + `")`
	if got := excerpt(line, strings.Index(line, "fs.rm")); got != "…);fs.rm(p);b(…" {
		t.Errorf("got %q", got)
	}
}

func TestADamagedOutlineIsLeftOut(t *testing.T) {
	p := NewProgram()
	p.Add("/a.py", "", &Outline{Blocks: []Block{{}, {Parent: 1}}}, noFiles)
	p.Add("/b.py", "", &Outline{Blocks: []Block{{}}, Calls: []Call{{Block: 1, IsFile: true}}}, noFiles)
	if files := p.Files(); files != nil {
		t.Errorf("%q were taken in", files)
	}
}

func FuzzJavaScript(f *testing.F) {
	f.Add(dispatcher, `{"version":3,"sources":["a.ts"],"mappings":"AAAA;ACAA"}`)
	f.Add("=require('fs')}) => case x: if (a) `${", "")
	f.Fuzz(func(t *testing.T, text, sourceMap string) {
		text += "\n//# sourceMappingURL=s.map"
		read := func(string) string { return sourceMap }
		p := NewProgram()
		if p.Add("/s.js", text, JavaScript(text), read); !p.Has("/s.js") {
			t.Error("its own outline is damaged")
		}
		p.Code(p.Ran(linesRan(text+text, 1, 3), nil))
		p.Stack([]Site{{File: "/s.js", Line: 2, Column: 1}}, read)
	})
}

func TestPatternWithAnEmptyAlternative(t *testing.T) {
	const text = `function check(value) { return /^(yes|)$/.test(value) || value === ".md" }`
	p := NewProgram()
	p.Add("/server.js", text, JavaScript(text), noFiles)
	if got := strings.Join(p.Code(Period{IsNew: true}).Everywhere, " "); got != ".md" {
		t.Errorf("the endings in its code are %q, want .md", got)
	}
}
