import { nameResult } from "../conversation/handles.ts";
import type { TrackedCall } from "../conversation/tracked-call.ts";
import { originalTokens } from "../conversation/tracked-message.ts";
import { storedEdit } from "../edits/draft.ts";
import { isPruned, mainChangeOf, tokensSavedBy } from "../edits/edit.ts";
import type { PlacedFold } from "../edits/layout.ts";
import { runOf } from "../edits/notes.ts";
import type { FoldedSteps, PrunedCall } from "../host.ts";
import { describeFold, type Decisions } from "../pipeline/evaluate/evaluate.ts";
import type { WaitingEdit } from "../pipeline/evaluate/waiting.ts";
import type { Request } from "../pipeline/read.ts";
import { isComingBack } from "../pipeline/repair.ts";
import { protectedIn, withoutRoom } from "../pipeline/unfold.ts";

/** The session's edits, oldest call first, each with the tokens that it saves, as its notice gave them. */
export interface ListReport {
  readonly pruned: readonly PrunedCall[];
  /** At their first send. */
  readonly shortened: readonly PrunedCall[];
  /** Pruned or folded, and since restored or protected. */
  readonly comingBack: readonly PrunedCall[];
  /** Folded and since protected, but the window has no room for them. */
  readonly withoutRoom: readonly number[];
  /** These go with the next request. */
  readonly next: readonly PrunedCall[];
  readonly waiting: readonly PrunedCall[];
  readonly folds: Readonly<Record<"applied" | "next" | "waiting", readonly FoldedSteps[]>>;
  /** Why the next batch goes now or, if there is none, why everything waits. */
  readonly reason: string;
  readonly pinned: readonly number[];
  readonly pinnedFiles: readonly string[];
}

export function listReport(request: Request, decisions: Decisions): ListReport {
  const { before, waiting, waitingFolds, going, pruned, folds, plan } = decisions;
  const { draft, scale } = before;
  const applied = (call: TrackedCall): PrunedCall => {
    const edit = storedEdit(call)!;
    const { by, reason } = mainChangeOf(edit.changes);
    return { ...nameResult(call, tokensSavedBy(edit) * (edit.scale ?? scale)), by, reason };
  };
  const unfolded = (call: TrackedCall): PrunedCall => ({
    ...nameResult(call, (call.inputTokens + call.resultTokens) * scale),
    by: request.layout.foldOf(call.message)!.by,
    reason: "folded",
  });
  const planned = ({ call, tokens, change: { by, reason } }: WaitingEdit): PrunedCall => ({
    ...nameResult(call, tokens),
    by,
    reason,
  });
  const folded = (placed: PlacedFold): FoldedSteps[] => {
    const { fold, first, last } = placed;
    const gone = request.history.messages.slice(first, last + 1).filter((message) => draft.isFolded(message));
    const tokens = (fold.scale ?? scale) * (originalTokens(gone) - draft.noteTokensIn(placed));
    return gone.length > 0
      ? [{ ...runOf(gone), by: fold.by, reason: fold.reason, tokens: Math.round(tokens) }]
      : [];
  };

  const edited = request.layout.calls.filter((call) => storedEdit(call)?.changes.length);
  const { kept = [], back = [] } = Object.groupBy(edited, (call) =>
    isComingBack(request, call) ? "back" : "kept",
  );
  const stranded = new Set(withoutRoom(request));
  const unfolding = protectedIn(request, request.unfolding).filter((call) => !stranded.has(call));
  const stillWaiting = waitingFolds.filter((fold) => !plan.batch.includes(fold));
  return {
    pruned: kept.filter((call) => isPruned(storedEdit(call)!.changes)).map(applied),
    shortened: kept.filter((call) => !isPruned(storedEdit(call)!.changes)).map(applied),
    comingBack: [...unfolding.map(unfolded), ...back.map(applied)],
    withoutRoom: [...stranded].map(({ handle }) => handle),
    next: pruned,
    // What a waiting fold would take anyway is not counted twice.
    waiting: waiting
      .filter(
        (edit) => !going.has(edit) && !stillWaiting.some(({ leaving }) => leaving.has(edit.call.message)),
      )
      .map(planned),
    folds: {
      applied: draft.layout.folds.flatMap(folded),
      next: folds,
      waiting: stillWaiting.map(describeFold),
    },
    reason: plan.reason,
    pinned: [...request.ledger.pins],
    pinnedFiles: request.ledger.pinnedFiles,
  };
}
