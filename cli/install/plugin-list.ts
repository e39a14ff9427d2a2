import { constants, existsSync } from "node:fs";
import { access, lstat, mkdir, readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { findNodeAtLocation, parseTree, type Node } from "jsonc-parser";
import writeFileAtomic from "write-file-atomic";

/**
 * Puts `spec` into the first of these lists that a config file has, or else into a new one under the last
 * key. It takes the place of an entry that it `replaces`, whose options stay, as does every other byte.
 * Resolves to whether that changed the file, which must be valid JSON with comments.
 */
export async function listPlugin(
  file: string,
  keys: readonly string[],
  spec: string,
  replaces: (spec: string) => boolean,
): Promise<boolean> {
  // One character per byte, so that what is not UTF-8 is written back as it was. `spec` is ASCII.
  const before = existsSync(file) ? await readFile(file, "latin1") : "";
  const after = withEntry(before, keys, JSON.stringify(spec), (other) =>
    replaces(Buffer.from(other, "latin1").toString()),
  );
  if (after === before) return false;
  // Replacing the file would succeed even where it is read-only, or a link to one that is gone.
  if (await lstat(file).catch(() => undefined)) await access(file, constants.W_OK);
  await mkdir(dirname(file), { recursive: true });
  await writeFileAtomic(file, after, "latin1");
  return true;
}

function withEntry(
  text: string,
  keys: readonly string[],
  entry: string,
  replaces: (spec: string) => boolean,
): string {
  const newline = text.includes("\r\n") ? "\r\n" : "\n";
  const property = `"${keys.at(-1)}": [${entry}]`;
  // The parser passes over a byte-order mark, as over any stray word.
  const root = parseTree(text);
  if (!root) return `${text}${text && newline}{${newline}  ${property}${newline}}${newline}`;

  const lists = keys.flatMap((key) => findNodeAtLocation(root, [key]) ?? []);
  // An entry is a spec, `[spec, options]` or `{ package: spec }`.
  const specs = lists
    .flatMap((list) => list.children ?? [])
    .map((item) => findNodeAtLocation(item, [0]) ?? findNodeAtLocation(item, ["package"]) ?? item);
  const old = specs.findLast(({ value }) => replaces(String(value)));
  if (old) return text.slice(0, old.offset) + entry + text.slice(old.offset + old.length);
  return lists[0] ? append(text, lists[0], entry) : append(text, root, property);
}

/** Adds to a list or an object, laid out like its last item. The parser's own `modify` lays out the neighbours anew. */
function append(text: string, parent: Node, item: string): string {
  const last = parent.children?.at(-1);
  if (!last) return text.slice(0, parent.offset + 1) + item + text.slice(parent.offset + 1);
  const end = last.offset + last.length;
  const indent = /\r?\n[ \t]*$/.exec(text.slice(parent.offset, last.offset))?.[0];
  // A comment at the end of the last item's line stays with that item.
  const [rest = "", comma] = (indent && /^[ \t]*(,)?[ \t]*\/\/[^\r\n]*/.exec(text.slice(end))) || [];
  const addition = comma ? `${rest}${indent}${item},` : `,${rest}${indent ?? " "}${item}`;
  return text.slice(0, end) + addition + text.slice(end + rest.length);
}
