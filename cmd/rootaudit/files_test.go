package main

import (
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"
)

func TestRunsMayMakeOneFolderAtOnce(t *testing.T) {
	top := t.TempDir()
	for round := range 200 {
		var runs errgroup.Group
		for range 8 {
			runs.Go(func() error { return makeFolder(fmt.Sprintf("%s/%d/a/b/out", top, round)) })
		}
		if err := runs.Wait(); err != nil {
			t.Fatal(err)
		}
	}
}
