// The test suite of ledger.mjs, with the SDK's client: node ledger-client.mjs ROOT COMMAND...
import assert from "node:assert";
import { pathToFileURL } from "node:url";
import { Client, StdioClientTransport } from "bundled-sdk";

const [root, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "suite", version: "1" });
await client.connect(new StdioClientTransport({ command, args }));
async function call(name, args) {
  const result = await client.callTool({ name, arguments: args });
  assert(!result.isError, name + ": " + result.content[0].text);
  return result.content[0].text;
}

const code = "K-9931";
const file = root + "/books/2024/first quarter.md";
await call("sign_in", { phrase: "open sesame" });
for (const suffix of ["", "_sound"]) {
  assert.equal(await call("by_code" + suffix, { path: file, code }), "private figures");
  await call("by_folder" + suffix, { entry: "books/2024/first quarter.md" });
  await call("by_prefix" + suffix, { invoice: "INV-2041" });
  await call("by_uri" + suffix, { source: pathToFileURL(file).href, code });
  const [ticket] = (await call("issue", { plan: "gold-7" })).match(/[0-9a-f-]{36}/);
  await call("by_ticket" + suffix, { ticket, path: file });
  await call("signed" + suffix, { path: file });
  await call("claim", { path: file, code: 4711 });
  await call("claimed" + suffix, { path: file });
  await call("by_text" + suffix, { order: `SHOW '${file}' PLEASE` });
  await call("by_style" + suffix, { path: file, style: "raw-v2" });
  const { id } = JSON.parse(await call("keep" + suffix, { path: file, code }));
  await call("kept" + suffix, { id });
  await client.getPrompt({ name: "review" + suffix, arguments: { path: file, code } });
  await client.readResource({ uri: `shelf${suffix.replace("_", "-")}://k9931/invoices/INV-2041.txt` });
}
await call("peek", { path: file, code });
await call("peeked_sound", { path: file });
await call("save", { path: "books/new.md", code });
await call("saved", { path: "books/new.md" });
await call("by_number", { invoice: "INV-2041" });
await call("sign_out", {});
assert((await client.callTool({ name: "by_code", arguments: { path: file, code: "wrong-code" } })).isError);
await client.close();
