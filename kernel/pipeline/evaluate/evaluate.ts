/** The one place where new edits are decided. Pure: requests, previews, replay and the tester all call it. */
import { nameResult } from "../../conversation/handles.ts";
import type { TrackedCall } from "../../conversation/tracked.ts";
import type { Draft } from "../../edits/draft.ts";
import { stateOf, tokensSavedBy } from "../../edits/edit.ts";
import type { PrunedCall } from "../../host.ts";
import type { Order } from "../../ledger/ledger-state.ts";
import { plan, type Plan } from "../../planning/planner.ts";
import { reprice, type Priced } from "../price.ts";
import type { Request } from "../read.ts";
import type { Scan } from "../scan.ts";
import { admit, type Refusal } from "./admit.ts";
import { nudge } from "./nudge.ts";
import { shortenFresh } from "./shorten.ts";
import { isShorter, waitingEdits, withChange, type WaitingEdit } from "./waiting.ts";

export interface Decisions extends Pick<Scan, "before" | "failure"> {
  /** The request with the new edits. */
  readonly after: Priced;
  /** Every edit of an old call that is wanted and allowed, whether or not it is in the plan's batch. */
  readonly waiting: readonly WaitingEdit[];
  readonly plan: Plan<WaitingEdit>;
  readonly pruned: readonly PrunedCall[];
  readonly shortened: readonly PrunedCall[];
  readonly refusals: readonly Refusal[];
  readonly nudged: boolean;
  /** Those that are still to be carried out. */
  readonly orders: readonly Order[];
}

export function evaluate(request: Request, scan: Scan, orders = request.ledger.orders): Decisions {
  const { before, failure } = scan;
  if (failure || scan.errors.length > 0) return { ...noDecisions(before, orders), failure };

  const draft = before.draft.next();
  const { shortenings, prunes, refusals } = admit(request, scan.proposals);
  for (const call of request.fresh) shortenFresh(request, draft, call, shortenings);
  const priced = reprice(request, before, draft);

  const waitingWith = waitingEdits(request, priced, prunes, scan.addedStrategies);
  const waiting = waitingWith(orders);
  const chosen = plan(priced, waiting);
  const nudged = chosen.batch.length === 0 && nudge(request, priced, waitingWith);
  const pruned = applyBatch(draft, chosen.batch).map((edit) => describePrune(edit, orders));
  if (pruned.length > 0) draft.undoDangling();
  draft.dropBoundReasoning();

  const batch = new Set(chosen.batch.map(({ call }) => call));
  return {
    before,
    after: reprice(request, before, draft),
    waiting,
    plan: chosen,
    pruned,
    shortened: request.fresh.flatMap((call) => describeShortening(priced, call) ?? []),
    refusals,
    nudged,
    orders: orders.filter((order) => isOpen(request, draft, batch, order)),
  };
}

/** The request goes out with the decisions already made. */
export function noDecisions(before: Priced, orders: readonly Order[]): Decisions {
  const after = { ...before, draft: before.draft.next() };
  const none = { waiting: [], pruned: [], shortened: [], refusals: [], nudged: false };
  return { ...none, before, after, orders, plan: plan(before, []) };
}

function applyBatch(draft: Draft, batch: readonly WaitingEdit[]): WaitingEdit[] {
  return batch.filter(({ call, change }) => {
    const edit = withChange(draft, call, change);
    if (!isShorter(draft, call, edit)) return false;
    draft.set(call, edit);
    return true;
  });
}

export function describePrune(
  { call, change, tokens }: WaitingEdit,
  orders: readonly Order[] = [],
): PrunedCall {
  const notes = orders.find(({ handle }) => handle === call.handle)?.summary;
  return { ...nameResult(call, tokens), by: change.by, reason: change.reason, notes };
}

function describeShortening({ draft, scale }: Priced, call: TrackedCall): PrunedCall | undefined {
  const changes = draft.changesOf(call);
  if (stateOf(changes) === "whole") return undefined;
  const { by, reason } = changes[0]!;
  return { ...nameResult(call, tokensSavedBy(draft.editOf(call)) * scale), by, reason };
}

/** An order stays until it is carried out, undone, or its call is gone. */
function isOpen({ history }: Request, draft: Draft, batch: ReadonlySet<TrackedCall>, order: Order): boolean {
  const call = history.callWithHandle(order.handle);
  if (!call || (order.basis && !history.message(order.basis))) return false;
  return stateOf(draft.changesOf(call)) !== "removed" && !batch.has(call);
}
