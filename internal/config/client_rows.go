package config

// client says where an MCP client keeps its servers, and how it reads them. A key
// path has dots between its keys.
type client struct {
	// table is the key path of the servers.
	table string
	// Where clients share a table, the row is for files that match one of these
	// globs, or that have one of the key paths in signs.
	files, signs []string
	// isList is set if the servers are a list, in which each has a name.
	isList bool
	// isVague is set if other files have the same key. It then counts only if
	// something under it looks like a server.
	isVague bool
	// syntax is how the client spells variables.
	syntax syntax
	// excluded and allowed are the key paths of lists that turn servers off and on.
	excluded, allowed string
	// inputs is the key path of VS Code's prompts.
	inputs string
}

// clients is searched in order, and the first row that fits a table reads it.
var clients = []client{
	// Claude Desktop
	{table: "mcpServers", files: []string{claudeDesktopFile}, syntax: noVariables},
	// Gemini CLI
	{
		table: "mcpServers", syntax: shellVariables, excluded: "mcp.excluded", allowed: "mcp.allowed",
		files: []string{".gemini/settings.json", "gemini-cli/*.json", geminiExtensionFile}, signs: []string{"mcp.excluded", "mcp.allowed"},
	},
	// Continue
	{table: "mcpServers", isList: true, syntax: continueVariables},
	claudeCode, // Cursor, Roo and many others have this form too.
	// VS Code: mcp.json, settings.json, a .code-workspace and devcontainer.json
	{table: "servers", syntax: bracedVariables, inputs: "inputs"},
	{table: "mcp.servers", syntax: bracedVariables, inputs: "mcp.inputs"},
	{table: "settings.mcp.servers", syntax: bracedVariables, inputs: "settings.mcp.inputs"},
	{table: "customizations.vscode.mcp.servers", syntax: bracedVariables, inputs: "customizations.vscode.mcp.inputs"},
	{table: "customizations.vscode.settings.mcp.servers", syntax: bracedVariables, inputs: "customizations.vscode.settings.mcp.inputs"},
	// Zed
	{table: "context_servers", syntax: noVariables},
	// Codex
	{table: "mcp_servers", syntax: noVariables},
	// OpenCode
	{table: "mcp", isVague: true, syntax: openCodeVariables},
	// Goose
	{table: "extensions", isVague: true, syntax: noVariables},
}

var (
	// claudeCode also reads each of the projects in ~/.claude.json.
	claudeCode = client{table: "mcpServers", syntax: bracedVariables, excluded: "disabledMcpServers", inputs: "inputs"}
	// claudePlugin has its servers at the top of the file, so it is tried last.
	claudePlugin = client{isVague: true, syntax: bracedVariables}
)

const (
	claudeDesktopFile   = "claude_desktop_config.json"
	geminiExtensionFile = "gemini-extension.json"
)

var (
	// projectFolders lie in a project, and hold a client's settings for it.
	projectFolders = []string{
		".vscode", ".cursor", ".zed", ".codex", ".claude", ".gemini", ".roo", ".opencode", ".continue", ".continue/mcpServers",
		".devcontainer", ".devcontainer/*",
	}
	// projectFiles lie at the top of a project.
	projectFiles = []string{".mcp.json", "opencode.json", "opencode.jsonc", ".devcontainer.json", "*.code-workspace"}
)
