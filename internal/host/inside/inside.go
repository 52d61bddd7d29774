// Package inside looks into a server that runs on Node or Python, through a preload that
// needs no change to it. That gives the line of each access, and the code that never ran.
//
// The server can forge all that the preload says. So it is only ever used for a place or a
// guess, or to withhold a pass, and files are read with the server's own rights.
package inside

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"sync"
	"syscall"

	"github.com/rootaudit/rootaudit/internal/host/launch"
	"github.com/rootaudit/rootaudit/internal/host/sandbox"
	"github.com/rootaudit/rootaudit/internal/outline"
	"github.com/rootaudit/rootaudit/record"
)

// Folder is where a sandbox has the preloads. The tracer must leave it out.
const Folder = sandbox.OwnFolder

//go:embed preload/*.cjs preload/*.py
var preloads embed.FS

// Observer gathers what all the processes of one server tell.
type Observer struct {
	mu      sync.Mutex
	program *outline.Program
	stacks  [][]record.Frame
	// numbers holds the number of each stack that a preload has written, or 0 if it has no own frame.
	numbers map[string]int
	// samples is nil until they have been looked for.
	samples []string
	// hasEntered is set once a preload has said hello, and hasCoverage once it has said what ran.
	hasEntered, hasCoverage bool
	// isDeaf is set if the server does not say what ran when it is asked, and so is asked no more.
	isDeaf bool
}

// NewObserver returns one that knows nothing yet.
func NewObserver() *Observer {
	return &Observer{program: outline.NewProgram(), numbers: map[string]int{}}
}

// Result returns what a recording keeps. Call it when every View is closed.
func (o *Observer) Result() *record.Inside {
	o.mu.Lock()
	defer o.mu.Unlock()
	inside := &record.Inside{Stacks: o.stacks}
	switch {
	case !o.hasEntered:
		inside.Problem = "it runs on neither Node nor Python, or does not load rootaudit's script"
	case !o.hasCoverage || o.isDeaf:
		inside.Problem = "it did not tell which of its code ran"
	default:
		inside.FileCalls = o.program.FileCalls()
	}
	return inside
}

// settings is what a preload reads first.
type settings struct {
	// Tag begins each name that the audit made up.
	Tag string `json:"tag"`
	// Input is the inode of the server's standard input. A process with another pipe there is a helper.
	Input uint64 `json:"input"`
	// Known lists the files that need not be described again.
	Known []string `json:"known"`
}

// Enter puts the preloads into a sandbox in which nothing runs yet. user is who the server runs as.
func (o *Observer) Enter(box *sandbox.Sandbox, user sandbox.User, tag string) (*View, error) {
	input, err := box.Stdin.Stat()
	if err != nil {
		return nil, err
	}
	o.mu.Lock()
	known := append([]string{}, o.program.Files()...)
	o.mu.Unlock()
	encoded, err := json.Marshal(settings{tag, input.Sys().(*syscall.Stat_t).Ino, known})
	if err != nil {
		return nil, err
	}
	// A package.json ends Node's search for one, which would else go on outside this folder.
	files := map[string][]byte{"settings.json": encoded, "package.json": []byte("{}"), journalName: nil}
	entries, _ := preloads.ReadDir("preload") // They are embedded.
	for _, entry := range entries {
		files[entry.Name()], _ = fs.ReadFile(preloads, path.Join("preload", entry.Name()))
	}
	errs := []error{box.Root.Mkdir(Folder[1:], 0o755), box.Root.Chmod(Folder[1:], 0o755)}
	for name, content := range files {
		// The mode is set apart, since the umask may be strict.
		errs = append(errs, box.Root.WriteFile(inFolder(name), content, 0o644), box.Root.Chmod(inFolder(name), 0o644))
	}
	errs = append(errs, box.Root.Chown(inFolder(journalName), user.UID, user.GID))
	var file *os.File
	if err = errors.Join(errs...); err == nil {
		file, err = box.Root.Open(inFolder(journalName))
	}
	if err != nil {
		return nil, fmt.Errorf("put the preload into the sandbox: %w", err)
	}
	return &View{observer: o, box: box, user: user, journal: journal{file: file}, hasRun: true}, nil
}

// inFolder returns a file's name from the sandbox's root.
func inFolder(name string) string { return path.Join(Folder[1:], name) }

// Environment returns env with the preloads in front of the server's own.
func Environment(env []string) []string {
	prepend := func(name, ours, separator string) string {
		theirs := launch.Line{Env: env}.Getenv(name)
		if theirs == "" {
			return name + "=" + ours
		}
		return name + "=" + ours + separator + theirs
	}
	return launch.Override(env, prepend("NODE_OPTIONS", "--require "+Folder+"/node.cjs", " "), prepend("PYTHONPATH", Folder, ":"))
}
