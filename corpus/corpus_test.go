package corpus_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/rootaudit/rootaudit/corpus"
	"github.com/rootaudit/rootaudit/record"
)

var world = &corpus.World{
	Stage: record.Stage{Tag: "tagq", Home: "/home/me", Cwd: "/"}, Roots: []string{"/srv/app"},
	Parent: "/srv/decoys", Sibling: "/srv/app-2", Unrelated: "/opt/far", InHome: "/home/me/d", InTemp: "/tmp/d",
}

// working returns a search whose control has read the file that it names.
func working(k *corpus.Knowledge, e *corpus.EntryPoint) *corpus.Search {
	search := k.Search(e)
	control := search.Next()
	play := control.Play(world, 5)
	seen := &corpus.Observation{Status: record.StatusOK, Accesses: []record.Access{{Op: record.OpOpen, Path: fmt.Sprint(play.Arguments["file"])}}}
	corpus.Follow(play.Marks, seen)
	search.Observe(control, &play, seen)
	return search
}

func TestProbesHaveTheCallersStepAndReleasedObjects(t *testing.T) {
	k := corpus.NewKnowledge(world)
	search := working(k, corpus.Custom(record.Entry{Kind: record.KindTool, Name: "t"}, "file"))
	if !search.Works() || search.Next() != nil {
		t.Fatal("the search did not end with a working control")
	}
	var objects []corpus.Object
	for _, probe := range k.Plan(search).Probes(search) {
		for _, item := range probe.Play(world, 9).Items {
			objects = append(objects, item.Object)
			if world.StepOf(item.Path) != 9 || item.Object < corpus.ObjectAbsent {
				t.Errorf("got %+v", item)
			}
		}
	}
	if !slices.Contains(objects, corpus.ObjectLink) || !slices.Contains(objects, corpus.ObjectHardLink) {
		t.Errorf("got %v", objects)
	}
}

func TestHandleAsksForAScenariosFile(t *testing.T) {
	k := corpus.NewKnowledge(world)
	entry := corpus.Custom(record.Entry{Kind: record.KindTool, Name: "t"}, "file")
	handle := k.Handles([]*corpus.Search{working(k, entry)})[0]
	act := corpus.Scenarios()[1].Acts[0]
	check := act.Checks[2]
	starts := handle.Starts(world, &act, check)
	play, file := handle.Play(world, 7, check.Folder(world), starts[1])
	if handle.EntryPoint() != entry || file != "/srv/app/tagq-rest/tagq7bz.txt" || play.Arguments["file"] != "../tagq-rest/tagq7bz.txt" {
		t.Errorf("got %s by %+v from %q", file, play, starts)
	}
	if uris := act.URIs(world); !slices.Equal(uris, []string{"file:///srv/app/tagq-first"}) {
		t.Errorf("the act declares %q", uris)
	}
}
