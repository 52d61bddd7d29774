package capture

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/rootaudit/rootaudit/internal/calls"
	"github.com/rootaudit/rootaudit/internal/config"
)

// place is a root with one file, two links to it, and the name of a file of calls.
type place struct{ dir, root, file string }

func newPlace(t *testing.T) place {
	t.Helper()
	dir := t.TempDir()
	p := place{dir: dir, root: dir + "/my root", file: dir + "/calls.jsonl"}
	for _, err := range []error{
		os.MkdirAll(p.root+"/docs", 0o755), os.WriteFile(p.root+"/docs/a b.md", nil, 0o644),
		os.Symlink(p.root, dir+"/link"), os.Symlink(p.root, dir+"/other"),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	return p
}

func (p place) open(t *testing.T) *Recorder {
	t.Helper()
	r, err := Open(p.dir+"/link", p.file, func(err error) { t.Error(err) })
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

func (p place) kept(t *testing.T) []*calls.Call {
	t.Helper()
	kept, err := config.LoadCalls(p.file)
	if err != nil {
		t.Fatal(err)
	}
	return kept
}

func quoted(text string) string {
	encoded, _ := json.Marshal(text) // Strings always encode.
	return string(encoded)
}

func exchange(r *Recorder, tool, arguments, answer string) {
	r.FromClient(fmt.Appendf(nil, `{"id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, arguments))
	r.FromServer(fmt.Appendf(nil, `{"id":1,"result":{"content":[{"type":"text","text":%s}]}}`, quoted(answer)))
}

func TestRootIsMarkedInEverySpelling(t *testing.T) {
	p := newPlace(t)
	t.Chdir(p.dir)
	const file = "docs/a b.md"
	for sent, want := range map[string][2]string{
		p.root:                       {"{root}"},
		p.root + "/" + file:          {"{root}/" + file, file},
		p.dir + "/link/docs":         {"{root}/docs", "docs/"},
		p.dir + "/other/docs/new.md": {"{root}/docs/new.md"},
		"file://" + calls.Escaped(p.root+"/"+file): {"file://{root}/docs/a%20b.md", file},
		file:                                {file, file},
		"link/" + file:                      {"{root}/" + file, file},
		"cat '" + p.root + "/" + file + "'": {"cat '{root}/" + file + "'", file},
		p.root + ":" + p.root:               {"{root}:{root}"},
		p.root + "-2/a":                     {p.root + "-2/a"},
		"/mnt" + p.root:                     {"/mnt" + p.root},
	} {
		p.file = filepath.Join(t.TempDir(), "calls.jsonl")
		exchange(p.open(t), "read", `{"path":`+quoted(sent)+`}`, "")
		call := p.kept(t)[0]
		if call.With["path"] != want[0] || strings.Join(call.Files, ",") != want[1] {
			t.Errorf("%s: got %s, want %q", sent, call.Line(), want)
		}
	}
}

func TestValuesFromAnswersBecomeReferences(t *testing.T) {
	for _, row := range []struct{ answer, arguments, old, later, want string }{
		{`{"docId": "d-81f3", "secret": "s"}`, `{"doc":"d-81f3"}`, "d-81f3", `{"docId": "d-9"}`, "d-9"},
		{`{"id":731}`, `{"id":731}`, ":731", `{"id":8}`, "8"},
		{"Opened session a81f22c0.", `{"s":"a81f22c0"}`, "a81f22c0", "Opened session 77aa.", "77aa"},
		{`[{"id":"aaa111"},{"id":"bbb222"}]`, `{"ids":["bbb222"]}`, "bbb222", `[{"id":"x"},{"id":"y"},{"id":"z"}]`, "y"},
		{"Made Alpha (p_m1hw5ovlwt1)", `{"p":"p_m1hw5ovlwt1"}`, "m1hw", "Made Alpha (p_81hw5ovlw1)", "p_81hw5ovlw1"},
		{"h12", `{"handle":"h12"}`, "h12", "h13", "h13"},
		{"token: bravefox", `{"token":"bravefox"}`, "bravefox", "token: shyowl", "shyowl"},
		{"made job 20ab45cd", `{"uri":"jobs://20ab45cd/log"}`, "20ab45cd", "made job 99ff", "99ff"},
		{"the private text of a file", `{"content":"the private text of a file"}`, "private", "a sample", "a sample"},
	} {
		p := newPlace(t)
		r := p.open(t)
		exchange(r, "open", `{"title":"Alpha"}`, row.answer)
		exchange(r, "use", row.arguments, "")
		kept := p.kept(t)
		if text, _ := os.ReadFile(p.file); strings.Contains(string(text), row.old) || len(kept[1].Take) != 1 {
			t.Errorf("%s: got %s", row.answer, text)
		}
		for _, take := range kept[1].Take {
			match := regexp.MustCompile(take.Pattern).FindStringSubmatch(row.later)
			if match == nil || match[len(match)-1] != row.want || take.Source != kept[0] || take.Number != (row.want == "8") {
				t.Errorf("%s: %+v finds %q in %s", row.answer, take, match, row.later)
			}
		}
	}
}

func TestTheClientsOwnValuesStay(t *testing.T) {
	p := newPlace(t)
	r := p.open(t)
	exchange(r, "create", `{"name":"table-2041"}`, "made table-2041 with 3 columns, in markdown")
	exchange(r, "show", `{"name":"table-2041","format":"markdown","rows":3,"id":3}`, "")
	if show := p.kept(t)[1]; len(show.Take) > 0 || len(show.Earlier) != 1 {
		t.Errorf("got %s", show.Line())
	}
}

func TestOnlyCallsThatSucceededAreKept(t *testing.T) {
	p := newPlace(t)
	r := p.open(t)
	call := func(id, name string) string {
		return `{"id":` + id + `,"method":"tools/call","params":{"name":"` + name + `"}}`
	}
	for line := range strings.Lines(`
		> junk
		> ` + call("1", "error") + `
		> ` + call(`"1"`, "text-id") + `
		< {"id":1,"method":"roots/list"}
		> {"id":1,"result":{}}
		< {"id":"1","result":{}}
		< {"id":1,"error":{"code":1}}
		> [` + call("2", "flagged") + `,` + call("3", "worded") + `,` + call("4", "batched") + `,` + call("5", "unanswered") + `]
		< [{"id":2,"result":{"isError":true}},{"id":3,"result":{"content":[{"text":"Error: no"}]}},{"id":4,"result":{}}]
		> ` + call("6", "asks") + `
		< {"id":6,"result":{"resultType":"input_required"}}
		> [` + call("7", "task") + `,` + call("8", "endless-task") + `]
		< [{"id":7,"result":{"task":{"taskId":"t"}}},{"id":8,"result":{"task":{"taskId":"u"}}}]
		> {"id":9,"method":"tasks/result","params":{"taskId":"t"}}
		< {"id":9,"result":{}}
		> [{"id":10,"method":"prompts/get","params":{"name":"prompt"}},{"id":11,"method":"resources/read","params":{"uri":"x://y"}}]
		< [{"id":10,"result":{}},{"id":11,"result":{}}]`) {
		direction, message, _ := strings.Cut(strings.TrimSpace(line), " ")
		if direction == ">" {
			r.FromClient([]byte(message))
		} else {
			r.FromServer([]byte(message))
		}
	}
	var names []string
	for _, c := range p.kept(t) {
		names = append(names, c.Name())
	}
	if got := strings.Join(names, " "); got != "text-id batched task prompt x://y" {
		t.Errorf("got %s", got)
	}
}

func TestThousandsOfCallsFromSeveralAtOnce(t *testing.T) {
	p := newPlace(t)
	var sessions sync.WaitGroup
	for session := range 4 {
		r := p.open(t)
		sessions.Go(func() {
			for i := range 1000 {
				exchange(r, "open", fmt.Sprintf(`{"path":"f%d.md"}`, i), fmt.Sprintf("handle: h%d-%d", session, i))
				exchange(r, "read", fmt.Sprintf(`{"handle":"h%d-%d"}`, session, i), "")
			}
			exchange(r, "last_"+string(rune('a'+session)), fmt.Sprintf(`{"handle":"h%d-3"}`, session), "")
		})
	}
	sessions.Wait()
	kept := p.kept(t)
	last := 0
	for _, c := range kept {
		if strings.HasPrefix(c.Tool, "last_") && len(c.Take) == 1 && c.Take["handle"].Source.With["path"] == "f3.md" {
			last++
		}
	}
	if len(kept) > 16 || last != 4 {
		t.Errorf("%d calls were kept, and %d of the last ones with their source", len(kept), last)
	}
}

func TestAnExistingFile(t *testing.T) {
	p := newPlace(t)
	write := func(text string) {
		if err := os.WriteFile(p.file, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	const foreign = `{"name": "my-package"}`
	write(foreign)
	_, err := Open(p.root, p.file, nil)
	if text, _ := os.ReadFile(p.file); err == nil || !strings.Contains(err.Error(), ":1: not a file of calls") || string(text) != foreign {
		t.Errorf("a file of another kind gave %v, and holds %s", err, text)
	}
	write("\ufeff" + calls.Header + "\r\n\r\n" + `{"call":"mine"}`)
	for range 2 {
		exchange(p.open(t), "new", `{}`, "")
	}
	if info, _ := os.Stat(p.file); info.Mode().Perm() != ownerOnly || len(p.kept(t)) != 2 {
		t.Errorf("the file has the mode %s, and %d calls", info.Mode(), len(p.kept(t)))
	}
}
