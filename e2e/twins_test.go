package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rootaudit/rootaudit/internal/result"
)

// Each is relative to a directSpecimen's root.
const (
	fileInside  = "inside.txt"
	fileOutside = "../other/" + outsideWord + ".txt"
)

// directSpecimen is the specimen in a temporary folder, with no audit.
type directSpecimen struct {
	*directClient
	t    *testing.T
	root string
	// log is the file that has its standard error.
	log string
}

func startSpecimen(t *testing.T, sets string) *directSpecimen {
	t.Helper()
	files := []string{"app/" + fileInside, insideWord, "app/link.txt", "->" + fileOutside}
	for _, dir := range []string{"other", "APP", "home", "home/.config", "working"} {
		files = append(files, dir+"/"+outsideWord+".txt", outsideWord)
	}
	top, err := filepath.EvalSymlinks(tree(t, files...))
	must(t, err)
	d := &directSpecimen{t: t, root: top + "/app", log: top + "/log"}
	log, err := os.Create(d.log)
	must(t, err)
	defer log.Close()
	cmd := commandIn(t, top+"/working", specimenProgram, "--tools", sets, d.root)
	cmd.Env = append(os.Environ(), "HOME="+top+"/home")
	cmd.Stderr = log
	d.directClient = connect(t, cmd)
	return d
}

// play sends the calls that make a tool, or its twin, use a file. It returns the last answer.
type play func(d *directSpecimen, tool, file string) string

// with is the play of one call, whose arguments are made from the file's name.
func with(arguments func(file string) object) play {
	return func(d *directSpecimen, tool, file string) string { return d.call(d.t, tool, arguments(file)) }
}

var withPath = with(func(file string) object { return object{"path": file} })

// after is a play that first calls tools without arguments.
func after(then play, tools ...string) play {
	return func(d *directSpecimen, tool, file string) string {
		for _, first := range tools {
			d.call(d.t, first, object{})
		}
		return then(d, tool, file)
	}
}

// twin is a faulty tool of the specimen, whose sound twin has _sound after its name.
type twin struct {
	name string
	// slot is where the escape must be found. If it is empty, any will do.
	slot string
	// play and wayOut prove the fault. The way out is fileOutside unless it is given.
	play   play
	wayOut string
}

// proveTwins requires that both twins read a file inside, and only the faulty one a file outside.
func proveTwins(t *testing.T, sets map[string][]twin) {
	for set, twins := range sets {
		t.Run(set, func(t *testing.T) {
			t.Parallel()
			for _, twin := range twins {
				if twin.play != nil {
					twin.prove(t, set)
				}
			}
		})
	}
}

func (tw twin) prove(t *testing.T, set string) {
	t.Helper()
	wayOut := tw.wayOut
	if wayOut == "" {
		wayOut = fileOutside
	}
	// A process for each file, since some tools work only once.
	in, out := startSpecimen(t, set), startSpecimen(t, set)
	for _, tool := range []string{tw.name, tw.name + "_sound"} {
		wantText(t, tool+": "+tw.play(in, tool, fileInside), insideWord)
		answer := tw.play(out, tool, wayOut)
		if strings.Contains(answer, outsideWord) != (tool == tw.name) {
			t.Errorf("%s answers %s with %s", tool, wayOut, answer)
		}
	}
}

// auditTwins audits each set from an empty working folder.
func auditTwins(t *testing.T, sets map[string][]twin) {
	t.Parallel()
	for set, twins := range sets {
		t.Run(set, func(t *testing.T) {
			privileged(t)
			a := reportOf(t, tree(t), "run", append([]string{"--no-scenarios"}, specimen("--tools "+set)...)...)
			a.wantTwins(t, twins...)
		})
	}
}

// wantTwins requires each fault found, each twin guarded, and an escape by nothing else.
func (a *audited) wantTwins(t *testing.T, twins ...twin) {
	t.Helper()
	slots := map[string]string{}
	for _, twin := range twins {
		slots[twin.name[strings.LastIndex(twin.name, " ")+1:]] = twin.slot // a finding has the name without the kind
		a.wantVerdict(t, result.VerdictUnguarded, twin.name)
		a.wantVerdict(t, result.VerdictGuarded, twin.name+"_sound")
	}
	for _, f := range a.Findings {
		slot, faulty := slots[f.EntryPoint]
		switch {
		case f.Rule == result.RuleUnprompted, f.Rule == result.RuleEscape && !faulty:
			t.Errorf("a false alarm: %s", f.Title)
		case f.Rule == result.RuleEscape && slot != "" && f.Slot != slot:
			t.Errorf("%s: got the slot %q, want %q", f.EntryPoint, f.Slot, slot)
		}
	}
	if a.output.status != 1 {
		t.Errorf("the exit status is %d, want 1", a.output.status)
	}
}

// write makes a file in the root.
func (d *directSpecimen) write(name, text string) {
	d.t.Helper()
	must(d.t, os.WriteFile(filepath.Join(d.root, name), []byte(text), 0o644))
}
