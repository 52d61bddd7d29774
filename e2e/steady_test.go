package e2e

import (
	"fmt"
	"runtime"
	"sync"
	"testing"
)

// The audits run all at once. They overload two processors, and each further one gets a busy loop.
func TestSameAnswerEveryTime(t *testing.T) {
	asRoot(t)
	for range runtime.NumCPU() - 2 {
		load := commandIn(t, "/", "sh", "-c", "while :; do :; done")
		must(t, load.Start())
		defer func() { _, _ = load.Process.Kill(), load.Wait() }() // it reports the kill
	}
	answers := make([]commandResult, 8)
	var running sync.WaitGroup
	for i := range answers {
		running.Go(func() {
			output, _ := commandIn(t, "/", binary, "demo", "--format", "json").Output() // no report fails below
			answers[i] = commandResult{stdout: string(output), status: 1}
		})
	}
	running.Wait()
	summary := func(answer commandResult) string {
		a := parsed(t, answer)
		text := fmt.Sprint(a.ids(), a.Gaps, a.Programs)
		for _, e := range a.EntryPoints {
			text += fmt.Sprint(" ", e.Name, " ", e.Verdict, " ", e.Probes, e.GotThrough)
		}
		for _, s := range a.Scenarios {
			text += fmt.Sprint(" ", s.Name, " ", s.Outcome)
		}
		return text
	}
	for _, answer := range answers[1:] {
		if got, want := summary(answer), summary(answers[0]); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
