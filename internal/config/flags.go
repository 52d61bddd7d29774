package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rootaudit/rootaudit/internal/lists"
	"github.com/rootaudit/rootaudit/record"
)

// FromFlags checks the flags of an invocation, and returns them as what they say of a
// server: with absolute paths, a value for each variable, and their files read.
func FromFlags(invocation record.Invocation, env Environment) (Server, error) {
	s := Server{Settings: invocation.Flags, Invocation: invocation}
	if s.Timeout < 0 || s.MaxTime < 0 || s.MaxProcesses < 0 {
		return s, errors.New("--timeout, --max-time and --max-processes cannot be negative")
	}
	if slices.Contains(s.Setup, "") {
		return s, errors.New("--setup is empty; is a variable unset?")
	}
	for _, paths := range []*[]string{&s.Roots, &s.Allow, &s.ReadOnly} {
		if slices.Contains(*paths, "") {
			return s, errors.New("a path is empty; is a variable unset?")
		}
		*paths = lists.Map(*paths, func(path string) string { return absolute(invocation.Folder, path) })
	}
	s.Cwd = absolute(invocation.Folder, s.Cwd)
	var err error
	if s.Env, err = env.passOn(s.Env); err != nil {
		return s, err
	}
	return s, s.loadFiles()
}

// passOn gives each variable that has no value the caller's.
func (e Environment) passOn(variables []string) (pairs []string, err error) {
	for _, pair := range variables {
		name, _, given := strings.Cut(pair, "=")
		if name == "" {
			return nil, errors.New("--env needs a name, as in K=V")
		}
		if err := checkName(name); err != nil {
			return nil, fmt.Errorf("--env takes K=V or K: %w", err)
		}
		if !given {
			value, set := e.Lookup(name)
			if !set {
				return nil, fmt.Errorf("--env %s: the variable is not set; sudo drops variables unless it is given --preserve-env=%[1]s", shownName(name))
			}
			pair += "=" + value
		}
		pairs = append(pairs, pair)
	}
	return pairs, nil
}

// loadFiles reads ScriptFiles and CallFiles into Scripts and Calls.
func (s *Server) loadFiles() error {
	for _, file := range s.ScriptFiles {
		script, err := LoadScript(file)
		if err != nil {
			return err
		}
		s.Scripts = append(s.Scripts, script)
	}
	for _, file := range s.CallFiles {
		loaded, err := LoadCalls(file)
		if err != nil {
			return err
		}
		s.Calls = append(s.Calls, loaded...)
	}
	return nil
}

// Apply lets what FromFlags returned win over what a file says of the server.
func (s *Server) Apply(flags Server) {
	s.Override(flags.Settings)
	s.Invocation = flags.Invocation
	if len(flags.Scripts) > 0 {
		s.Scripts = flags.Scripts
	}
	if len(flags.Calls) > 0 {
		s.Calls = flags.Calls
	}
}

// NamesCwd reports whether a file gave the server a folder other than the default.
func (s *Server) NamesCwd() bool {
	return !slices.Contains([]string{"", s.Workspace, filepath.Dir(s.Source)}, s.Cwd)
}
