package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// entry is one server as its client's file spells it.
type entry struct {
	program   string
	args      []string
	cwd       string
	envFile   string
	env       []item
	passOn    []string
	transport string
	hasURL    bool
	disabled  bool
	extension bool
}

func (d *decoder) entry(it item) entry {
	var e entry
	d.entryFields(it, &e)
	return e
}

func (d *decoder) entryFields(it item, e *entry) {
	for _, f := range d.entries(it) {
		if isNull(f.node) {
			continue
		}
		switch f.key {
		case "command", "path":
			if f.node.Kind == yaml.MappingNode { // Zed's older form
				d.entryFields(f, e)
			} else if f.key == "command" || it.key == "command" {
				e.program = d.string(f)
			}
		case "args":
			if f.node.Kind == yaml.SequenceNode {
				e.args = each(f, d.string)
			} else {
				d.failf(f.line, "args must be a list")
			}
		case "cwd":
			e.cwd = d.string(f)
		case "envFile":
			e.envFile = d.string(f)
		case "env":
			if f.node.Kind == yaml.MappingNode {
				e.env = d.entries(f)
			} else {
				d.failf(f.line, "env must be a map of names to values")
			}
		case "env_vars":
			e.passOn = each(f, d.passedOn)
		case "type":
			e.transport = d.string(f)
		case "url", "serverUrl", "httpUrl":
			e.hasURL = true
		case "disabled":
			e.disabled = d.bool(f) || e.disabled
		case "enabled":
			e.disabled = !d.bool(f) || e.disabled
		case "settings":
			e.extension = true
		case "source":
			e.extension = e.extension || f.node.Value == "extension"
		}
	}
}

// passedOn reads an item of Codex's env_vars: a name, or a table that has one.
func (d *decoder) passedOn(it item) string {
	if name := child(it.node, "name"); name != nil {
		it.node = name
	}
	return d.word(it)
}

// skipped leaves out the URL, which often holds a key.
func (e entry) skipped() string {
	remote := slices.Contains([]string{"http", "sse", "ws", "streamablehttp"},
		strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(e.transport)))
	switch {
	case e.disabled:
		return "disabled in the client's configuration"
	case remote, e.hasURL && e.program == "":
		return "remote: it does not run on this machine"
	case e.extension && e.program == "":
		return "an editor's extension launches it, and the file does not say how"
	}
	return ""
}

func (c clientFile) server(it item) Server {
	s := Server{Name: it.key, Source: c.path, Workspace: c.workspace, Cwd: c.workspace}
	it.key = "server " + it.key
	d := &decoder{path: c.path}
	e := d.entry(it)
	if s.Skipped = e.skipped(); s.Skipped != "" {
		return s
	}
	if strings.TrimSpace(e.program) == "" && len(d.mistakes) == 0 {
		d.failf(it.line, "%s has neither a command nor a url", it.key)
	}

	x := &expander{clientFile: c, resolver: newResolver(c.env)}
	x.environment(d, e)
	x.leaveOwn = true
	for _, word := range x.commandLine(d, it, e) {
		s.Command = append(s.Command, x.expand(word))
	}
	if e.cwd != "" {
		s.Cwd = x.pathOf(e.cwd)
	}
	if err := d.err(); err != nil {
		s.Problem = err.Error()
	}
	x.finish(&s)
	return s
}

// expander resolves one entry as its client would.
type expander struct {
	clientFile
	*resolver
	// leaveOwn leaves ${NAME} as it is when only the entry's env sets NAME: a
	// shell or the server itself is meant to expand it.
	leaveOwn bool
}

func (x *expander) environment(d *decoder, e entry) {
	if e.envFile != "" {
		vars, err := readDotenv(x.pathOf(e.envFile))
		if err != nil {
			x.problemf("envFile %v; correct that file, or take envFile out of the entry", err)
		}
		for name, value := range vars {
			x.vars[name] = value
			x.noteSecret(name, value)
		}
	}
	for _, name := range e.passOn {
		if value, ok := x.get(name); ok {
			x.vars[name] = value
		}
	}
	for _, f := range e.env {
		d.checkVariableName(f.line, f.key)
		if isNull(f.node) {
			delete(x.vars, f.key)
		} else {
			x.vars[f.key] = x.expand(d.string(f))
		}
	}
}

func (x *expander) commandLine(d *decoder, it item, e entry) []string {
	if e.program == "" {
		return nil
	}
	words := append([]string{e.program}, e.args...)
	// Some clients take a whole command line for the program.
	if len(e.args) == 0 && strings.Contains(e.program, " ") {
		if _, err := os.Stat(x.pathOf(e.program)); err != nil {
			it.key = "command"
			words = d.words(it, e.program)
		}
	}
	// A file shared with Windows wraps the same server in "cmd /c".
	if len(words) > 2 && strings.TrimSuffix(strings.ToLower(words[0]), ".exe") == "cmd" && strings.EqualFold(words[1], "/c") {
		words = words[2:]
	}
	return words
}

func (x *expander) pathOf(path string) string {
	return absolute(cmp.Or(x.workspace, x.dir), x.expand(path))
}

func (x *expander) expand(s string) string {
	s = x.tilde(s)
	if !x.variables {
		return s
	}
	return replaceVariables(s, x.value)
}

func (x *expander) value(v variable) string {
	switch v.kind {
	case "":
		return x.plain(v)
	case "env":
		return x.fromEnvironment(v)
	case "input":
		return x.input(v)
	}
	x.problemf("only the editor knows %s; write its value into a copy of the file", v.text)
	return v.text
}

func (x *expander) plain(v variable) string {
	switch v.name {
	case "/", "pathSeparator":
		return "/"
	case "userHome":
		return x.require("HOME")
	case "workspaceFolder", "workspaceRoot", "CLAUDE_PROJECT_DIR":
		// A file of the user's serves whichever project is open.
		return cmp.Or(x.workspace, "{root}")
	case "workspaceFolderBasename":
		return filepath.Base(cmp.Or(x.workspace, "project"))
	case "PWD":
		if x.workspace != "" {
			return x.workspace
		}
	}
	if _, own := x.vars[v.name]; own && x.leaveOwn && !v.hasDefault {
		if _, set := x.lookup(v.name); !set {
			return v.text
		}
	}
	return x.fromEnvironment(v)
}

// input stands in for a prompt of VS Code's.
func (x *expander) input(v variable) string {
	name := "ROOTAUDIT_INPUT_" + strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToUpper(v.name))
	if value, ok := x.get(name); ok {
		return value
	}
	if value, ok := x.inputs[v.name]; ok {
		// A default may hold other variables, but no further prompt.
		return replaceVariables(x.tilde(value), func(inner variable) string {
			if inner.kind == "input" {
				return inner.text
			}
			return x.value(inner)
		})
	}
	x.problemf("the editor would ask for %s; export the answer as %s, and let it through with sudo --preserve-env=%[2]s", v.text, name)
	return v.text
}
