package record

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"
)

func example() *Recording {
	session := &Session{
		Purpose: PurposeAudit, Decoys: []Decoy{{Path: "/d"}}, Steps: []Step{{ID: 1, Role: RoleScript, Roots: []string{}}},
		Processes: []Process{{ID: 1, Exe: "/bin/x"}, {ID: 2, Parent: 1}}, Accesses: []Access{{Op: OpOpen, Path: "/a\n<b>", Count: 1}},
		Sightings: []Sighting{{Op: OpRead, Path: "/d"}},
	}
	return &Recording{Header: Header{Format: Format, Seed: 1<<64 - 1}, Servers: []*Server{{Name: "s", Passes: []*Pass{{Sessions: []*Session{session}}}}}}
}

func written(t testing.TB, r *Recording) []byte {
	var text bytes.Buffer
	if err := Write(&text, r); err != nil {
		t.Fatal(err)
	}
	return text.Bytes()
}

func TestRoundTripAndEveryCut(t *testing.T) {
	text := written(t, example())
	if got, err := Read(bytes.NewReader(text)); err != nil || !reflect.DeepEqual(got, example()) {
		t.Errorf("got %+v, %v", got, err)
	}
	for cut := range len(text) - 1 {
		if got, err := Read(bytes.NewReader(text[:cut])); err == nil && !got.CutOff {
			t.Errorf("cut at %d, it reads as whole", cut)
		}
	}
}

func TestLinePastALimitIsRefused(t *testing.T) {
	const header = `{"recording":{"format":2}}` + "\n"
	for want, text := range map[string]string{
		"line 2 is longer than 64 MiB":       strings.Repeat(" ", 2*maxLineSize),
		"line 2: it has more than a million": `{"pass":{"entry_points":[` + strings.Repeat("{},", maxLineObjects),
	} {
		if _, err := Read(strings.NewReader(header + text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNames(t *testing.T) {
	stage, seen := &Stage{Tag: "tagq"}, map[string]bool{}
	for step := 1; step < 120; step++ {
		for n := range 60 {
			name := stage.Name(step, n)
			if seen[name] || stage.StepOf("/tagq-rest/x-"+name+".txt") != step {
				t.Fatalf("%s is taken, or is not of step %d", name, step)
			}
			seen[name] = true
		}
	}
}

func TestWithin(t *testing.T) {
	for pair, want := range map[[2]string]bool{{"/a", "/a"}: true, {"/a/b", "/a"}: true, {"/a", "/"}: true, {"/ab", "/a"}: false, {"/a", ""}: false} {
		if Within(pair[0], pair[1]) != want {
			t.Errorf("%q: want %t", pair, want)
		}
	}
}

func TestManyAccessesComeBackWholeAndTakeLittleSpace(t *testing.T) {
	r := example()
	session := r.Servers[0].Passes[0].Sessions[0]
	for i := range 3 * mostInTable {
		at := 100*time.Hour + time.Duration(i)*4321
		path := fmt.Sprintf("/srv/project/café-%d/file-%d.txt", i/100, i)
		session.Accesses = append(session.Accesses, Access{Step: 1, Process: 1, Op: OpLookup, Call: "statx", Path: path, Errno: "ENOENT", Time: at, Count: 1})
	}
	for i := range session.Accesses[:100] {
		a := &session.Accesses[1+i]
		a.Inode, a.Count, a.Last, a.Errno = uint64(i), 1+i%3, a.Time+time.Duration(i%3), ""
		a.Op, a.Process = []Op{OpLookup, OpOpen, OpList}[i%3], 1+i/40
		a.Asked = strings.Repeat("../", i%2)
		a.Path = strings.Repeat("/long", 100*(i/50)) + []string{"/é", "/è"}[i%2]
	}
	text := written(t, r)
	if got, err := Read(bytes.NewReader(text)); err != nil || !reflect.DeepEqual(got, r) {
		t.Errorf("it did not come back as it was: %v", err)
	}

	r.Format = firstWithTables - 1
	if lineByLine := written(t, r); 4*len(text) > len(lineByLine) {
		t.Errorf("%d bytes in tables, and %d without", len(text), len(lineByLine))
	}
}

func TestNameThatIsNoTextSpoilsNoOtherRow(t *testing.T) {
	r := example()
	session := r.Servers[0].Passes[0].Sessions[0]
	session.Accesses = nil
	for i := range fewestInTable {
		session.Accesses = append(session.Accesses, Access{Op: OpLookup, Path: fmt.Sprintf("/caf\xe9/file-%d", i)})
	}
	got, err := Read(bytes.NewReader(written(t, r)))
	if err != nil {
		t.Fatal(err)
	}
	for i, a := range got.Servers[0].Passes[0].Sessions[0].Accesses {
		if !strings.HasPrefix(a.Path, "/caf") || !strings.HasSuffix(a.Path, fmt.Sprintf("/file-%d", i)) {
			t.Errorf("row %d has %q", i, a.Path)
		}
	}
}

func TestTableThatDoesNotFitIsDamage(t *testing.T) {
	const start = `{"recording":{"format":3}}` + "\n" + `{"server":{}}` + "\n" + `{"pass":{}}` + "\n" + `{"session":{}}` + "\n"
	for name, columns := range map[string]string{
		"a short column":    `"kind":[0,0],"shared":[0,0],"rest":["/a"],"after":[1,1]`,
		"no such kind":      `"kind":[1],"shared":[0],"rest":["/a"],"after":[1]`,
		"too much shared":   `"kind":[0,0],"shared":[0,3],"rest":["/a","b"],"after":[1,1]`,
		"too few of inodes": `"kind":[0,0],"shared":[0,0],"rest":["/a","/b"],"after":[1,1],"inode":[7]`,
	} {
		text := start + `{"table":{"kinds":[{"op":"lookup"}],` + columns + "}}\n"
		if _, err := Read(strings.NewReader(text)); !errors.Is(err, errBadTable) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
