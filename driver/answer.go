package driver

import (
	"github.com/rootaudit/rootaudit/internal/answer"
	"github.com/rootaudit/rootaudit/record"
)

// Answer is how a request ended.
type Answer struct {
	Status record.Status
	// Text is everything that the answer says, with binary parts decoded, or the
	// error, or why there was no answer.
	Text string
	// TimedOut is set when there was no answer in time.
	TimedOut bool
}

func readAnswer(answered result) Answer {
	text, failed := answer.Reader{Text: answered.long.text, JSON: answered.long.putBack}.Read(answered.short)
	if failed {
		return Answer{Status: record.StatusError, Text: text}
	}
	return Answer{Status: record.StatusOK, Text: text}
}
