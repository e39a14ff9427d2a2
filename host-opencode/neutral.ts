/** Conversions that are the same on both OpenCode lines. */
import type { Message, Outgoing, Prices, Usage, OutputCap } from "../kernel/index.ts";
import type { Tokens } from "./schema-parts.ts";

/** A host's request in neutral terms, with the way back. */
export interface ReadRequest {
  readonly messages: readonly Message[];
  /** Writes the kernel's edits into the host's own objects. */
  apply(outgoing: Outgoing): void;
}

export interface Cost {
  readonly input: number;
  readonly output: number;
  readonly cache?: { readonly read: number; readonly write: number };
}

export function toPrices({ input, output, cache }: Cost): Prices {
  return { input, output, cacheRead: cache?.read ?? 0, cacheWrite: cache?.write ?? 0 };
}

/** OpenCode stores zeros for a request that was cut off before the provider reported anything. */
export function toUsage(tokens: Tokens | undefined): Usage | undefined {
  if (!tokens) return undefined;
  const { input, output, reasoning = 0, cache } = tokens;
  if (input + cache.read + cache.write === 0) return undefined;
  return { input, cacheRead: cache.read, cacheWrite: cache.write, output: output + reasoning };
}

/** The items before the first that matches, or all of them. */
export function takeUntil<Item>(items: readonly Item[], isEnd: (item: Item) => boolean): Item[] {
  const end = items.findIndex(isEnd);
  return items.slice(0, end < 0 ? items.length : end);
}

export function toOutputCap(section: { max_lines?: unknown; max_bytes?: unknown } = {}): OutputCap {
  return { lines: Number(section.max_lines) || 2000, bytes: Number(section.max_bytes) || 51_200 };
}
