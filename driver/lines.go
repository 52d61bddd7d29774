package driver

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
)

const (
	maxMessage = 32 << 20
	// readBuffer holds nearly any message whole.
	readBuffer = 2 << 20
	// Go's decoder refuses a whole message for one part that is nested too deep.
	maxNesting = 200
	// How many braces in a line of junk are tried as the start of a message.
	maxStarts = 16
)

// lineFilter passes on only whole messages of a bounded size and depth, and a bounded
// number of requests.
type lineFilter struct {
	from  *bufio.Reader
	ready []byte
	junk  atomic.Pointer[string]
	fail  func(error)
	asked allowance
	// awaited is the request whose answer may have its long strings set aside.
	awaited atomic.Pointer[awaitedAnswer]
}

// awaitedAnswer gets the long strings of the answer to one request.
type awaitedAnswer struct {
	id   int64
	long chan longStrings
}

func newLineFilter(from io.Reader, fail func(error)) *lineFilter {
	return &lineFilter{from: bufio.NewReaderSize(from, readBuffer), fail: fail}
}

func (f *lineFilter) Read(to []byte) (int, error) {
	for len(f.ready) == 0 {
		line, err := f.line()
		if err != nil {
			return 0, io.EOF
		}
		var junk []byte
		message := f.shortened(line)
		if message == nil {
			message, junk = splitJunk(line)
			if message, err = f.asked.admit(message); err != nil {
				f.fail(err)
				return 0, io.EOF
			}
		}
		if junk = bytes.TrimSpace(junk); len(junk) > 0 && f.junk.Load() == nil {
			f.junk.Store(new(string(junk[:min(len(junk), 80)])))
		}
		if message != nil {
			f.ready = message
			f.ready = append(f.ready, '\n')
		}
	}
	n := copy(to, f.ready)
	f.ready = f.ready[n:]
	return n, nil
}

// shortened returns the awaited answer without its long strings. For any other line,
// it returns nil.
func (f *lineFilter) shortened(line []byte) []byte {
	awaited := f.awaited.Load()
	if awaited == nil {
		return nil
	}
	short, long := setAside(line)
	if len(long) == 0 {
		return nil
	}
	message, junk := splitJunk(short)
	var envelope struct {
		ID     int64
		Method string
	}
	if len(junk) > 0 || json.Unmarshal(message, &envelope) != nil || envelope.Method != "" || envelope.ID != awaited.id {
		return nil
	}
	if f.awaited.CompareAndSwap(awaited, nil) {
		awaited.long <- long
		return message
	}
	return nil
}

func (f *lineFilter) line() ([]byte, error) {
	var parts [][]byte
	for length := 0; ; {
		part, err := f.from.ReadSlice('\n')
		if length += len(part); length > maxMessage {
			err = fmt.Errorf("the server wrote a line of more than %d MiB", maxMessage>>20)
			f.fail(err)
			return nil, err
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.Join(append(parts, part), nil), err
		}
		parts = append(parts, bytes.Clone(part))
	}
}

// splitJunk finds the message that ends a line. Junk that lacked a newline of
// its own stands before it.
func splitJunk(line []byte) (message, junk []byte) {
	line = bytes.TrimSpace(line)
	for start, tries := 0, 0; tries < maxStarts; start, tries = start+1, tries+1 {
		next := bytes.Index(line[start:], []byte("{"))
		if next < 0 {
			break
		}
		start += next
		if candidate := prune(line[start:]); bytes.Contains(candidate, []byte(`"jsonrpc"`)) && json.Valid(candidate) {
			return candidate, line[:start]
		}
	}
	return nil, line
}

// prune puts null in the place of whatever is nested deeper than maxNesting.
func prune(text []byte) []byte {
	var kept []byte
	depth, from, quoted := 0, 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			if depth++; depth == maxNesting+1 {
				kept = append(append(kept, text[from:i]...), "null"...)
				from = len(text)
			}
		case c == '}' || c == ']':
			if depth--; depth == maxNesting {
				from = i + 1
			}
		}
	}
	if kept == nil {
		return text
	}
	return append(kept, text[from:]...)
}
