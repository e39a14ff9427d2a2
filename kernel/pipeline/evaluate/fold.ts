/** Turns a proposal to fold into a fold: what stays of the run, what stands for the rest, and what that saves. */
import { summaryOf } from "../../conversation/history.ts";
import type { TrackedMessage } from "../../conversation/tracked-message.ts";
import type { Draft } from "../../edits/draft.ts";
import type { Fold, MessagePlace } from "../../edits/layout.ts";
import { digestLength, digestNote, NOTE_TOKENS, runNote, runOf } from "../../edits/notes.ts";
import { overflows } from "../../planning/limits.ts";
import type { Candidate } from "../../planning/priced-request.ts";
import type { FoldSteps } from "../../strategy-api.ts";
import { estimateTokens, tokensIn } from "../../support/estimate.ts";
import { sum } from "../../support/sum.ts";
import type { Priced } from "../price.ts";
import type { Request } from "../read.ts";
import type { Admitted } from "./admit.ts";
import { fit } from "./fit.ts";
import { keptMessages } from "./kept.ts";
import type { WaitingEdit } from "./waiting.ts";

/** A fold that frees less of the request than this would soon be followed by the next. */
const WORTHWHILE = 0.05;
/** What stays when a request has to be folded without a strategy. */
const RESCUED_STEPS = 4;

export interface WaitingFold extends Candidate {
  readonly by: string;
  readonly reason: string;
  /** The messages that it takes out, beyond those that are folded already. */
  readonly leaving: ReadonlySet<TrackedMessage>;
  /** Costs time in step with the history, so it is left until the planner has chosen. */
  build(serial: number): Fold;
}

type Terms = Pick<FoldSteps, "reason" | "digest" | "overdue"> &
  Pick<Admitted, "keepers"> & { readonly by: string };

/** At most one for any message. Where two overlap, that of the strategy that runs later wins. */
export function waitingFolds(
  request: Request,
  priced: Priced,
  { folds: proposals, keepers, refusals }: Pick<Admitted, "folds" | "keepers" | "refusals">,
  edits: readonly WaitingEdit[],
): WaitingFold[] {
  const { history } = request;
  const taken: { first: number; last: number }[] = [];
  const folds = proposals.toReversed().flatMap(({ strategy, proposal }) => {
    const [first = 0, last = -1] = [proposal.first, proposal.last].map((id) => history.message(id)?.index);
    const objection = objectionTo(request, priced.draft, { first, last }, taken);
    const fold = objection
      ? undefined
      : toFold(request, priced, { ...proposal, by: strategy, keepers }, first, last, edits);
    if (fold) taken.push({ first, last });
    else refusals.push({ strategy, action: "fold", reason: objection ?? "too little can be folded" });
    return fold ?? [];
  });
  return folds.length > 0 ? folds : rescue(request, priced, edits);
}

function objectionTo(
  { canFold, history }: Request,
  draft: Draft,
  { first, last }: { first: number; last: number },
  taken: readonly { first: number; last: number }[],
): string | undefined {
  if (!canFold) return "the host cannot fold";
  if (last < first || history.messages[last]!.age === 0) return "the model has not seen it yet";
  const overlaps = (other: { first: number; last: number }): boolean =>
    other.first <= last && first <= other.last;
  if (taken.some(overlaps)) return "another strategy folds these steps";
  const isCut = draft.layout.folds.some(
    (other) => overlaps(other) && (other.first < first || last < other.last),
  );
  return isCut ? "it covers only a part of an earlier fold" : undefined;
}

/**
 * A history that was folded can be many times the window, and the host cannot even summarise it. So when it
 * comes back and no strategy answers, as after a lost ledger or with folding off, it is folded without a digest.
 */
function rescue(request: Request, priced: Priced, edits: readonly WaitingEdit[]): WaitingFold[] {
  if (!request.canFold || !overflows(priced) || !request.wasFolded(priced.tokens)) return [];
  const last = priced.draft.messages.findLast(({ age }) => age >= RESCUED_STEPS)?.index ?? -1;
  const through = Math.max(last, priced.draft.layout.folds.at(-1)?.last ?? -1);
  const terms = { by: "fold", reason: "to fit the window", digest: [], keepers: new Map<string, string>() };
  const fold = through < 0 ? undefined : toFold(request, priced, terms, 0, through, edits);
  return fold ? [fold] : [];
}

function toFold(
  request: Request,
  priced: Priced,
  { by, reason, keepers, overdue = 0, ...proposed }: Terms,
  first: number,
  last: number,
  edits: readonly WaitingEdit[],
): WaitingFold | undefined {
  const { draft, scale } = priced;
  const { layout } = draft;
  const inRange = draft.messages.slice(layout.positionOf(first), layout.positionOf(last + 1));
  const wanted = keptMessages(request, draft, inRange, { by, keepers });
  const { kept, digest, wordsGone } = fit(priced, wanted, proposed.digest, {
    replaced: layout.folds.flatMap((each) => (first <= each.first && each.last <= last ? each.fold : [])),
    latest: draft.messages.slice(layout.positionOf(last + 1)),
  });
  const leaving = new Set(inRange).difference(new Set(kept));
  if (leaving.size === 0) return undefined;

  const gaps = gapsBetween(first, last, kept);
  const summary = summaryOf(request.history.messages);
  const oldNotes = [...layout.notes].filter(
    ([after]) => first <= after.index && after.index <= last && after !== summary,
  );
  const freed =
    sum(leaving, (message) => draft.tokensOf(message)) + sum(oldNotes, ([, text]) => estimateTokens(text));
  const added = gaps.length * NOTE_TOKENS + tokensIn(digestLength(digest));
  const tokens = (freed - added - expansions(draft, leaving, edits)) * scale;
  if (tokens < WORTHWHILE * priced.tokens && !(tokens > 0 && overflows(priced))) return undefined;

  const segment = layout.positionOf(
    Math.min([...leaving][0]!.index, (oldNotes.at(-1)?.[0].index ?? Infinity) + 1),
  );
  const bytes = sum(
    [...leaving].flatMap(({ calls }) => calls),
    (call) => draft.attachmentBytesOf(call),
  );
  const build = (serial: number): Fold => {
    const all = request.history.messages;
    const placeOf = (index: number): MessagePlace => [all[index]!.id, index];
    const [start, end] = [gaps[0]!.first, gaps.at(-1)!.last];
    const notes = gaps.map((gap): [MessagePlace, string] => {
      const run = runOf(all.slice(gap.first, gap.last + 1));
      return [placeOf(gap.last), gap.last === end ? digestNote(run, digest) : runNote(run)];
    });
    const between = kept
      .filter(({ index }) => start < index && index < end)
      .map(({ index }) => placeOf(index));
    return { serial, by, reason, first: placeOf(start), last: placeOf(end), kept: between, notes, wordsGone };
  };
  return {
    by,
    reason,
    leaving,
    build,
    tokens,
    bytes,
    overdue,
    segment,
    invalidatesFrom: segment,
    isOrdered: false,
    isUrgent: false,
  };
}

/** The runs of indexes from `first` to `last` that no kept message interrupts. */
function gapsBetween(
  first: number,
  last: number,
  kept: readonly TrackedMessage[],
): { first: number; last: number }[] {
  const edges = [first - 1, ...kept.map(({ index }) => index), last + 1];
  return edges
    .slice(1)
    .flatMap((edge, at) => (edges[at]! + 1 < edge ? { first: edges[at]! + 1, last: edge - 1 } : []));
}

/** The tokens that come back in the results that stay, where they point to those that leave. */
function expansions(
  draft: Draft,
  leaving: ReadonlySet<TrackedMessage>,
  edits: readonly WaitingEdit[],
): number {
  const gone = new Set([...leaving].flatMap(({ calls }) => calls.map(({ key }) => key)));
  const removed = new Set(edits.flatMap(({ call, change }) => (change.kind === "removal" ? call : [])));
  return sum(
    draft.calls.filter((call) => !gone.has(call.key) && !removed.has(call)),
    (call) =>
      sum(draft.changesOf(call), ({ pointer, saved }) => (pointer && gone.has(pointer.call) ? saved : 0)),
  );
}
