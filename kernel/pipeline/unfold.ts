/** The repairs that concern folds. */
import { summaryOf } from "../conversation/history.ts";
import type { TrackedCall } from "../conversation/tracked-call.ts";
import type { TrackedMessage } from "../conversation/tracked-message.ts";
import { Draft } from "../edits/draft.ts";
import { tokensSavedBy } from "../edits/edit.ts";
import type { Fold, MessagePlace } from "../edits/layout.ts";
import { runNote, runOf } from "../edits/notes.ts";
import { fixedTokensOf, scaleOf, UNCALIBRATED } from "../planning/calibration.ts";
import { sum } from "../support/sum.ts";
import { thoseThatFit } from "../support/those-that-fit.ts";
import type { Request } from "./read.ts";

/**
 * Shares of the room for messages. What no fold will take may fill `lasting`, so that the work has room to go on.
 * Where no fold makes room, the whole request may fill `whole`. Beyond it the host would compact.
 */
const ROOM = { lasting: 0.6, whole: 0.8 };

/** What may still come back, by our own count. `pinning` are calls that are about to be protected too. */
export function roomToRestore(request: Request, pinning: ReadonlySet<TrackedCall> = new Set()): number {
  const { model, ledger, config, runsStrategies, protection } = request;
  const calibration = ledger.request?.calibration ?? UNCALIBRATED;
  const limit = model.compactsAt ?? model.inputLimit ?? Infinity;
  const free = (limit - fixedTokensOf(calibration)) / scaleOf(calibration);
  const draft = new Draft(request);
  const staying = new Set(
    draft.calls.filter((call) => pinning.has(call) || protection(call, { action: "stay" })),
  );
  const tokens = draft.countTokens() + sum(staying, (call) => tokensSavedBy(draft.editOf(call)));
  if (!runsStrategies || config.strategies.fold?.enabled === false) return ROOM.whole * free - tokens;

  const foldedThrough = draft.layout.folds.at(-1)?.last ?? -1;
  const foldable = draft.messages.filter(
    ({ index, age, calls }) =>
      index > foldedThrough && age > 0 && calls.length > 0 && !calls.some((call) => staying.has(call)),
  );
  return ROOM.lasting * free - tokens + sum(foldable, (message) => draft.tokensOf(message));
}

/** Of the folded steps that have since been protected, the newest that fit. */
export function stepsThatFit(
  request: Request,
  wanted: readonly TrackedMessage[],
  pinning?: ReadonlySet<TrackedCall>,
): TrackedMessage[] {
  if (wanted.length === 0) return [];
  return thoseThatFit(wanted.toReversed(), roomToRestore(request, pinning), ({ tokens }) => tokens);
}

/** The calls of these folded steps that have since been protected. */
export function protectedIn(
  { layout, protection }: Request,
  steps: readonly TrackedMessage[],
): TrackedCall[] {
  return steps.flatMap((step) =>
    step.calls.filter((call) => protection(call, { by: layout.foldOf(step)!.by, action: "stay" })),
  );
}

/** The protected calls that stay folded, since they do not fit. */
export function withoutRoom(request: Request): TrackedCall[] {
  const fitting = new Set(stepsThatFit(request, request.unfolding));
  return protectedIn(
    request,
    request.unfolding.filter((step) => !fitting.has(step)),
  );
}

/** Each step comes back whole, and no note counts it as folded any more. */
export function unfold(request: Request, draft: Draft, from: number): void {
  const steps = stepsThatFit(
    request,
    request.unfolding.filter(({ index }) => index >= from),
  );
  for (const { fold, first, last } of draft.layout.folds) {
    const own = steps.filter(({ index }) => first <= index && index <= last);
    if (own.length === 0) continue;
    const kept = [...fold.kept, ...own.map(({ id, index }): MessagePlace => [id, index])];
    const notes = notesWithout(request, fold, new Set(own));
    draft.fold((serial) => ({ ...fold, serial, notes, kept: kept.sort((a, b) => a[1] - b[1]) }));
  }
}

/** Each piece that is left of a run gets a note. The digest, which follows a note's first line, stays in its place. */
function notesWithout(
  { history, layout }: Request,
  fold: Fold,
  returning: ReadonlySet<TrackedMessage>,
): Fold["notes"] {
  const { messages } = history;
  return fold.notes.flatMap((note) => {
    const [place, text] = note;
    const last = history.message(place[0])?.index ?? -1;
    let first = last + 1;
    while (first > 0 && layout.foldOf(messages[first - 1]!) === fold) first--;
    const run = messages.slice(first, last + 1);
    if (!run.some((message) => returning.has(message))) return [note];

    const pieces: [MessagePlace, string][] = [];
    let piece: TrackedMessage[] = [];
    for (const [at, message] of run.entries()) {
      if (returning.has(message)) continue;
      piece.push(message);
      if (at + 1 < run.length && !returning.has(run[at + 1]!)) continue;
      pieces.push([[message.id, message.index], runNote(runOf(piece))]);
      piece = [];
    }
    const ownLine = returning.has(run.at(-1)!) ? [] : [pieces.pop()![1]];
    const lines = [...ownLine, ...text.split("\n").slice(1)];
    return lines.length > 0 ? [...pieces, [place, lines.join("\n")] as const] : pieces;
  });
}

/** A note with the user's earlier words goes after a new summary. It is a fold that takes nothing out. */
export function followSummary({ history, ledger, previous, canFold }: Request, draft: Draft): void {
  const summary = summaryOf(history.messages);
  if (
    !canFold ||
    !summary ||
    !ledger.earlierWords ||
    !previous?.wasCompacted ||
    draft.layout.notes.has(summary)
  )
    return;
  // After an undo to before a compaction, the history may start with an older summary than the words are for.
  if (ledger.compacted.has(summary.id)) return;
  const place: MessagePlace = [summary.id, summary.index];
  const notes = [[place, ledger.earlierWords] as const];
  draft.fold((serial) => ({
    serial,
    by: "compaction",
    reason: "compaction",
    first: place,
    last: place,
    kept: [place],
    notes,
  }));
}
