import { resultTokensAfter } from "../edits/edit.ts";
import type { TrackedCall } from "../conversation/tracked.ts";
import { callWithHandle, type Visit } from "../request/visit.ts";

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

/** The calls in the context that the ids name, each once, and the ids that name none. */
export function selectCalls(visit: Visit, ids: readonly string[]): { calls: TrackedCall[]; skipped: Skip[] } {
  const { lastHandle } = visit.ledger.state;
  const calls = new Set<TrackedCall>();
  const skipped: Skip[] = [];
  for (const id of ids) {
    const range = parseHandles(id);
    if (!range) {
      skipped.push({ id, reason: "not an id" });
      continue;
    }
    const { first, last } = range;
    let isFound = false;
    for (let handle = first; handle <= Math.min(last, lastHandle); handle++) {
      const call = callWithHandle(visit, handle);
      if (call) calls.add(call);
      isFound ||= call !== undefined;
    }
    const reason = first > lastHandle || last === 0 ? "unknown id" : "no longer in the context";
    if (!isFound) skipped.push({ id: first === last && Number.isSafeInteger(first) ? first : id, reason });
  }
  return { calls: [...calls], skipped };
}

export function nameResult({ ledger }: Visit, call: TrackedCall, tokens: number): NamedResult {
  return { handle: ledger.handleOf(call), label: call.facts.label, tokens: Math.round(tokens) };
}

/** The size of a result as it is sent, by our own count. */
export function sentTokens({ ledger }: Visit, call: TrackedCall): number {
  const edit = ledger.editOf(call);
  return resultTokensAfter(edit, call.resultTokens);
}
