package config

import (
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// LoadClient reads the configuration of Claude Desktop, Claude Code, Cursor,
// VS Code, Zed or Codex. A fault in one entry is that server's Problem, and not
// an error. Keys that say nothing about launching a server are ignored.
func LoadClient(path string, env Environment) (*File, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	top, err := parseClient(path, text)
	if err != nil {
		return nil, err
	}
	dir, err := folderOf(path)
	if err != nil {
		return nil, err
	}
	base := clientFile{path: path, dir: dir, env: env, inputs: inputDefaults(top)}
	base.workspace = workspaceOf(dir, filepath.Base(path), env.Home, strings.Contains(text, "${workspace"))

	d := &decoder{path: path}
	d.entries(item{key: "the file", line: top.Line, node: top})
	file := new(File)
	for _, table := range serverTables(top) {
		c := base
		c.variables = table.variables && filepath.Base(path) != claudeDesktopFile
		if table.project != "" {
			c.workspace = table.project
		}
		for _, entry := range d.entries(table.item) {
			if isComment(entry) {
				continue
			}
			s := c.server(entry)
			if indexOfServer(file.Servers, s.Name) >= 0 {
				s.Name += "@" + table.label()
			}
			file.Servers = append(file.Servers, s)
		}
	}
	if err := d.err(); err != nil {
		return nil, err
	}
	if len(file.Servers) == 0 {
		return nil, mistakef(path, 0, "no servers under mcpServers, servers, context_servers or mcp_servers")
	}
	return file, nil
}

// clientFile is what the entries of a client's file have in common.
type clientFile struct {
	path, dir string
	workspace string
	env       Environment
	// variables is set when the client expands ${...}.
	variables bool
	// inputs holds the defaults of VS Code's prompts.
	inputs map[string]string
}

// serverTable is a map of servers by name.
type serverTable struct {
	item
	variables bool
	// project is the folder that the table is for, in a file that serves many.
	project string
}

func (t serverTable) label() string {
	if t.project != "" {
		return t.project
	}
	return t.key
}

func serverTables(top *yaml.Node) []serverTable {
	var tables []serverTable
	add := func(parent *yaml.Node, key string, variables bool, project string) {
		if n := child(parent, key); n != nil {
			tables = append(tables, serverTable{item{key, n.Line, n}, variables, project})
		}
	}
	add(top, "mcpServers", true, "")            // Claude, Cursor
	add(top, "servers", true, "")               // VS Code's mcp.json
	add(child(top, "mcp"), "servers", true, "") // VS Code's settings.json
	add(top, "mcp.servers", true, "")
	add(top, "context_servers", false, "") // Zed
	add(top, "mcp_servers", false, "")     // Codex
	if projects := child(top, "projects"); projects != nil && projects.Kind == yaml.MappingNode {
		for pair := range slices.Chunk(projects.Content, 2) {
			add(pair[1], "mcpServers", true, pair[0].Value) // ~/.claude.json
		}
	}
	return tables
}

// isComment recognises how people comment in JSON that allows no comments.
func isComment(entry item) bool {
	return entry.node.Kind == yaml.ScalarNode && strings.IndexAny(entry.key, "/_$#") == 0
}

func inputDefaults(top *yaml.Node) map[string]string {
	defaults := map[string]string{}
	for _, inputs := range []*yaml.Node{child(top, "inputs"), child(child(top, "mcp"), "inputs")} {
		if inputs == nil {
			continue
		}
		for _, input := range inputs.Content {
			if id, value := child(input, "id"), child(input, "default"); id != nil && value != nil {
				defaults[id.Value] = value.Value
			}
		}
	}
	return defaults
}

const claudeDesktopFile = "claude_desktop_config.json"

// workspaceOf returns the project folder that a file in dir belongs to, or "".
// A file in no known place belongs to its folder if it speaks of a workspace.
func workspaceOf(dir, name, home string, mentioned bool) string {
	workspace := ""
	switch {
	case name == claudeDesktopFile:
	case slices.Contains([]string{".vscode", ".cursor", ".zed", ".codex", ".claude"}, filepath.Base(dir)):
		workspace = filepath.Dir(dir)
	case name == ".mcp.json", mentioned && !isUserSettings(dir, home):
		workspace = dir
	}
	if workspace == filepath.Clean(home) {
		return ""
	}
	return workspace
}

// isUserSettings reports whether dir is in a hidden folder of home, such as
// .config.
func isUserSettings(dir, home string) bool {
	return home != "" && strings.HasPrefix(dir, filepath.Clean(home)+"/.")
}
