package report

import (
	"strconv"

	"github.com/rootaudit/rootaudit/internal/result"
)

// work shows where an audit's time went.
func (t *tableReport) work(s *result.Server) {
	var rows [][]phrase
	for _, e := range s.EntryPoints {
		if w := e.Work; w.Calls > 0 {
			rows = append(rows, []phrase{
				{Text: entryName(e.Kind, e.Name)},
				{Text: strconv.Itoa(w.Sessions)},
				{Text: strconv.Itoa(w.Calls)},
				{Text: duration(w.Calling)},
				{Text: strconv.Itoa(w.Waits)},
				{Text: duration(w.Waiting)},
			})
		}
	}
	t.section()
	t.grid([]column{
		{title: "WORK", loose: true},
		{title: "SESSIONS", right: true},
		{title: "CALLS", right: true},
		{title: "IN CALLS", right: true},
		{title: "IDLE WAITS", right: true},
		{title: "WAITING", right: true},
	}, rows)
}
