package driver

import (
	"context"
	"encoding/json"
	"time"
)

const maxTaskPoll = 100 * time.Millisecond

type task struct {
	TaskID        string
	Status        string
	StatusMessage string
	Result        json.RawMessage
	Error         struct{ Message string }
	InputRequests inputRequests
}

// taskIn returns the task that a result is or holds.
func taskIn(result json.RawMessage) task {
	var holder struct {
		task
		Task *task
	}
	_ = json.Unmarshal(result, &holder) // most results are no task
	if holder.Task != nil {
		return *holder.Task
	}
	return holder.task
}

func (c *Client) followTask(ctx context.Context, result json.RawMessage) (json.RawMessage, error) {
	t := taskIn(result)
	if t.TaskID == "" {
		return result, nil
	}
	handle := map[string]any{"taskId": t.TaskID}
	for pause := time.Millisecond; ; pause = min(2*pause, maxTaskPoll) {
		switch {
		case t.Result != nil:
			return t.Result, nil
		case t.Status == "cancelled" || t.Error.Message != "": //nolint:misspell // the protocol's spelling
			return nil, refuse("the task " + t.Status + ": " + t.StatusMessage + t.Error.Message)
		case len(t.InputRequests) > 0:
			update := map[string]any{"taskId": handle["taskId"], "inputResponses": c.inputs(ctx, t.InputRequests)}
			if _, err := c.exchange(ctx, "tasks/update", update); err != nil {
				return nil, err
			}
		case t.Status == "completed" && c.Protocol == Modern: // it has no tasks/result
			return json.RawMessage(`{}`), nil
		case t.Status == "failed" && c.Protocol == Modern:
			return nil, refuse("the task failed: " + t.StatusMessage)
		case t.Status != "working" && c.Protocol != Modern:
			return c.exchange(ctx, "tasks/result", handle) // which waits for the end
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pause):
		}
		state, err := c.exchange(ctx, "tasks/get", handle)
		if err != nil {
			return nil, err
		}
		t = taskIn(state)
	}
}
