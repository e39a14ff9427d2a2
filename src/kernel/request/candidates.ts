import type { Change, Pointer } from "../edits/edit.ts";
import type { PendingEdits } from "../edits/pending-edits.ts";
import type { TrackedCall } from "../history/tracked.ts";
import type { Order } from "../ledger/entry.ts";
import type { Candidate } from "../planning/candidate.ts";
import { slotOf, withOrders, type Offers } from "./offers.ts";
import type { Visit } from "./visit.ts";

/** An edit of an old call that has passed protection and waits for the planner. */
export interface Waiting extends Candidate {
  readonly call: TrackedCall;
  readonly change: Change;
}

/** Prices the strategies' offers and the orders, net of the pointers that each would expand again. */
export function candidatesFor(
  visit: Visit,
  edits: PendingEdits,
  scale: number,
  offers: Offers,
  orders: readonly Order[],
): Waiting[] {
  const best = withOrders(visit, edits, offers, orders);
  if (best.size === 0) return [];
  const expansions = expansionCosts(visit, edits, (call) => best.has(slotOf("removal", call.key)));
  const priced = new Map<string, Waiting>();
  for (const [slot, { call, change, overdue, isOrdered, isUrgent, gain }] of best) {
    const segment = call.message.index;
    // A result follows all of its message's reasoning, but a call can precede some of it.
    const invalidatesFrom = segment + Number(change.kind === "removal");
    const tokens = (gain - (expansions.get(slot) ?? 0)) * scale;
    priced.set(slot, { call, change, overdue, isOrdered, isUrgent, segment, invalidatesFrom, tokens });
  }
  return [...priced.values()]
    .flatMap((each) => (isWorthwhile(each) ? each : besideTarget(each, edits, priced)))
    .sort((a, b) => a.segment - b.segment);
}

function targetSlotOf(pointer: Pointer): string {
  return slotOf("argument" in pointer ? "omission" : "removal", pointer.call);
}

function isWorthwhile({ tokens, isUrgent }: Waiting): boolean {
  return tokens > 0 || isUrgent;
}

/**
 * Removing a result that is little more than pointers saves nothing, but keeps them from expanding when
 * their target goes. So it takes the target's place in the queue, and goes when the target does.
 */
function besideTarget(holder: Waiting, edits: PendingEdits, priced: ReadonlyMap<string, Waiting>): Waiting[] {
  const targets = edits
    .changesOf(holder.call)
    .flatMap(({ pointer }) => (pointer && priced.get(targetSlotOf(pointer))) ?? [])
    .filter(isWorthwhile);
  if (targets.length === 0) return [];
  const { segment, invalidatesFrom } = targets.reduce((a, b) => (b.segment > a.segment ? b : a));
  return [
    { ...holder, segment, invalidatesFrom, overdue: Math.max(...targets.map(({ overdue }) => overdue)) },
  ];
}

/** By slot, the tokens that come back elsewhere when a pointer loses its target. */
function expansionCosts(
  { history }: Visit,
  edits: PendingEdits,
  goesToo: (call: TrackedCall) => boolean,
): Map<string, number> {
  const costs = new Map<string, number>();
  for (const call of history.calls) {
    for (const { pointer, saved } of edits.changesOf(call)) {
      if (!pointer || goesToo(call)) continue;
      const slot = targetSlotOf(pointer);
      costs.set(slot, (costs.get(slot) ?? 0) + saved);
    }
  }
  return costs;
}
