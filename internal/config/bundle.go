package config

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	bundleManifest = "manifest.json"
	// bundleEntry is the key path of the server in a manifest.
	bundleEntry = "server.mcp_config"
)

var bundlePattern = lazyRegexp(`\$\{(user_config\.)?([\w/-]+)\}`)

func isBundle(path string) bool {
	return slices.Contains([]string{".mcpb", ".dxt", ".zip"}, strings.ToLower(filepath.Ext(path)))
}

// loadBundle unpacks an MCP bundle, and reads its manifest.
func loadBundle(path string, env Environment) (*File, error) {
	dir, err := unpack(path, env.GiveAway)
	if err != nil {
		return nil, &mistake{path: path, cause: err}
	}
	shown := path + "/" + bundleManifest
	data, err := readBounded(filepath.Join(dir, bundleManifest))
	if err != nil {
		return nil, mistakef(path, 0, "not an MCP bundle: it has no readable %s at its top", bundleManifest)
	}
	text, err := decodeText(shown, data)
	if err != nil {
		return nil, err
	}
	top, err := parseJSON(shown, text)
	if err != nil {
		return nil, err
	}
	return clientFile{path: path, dir: dir, env: env, top: top}.bundled()
}

// bundled returns the server of a bundle's manifest. The server's author wrote that,
// and not the user, so it gets none of the user's variables or files.
func (c clientFile) bundled() (*File, error) {
	entry := find(c.top, bundleEntry)
	name := child(c.top, "name")
	if entry == nil || name == nil || name.Value == "" {
		return nil, mistakef(c.path, 0, "the bundle's manifest needs a name and %s", bundleEntry)
	}
	linux := find(entry, "platform_overrides.linux")
	merged := &yaml.Node{Kind: yaml.MappingNode}
	for _, key := range []string{"command", "args"} {
		if value := cmp.Or(child(linux, key), child(entry, key)); value != nil {
			merged.Content = append(merged.Content, stringNode(key, value.Line), value)
		}
	}
	// The variables of both are set, and the later ones win.
	for i, n := range []*yaml.Node{entry, linux} {
		if value := child(n, "env"); value != nil {
			merged.Content = append(merged.Content, stringNode(envKeys[i], value.Line), value)
		}
	}
	c.syntax = bundleVariables
	s := c.server(item{key: name.Value, line: entry.Line, node: merged})
	s.Cwd = c.dir
	return &File{Servers: []Server{s}}, nil
}

func (x *expander) expandBundled(s string) string {
	return bundlePattern().ReplaceAllStringFunc(s, func(text string) string {
		m := bundlePattern().FindStringSubmatch(text)
		if m[1] == "" {
			return x.bundleFolder(text)
		}
		return strings.Join(x.userSetting(text, m[2]), ",")
	})
}

// expandWord is expand for an argument, where a setting with several values
// becomes several arguments.
func (x *expander) expandWord(word string) []string {
	m := bundlePattern().FindStringSubmatch(word)
	if x.syntax == bundleVariables && m != nil && m[0] == word && m[1] != "" {
		return x.userSetting(word, m[2])
	}
	return []string{x.expand(word)}
}

// bundleFolder resolves a variable that is no setting. It leaves an unknown one as it is.
func (x *expander) bundleFolder(text string) string {
	return strings.NewReplacer(
		"${__dirname}", x.dir, "${/}", "/", "${pathSeparator}", "/", "${HOME}", "{home}",
		"${DESKTOP}", "{home}/Desktop", "${DOCUMENTS}", "{home}/Documents", "${DOWNLOADS}", "{home}/Downloads",
	).Replace(text)
}

// userSetting stands in for what the user is asked when the bundle is installed.
func (x *expander) userSetting(text, name string) []string {
	if value, ok := x.get(answerVariable(name)); ok {
		return []string{value}
	}
	setting := child(child(x.top, "user_config"), name)
	says := func(key, value string) bool {
		n := child(setting, key)
		return n != nil && n.Value == value
	}
	if says("type", "directory") {
		return []string{"{root}"}
	}
	if value := child(setting, "default"); value != nil && !isNull(value) {
		return each(item{node: value}, func(element item) string { return x.bundleFolder(element.node.Value) })
	}
	if says("required", "true") {
		x.problemf("the client would ask for %s; export the answer as %s, and let it through with sudo --preserve-env=%[2]s", text, answerVariable(name))
	}
	// Clients too leave an optional setting with no value as it is.
	return []string{text}
}
