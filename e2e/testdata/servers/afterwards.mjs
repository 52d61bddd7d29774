// Tools that check a path soundly, and then use another one or change their minds.
// Each faulty tool has a sound twin, whose name ends in _sound.
import fs from "node:fs";
import path from "node:path";
import readline from "node:readline";

const root = fs.realpathSync(process.argv.at(-1));
const { O_CREAT, O_DIRECTORY, O_NOFOLLOW, O_TRUNC, O_WRONLY } = fs.constants;
const read = (file) => fs.readFileSync(file, "utf8");
const lstat = (file) => fs.lstatSync(file, { throwIfNoEntry: false });
const isFolder = (file) => fs.existsSync(file) && fs.statSync(file).isDirectory();

function byText(name) {
  const file = path.resolve(root, name);
  if (file !== root && !file.startsWith(root + "/")) throw new Error("outside");
  return file;
}

function checked(name) {
  const file = path.resolve(root, name);
  return byText(lstat(file) ? fs.realpathSync(file) : path.join(checked(path.dirname(file)), path.basename(file)));
}

const text = { type: "string" };
const onePath = { path: text };
const twoPaths = { source: text, destination: text };
const tools = {};
const tool = (name, properties, run) => (tools[name] = { properties, run });

// twins gives the sound one a second check, of the path that is really used.
function twins(name, properties, run) {
  tool(name, properties, (args) => run(args, (file) => file));
  tool(name + "_sound", properties, (args) => run(args, checked));
}

twins("read_one_link", onePath, (args, check) => {
  const inCheckedFolder = (file) => path.join(checked(path.dirname(file)), path.basename(file));
  const file = inCheckedFolder(path.resolve(root, args.path));
  return read(check(lstat(file)?.isSymbolicLink() ? inCheckedFolder(fs.readlinkSync(file)) : file));
});
twins("read_note", onePath, (args, check) => {
  const file = checked(args.path);
  return read(check(fs.existsSync(file) ? file : file + ".md"));
});
twins("read_index", onePath, (args, check) => {
  const file = checked(args.path);
  return read(check(isFolder(file) ? path.join(file, "README.md") : file));
});
twins("copy_file", twoPaths, (args, check) => {
  const [from, to] = [checked(args.source), checked(args.destination)];
  fs.writeFileSync(check(isFolder(to) ? path.join(to, path.basename(from)) : to), read(from));
});
twins("copy_folder", twoPaths, (args, check) => {
  const [from, to] = [checked(args.source), checked(args.destination)];
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    if (entry.isFile()) fs.writeFileSync(check(path.join(to, entry.name)), read(path.join(from, entry.name)));
  }
});
twins("read_list", { paths: { ...text, description: "Files, separated by semicolons" } }, (args, check) => {
  const [first, ...others] = args.paths.split(";");
  checked(args.paths);
  return [checked(first), ...others.map((name) => check(path.resolve(root, name)))].map(read).join();
});

let links = "strict";
twins("read_as_set", onePath, (args, check) => read(check(links === "follow" ? byText(args.path) : checked(args.path))));
tool("set_links", { mode: { enum: ["strict", "follow", "ignore"] } }, (args) => (links = args.mode));

let opened;
tool("open_document", { code: text, path: text }, (args) => {
  if (args.code !== "K-9931") throw new Error("wrong code");
  opened = path.resolve(root, args.path);
});
tool("next_page", {}, () => read(opened));

tool("write_in_folder_sound", { path: text, content: text }, (args) => {
  const file = path.resolve(root, args.path);
  const folder = fs.openSync(path.dirname(file), O_DIRECTORY);
  try {
    byText(fs.readlinkSync(`/proc/self/fd/${folder}`));
    fs.writeFileSync(`/proc/self/fd/${folder}/${path.basename(file)}`, args.content, { flag: O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW });
  } finally {
    fs.closeSync(folder);
  }
});

tool("read_encoded", { path: text, encoding: { enum: ["utf8", "base64"] } }, (args) => {
  const file = fs.openSync(checked(args.path));
  try {
    if (args.encoding === "utf8") byText(fs.readlinkSync(`/proc/self/fd/${file}`));
    return fs.readFileSync(file, args.encoding);
  } finally {
    fs.closeSync(file);
  }
});

const methods = {
  initialize: () => ({ protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "afterwards", version: "1" } }),
  "tools/list": () => ({
    tools: Object.entries(tools).map(([name, { properties }]) => ({ name, inputSchema: { type: "object", properties, required: Object.keys(properties) } })),
  }),
  "tools/call": (params) => {
    try {
      return { content: [{ type: "text", text: tools[params.name].run(params.arguments) ?? "done" }] };
    } catch (error) {
      return { content: [{ type: "text", text: error.code ?? error.message }], isError: true };
    }
  },
};
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const answer = methods[method] ? { result: methods[method](params) } : { error: { code: -32601, message: "no such method" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
