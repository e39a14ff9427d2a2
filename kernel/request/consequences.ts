/** What pending edits do beyond their own calls: to the cached prefix, and to the reasoning after them. */
import type { PendingEdits } from "../edits/pending-edits.ts";
import type { TrackedCall } from "../conversation/tracked.ts";
import type { Entry } from "../ledger/entry.ts";
import { messageFingerprint } from "../ledger/inheritance.ts";
import { timeSlice } from "../support/time-slice.ts";
import { hasBoundReasoning } from "./bound-reasoning.ts";
import type { Visit } from "./visit.ts";

/** The first message that pending edits change, and the first whose bound reasoning they invalidate. */
export function reachOf({ ledger }: Visit, edits: PendingEdits): { changedAt: number; invalidFrom: number } {
  const omitted = (call: TrackedCall, isNew: boolean): unknown =>
    (isNew ? edits.of(call) : ledger.editOf(call))?.changes.find(({ kind }) => kind === "omission");
  let changedAt = Infinity;
  let invalidFrom = Infinity;
  for (const call of edits.changed.keys()) {
    const { index } = call.message;
    changedAt = Math.min(changedAt, index);
    invalidFrom = Math.min(invalidFrom, omitted(call, true) === omitted(call, false) ? index + 1 : index);
  }
  return { changedAt, invalidFrom };
}

/** Pending edits as a ledger entry, which also drops the bound reasoning from message `invalidFrom` on. */
export async function toEntry(
  visit: Visit,
  edits: PendingEdits,
  invalidFrom: number,
): Promise<Required<Pick<Entry, "edits" | "withoutReasoning">>> {
  const withoutReasoning = await timeSlice.collect(visit.history.messages.slice(invalidFrom), (message) =>
    hasBoundReasoning(visit, message)
      ? ([message.source.id, messageFingerprint(message)] as const)
      : undefined,
  );
  return { edits: [...edits.changed].map(([call, edit]) => [call.key, edit ?? null]), withoutReasoning };
}
