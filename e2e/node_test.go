package e2e

// nodeServer returns a whole server from code that defines tools, and call(name, given), which returns the
// answer or throws. That code has fs, path, root, takes(name, ...strings) for a tool, and inRoot(file).
func nodeServer(code string) string {
	return `
	const fs = require("fs"), path = require("path"), root = process.argv[2];
	const takes = (name, ...required) =>
		({name, inputSchema: {type: "object", required, properties: Object.fromEntries(required.map(key => [key, {type: "string"}]))}});
	function inRoot(file) {
		if (!file.startsWith(root + "/")) throw new Error("outside");
		return file;
	}` + code + `
	require("readline").createInterface(process.stdin).on("line", line => {
		const {id, method, params} = JSON.parse(line), send = result => id && console.log(JSON.stringify({jsonrpc: "2.0", id, result}));
		if (method != "tools/call") return send({protocolVersion: params?.protocolVersion, capabilities: {tools: {}}, tools});
		try { send({content: [{type: "text", text: call(params.name, params.arguments)}]}) }
		catch (e) { send({isError: true, content: [{type: "text", text: e.message}]}) }
	})`
}
