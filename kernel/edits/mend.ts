import type { History } from "../conversation/history.ts";
import { timeSlice } from "../support/time-slice.ts";
import { hiddenLines, omittedArguments, type Change, type Pointer } from "./edit.ts";
import { overlap } from "./line-ranges.ts";
import type { PendingEdits } from "./pending-edits.ts";

/** True while the model can read what the pointer points to. */
export function isShown(pointer: Pointer, history: History, edits: PendingEdits): boolean {
  const target = history.call(pointer.call);
  if (target?.fingerprint !== pointer.fingerprint) return false;
  const changes = edits.changesOf(target);
  if (changes.length === 0) return true;
  return "argument" in pointer
    ? !omittedArguments(changes).includes(pointer.argument)
    : !hiddenLines(changes).some((range) => overlap(range, pointer));
}

/**
 * Undoes every change that has lost its footing: a pointer whose target is gone, whoever removed it,
 * and a prune that rested on a message that the user has undone.
 */
export async function mend(history: History, edits: PendingEdits): Promise<void> {
  const stands = ({ pointer, basis }: Change): boolean =>
    (!pointer || isShown(pointer, history, edits)) && (!basis || history.message(basis) !== undefined);

  await timeSlice.each(history.calls, (call) => {
    const changes = edits.changesOf(call);
    if (!changes.every(stands)) edits.set(call, edits.draft(call, changes.filter(stands)));
  });
}
