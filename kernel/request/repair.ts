import { mend } from "../edits/mend.ts";
import type { TrackedCall } from "../conversation/tracked.ts";
import { timeSlice } from "../support/time-slice.ts";
import { openReasoningEnd } from "./bound-reasoning.ts";
import { reachOf, toEntry } from "./consequences.ts";
import { previousRequest } from "./previous-request.ts";
import { isComingBack, pendingEdits, type Visit } from "./visit.ts";

/**
 * Undoes the edits that can no longer stand. This needs no worker and no disk, so it happens whatever
 * else fails. Returns the first message whose sent form changes, if any does.
 */
export async function repair(visit: Visit): Promise<number | undefined> {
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
  await timeSlice.each(history.calls, (call) => {
    const edit = call.stored?.edit;
    if (!edit) return;
    const isOutdated = edit.fingerprint !== call.fingerprint;
    const isWanted = call.message.index >= restorableFrom && isComingBack(visit, call);
    if (isOutdated) edits.set(call, undefined);
    // A pointer names its target by the handle, which therefore stays.
    else if (isWanted) edits.set(call, isPointedTo(call) ? edits.draft(call, []) : undefined);
  });
  await mend(history, edits);

  const { changedAt, invalidFrom } = reachOf(visit, edits);
  const entry = await toEntry(visit, edits, invalidatedByOthers(visit, restorableFrom > 0) ?? invalidFrom);
  if (entry.edits.length > 0 || entry.withoutReasoning.length > 0) await ledger.record(entry);

  const firstDropped = entry.withoutReasoning[0] && history.message(entry.withoutReasoning[0][0])?.index;
  const first = Math.min(changedAt, firstDropped ?? Infinity);
  return first === Infinity ? undefined : first;
}

/** Where bound reasoning has become invalid through no edit of ours, the first message to lose it. */
function invalidatedByOthers(visit: Visit, hasOpenReasoning: boolean): number | undefined {
  const previous = previousRequest(visit);
  if (!previous) return undefined;
  // Unless we know what reasoning was produced from, none of it is safe to send.
  if (!previous.isOnRecord || !previous.isSamePrompt) return 0;
  // A compaction invalidates the reasoning that it keeps. If that is the open turn's, the host answers for it.
  if (previous.wasCompacted) return hasOpenReasoning ? Infinity : 0;
  return undefined;
}
