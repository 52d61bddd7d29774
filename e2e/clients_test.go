package e2e

import (
	"testing"

	"github.com/rootaudit/rootaudit/driver"
	"github.com/rootaudit/rootaudit/internal/result"
)

// choosy is a server whose tools depend on whether its client declares MCP Apps, and which
// takes subscriptions that it does not declare. Its second argument is its protocol revision.
const choosy = `
	const fs = require("fs"), path = require("path"), [root, revision] = process.argv.slice(2);
	const capabilities = {tools: {}, resources: {subscribe: false}};
	const tool = (name, checks, _meta) => ({name, checks, _meta, inputSchema: {type: "object", properties: {path: {type: "string"}}, required: ["path"]}});
	const view = {ui: {resourceUri: "ui://show"}};
	const toolsFor = client => client.extensions?.["io.modelcontextprotocol/ui"]?.mimeTypes.includes("text/html;profile=mcp-app")
		? [tool("same", true), tool("show", false, view), tool("preview", false, view), tool("widget", false), tool("widget_sound", true)]
		: [tool("same", true), tool("show", true), tool("preview", true, view), tool("fallback", false)];
	function read(name, checks) {
		const file = fs.realpathSync(path.resolve(root, name));
		if (checks && !file.startsWith(root + "/")) throw new Error("outside");
		return fs.readFileSync(file, "utf8");
	}
	let greeted;
	const client = params => greeted ?? params._meta["io.modelcontextprotocol/clientCapabilities"];
	const methods = {
		"tools/list": params => ({tools: toolsFor(client(params))}),
		"tools/call": params => ({content: [{type: "text", text: read(params.arguments.path, toolsFor(client(params)).find(t => t.name == params.name).checks)}]}),
		"resources/templates/list": () => ({resourceTemplates: [{name: "page", uriTemplate: "file://{+path}"}]}),
		"resources/read": ({uri}) => ({contents: [{uri, text: read(uri.slice(7), true)}]}),
		...(revision == "2026-07-28" ? {
			"server/discover": () => ({supportedVersions: [revision], capabilities}),
			"subscriptions/listen": params => (read(params.notifications.resourceSubscriptions[0].slice(7), false), {}),
		} : {
			"initialize": params => (greeted = params.capabilities, {protocolVersion: revision, capabilities}),
			"resources/subscribe": ({uri}) => (read(uri.slice(7), false), {}),
		}),
	};
	require("readline").createInterface({input: process.stdin}).on("line", line => {
		const {id, method, params} = JSON.parse(line);
		const answer = more => id === undefined || console.log(JSON.stringify({jsonrpc: "2.0", id, ...more}));
		if (!methods[method]) return answer({error: {code: -32601, message: "unknown"}});
		try { answer({result: methods[method](params)}) } catch { answer({error: {code: -32602, message: "refused"}}) }
	});
`

func TestWhatOnlySomeClientsAreOffered(t *testing.T) {
	t.Parallel()
	for _, revision := range []string{driver.Modern, driver.Legacy} {
		t.Run(revision, func(t *testing.T) {
			privileged(t)
			need(t, "node")
			dir := tree(t, "server/index.js", choosy)
			a := reportOf(t, dir, "run", "--no-scenarios", "--out", "out", "--", "node", "server/index.js", "{root}", revision)
			a.wantVerdict(t, result.VerdictUnguarded, "fallback", "widget", "preview", "show (MCP Apps)", "subscription page")
			a.wantVerdict(t, result.VerdictGuarded, "same", "show", "widget_sound", "resource page")
			for _, name := range []string{"widget", "preview", "show (MCP Apps)"} {
				wantStatus(t, rootaudit(t, dir, "replay", "out", a.finding(t, result.RuleEscape, name).ID), 1, "recurs")
			}
			skipping := reportOf(t, dir, "run", "--no-scenarios", "--tool", "same", "--tool", "show", "--skip", "show", "--", "node", "server/index.js", "{root}", revision)
			skipping.wantVerdict(t, result.VerdictSkipped, "show", "show (MCP Apps)")
		})
	}
}
