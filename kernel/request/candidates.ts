import type { Change, Pointer } from "../edits/edit.ts";
import type { PendingEdits } from "../edits/pending-edits.ts";
import type { TrackedCall } from "../conversation/tracked.ts";
import type { Order } from "../ledger/entry.ts";
import type { Candidate } from "../planning/candidate.ts";
import { timeSlice } from "../support/time-slice.ts";
import { slotOf, withOrders, type Offers } from "./offers.ts";
import type { Visit } from "./visit.ts";

/** An edit of an old call that has passed protection and waits for the planner. */
export interface Waiting extends Candidate {
  readonly call: TrackedCall;
  readonly change: Change;
}

/** Prices the strategies' offers and the orders, net of the pointers that each would expand again. */
export async function candidatesFor(
  visit: Visit,
  edits: PendingEdits,
  scale: number,
  offers: Offers,
  orders: readonly Order[],
): Promise<Waiting[]> {
  const best = withOrders(visit, edits, offers, orders);
  if (best.size === 0) return [];
  const expansions = await expansionCosts(visit, edits, (call) => best.has(slotOf("removal", call.key)));
  const priced = new Map<string, Waiting>();
  await timeSlice.each([...best], ([slot, { call, change, overdue, isOrdered, isUrgent, gain }]) => {
    const segment = call.message.index;
    // A result follows all of its message's reasoning, but a call can precede some of it.
    const invalidatesFrom = segment + Number(change.kind === "removal");
    const tokens = (gain - (expansions.get(slot) ?? 0)) * scale;
    priced.set(slot, { call, change, overdue, isOrdered, isUrgent, segment, invalidatesFrom, tokens });
  });
  const waiting = await timeSlice.collect([...priced.values()], (each) =>
    isWorthwhile(each) ? each : besideTarget(each, edits, priced),
  );
  return waiting.sort((a, b) => a.segment - b.segment);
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
function besideTarget(
  holder: Waiting,
  edits: PendingEdits,
  priced: ReadonlyMap<string, Waiting>,
): Waiting | undefined {
  const targets = edits
    .changesOf(holder.call)
    .flatMap(({ pointer }) => (pointer && priced.get(targetSlotOf(pointer))) ?? [])
    .filter(isWorthwhile);
  if (targets.length === 0) return undefined;
  const { segment, invalidatesFrom } = targets.reduce((a, b) => (b.segment > a.segment ? b : a));
  return { ...holder, segment, invalidatesFrom, overdue: Math.max(...targets.map(({ overdue }) => overdue)) };
}

/** By slot, the tokens that come back elsewhere when a pointer loses its target. */
async function expansionCosts(
  { history }: Visit,
  edits: PendingEdits,
  goesToo: (call: TrackedCall) => boolean,
): Promise<Map<string, number>> {
  const costs = new Map<string, number>();
  await timeSlice.each(history.calls, (call) => {
    for (const { pointer, saved } of edits.changesOf(call)) {
      if (!pointer || goesToo(call)) continue;
      const slot = targetSlotOf(pointer);
      costs.set(slot, (costs.get(slot) ?? 0) + saved);
    }
  });
  return costs;
}
