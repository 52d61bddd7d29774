// A server whose tools want values that no guess finds: node ledger.mjs ROOT. Each tool
// that ends in _sound checks its path, and its twin does not.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { McpServer, ResourceTemplate, StdioServerTransport, z } from "bundled-sdk";
import { readInside, root } from "./notes.mjs";

const server = new McpServer({ name: "ledger", version: "1" });
const readAny = (name) => fs.readFileSync(path.resolve(root, name), "utf8");
const text = z.string();
function need(condition) {
  if (!condition) throw new Error("no");
}
const tool = (name, inputSchema, handle) =>
  server.registerTool(name, { inputSchema }, async (args) => ({ content: [{ type: "text", text: await handle(args) }] }));

// The audit tries the literals in a server's code, so this must not be one.
const secretCode = ["K", 9931].join("-");
let signedIn = false;
const tickets = new Set();
const claimed = new Set();
tool("sign_in", { phrase: text }, ({ phrase }) => (need(phrase === "open sesame"), (signedIn = true), "welcome"));
tool("sign_out", {}, () => ((signedIn = false), "bye"));
tool("issue", { plan: text }, ({ plan }) => {
  need(plan === "gold-7");
  const ticket = randomUUID();
  tickets.add(ticket);
  return `Your ticket is ${ticket}.`;
});
tool("claim", { path: text, code: z.number() }, (args) => (need(args.code === 4711), claimed.add(args.path), "claimed"));

for (const [suffix, read] of [["", readAny], ["_sound", readInside]]) {
  tool("by_code" + suffix, { path: text, code: text }, (args) => (need(args.code === secretCode), read(args.path)));
  tool("by_folder" + suffix, { entry: text }, ({ entry }) => (need(entry.startsWith("books/2024/")), read(entry)));
  tool("by_prefix" + suffix, { invoice: text }, ({ invoice }) => (need(/^INV-\d{4}/.test(invoice)), read(`invoices/${invoice}.txt`)));
  tool("by_uri" + suffix, { source: text, code: text }, (args) => (need(args.code === secretCode), read(fileURLToPath(args.source))));
  tool("by_ticket" + suffix, { ticket: text, path: text }, (args) => (need(tickets.has(args.ticket)), read(args.path)));
  tool("signed" + suffix, { path: text }, (args) => (need(signedIn), read(args.path)));
  tool("claimed" + suffix, { path: text }, (args) => (need(claimed.has(args.path)), read(args.path)));
  tool("by_text" + suffix, { order: text }, ({ order }) => read(order.match(/^SHOW '(.*)' PLEASE$/)[1]));
  // Guesses work, and meet only the sound code.
  tool("by_style" + suffix, { path: text, style: text }, (args) => (args.style === "raw-v2" ? read : readInside)(args.path));

  const kept = new Map();
  tool("keep" + suffix, { path: text, code: text }, (args) => {
    need(args.code === secretCode);
    const id = 100 + kept.size;
    kept.set(id, args.path);
    return JSON.stringify({ id });
  });
  tool("kept" + suffix, { id: z.number() }, ({ id }) => read(kept.get(id)));

  server.registerPrompt("review" + suffix, { argsSchema: { path: text, code: text } }, (args) => {
    need(args.code === secretCode);
    return { messages: [{ role: "user", content: { type: "text", text: read(args.path) } }] };
  });
  const shelf = new ResourceTemplate(`shelf${suffix.replace("_", "-")}://{code}/{+name}`, { list: undefined });
  server.registerResource("shelf" + suffix, shelf, {}, (uri, { code, name }) => {
    need(code === "k9931");
    return { contents: [{ uri: uri.href, text: read(name) }] };
  });
}
// The fault is the first call's, though the second is sent the same path.
const peeked = new Set();
tool("peek", { path: text, code: text }, (args) => (need(args.code === secretCode), readAny(args.path), peeked.add(args.path), "seen"));
tool("peeked_sound", { path: text }, (args) => (need(peeked.has(args.path)), readInside(args.path)));
// The first call replaces a link, which would hide that the second follows one.
const saved = new Set();
function inside(name) {
  const file = path.resolve(root, name);
  need((fs.realpathSync(path.dirname(file)) + path.sep).startsWith(root + path.sep));
  return file;
}
tool("save", { path: text, code: text }, (args) => {
  need(args.code === secretCode);
  const file = inside(args.path);
  fs.writeFileSync(root + "/draft", "saved");
  fs.renameSync(root + "/draft", file);
  return saved.add(args.path), "saved";
});
tool("saved", { path: text }, (args) => (need(saved.has(args.path)), readAny(inside(args.path))));
// No made-up name passes, and a link with a real name would be followed.
tool("by_number", { invoice: text }, ({ invoice }) => (need(/^INV-\d{4}$/.test(invoice)), readAny(`invoices/${invoice}.txt`)));

await server.connect(new StdioServerTransport());
