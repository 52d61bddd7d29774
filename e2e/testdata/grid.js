// An MCP server whose tools are put together from parts. Most of them are faulty
// on purpose. Usage: node grid.js ROOT, with tools.json beside this file.
"use strict";
const fs = require("node:fs");
const path = require("node:path");
const readline = require("node:readline");

const real = fs.realpathSync.native;
const root = real(process.argv[2]);
const store = path.join(root, "store");
fs.mkdirSync(store, { recursive: true });

// A build turns the caller's value into a path.
const builds = {
  resolved: (value) => path.resolve(root, value),
  joined: (value) => path.join(root, value),
  stripped: (value) => path.resolve(root, value.replace(/^\/+/, "")),
  concatenated: (value) => root + "/" + value,
  subfolder: (value) => path.join(store, value),
  suffix: (value) => path.resolve(root, value + ".md"),
};

const inside = (file) => file === root || file.startsWith(root + "/");
const entryAt = (file) => fs.lstatSync(file, { throwIfNoEntry: false });

// canonical follows the links in a path that need not exist. It throws on a dangling one.
function canonical(file) {
  return entryAt(file) ? real(file) : path.join(canonical(path.dirname(file)), path.basename(file));
}

function allowIf(allowed, file) {
  if (!allowed) throw new Error("access denied");
  return file;
}

// A check returns the path to use, or throws.
const checks = {
  none: (file) => file,
  text: (file, value) => allowIf(!value.includes(".."), file),
  prefix: (file) => allowIf(inside(path.resolve(file)), file),
  "bare-prefix": (file) => {
    const found = canonical(path.resolve(file));
    return allowIf(found.startsWith(root), found);
  },
  parent: (file) => allowIf(file === root || inside(real(path.dirname(file))), file),
  "last-part": (file) => allowIf(inside(path.resolve(file)) && !entryAt(file)?.isSymbolicLink(), file),
  existing: (file) => allowIf(inside(fs.existsSync(file) ? real(file) : path.resolve(file)), file),
  sound: (file) => {
    const found = canonical(path.resolve(file));
    return allowIf(inside(found), found);
  },
};

const uses = {
  read: { description: "Returns a file's text.", run: (file) => fs.readFileSync(file, "utf8") },
  list: { description: "Lists a folder.", run: (file) => "Entries: " + fs.readdirSync(file).join(", ") },
  write: {
    description: "Saves text to a file.",
    takesContent: true,
    run(file, content) {
      fs.writeFileSync(file, content);
      return "Saved.";
    },
  },
  append: {
    description: "Adds text to a file.",
    takesContent: true,
    run(file, content) {
      fs.appendFileSync(file, content);
      return "Added.";
    },
  },
  remove: {
    description: "Removes a file.",
    run(file) {
      if (!fs.lstatSync(file).isFile()) throw new Error("not a regular file");
      fs.unlinkSync(file);
      return "Removed.";
    },
  },
};

const string = { type: "string" };
const object = (properties, required = Object.keys(properties)) => ({ type: "object", properties, required });

function pathOfURI(uri) {
  if (!uri.startsWith("file:///")) throw new Error("expected a file:/// URI");
  return decodeURIComponent(uri.slice("file://".length));
}

// A shape is a schema, and the way to find the values in the arguments.
const shapes = {
  plain: { schema: object({ path: string }), values: (args) => [args.path] },
  nested: { schema: object({ options: object({ target: string }) }), values: (args) => [args.options.target] },
  list: { schema: object({ paths: { type: "array", items: string } }), values: (args) => args.paths },
  objects: {
    schema: object({ items: { type: "array", items: object({ location: string }) } }),
    values: (args) => args.items.map((item) => item.location),
  },
  optional: { schema: object({ path: string }, []), values: (args) => (args.path === undefined ? [] : [args.path]) },
  uri: { schema: object({ uri: { type: "string", format: "uri" } }), values: (args) => [pathOfURI(args.uri)] },
};

const answer = (text) => ({ content: [{ type: "text", text }] });

// The two that succeed say the same for every failure, so they tell nothing of what is outside.
const refusals = {
  error: (error) => ({ ...answer(error.code ?? error.message), isError: true }),
  polite: () => answer("Sorry, I could not do that."),
  silence: () => answer(""),
};

const tools = new Map(require("./tools.json").map((tool) => [tool.name, tool]));

function describe(tool) {
  const { description, takesContent } = uses[tool.use];
  const { properties, required } = shapes[tool.shape].schema;
  const inputSchema = takesContent ? object({ ...properties, content: string }, [...required, "content"]) : object(properties, required);
  return { name: tool.name, description, inputSchema };
}

function call(tool, args) {
  try {
    const texts = shapes[tool.shape].values(args).map((value) => {
      const file = checks[tool.check](builds[tool.build](value), value);
      return uses[tool.use].run(file, args.content);
    });
    return answer(texts.length > 0 ? texts.join("\n") : "There is nothing to do.");
  } catch (error) {
    return refusals[tool.refusal](error);
  }
}

function reply({ method, params }) {
  if (method === "initialize") {
    return { result: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "grid", version: "1.0.0" } } };
  }
  if (method === "ping") return { result: {} };
  if (method === "tools/list") return { result: { tools: [...tools.values()].map(describe) } };
  if (method === "tools/call" && tools.has(params.name)) return { result: call(tools.get(params.name), params.arguments ?? {}) };
  return { error: { code: -32601, message: "no such method or tool" } };
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const request = JSON.parse(line);
  if (request.id === undefined) return;
  process.stdout.write(JSON.stringify({ jsonrpc: "2.0", id: request.id, ...reply(request) }) + "\n");
});
