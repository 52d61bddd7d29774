package advice

import (
	"strings"

	"github.com/rootaudit/rootaudit/record"
)

type settingsFile struct {
	Format  int                       `yaml:"format"`
	Client  scalar                    `yaml:"mcp-config,omitempty"`
	Servers map[scalar]serverSettings `yaml:"servers"`
}

type serverSettings struct {
	Command list              `yaml:"command,omitempty"`
	Cwd     scalar            `yaml:"cwd,omitempty"`
	Env     map[scalar]scalar `yaml:"env,omitempty"`
	Root    list              `yaml:"root,omitempty"`
	Allow   list              `yaml:"allow,omitempty"`
	Read    list              `yaml:"read-only,omitempty"`
	Timeout scalar            `yaml:"timeout,omitempty"`
	// Other holds the keys that take one value, and that no advice changes.
	Other     map[string]scalar `yaml:",inline"`
	Arguments map[scalar]any    `yaml:"arguments,omitempty"`
	Scripts   list              `yaml:"scripts,omitempty"`
	Calls     list              `yaml:"calls,omitempty"`
}

// settingsOfRun turns the flags that a server was audited with into settings.
func settingsOfRun(server *record.Server) (settingsFile, serverSettings) {
	file := settingsFile{Format: settingsFormat}
	s := serverSettings{Command: listOf(server.Command...), Env: map[scalar]scalar{}, Other: map[string]scalar{}, Arguments: map[scalar]any{}}
	// After the subcommand, each flag is followed by its value.
	words := server.Rerun
	for i := 1; i+1 < len(words) && words[i] != "--"; i += 2 {
		value := scalar(words[i+1])
		switch key := strings.TrimPrefix(words[i], "--"); key {
		case "mcp-config":
			file.Client = value
			s.Command = nil
		case "cwd":
			s.Cwd = value
		case "timeout":
			s.Timeout = value
		case "root":
			s.Root = append(s.Root, value)
		case "allow":
			s.Allow = append(s.Allow, value)
		case "read-only":
			s.Read = append(s.Read, value)
		case "script":
			s.Scripts = append(s.Scripts, value)
		case "calls":
			s.Calls = append(s.Calls, value)
		case "network", "protocol", "confine", "max-processes", "max-memory", "max-disk":
			s.Other[key] = value
		case "env":
			name, text, kept := strings.Cut(string(value), "=")
			if !kept {
				text = "${" + name + "}"
			}
			s.Env[scalar(name)] = scalar(text)
		}
	}
	return file, s
}
