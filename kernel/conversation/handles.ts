/** The numbers by which the model and the user name calls. */
import type { History } from "./history.ts";
import type { TrackedCall } from "./tracked-call.ts";

/** Below this, a handle would cost more than pruning the result could save. */
export const MIN_LABELLED_TOKENS = 150;

/** A result as the user and the model know it. */
export interface NamedResult {
  readonly handle: number;
  readonly label: string;
  /** In the provider's tokens. */
  readonly tokens: number;
}

/** Something that was asked for and not done. `id` is a handle, or the text that named none. */
export interface Skip {
  readonly id: number | string;
  readonly reason: string;
}

const HANDLES = /^#?(\d+)(?:\s*[-–]\s*#?(\d+))?$/;

/** Reads `17`, `#17` or `12-40`. */
export function parseHandles(id: string): { first: number; last: number } | undefined {
  const [, from, to = from] = HANDLES.exec(id.trim()) ?? [];
  const ends = [Number(from), Number(to)];
  return from === undefined ? undefined : { first: Math.min(...ends), last: Math.max(...ends) };
}

/** The calls in the history that the ids name, each once, and the ids that name none. */
export function selectCalls(
  history: History,
  lastHandle: number,
  ids: readonly string[],
): { calls: TrackedCall[]; skipped: Skip[] } {
  const calls = new Set<TrackedCall>();
  const skipped: Skip[] = [];
  for (const id of ids) {
    const range = parseHandles(id);
    if (!range) {
      skipped.push({ id, reason: "not an id" });
      continue;
    }
    const { first, last } = range;
    const named = history.callsBetween(first, last);
    for (const call of named) calls.add(call);
    const reason = first > lastHandle || last === 0 ? "unknown id" : "no longer in the context";
    if (named.length === 0)
      skipped.push({ id: first === last && Number.isSafeInteger(first) ? first : id, reason });
  }
  return { calls: [...calls], skipped };
}

export function nameResult({ handle, facts }: TrackedCall, tokens: number): NamedResult {
  return { handle, label: facts.label, tokens: Math.round(tokens) };
}
