/** What every adapter needs to read a request and to write it back. */
import type { Rewrite } from "../kernel/index.ts";

/** The one empty list. `append` never adds to it. */
export const NONE: never[] = [];

/**
 * The whole history is read for every request, and most lists of a message hold one item or none. An
 * empty array would make room for many at its first push.
 */
export function append<Item>(list: Item[], item: Item): Item[] {
  if (list === NONE) return [item];
  list.push(item);
  return list;
}

export function keptArguments<Value>(
  input: Readonly<Record<string, Value>>,
  { omitArguments }: Rewrite,
): Record<string, Value> {
  return Object.fromEntries(Object.entries(input).filter(([name]) => !omitArguments.includes(name)));
}

/** An adapter gives an attachment as a data URL. */
export function mimeOf(attachment: string): string {
  return /^data:([^;,]+)/.exec(attachment)?.[1] ?? "application/octet-stream";
}
