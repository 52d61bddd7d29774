package driver

import (
	"bytes"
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
func taskIn(answered result) task {
	if !bytes.Contains(answered.short, []byte(`"task`)) {
		return task{}
	}
	var holder struct {
		task
		Task *task
	}
	_ = json.Unmarshal(answered.whole(), &holder) // What cannot be read is no task.
	if holder.Task != nil {
		return *holder.Task
	}
	return holder.task
}

func (c *Client) followTask(ctx context.Context, answered result) (result, error) {
	t := taskIn(answered)
	if t.TaskID == "" {
		return answered, nil
	}
	handle := map[string]any{"taskId": t.TaskID}
	for pause := time.Millisecond; ; pause = min(2*pause, maxTaskPoll) {
		switch {
		case t.Result != nil:
			return result{short: t.Result}, nil
		case t.Status == "cancelled" || t.Error.Message != "": //nolint:misspell // the protocol's spelling
			return result{}, refuse("the task " + t.Status + ": " + t.StatusMessage + t.Error.Message)
		case len(t.InputRequests) > 0:
			update := map[string]any{"taskId": handle["taskId"], "inputResponses": c.inputs(ctx, t.InputRequests)}
			if _, err := c.exchange(ctx, "tasks/update", update); err != nil {
				return result{}, err
			}
		case t.Status == "completed" && c.Protocol == Modern: // it has no tasks/result
			return result{short: json.RawMessage(`{}`)}, nil
		case t.Status == "failed" && c.Protocol == Modern:
			return result{}, refuse("the task failed: " + t.StatusMessage)
		case t.Status != "working" && c.Protocol != Modern:
			return c.exchange(ctx, "tasks/result", handle) // which waits for the end
		}
		select {
		case <-ctx.Done():
			return result{}, context.Cause(ctx)
		case <-time.After(pause):
		}
		state, err := c.exchange(ctx, "tasks/get", handle)
		if err != nil {
			return result{}, err
		}
		t = taskIn(state)
	}
}
