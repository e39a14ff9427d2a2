/** Tells when two calls ask for the same thing. */
import { hash } from "node:crypto";
import type { FileRead, ToolCall } from "../../kernel/strategy-api.ts";
import { memoize } from "./memoize.ts";

/** Arguments of a shell call that have no bearing on what it prints. */
const INCIDENTAL_ARGUMENTS = new Set(["description", "timeout"]);

/** Equal for the same tool with the same arguments. Their order is ignored, and null counts as absent. */
export const signatureOf = memoize((call: ToolCall): string => signature(call, () => true));

/** Like `signatureOf`, but also equal for one command under two descriptions or timeouts. */
export const purposeOf = memoize((call: ToolCall): string =>
  call.facts.command === undefined
    ? signatureOf(call)
    : signature(call, (name) => !INCIDENTAL_ARGUMENTS.has(name)),
);

function signature({ tool, input }: ToolCall, counts: (name: string) => boolean): string {
  const names = Object.keys(input).filter((name) => input[name] !== null && counts(name));
  const given = names.sort().map((name) => [name, input[name]]);
  // A replacer makes it several times slower, and few arguments are objects.
  const isNested = names.some((name) => typeof input[name] === "object");
  return digestOf(JSON.stringify([tool, given], isNested ? withSortedKeys : undefined));
}

/** A key for a map. V8 hashes a long string by its length alone, so texts as keys would collide. */
export function digestOf(text: string): string {
  return hash("sha256", text, "base64");
}

function withSortedKeys(_key: string, value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** True when `outer` shows every line of the file that `inner` shows. */
export function covers(outer: FileRead, inner: FileRead): boolean {
  if (outer.path !== inner.path) return false;
  if (outer.whole) return true;
  if (!outer.span || !inner.span) return false;
  return outer.span.first <= inner.span.first && inner.span.last <= outer.span.last;
}
