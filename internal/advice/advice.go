// Package advice writes the rootaudit.yaml that would get an entry point further.
// The judge decides what to advise.
package advice

import (
	"github.com/rootaudit/rootaudit/internal/glob"
)

// Advice is what the user can do about one entry point that was not exercised.
type Advice struct {
	Server     string
	Command    []string
	EntryPoint string
	Remedy     Remedy
	// Slots lists those that need a value, for GiveArguments.
	Slots []string
}

// Remedy is one change to a server's settings.
type Remedy int

// The remedies.
const (
	Skip          Remedy = iota // Leave the entry point out.
	WaitLonger                  // Give each request more time.
	StartInRoot                 // Start the server in its root.
	GiveArguments               // Give values for some slots.
)

const (
	settingsFormat = 1
	longerTimeout  = "2m"
	// serverIndent is that of a server's keys.
	serverIndent = "    "
)

type settingsFile struct {
	Format  int                       `yaml:"format"`
	Servers map[scalar]serverSettings `yaml:"servers"`
}

type serverSettings struct {
	Command   list           `yaml:"command"`
	Timeout   string         `yaml:"timeout,omitempty"`
	Cwd       scalar         `yaml:"cwd,omitempty"`
	Arguments map[scalar]any `yaml:"arguments,omitempty"`
	Skip      list           `yaml:"skip,omitempty"`
}

// Settings returns a whole rootaudit.yaml that follows the advice. It has no final
// newline.
func (a Advice) Settings() string {
	skip := listOf(glob.Escape(a.EntryPoint))
	server := serverSettings{Command: listOf(a.Command...)}
	switch a.Remedy {
	case Skip:
		server.Skip = skip
	case WaitLonger:
		server.Timeout = longerTimeout
	case StartInRoot:
		server.Cwd = "{root}"
	case GiveArguments:
		server.Arguments = map[scalar]any{scalar(a.EntryPoint): placeholders(a.Slots)}
	}
	text := encode(settingsFile{Format: settingsFormat, Servers: map[scalar]serverSettings{scalar(a.Server): server}})
	if a.Remedy == WaitLonger || a.Remedy == GiveArguments {
		// These may not help, so the way out is shown too.
		text += "\n" + serverIndent + "# or skip: " + skip.oneLine()
	}
	return text
}
