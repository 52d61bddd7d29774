package redact

import (
	"path/filepath"

	"github.com/rootaudit/rootaudit/record"
)

// contacts cleans the names of what a session ran and contacted.
func (r *Redactor) contacts(session *record.Session) {
	for i := range session.Processes {
		process := &session.Processes[i]
		process.Script = r.argument(process.Script)
	}
	for i := range session.Contacts {
		contact := &session.Contacts[i]
		contact.Name = r.argument(contact.Name)
		if filepath.IsAbs(contact.Address) {
			contact.Address = r.path(contact.Address)
		} else {
			contact.Address = r.argument(contact.Address)
		}
	}
}
