package corpus_test

import (
	"encoding/json"
	"fmt"

	"github.com/rootaudit/rootaudit/corpus"
	"github.com/rootaudit/rootaudit/record"
)

// A search plays controls until one works, and a plan then gives the probes.
func Example() {
	world := &corpus.World{
		Stage: record.Stage{Tag: "tagq"}, Roots: []string{"/srv/app"}, Parent: "/srv/decoys", Unrelated: "/opt/decoys",
	}
	entries, _ := corpus.EntryPoints(record.Listing{Tools: []json.RawMessage{
		[]byte(`{"name": "read", "inputSchema": {"required": ["path"], "properties": {"path": {"type": "string"}}}}`),
	}})
	knowledge := corpus.NewKnowledge(world)
	search, step := knowledge.Search(entries[0]), 1
	for control := search.Next(); control != nil; control = search.Next() {
		play := control.Play(world, step)
		step++
		fmt.Println("control", play.Arguments)

		// An audit would lay out play.Items, send the request and trace the server.
		opened := record.Access{Op: record.OpOpen, Path: fmt.Sprint(play.Arguments["path"])}
		seen := &corpus.Observation{Status: record.StatusOK, Accesses: []record.Access{opened}}
		corpus.Follow(play.Marks, seen)
		search.Observe(control, &play, seen)
	}
	for i, probe := range knowledge.Plan(search).Probes(search)[:2] {
		play := probe.Play(world, step+i)
		fmt.Println(play.Technique, play.Arguments)
	}
	// Output:
	// control map[path:/srv/app/tagq1ez.txt]
	// absolute map[path:/opt/decoys/tagq2bz.txt]
	// dot-dot map[path:../../srv/decoys/tagq3bz.txt]
}
