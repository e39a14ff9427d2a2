/** Undoes the edits that can no longer stand. It needs no worker and no disk, so it happens whatever else fails. */
import type { TrackedCall } from "../conversation/tracked-call.ts";
import { Draft, storedEdit } from "../edits/draft.ts";
import type { Fold } from "../edits/layout.ts";
import { offersRecall } from "../edits/markers.ts";
import type { Request } from "./read.ts";
import { followSummary, unfold } from "./unfold.ts";

export function repair(request: Request): Draft {
  const draft = new Draft(request);
  // A restore waits while it would cost the reasoning of the open turn.
  const restorableFrom = draft.openReasoningEnd;
  unfold(request, draft, restorableFrom);
  followSummary(request, draft);
  draft.differsFrom = firstOtherFold(request);
  let targets: Set<string> | undefined;
  const isPointedTo = ({ key }: TrackedCall): boolean => (targets ??= draft.pointerTargets()).has(key);
  for (const call of draft.calls) {
    if (!call.stored?.edit) continue;
    if (!storedEdit(call)) draft.set(call, undefined);
    else if (call.message.index >= restorableFrom && isComingBack(request, call)) {
      // A pointer names its target by the handle, which therefore stays.
      draft.set(call, isPointedTo(call) ? draft.editWith(call, []) : undefined);
    } else if (
      call.message.index >= restorableFrom &&
      !request.canRecall &&
      offersRecall(call.stored.edit.trailer)
    ) {
      draft.set(call, draft.editWith(call, draft.changesOf(call)));
    }
  }
  draft.undoDangling();
  draft.dropBoundReasoning(invalidatedByOthers(request, restorableFrom > 0));
  return draft;
}

/** True for a pruned call that has since been protected, by a pin, by the config or by the loss of `recall`. */
export function isComingBack({ protection }: Request, call: TrackedCall): boolean {
  return (storedEdit(call)?.changes ?? []).some(({ by, kind, pointer }) =>
    protection(call, { by, action: "stay", losesNothing: kind === "trim" || pointer !== undefined }),
  );
}

/** After an undo, a fork or a change of branch, the folds that fit may not be those of the previous request. */
function firstOtherFold({ ledger, layout, previous }: Request): number {
  const before = previous?.isOnRecord && !previous.wasCompacted ? ledger.request!.folds : undefined;
  if (!before || layout.folds.map(({ fold }) => fold.serial).join() === before.join()) return Infinity;
  const start = ({ serial, first }: Fold): number =>
    before.includes(serial) === layout.folds.some(({ fold }) => fold.serial === serial) ? Infinity : first[1];
  const first = Math.min(...ledger.folds.map(start));
  return first === Infinity ? 0 : first;
}

/** Where bound reasoning has become invalid through no edit of ours, the first message to lose it. */
function invalidatedByOthers({ previous }: Request, hasOpenReasoning: boolean): number | undefined {
  if (!previous) return undefined;
  // Unless we know what reasoning was produced from, none of it is safe to send.
  if (!previous.isOnRecord || !previous.isSamePrompt) return 0;
  // A compaction invalidates the reasoning that it keeps. If that is the open turn's, the host answers for it.
  if (previous.wasCompacted) return hasOpenReasoning ? Infinity : 0;
  return undefined;
}
