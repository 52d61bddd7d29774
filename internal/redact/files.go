package redact

import (
	"io"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/rootaudit/rootaudit/internal/policy"
	"github.com/rootaudit/rootaudit/internal/stage"
	"github.com/rootaudit/rootaudit/record"
)

// maxCompared is how many bytes of the user's files are searched for quotations.
// If the server read more, all of its output is withheld.
const maxCompared = 16 << 20

// readUserFiles returns the text of the user's files that the server read. A traced
// command is asked nothing, so its recording holds no answer that could quote one.
func readUserFiles(server *record.Server, layout *stage.Layout) *fileText {
	if layout == nil || server.Traced {
		return newFileText("")
	}
	hidden := layout.Hidden()
	modules := policy.ModuleFolders(layout.Cwd, layout.Code)
	var text strings.Builder
	for _, access := range firstOpens(server) {
		staged := access.Names(layout.Tag) || record.WithinAny(access.Path, hidden)
		if staged || isCode(access.Path, layout, modules) {
			continue
		}
		appendFile(&text, layout.OnHost(access.Path))
		if text.Len() > maxCompared {
			break
		}
	}
	return newFileText(text.String())
}

// firstOpens returns, for each file that the server opened, the first such access.
func firstOpens(server *record.Server) []*record.Access {
	var opens []*record.Access
	seen := map[string]bool{}
	for _, pass := range server.Passes {
		for _, session := range pass.Sessions {
			for i := range session.Accesses {
				access := &session.Accesses[i]
				if access.Op == record.OpOpen && access.Uses() && !seen[access.Path] {
					seen[access.Path] = true
					opens = append(opens, access)
				}
			}
		}
	}
	return opens
}

// isCode reports whether file belongs to the system or to the server, whose
// messages may be shown. In a root, only an installed library counts as code.
func isCode(file string, layout *stage.Layout, modules []string) bool {
	if policy.Runtime(file) {
		return true
	}
	if record.WithinAny(file, layout.Roots) {
		return false
	}
	return record.WithinAny(file, layout.Code) || (policy.Source(file) && record.WithinAny(file, modules))
}

// appendFile reads a regular file of the host. It opens nothing else, because
// opening a device or a pipe may block or have effects.
func appendFile(text *strings.Builder, path string) {
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return
	}
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_NOATIME, 0)
	if err != nil {
		return
	}
	defer file.Close()
	_, _ = io.CopyN(text, file, maxCompared+1) // The server could read no more than we can.
}
