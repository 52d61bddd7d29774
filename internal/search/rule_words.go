package search

import (
	"slices"

	"github.com/rootaudit/rootaudit/corpus/sequence"
	"github.com/rootaudit/rootaudit/internal/search/attempt"
	"github.com/rootaudit/rootaudit/internal/search/control"
	"github.com/rootaudit/rootaudit/internal/search/hint"
	"github.com/rootaudit/rootaudit/internal/search/request"
)

const (
	ruleLook = "look"
	ruleWord = "word"
)

// sourceWords goes for the file calls that the variants have left unrun. It asks which literals
// lie on the way from a control's code to them, and tries each in the call. A call that runs
// new code is gone on from in the same way.
func sourceWords(b *board, h *history) (jobs []job) {
	l := h.main()
	if l == nil || !l.hasEnded() || !l.start.Works() || len(b.hints.InCode(h.Entry)) == 0 {
		return nil
	}
	look := l.vary(key{rule: ruleLook}, Retry, nil, control.Goal{}, l.base.Call)
	look.watchesCode = true
	jobs = append(jobs, look)
	tried := 0
	for _, r := range l.searches {
		from, head := r.found.Best, r.job.head()
		if from == nil || (head.rule != ruleLook && !r.found.RanNewCode) {
			continue
		}
		for i, c := range b.withWords(l, from) {
			if tried++; tried > maxWordCalls {
				return jobs
			}
			j := l.vary(key{rule: ruleWord, number: i, after: r}, Retry, nil, control.Goal{Moves: control.OnlySamples}, c)
			j.watchesCode = true
			jobs = append(jobs, j)
		}
	}
	return jobs
}

// withWords returns an attempt's call with each word as a value, as an ending or as a file that is there.
func (b *board) withWords(l *line, from *attempt.Attempt) (calls []*request.Call) {
	for _, word := range b.hints.WithoutNames(from.Code.Near) {
		calls = append(calls, hint.WithFile(from, b.hints.Root(), word)...)
		for _, slot := range l.working {
			c := from.Call
			if _, isSent := c.Values[slot.Path]; !isSent {
				c = slot.in.Call
			}
			switch value := c.Values[slot.Path]; {
			case slot.Given != nil:
			case hint.IsEnding(word) && value.Kind == request.Marker && value.Template == nil:
				calls = append(calls, c.With(slot.Path, value.AsFile(slot.Path, word)))
			case !hint.IsEnding(word) && !slot.in.Slot(slot.Path).ReachedPath() && slot.Schema.Accepts(word):
				calls = append(calls, c.With(slot.Path, request.Text(word)))
			}
		}
	}
	return slices.DeleteFunc(calls, from.Call.Equal)
}

// isInTheDark reports whether the trace has yet to show an entry point at work on a file. Only
// then is it worth the cost to ask which code each of its controls runs.
// A guessed resource nearly never exists, and so runs none.
func (h *history) isInTheDark() bool {
	return (!h.works() || !h.reachedFile()) && (h.IsTool() || !h.Unlisted) && !h.isHopeless()
}

// addCodeNames takes in the tools that only the server's code names: a name that it compares with
// as it does a listed tool's, or a function with a file call that nothing calls by name.
func (b *board) addCodeNames(code sequence.Code) {
	isListed := func(name string) bool {
		return slices.ContainsFunc(b.entries, func(e *request.Entry) bool { return e.Name == name && !e.Unlisted })
	}
	names := code.Uncalled
	if slices.ContainsFunc(code.Near, isListed) {
		names = slices.Concat(code.Near, names)
	}
	for _, e := range request.ToolsInCode(b.entries, names) {
		if b.namedInCode == maxNamedInCode {
			return
		}
		if h := b.admit(e); h != nil {
			h.isFromCode = true
			b.namedInCode++
		}
	}
}
