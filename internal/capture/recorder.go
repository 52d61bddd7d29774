// Package capture stands between a real client and a server on stdio. It changes nothing
// that passes, and keeps the calls that succeeded in a file that an audit can start from.
package capture

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/rootaudit/rootaudit/internal/answer"
	"github.com/rootaudit/rootaudit/internal/calls"
	"github.com/rootaudit/rootaudit/internal/words"
)

const (
	// maxPending bounds the calls that wait for an answer.
	maxPending = 4096
	// spareBytes leaves room on a line for its id and for those of earlier calls.
	spareBytes = 1 << 10
)

// Recorder reads the messages of one session.
type Recorder struct {
	root *root
	warn func(error)

	mu sync.Mutex
	// file is nil once it can take no more.
	file    *file
	history history
	// pending is keyed by each request's id, and tasks by each task's.
	pending, tasks map[string]*made
}

// Open returns a Recorder that adds to the file at path. rootDir is absolute. warn is
// told of each call that should have been kept and was not.
func Open(rootDir, path string, warn func(error)) (*Recorder, error) {
	root, err := newRoot(rootDir)
	if err != nil {
		return nil, err
	}
	file, err := openFile(path)
	if err != nil {
		return nil, err
	}
	r := &Recorder{root: root, warn: warn, file: file, pending: map[string]*made{}, tasks: map[string]*made{}}
	r.history.origins = map[string]origin{}
	return r, nil
}

// Close ends the recording. It waits for a line that is being written.
func (r *Recorder) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.file != nil {
		r.file.Close()
		r.file = nil
	}
}

// message is a request, a notification or an answer.
type message struct {
	ID     any
	Method string
	Params struct {
		Name, URI, TaskID string
		Arguments         map[string]any
	}
	Result json.RawMessage
}

func (m *message) key() string { return fmt.Sprintf("%#v", m.ID) }

// messagesIn returns those of a line, which may hold a batch or no message at all.
func messagesIn(line []byte) (batch []message) {
	line = bytes.TrimSpace(line)
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.UseNumber()
	if bytes.HasPrefix(line, []byte("[")) {
		_ = decoder.Decode(&batch) // What is no message has no id.
		return batch
	}
	batch = make([]message, 1)
	_ = decoder.Decode(&batch[0])
	return batch
}

// FromClient reads a line before the server does, so the files are as the call finds them.
func (r *Recorder) FromClient(line []byte) {
	for _, request := range messagesIn(line) {
		if request.ID == nil || request.Method == "" {
			continue
		}
		r.mu.Lock()
		delete(r.pending, request.key())
		if m := r.callIn(&request); m != nil {
			makeRoom(r.pending)
			r.pending[request.key()] = m
		}
		r.mu.Unlock()
	}
}

// makeRoom forgets one of the calls that were never answered, if there are too many.
func makeRoom(waiting map[string]*made) {
	for key := range waiting {
		if len(waiting) < maxPending {
			return
		}
		delete(waiting, key)
	}
}

// callIn returns the call that a request makes or asks about, or nil.
func (r *Recorder) callIn(request *message) *made {
	m := &made{}
	switch params := request.Params; request.Method {
	case "tools/call":
		m.call = calls.Call{Tool: params.Name, With: params.Arguments}
	case "prompts/get":
		m.call = calls.Call{Prompt: params.Name, With: params.Arguments}
	case "resources/read":
		m.call = calls.Call{Read: params.URI}
	case "tasks/get", "tasks/result":
		return r.tasks[params.TaskID]
	}
	if m.call.Name() == "" {
		return nil
	}
	m.call.MapText(r.root.mark)
	m.call.Files = r.root.filesIn(m.call)
	m.sent = stringsIn([]any{m.call.With, m.call.Read}, nil)
	return m
}

func stringsIn(value any, found []string) []string {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			found = stringsIn(value[key], found)
		}
	case []any:
		for _, item := range value {
			found = stringsIn(item, found)
		}
	case string:
		if value != "" {
			found = append(found, value)
		}
	case json.Number:
		found = append(found, string(value))
	}
	return found
}

// FromServer reads a line before the client does, so the file is whole when the client ends.
func (r *Recorder) FromServer(line []byte) {
	for _, reply := range messagesIn(line) {
		if reply.ID == nil || reply.Method != "" {
			continue
		}
		r.mu.Lock()
		if m := r.pending[reply.key()]; m != nil && reply.Result != nil {
			r.answered(m, reply.Result)
		}
		delete(r.pending, reply.key())
		r.mu.Unlock()
	}
}

// progress is what a result says if the call is not over yet.
type progress struct {
	ResultType, TaskID string
	Task               struct{ TaskID string }
	// Result is that of a task that has ended.
	Result json.RawMessage
}

func (r *Recorder) answered(m *made, result json.RawMessage) {
	var state progress
	_ = json.Unmarshal(result, &state) // Most results have none of this.
	switch task := cmp.Or(state.TaskID, state.Task.TaskID); {
	case state.ResultType == "input_required" || m.call.ID != "":
		// The client will send the call again, or has asked about a task twice.
		return
	case task != "" && state.Result == nil:
		makeRoom(r.tasks)
		r.tasks[task] = m
		return
	case task != "":
		result = state.Result
	}
	if text, failed := answer.Whole.Read(result); !failed && r.file != nil {
		m.answer = strings.Clone(words.Head(text, maxAnswer))
		r.keep(m)
	}
}

func (r *Recorder) keep(m *made) {
	r.history.refer(m)
	m.identify()
	if len(m.call.Line()) > calls.MaxLineSize-spareBytes {
		r.warn(fmt.Errorf("a call of %.80q was not kept: a line holds at most %d KiB", m.call.Name(), calls.MaxLineSize>>10))
		return
	}
	if err := r.file.add(m, r.history.before(m)); err != nil {
		r.warn(fmt.Errorf("no more calls are kept: %w", err))
		r.file.Close()
		r.file = nil
	}
	r.history.add(m)
}
