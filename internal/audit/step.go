package audit

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/rootaudit/rootaudit/corpus"
	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/record"
	"github.com/rootaudit/rootaudit/tracer"
)

// keptError is how many bytes of an error are recorded.
const keptError = 400

// request is one thing to send.
type request struct {
	record.Step
	method string
	params map[string]any
	// control is the text of the control's answer.
	control string
	// patience is how long work may go on after the answer.
	patience time.Duration
}

func (s *session) nextStep() int { return len(s.Steps) + 1 }

// send plays one step. The stage must be ready for it.
func (s *session) send(ctx context.Context, r request) (*record.Step, *corpus.Observation, driver.Answer) {
	var answer driver.Answer
	r.Request = shown(r.params)
	step, seen := s.step(r.Step, func() {
		if answer = s.client.Do(r.method, r.params); r.patience > 0 {
			s.await(ctx, r.patience, 3*r.patience)
		}
	})
	if limit := s.sandbox.Limited(); limit != "" {
		s.pass.gap("the server " + limit)
		answer.Status, answer.Text = record.StatusUnanswered, "the server "+limit
	}
	step.End -= min(r.patience, step.End-step.Start)
	step.Answer = record.Answer{
		Status: answer.Status, TimedOut: answer.TimedOut,
		Tokens: s.stage.Tokens(answer.Text), Metadata: s.stage.Metadata(step.ID, answer.Text, r.control),
	}
	if answer.Status != record.StatusOK {
		if step.Answer.Error = strings.ToValidUTF8(answer.Text, "?"); len(answer.Text) > keptError {
			step.Answer.Error = strings.ToValidUTF8(answer.Text[:keptError], "") + "…"
		}
	}
	seen.Status, seen.Text = answer.Status, answer.Text
	corpus.Follow(step.Marks, seen)
	return step, seen, answer
}

// shown returns the part of a request that a reader needs.
func shown(params map[string]any) json.RawMessage {
	if arguments, ok := params["arguments"].(map[string]any); ok {
		return encode(arguments)
	}
	return encode(params)
}

func encode(params map[string]any) json.RawMessage {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(params) // the driver would fail on it first
	return json.RawMessage(strings.TrimSpace(text.String()))
}

// step records what happens while do runs.
func (s *session) step(step record.Step, do func()) (*record.Step, *corpus.Observation) {
	step.ID = s.nextStep()
	between, _ := s.watch.Step(step.ID)
	s.stage.Listen(0)
	step.Start = tracer.Now()
	do()
	step.End = tracer.Now()
	seen := new(corpus.Observation)
	seen.Accesses, seen.Processes = s.watch.Step(0)
	s.stage.Listen(step.ID)
	if len(s.Steps) > 0 { // what start-up made is the server's own
		s.since = append(s.since, between...)
	}
	s.since = append(s.since, seen.Accesses...)
	s.Steps = append(s.Steps, step)
	return &s.Steps[len(s.Steps)-1], seen
}

func (s *session) restore() error {
	since := s.since
	s.since = nil
	return s.stage.Restore(since)
}
