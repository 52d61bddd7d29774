package driver

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/rootaudit/rootaudit/internal/answer"
	"github.com/rootaudit/rootaudit/record"
)

const (
	// maxRounds bounds how often a server may ask for input in one request.
	maxRounds = 10
	// A server that asks for nothing but another round is still at work. The pauses
	// before those rounds grow from the first of these to the second.
	firstRoundPause   = 5 * time.Millisecond
	longestRoundPause = 250 * time.Millisecond
)

// Do sends a request and follows it to its end, through requests for input and
// task handles. A subscription, asked for as resources/subscribe in either era,
// is ended again at once. After record.StatusUnanswered the Client is of no
// more use.
func (c *Client) Do(method string, params map[string]any) Answer {
	return c.DoUnless(context.Background(), method, params)
}

// DoUnless is Do that stops waiting when giveUp ends.
func (c *Client) DoUnless(giveUp context.Context, method string, params map[string]any) Answer {
	ctx, cancel := c.within(c.options.Timeout)
	defer cancel()
	defer context.AfterFunc(giveUp, cancel)()
	var answered result
	var err error
	if method == "resources/subscribe" {
		answered.short, err = c.subscribe(ctx, params)
	} else if answered, err = c.exchange(ctx, method, params); err == nil {
		answered, err = c.followTask(ctx, answered, params["task"] != nil)
	}
	if errors.Is(err, ErrRefused) {
		return Answer{Status: record.StatusError, Text: err.Error(), NoMethod: lacksMethod(err)}
	} else if err != nil {
		return Answer{Status: record.StatusUnanswered, Text: err.Error(), TimedOut: errors.Is(err, ErrSilent)}
	}
	c.reportLinks(answered)
	return readAnswer(answered)
}

func (c *Client) reportLinks(answered result) {
	if c.options.Linked == nil || !bytes.Contains(answered.short, []byte(`"resource`)) {
		return
	}
	type block struct {
		URI      string
		Resource struct{ URI string }
	}
	var answer struct {
		Content  []block
		Messages []struct{ Content block }
	}
	_ = json.Unmarshal(answered.short, &answer) // A part of the wrong type is left empty.
	for _, message := range answer.Messages {
		answer.Content = append(answer.Content, message.Content)
	}
	for _, part := range answer.Content {
		if uri := cmp.Or(part.URI, part.Resource.URI); uri != "" {
			c.options.Linked(answered.long.text(uri))
		}
	}
}

type inputRequests map[string]struct {
	Method string
	Params json.RawMessage
}

func (c *Client) inputs(ctx context.Context, requests inputRequests) map[string]json.RawMessage {
	responses := map[string]json.RawMessage{}
	for id, request := range requests {
		if err := c.lines.asked.spend(len(id) + len(neededParams(request.Method, request.Params))); err != nil {
			c.end(err)
			break
		}
		// This era has no way to answer with an error but to leave the answer out.
		if response, err := c.input(ctx, request.Method, request.Params); err == nil {
			responses[id] = response
		}
	}
	return responses
}

func (c *Client) exchange(ctx context.Context, method string, params map[string]any) (result, error) {
	if c.Protocol != Modern {
		return c.sendForLong(ctx, method, params)
	}
	params = c.withMeta(params)
	for asked, wait := 0, firstRoundPause; ; {
		answered, err := c.sendForLong(ctx, method, params)
		var turn struct {
			ResultType    string
			RequestState  *string
			InputRequests inputRequests
		}
		wantsInput := bytes.Contains(answered.short, []byte("input_required"))
		if err != nil || !wantsInput || json.Unmarshal(answered.whole(), &turn) != nil || turn.ResultType != "input_required" {
			return answered, err
		}
		params = maps.Clone(params)
		delete(params, "inputResponses")
		delete(params, "requestState")
		if turn.RequestState != nil {
			params["requestState"] = *turn.RequestState
		}
		if len(turn.InputRequests) == 0 {
			if err := pause(ctx, wait); err != nil {
				return result{}, fmt.Errorf("%w; the server kept asking for another round", err)
			}
			wait = min(2*wait, longestRoundPause)
			continue
		}
		if asked++; asked > maxRounds {
			return result{}, refuse("the server keeps asking for input")
		}
		params["inputResponses"] = c.inputs(ctx, turn.InputRequests)
	}
}

func (c *Client) subscribe(ctx context.Context, params map[string]any) (json.RawMessage, error) {
	if c.Protocol != Modern {
		result, err := c.send(ctx, "resources/subscribe", params)
		if err == nil {
			if _, err := c.send(ctx, "resources/unsubscribe", params); errors.Is(err, ErrSilent) {
				return nil, err
			}
		}
		return result, err
	}
	// The request stays open for as long as the subscription lasts.
	listening, stop := context.WithCancel(ctx)
	defer stop()
	select {
	case <-c.acknowledged: // an earlier one's
	default:
	}
	id, ended := c.lastID.Add(1), make(chan error, 1)
	go func() {
		filter := map[string]any{"resourceSubscriptions": []any{params["uri"]}}
		_, err := c.sendAs(listening, id, "subscriptions/listen", c.withMeta(map[string]any{"notifications": filter}))
		ended <- err
	}()
	select {
	case err := <-ended:
		return json.RawMessage(`{}`), err
	case <-c.acknowledged:
		return json.RawMessage(`{}`), c.notify(ctx, "notifications/cancelled", map[string]any{"requestId": id}) //nolint:misspell // as above
	}
}

// Answer is how a request ended.
type Answer struct {
	Status record.Status
	// Text is everything that the answer says, with binary parts decoded, or the
	// error, or why there was no answer.
	Text string
	// TimedOut is set when there was no answer in time.
	TimedOut bool
	// NoMethod is set when the server said that it has no such method.
	NoMethod bool
}

func readAnswer(answered result) Answer {
	text, failed := answer.Reader{Text: answered.long.text, JSON: answered.long.putBack}.Read(answered.short)
	if failed {
		return Answer{Status: record.StatusError, Text: text}
	}
	return Answer{Status: record.StatusOK, Text: text}
}
