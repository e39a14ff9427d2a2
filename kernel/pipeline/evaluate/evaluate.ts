/** The one place where new edits are decided. Pure: requests, previews, replay and the tester all call it. */
import { nameResult } from "../../conversation/handles.ts";
import type { TrackedCall } from "../../conversation/tracked-call.ts";
import { originalTokens, type TrackedMessage } from "../../conversation/tracked-message.ts";
import type { Draft } from "../../edits/draft.ts";
import { stateOf, tokensSavedBy } from "../../edits/edit.ts";
import { runOf } from "../../edits/notes.ts";
import type { FoldedSteps, PrunedCall } from "../../host.ts";
import type { Order } from "../../ledger/ledger-state.ts";
import { plan, planWithFolds, type Plan } from "../../planning/planner.ts";
import { reprice, type Priced } from "../price.ts";
import type { Request } from "../read.ts";
import type { Scan } from "../scan.ts";
import { admit, type Refusal } from "./admit.ts";
import { waitingFolds, type WaitingFold } from "./fold.ts";
import { nudge } from "./nudge.ts";
import { shortenFresh } from "./shorten.ts";
import { isShorter, waitingEdits, withChange, type WaitingEdit } from "./waiting.ts";

export interface Decisions extends Pick<Scan, "before" | "failure" | "isReview"> {
  /** The request with the new edits. */
  readonly after: Priced;
  /** Every edit of an old call that is wanted and allowed, and every such fold. */
  readonly waiting: readonly WaitingEdit[];
  readonly waitingFolds: readonly WaitingFold[];
  /** Those of the edits whose results go in this request, by themselves or in a fold. */
  readonly going: ReadonlySet<WaitingEdit>;
  readonly plan: Plan<WaitingEdit | WaitingFold>;
  readonly pruned: readonly PrunedCall[];
  readonly shortened: readonly PrunedCall[];
  readonly folds: readonly FoldedSteps[];
  readonly refusals: readonly Refusal[];
  readonly nudged: boolean;
  /** Those that are still to be carried out. */
  readonly orders: readonly Order[];
}

export function evaluate(request: Request, scan: Scan, orders = request.ledger.orders): Decisions {
  const { before, failure, isReview } = scan;
  const mayEdit = !failure && scan.errors.length === 0;
  const fresh = mayEdit ? request.fresh : [];

  const draft = before.draft.next();
  const { shortenings, prunes, ...forFolds } = admit(request, scan.proposals);
  for (const call of fresh) shortenFresh(request, draft, call, shortenings);
  const priced = reprice(request, before, draft);

  const waitingWith = waitingEdits(request, priced, prunes, scan);
  const waiting = mayEdit ? waitingWith(orders) : [];
  const folds = waitingFolds(request, priced, forFolds, waiting);
  const outside = waiting.filter(({ call }) => !folds.some(({ leaving }) => leaving.has(call.message)));
  const chosen = planWithFolds<WaitingEdit | WaitingFold>(priced, waiting, folds, outside);
  const nudged = mayEdit && chosen.batch.length === 0 && nudge(request, priced, waitingWith);

  const applied = chosen.batch.filter((item) => apply(draft, item));
  if (applied.length > 0) draft.undoDangling();
  draft.dropBoundReasoning();

  const batch = new Set(chosen.batch);
  const going = new Set(waiting.filter((edit) => batch.has(edit) || draft.isFolded(edit.call.message)));
  const goingCalls = new Set([...going].map(({ call }) => call));
  return {
    before,
    after: reprice(request, before, draft),
    failure,
    isReview,
    waiting,
    waitingFolds: folds,
    going,
    plan: chosen,
    pruned: applied.flatMap((item) =>
      "call" in item ? describePrune(draft, item, priced.scale, orders) : [],
    ),
    shortened: fresh.flatMap((call) => describeShortening(priced, call) ?? []),
    folds: applied.flatMap((item) => ("leaving" in item ? describeAppliedFold(before, draft, item) : [])),
    refusals: forFolds.refusals,
    nudged,
    orders: mayEdit ? orders.filter((order) => isOpen(request, draft, goingCalls, order)) : orders,
  };
}

/** The request goes out with the decisions already made. */
export function noDecisions(before: Priced, orders: readonly Order[]): Decisions {
  const after = { ...before, draft: before.draft.next() };
  const none = {
    waiting: [],
    waitingFolds: [],
    pruned: [],
    shortened: [],
    folds: [],
    refusals: [],
    nudged: false,
    isReview: false,
  };
  return { ...none, before, after, orders, going: new Set(), plan: plan(before, []) };
}

/** Says whether it did. */
function apply(draft: Draft, item: WaitingEdit | WaitingFold): boolean {
  if ("leaving" in item) {
    draft.fold((serial) => item.build(serial));
    return true;
  }
  const edit = withChange(draft, item.call, item.change);
  if (!isShorter(draft, item.call, edit)) return false;
  draft.set(item.call, edit);
  return true;
}

/** Its tokens are all that the call's edit saves, as the list of pruned calls gives them later. */
function describePrune(
  draft: Draft,
  { call, change }: WaitingEdit,
  scale: number,
  orders: readonly Order[],
): PrunedCall {
  const notes = orders.find(({ handle }) => handle === call.handle)?.summary;
  return {
    ...nameResult(call, tokensSavedBy(draft.editOf(call)) * scale),
    by: change.by,
    reason: change.reason,
    notes,
  };
}

export function describeFold({ leaving, by, reason, tokens }: WaitingFold): FoldedSteps {
  return { ...runOf([...leaving]), by, reason, tokens: Math.round(tokens) };
}

/** Like a prune's, its tokens are counted against the originals, as the list of folds gives them later. */
function describeAppliedFold(before: Priced, draft: Draft, item: WaitingFold): FoldedSteps {
  const [{ index }] = [...item.leaving] as [TrackedMessage];
  const placed = draft.layout.folds.find(({ first, last }) => first <= index && index <= last);
  const addedNotes = placed ? draft.noteTokensIn(placed) - before.draft.noteTokensIn(placed) : 0;
  return describeFold({ ...item, tokens: before.scale * (originalTokens(item.leaving) - addedNotes) });
}

function describeShortening({ draft, scale }: Priced, call: TrackedCall): PrunedCall | undefined {
  const changes = draft.changesOf(call);
  if (stateOf(changes) === "whole") return undefined;
  const { by, reason } = changes[0]!;
  return { ...nameResult(call, tokensSavedBy(draft.editOf(call)) * scale), by, reason };
}

/** An order stays until it is carried out, undone, or its call is gone. */
function isOpen({ history }: Request, draft: Draft, going: ReadonlySet<TrackedCall>, order: Order): boolean {
  const call = history.callWithHandle(order.handle);
  if (!call || draft.isFolded(call.message) || (order.basis && !history.message(order.basis))) return false;
  return stateOf(draft.changesOf(call)) !== "removed" && !going.has(call);
}
