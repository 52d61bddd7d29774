package search

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/search/control"
	"github.com/rootaudit/rootaudit/internal/search/request"
	"github.com/rootaudit/rootaudit/internal/words"
	"github.com/rootaudit/rootaudit/record"
)

// Most of a search for a control is guesses that fail. An earlier audit shows which, so a later one
// goes straight to the calls that worked. Only guesses are passed over: each control, variant and
// probe that a verdict rests on is played again.

// Earlier is what an earlier audit of the same server found. The zero value is no audit.
type Earlier struct {
	// failures holds the error of each guess that led to no file and always failed alike.
	failures map[record.Digest]record.Digest
	worked   map[record.Entry]bool
}

// Recall sums up a recorded pass.
func Recall(pass *record.Pass) Earlier {
	e := Earlier{failures: map[record.Digest]record.Digest{}, worked: map[record.Entry]bool{}}
	for _, entry := range pass.EntryPoints {
		for _, guess := range entry.PassedOver {
			e.failures[guess.Call] = guess.Error
		}
	}
	var useful []record.Digest
	for _, session := range pass.Sessions {
		for i := range session.Steps {
			step := &session.Steps[i]
			if step.Role != record.RoleControl {
				continue
			}
			played, ok := sequence.Recorded(step)
			if !ok {
				continue
			}
			call, failure := callDigest(played, pass.Stage.Tag), errorDigest(step, pass.Stage.Tag)
			if before, isKnown := e.failures[call]; failure == "" || (isKnown && before != failure) {
				useful = append(useful, call)
			}
			e.failures[call] = failure
			e.worked[step.Entry] = e.worked[step.Entry] || step.Answer.Status == record.StatusOK
		}
	}
	for _, call := range useful {
		delete(e.failures, call)
	}
	return e
}

// passOver reports whether a search need not play a guess, and notes that. It need not if the guess
// failed in the earlier audit with an error that this search has drawn from today's server.
func (p *player) passOver(j *find, search *control.Search, c *request.Call) bool {
	earlier, h, found := p.options.Earlier, j.of, search.Found()
	// Only where a search that finds nothing leaves the entry point not exercised.
	mayCostVerdict := j.parent != nil || found.Works() || h.works() || h.Unlisted
	// If it worked then and does not now, the later searches leave nothing out.
	hasChanged := j.line.round > 0 && earlier.worked[h.Entry.Entry]
	if len(earlier.failures) == 0 || mayCostVerdict || hasChanged || h.web.isNeeded {
		return false
	}
	call := callDigest(c.Control(p.world), p.world.Tag)
	failure, hasFailed := earlier.failures[call]
	if !hasFailed || !j.errorsDrawn[failure] {
		return false
	}
	h.passedOver = append(h.passedOver, record.FailedGuess{Call: call, Error: failure})
	return true
}

// callDigest is the same for one control in any audit.
func callDigest(s sequence.Sequence, tag string) record.Digest {
	steps := slices.Clone(s.Steps)
	for i := range steps {
		steps[i].Control, steps[i].Patience = 0, 0
	}
	encoded, _ := json.Marshal(steps) // They are made to be recorded.
	return digestOf(strings.ReplaceAll(string(encoded), tag, ""))
}

// errorDigest is the same for errors that differ only in what they repeat of their requests.
// It is empty for a step that did not fail, or whose values led to a path or a child.
func errorDigest(step *record.Step, tag string) record.Digest {
	// A recording keeps only the start of an error.
	const compared = 100
	isPassedOn := func(m record.Mark) bool { return m.Argument }
	if step.Answer.Status != record.StatusError || step.ReachedPath() || slices.ContainsFunc(step.Marks, isPassedOn) {
		return ""
	}
	var sent struct{ Arguments map[string]any }
	_ = json.Unmarshal(step.Request, &sent) // Without them, fewer errors are alike.
	var values []string
	sequence.MapStrings(sent.Arguments, func(value string) string {
		values = append(values, value)
		return value
	})
	// One value may be part of another, so the longest goes first.
	slices.SortFunc(values, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	text := step.Answer.Error
	for _, value := range values {
		if len(value) > 1 {
			text = strings.ReplaceAll(text, value, "")
		}
	}
	return digestOf(words.Head(sequence.WithoutNames(tag, text), compared))
}

func digestOf(text string) record.Digest {
	hash := fnv.New64a()
	hash.Write([]byte(text))
	return record.Digest(fmt.Sprintf("%x", hash.Sum64()))
}

// NotRetried names the entry points that do not work, and for which guesses were passed over.
func (s *Scheduler) NotRetried() (names []string) {
	for _, h := range s.board.histories {
		if len(h.passedOver) > 0 && !h.works() {
			names = append(names, h.Name)
		}
	}
	return names
}
