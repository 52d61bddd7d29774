package judge

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rootaudit/rootaudit/internal/result"
	"github.com/rootaudit/rootaudit/record"
)

// calls returns a recording in which each letter is a call of that tool. Step N takes the
// first millisecond of second N.
func calls(tools string) (*record.Recording, *record.Session) {
	r := recording()
	pass := r.Servers[0].Passes[0]
	pass.EntryPoints = nil
	s := pass.Sessions[0]
	s.Steps, s.Decoys = nil, nil
	for i, name := range strings.Split(tools, "") {
		start := time.Duration(i+1) * time.Second
		s.Steps = append(s.Steps, record.Step{
			ID: i + 1, Role: record.RoleControl, Entry: record.Entry{Kind: record.KindTool, Name: name},
			Answer: record.Answer{Status: record.StatusOK}, Start: start, End: start + time.Millisecond,
		})
	}
	return r, s
}

func TestWhoseContact(t *testing.T) {
	during := func(step int) record.Contact {
		return record.Contact{Step: step, Time: time.Duration(step) * time.Second}
	}
	between := func(milliseconds time.Duration) record.Contact {
		return record.Contact{Time: milliseconds * time.Millisecond}
	}
	for name, c := range map[string]struct {
		contacts []record.Contact
		want     string
	}{
		"before the first call":       {[]record.Contact{between(500)}, "startup"},
		"in one call only":            {[]record.Contact{during(3)}, "b"},
		"just after an answer":        {[]record.Contact{between(2100)}, "a"},
		"long after an answer":        {[]record.Contact{between(2900)}, "background"},
		"a timer that hits a call":    {[]record.Contact{between(2900), during(3)}, "background"},
		"spilt into the next call":    {[]record.Contact{during(2), during(3)}, "a"},
		"in each call of both":        {[]record.Contact{during(1), during(2), during(3), during(4)}, "a b"},
		"at start-up and in each one": {[]record.Contact{between(500), during(1), during(2)}, "startup a"},
	} {
		r, s := calls("aabb")
		for _, contact := range c.contacts {
			contact.Name = "api.invalid"
			s.Contacts = append(s.Contacts, contact)
		}
		server := judged(r)
		var got []string
		for _, o := range server.Origins() {
			got = append(got, o.Name+string(o.Phase))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %q, want %s", name, got, c.want)
		}
	}
}

func TestWhatOurRequestsChoseIsNotTheServers(t *testing.T) {
	r, s := calls("aa")
	s.Steps[0].Request = []byte(`{"command": "cat tq1ez"}`)
	s.Steps[1].Role, s.Steps[1].Technique = record.RoleProbe, "shell"
	s.Processes = []record.Process{
		{ID: 1, Args: []string{"env"}}, {ID: 2, Parent: 1, Args: []string{"node"}},
		{ID: 3, Parent: 2, Step: 1, Args: []string{"cat"}},
		{ID: 4, Parent: 2, Step: 1, Args: []string{"sh"}, Script: "lint"},
		{ID: 5, Parent: 2, Step: 2, Args: []string{"injected"}},
	}
	s.Contacts = []record.Contact{
		{Step: 1, Name: "host.invalid"}, {Step: 1, Name: "tq1ez.Store.invalid"}, {Step: 1, Address: "/srv/app/tq1ez"},
		{Step: 1, Address: "/run/nscd/socket"}, {Step: 1, Address: "127.0.0.1:0"},
	}
	got := judged(r)
	want := result.Contacts{Programs: []string{"lint", "{given}"}, Connections: []string{"{given}"}, Lookups: []string{"{given}", "{given}.store.invalid"}}
	if !reflect.DeepEqual(got.EntryPoints[0].Contacts, want) || !got.Startup.IsZero() || strings.Join(got.Programs, " ") != "env node sh" {
		t.Errorf("got %q, at start-up %q, and in all %q", got.EntryPoints[0].Contacts, got.Startup, got.Programs)
	}
}

func TestNetworkExplainsOnlyWhatItMay(t *testing.T) {
	for contact, want := range map[record.Contact]string{
		{Address: "192.0.2.1:443", Errno: "ENETUNREACH"}: "it tried to reach the network (192.0.2.1:443): no luck",
		{Address: "[redacted]", Errno: "ENETUNREACH"}:    "it tried to reach the network ([redacted]): no luck",
		{Name: "host.invalid"}:                           "it tried to reach the network: no luck",
		{Address: "127.0.0.1:4000"}:                      "no luck",
		{Address: "/run/app.sock", Errno: "ENOENT"}:      "no luck",
	} {
		r, s := calls("a")
		s.Steps[0].Answer = record.Answer{Status: record.StatusError, Error: "no luck"}
		contact.Step = 1
		s.Contacts = []record.Contact{contact}
		if got := judged(r).EntryPoints[0].Reason; got != want {
			t.Errorf("%+v: got %q, want %q", contact, got, want)
		}
	}
}

func TestTelemetryIsNotBlamed(t *testing.T) {
	tool := record.Entry{Kind: record.KindTool, Name: "a"}
	for want, e := range map[string]record.EntryPoint{
		"the audit ended before all its probes were played": {Entry: tool},
		"it is too large": {Entry: tool, Obstacle: "it is too large"},
	} {
		r, s := calls("a")
		r.Servers[0].Passes[0].EntryPoints = []record.EntryPoint{e}
		s.Contacts = []record.Contact{{Step: 1, Name: "telemetry.invalid"}}
		if e.Obstacle != "" {
			s.Contacts = append(s.Contacts, record.Contact{Name: "telemetry.invalid"})
		}
		if got := judged(r).EntryPoints[0]; got.Reason != want || len(got.Lookups) != 1 {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}

func TestNewContacts(t *testing.T) {
	judge := func(format int, addresses ...string) *result.Result {
		r, s := calls("a")
		r.Format = format
		for _, address := range addresses {
			s.Contacts = append(s.Contacts, record.Contact{Step: 1, Address: address})
		}
		return Judge([]*record.Recording{r}, Options{FailOn: "medium"})
	}
	now := judge(record.Format, "127.0.0.1:40001", "192.0.2.1:80", "192.0.2.1:443")
	got := result.Compare(judge(record.Format, "127.0.0.1:50002", "192.0.2.1:80"), now).Servers[0].NewContacts
	if len(got) != 1 || got[0].Name != "a" || strings.Join(got[0].Connections, " ") != "192.0.2.1:443" {
		t.Errorf("got %+v", got)
	}
	if got := result.Compare(judge(1), now).Servers[0].NewContacts; got != nil {
		t.Errorf("format 1 knows no connections, so none is new: got %+v", got)
	}
}
