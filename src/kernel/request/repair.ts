import { mend } from "../edits/mend.ts";
import type { PendingEdits } from "../edits/pending-edits.ts";
import type { TrackedCall } from "../history/tracked.ts";
import type { Entry } from "../ledger/entry.ts";
import { messageFingerprint } from "../ledger/inheritance.ts";
import { hasBoundReasoning } from "./bound-reasoning.ts";
import { previousRequest } from "./previous-request.ts";
import { pendingEdits, protectionOf, type Visit } from "./visit.ts";

/**
 * Undoes the edits that can no longer stand. This needs no worker and no disk, so it happens whatever
 * else fails. Returns the first message whose sent form changes, if any does.
 */
export function repair(visit: Visit): number | undefined {
  const { history, ledger } = visit;
  const edits = pendingEdits(visit);
  const restorableFrom = openReasoningEnd(visit);
  let targets: Set<string | undefined> | undefined;
  const isPointedTo = ({ key }: TrackedCall): boolean => {
    targets ??= new Set(
      history.calls.flatMap((call) => edits.changesOf(call)).map(({ pointer }) => pointer?.call),
    );
    return targets.has(key);
  };
  for (const call of history.calls) {
    const edit = call.stored?.edit;
    if (!edit) continue;
    const isOutdated = edit.fingerprint !== call.fingerprint;
    const isWanted =
      call.message.index >= restorableFrom &&
      edit.changes.some(({ by }) => protectionOf(visit, call, { by, action: "stay" }));
    if (isOutdated) edits.set(call, undefined);
    // A pointer names its target by the handle, which therefore stays.
    else if (isWanted) edits.set(call, isPointedTo(call) ? edits.draft(call, []) : undefined);
  }
  mend(history, edits);

  const previous = previousRequest(visit);
  const { changedAt, invalidFrom } = reachOf(visit, edits);
  // Unless we know what reasoning was produced from, none of it is safe to send.
  const isUnknown = previous && !(previous.isOnRecord && previous.isSamePrompt);
  // A compaction invalidates the reasoning that it keeps. If that is the open turn's, the host answers for it.
  const afterCompaction = restorableFrom === 0 ? 0 : Infinity;
  const entry = toEntry(visit, edits, isUnknown ? 0 : previous?.wasCompacted ? afterCompaction : invalidFrom);
  if (entry.edits.length > 0 || entry.withoutReasoning.length > 0) ledger.record(entry);

  const firstDropped = entry.withoutReasoning[0] && history.message(entry.withoutReasoning[0][0])?.index;
  const first = Math.min(changedAt, firstDropped ?? Infinity);
  return first === Infinity ? undefined : first;
}

/** A restore waits while it would cost the reasoning of the open turn. This is the first message where it would not. */
export function openReasoningEnd(visit: Visit): number {
  const last = visit.history.messages.findLast(
    (message) => message.source.role === "user" || hasBoundReasoning(visit, message),
  );
  return last?.source.role === "assistant" ? last.index : 0;
}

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
export function toEntry(
  visit: Visit,
  edits: PendingEdits,
  invalidFrom: number,
): Required<Pick<Entry, "edits" | "withoutReasoning">> {
  const { history } = visit;
  return {
    edits: [...edits.changed].map(([call, edit]) => [call.key, edit ?? null]),
    withoutReasoning: history.messages
      .slice(invalidFrom)
      .filter((message) => hasBoundReasoning(visit, message))
      .map((message) => [message.source.id, messageFingerprint(message)]),
  };
}
