package policy

import (
	"slices"

	"github.com/rootaudit/rootaudit/record"
)

// librarySockets are tried by the C library when it looks up a user or a host, whatever
// the program.
var librarySockets = []Row{
	{"/run/nscd", "the cache of names"},
	{"/var/run/nscd", "the cache of names"},
	{"/run/systemd/userdb", "user names"},
	{"/run/systemd/resolve", "name resolution"},
	{"/run/avahi-daemon", "name resolution"},
	{"/var/lib/sss/pipes/nss", "user names"},
}

// LibrarySocket reports whether a connection to this path says nothing of the program.
func LibrarySocket(file string) bool {
	return slices.ContainsFunc(librarySockets, func(row Row) bool { return record.Within(file, row.Path) })
}
