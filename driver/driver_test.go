package driver

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/rootaudit/rootaudit/record"
)

// talk connects to a server that answers each method with the next of its
// results. One that begins with ! is an error, and a missing one is silence.
func talk(t *testing.T, results map[string][]string) (*Client, error) {
	fromClient, toServer := io.Pipe()
	fromServer, toClient := io.Pipe()
	t.Cleanup(func() { toClient.Close() })
	go func() {
		for lines := bufio.NewScanner(fromClient); lines.Scan(); {
			var request struct {
				ID     json.RawMessage
				Method string
			}
			if json.Unmarshal(lines.Bytes(), &request) != nil || len(results[request.Method]) == 0 {
				continue
			}
			body := `"result":` + results[request.Method][0]
			if message, failed := strings.CutPrefix(results[request.Method][0], "!"); failed {
				body = fmt.Sprintf(`"error":{"code":-32601,"message":%q}`, message)
			}
			results[request.Method] = results[request.Method][1:]
			fmt.Fprintf(toClient, `{"jsonrpc":"2.0","id":%s,%s}`+"\n", request.ID, body)
		}
	}()
	c, err := Connect(t.Context(), toServer, fromServer, Options{Timeout: time.Minute, StartTimeout: time.Minute})
	if err == nil {
		t.Cleanup(c.Close)
	}
	return c, err
}

const (
	legacyHello = `{"protocolVersion":"2025-03-26","capabilities":{"tools":{}}}`
	modernHello = `{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`
)

func TestNegotiation(t *testing.T) {
	for name, c := range map[string]struct {
		discover []string
		hello    string
		want     string
	}{
		"modern":               {[]string{modernHello}, "!no", Modern},
		"discover is refused":  {[]string{"!no"}, legacyHello, "2025-03-26"},
		"discover is ignored":  {nil, legacyHello, "2025-03-26"},
		"discover is nonsense": {[]string{"{}"}, legacyHello, "2025-03-26"},
		"an unknown revision":  {[]string{"!no"}, `{"protocolVersion":"1999"}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			client, err := talk(t, map[string][]string{"server/discover": c.discover, "initialize": {c.hello}})
			if (err != nil) != (c.want == "") || (err == nil && client.Protocol != c.want) {
				t.Errorf("got %+v, %v", client, err)
			}
		})
	}
}

func TestEmptyCursorEndsAListingOnlyInTheLegacyEra(t *testing.T) {
	for hello, want := range map[string]int{"!no": 1, modernHello: 2} {
		c, err := talk(t, map[string][]string{
			"server/discover": {hello}, "initialize": {legacyHello},
			"tools/list": {`{"tools":[{"name":"a","inputSchema":7}],"nextCursor":""}`, `{"tools":[{"name":"b"}]}`},
		})
		if err != nil {
			t.Fatal(err)
		}
		if listing, err := c.List(); err != nil || len(listing.Tools) != want {
			t.Errorf("%s: got %s, %v", c.Protocol, listing.Tools, err)
		}
	}
}

func TestTaskIsFollowedToItsEnd(t *testing.T) {
	c, err := talk(t, map[string][]string{
		"server/discover": {modernHello}, "tools/call": {`{"resultType":"task","taskId":"t","status":"working"}`},
		"tasks/get": {`{"taskId":"t","status":"working"}`, `{"taskId":"t","status":"completed","result":{"content":[{"type":"text","text":"done"}]}}`},
	})
	if err != nil {
		t.Fatal(err)
	}
	if got := c.Do("tools/call", nil); got != (Answer{Status: record.StatusOK, Text: "done"}) {
		t.Errorf("got %+v", got)
	}
}

func TestReadAnswer(t *testing.T) {
	for text, want := range map[string]Answer{
		`{"content":[{"type":"image","data":"aGk="}]}`:             {Status: record.StatusOK, Text: "hi"},
		`{"content":[{"type":"text","text":"no"}],"isError":true}`: {Status: record.StatusError, Text: "no"},
		`{"content":[{"type":"text","text":"Error: no"}]}`:         {Status: record.StatusError, Text: "Error: no"},
		`{"content":[{"type":"text","text":"errors.txt"}]}`:        {Status: record.StatusOK, Text: "errors.txt"},
		`{"structuredContent":{"size":7}}`:                         {Status: record.StatusOK, Text: `{"size":7}`},
	} {
		if got := readAnswer(result{short: []byte(text)}); got != want {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}

func TestElicitationNeverConsentsToLeavingTheRoots(t *testing.T) {
	for params, want := range map[string]string{
		`{"message":"Delete it?","requestedSchema":{"properties":{"ok":{"type":"boolean"}}}}`: `{"action":"accept","content":{"ok":true}}`,
		`{"message":"This file is outside the workspace. Read it?"}`:                          `{"action":"decline"}`,
		`{"mode":"url","url":"https://host.invalid"}`:                                         `{"action":"decline"}`,
	} {
		if got, err := new(Client).elicited([]byte(params)); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v", params, got, err)
		}
	}
}

func FuzzSplitJunk(f *testing.F) {
	const message = `{"jsonrpc":"2.0","id":1,"result":{"text":"}{\""}}`
	for _, junk := range []string{"", "starting {up}", "\xff[[", `{"level":"info"}`} {
		f.Add(junk)
	}
	f.Add(`{"jsonrpc":` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + "}")
	f.Fuzz(func(t *testing.T, junk string) {
		if got, _ := splitJunk([]byte(junk)); got != nil && !json.Valid(got) {
			t.Errorf("passed on %q", got)
		}
		if got, _ := splitJunk([]byte(junk + message)); strings.Count(junk, "{") < maxStarts-1 && string(got) != message {
			t.Errorf("after %q, got %q", junk, got)
		}
	})
}
