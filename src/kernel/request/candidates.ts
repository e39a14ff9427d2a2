import {
  omittedArguments,
  stateOf,
  tokensSavedBy,
  type Change,
  type Edit,
  type Pointer,
} from "../edits/edit.ts";
import type { PendingEdits } from "../edits/pending-edits.ts";
import { applySplices, render } from "../edits/render.ts";
import { removalSplices } from "../edits/splices.ts";
import type { TrackedCall } from "../history/tracked.ts";
import type { Order } from "../ledger/entry.ts";
import { type Candidate, isDue } from "../planning/candidate.ts";
import type { Measured } from "../pool/protocol.ts";
import type { OmitArguments, Remove } from "../strategy-api.ts";
import { estimateTokens } from "../support/estimate.ts";
import { sum } from "../support/sum.ts";
import { callWithHandle, protectionOf, type Visit } from "./visit.ts";

/** An edit of an old call that has passed protection and waits for the planner. */
export interface Waiting extends Candidate {
  readonly call: TrackedCall;
  readonly change: Change;
}

type Wish = Pick<Waiting, "call" | "change" | "overdue" | "isOrdered" | "isUrgent">;
type Offer = Wish & { readonly gain: number };

/** Prices the proposals and orders, and keeps the best removal and the best omission of each call. */
export function candidatesFor(
  visit: Visit,
  edits: PendingEdits,
  scale: number,
  proposals: readonly Measured<Remove | OmitArguments>[],
  orders: readonly Order[],
): Waiting[] {
  const best = new Map<string, Offer>();
  const wishes = [
    ...proposals.map((measured) => proposalWish(visit, measured)),
    ...orders.flatMap((order) => orderWish(visit, order) ?? []),
  ];
  for (const wish of wishes.filter((wish) => !isDone(edits, wish))) {
    const { call, change } = wish;
    const gain = tokensSavedBy(withChange(edits, call, change)) - tokensSavedBy(edits.of(call));
    const slot = slotOf(change.kind, call.key);
    const rival = best.get(slot);
    if (gain > 0 || holdsPointers(edits, call)) best.set(slot, better({ ...wish, gain }, rival));
  }

  const expansions = expansionCosts(visit, edits, (call) => best.has(slotOf("removal", call.key)));
  const priced = new Map<string, Waiting>();
  for (const [slot, { gain, ...wish }] of best) {
    const { index } = wish.call.message;
    // A result follows all of its message's reasoning, but a call can precede some of it.
    const invalidatesFrom = index + Number(wish.change.kind === "removal");
    const tokens = (gain - (expansions.get(slot) ?? 0)) * scale;
    priced.set(slot, { ...wish, segment: index, invalidatesFrom, tokens });
  }
  return [...priced.values()]
    .flatMap((each) => (isWorthwhile(each) ? each : besideTarget(each, edits, priced)))
    .sort((a, b) => a.segment - b.segment);
}

function slotOf(kind: Change["kind"], key: string): string {
  return `${kind} ${key}`;
}

function targetSlotOf(pointer: Pointer): string {
  return slotOf("argument" in pointer ? "omission" : "removal", pointer.call);
}

/** An order overrules a strategy. Of two strategies, one that is due decides what stays of the result. */
function better(offer: Offer, rival: Offer | undefined): Offer {
  if (!rival) return offer;
  const wins = offer.isOrdered || (isDue(offer) === isDue(rival) ? offer.gain > rival.gain : isDue(offer));
  return { ...(wins ? offer : rival), overdue: Math.max(offer.overdue, rival.overdue) };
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

function holdsPointers(edits: PendingEdits, call: TrackedCall): boolean {
  return edits.changesOf(call).some(({ pointer }) => pointer);
}

/** The call's edit with this change in it. A removal takes the place of any shortening and reminder. */
export function withChange(edits: PendingEdits, call: TrackedCall, change: Change): Edit {
  const kept = edits.changesOf(call).filter(({ kind }) => change.kind !== "removal" || kind === "omission");
  const edit = edits.draft(call, [...kept, change]);
  return change.kind === "removal" ? { ...edit, nudge: undefined } : edit;
}

/** No replacement may be longer than what it replaces, whatever a tokenizer makes of it. */
export function isShorter(edits: PendingEdits, call: TrackedCall, edit: Edit): boolean {
  const { result, input, attachments } = call.source;
  const length = (version: Edit | undefined): number => {
    if (!version) return result.length + sum(attachments, (data) => data.length);
    const rewrite = render(version, result);
    const omitted = sum(rewrite.omitArguments, (name) => JSON.stringify(input[name])?.length ?? 0);
    return (
      rewrite.result.length - omitted + sum(rewrite.dropAttachments ? [] : attachments, (data) => data.length)
    );
  };
  // Pointers stand for the text that they would expand to.
  const replaced = holdsPointers(edits, call) ? undefined : edits.of(call);
  return length(edit) < length(replaced) || (attachments.length > 0 && stateOf(edit.changes) === "removed");
}

function isDone(edits: PendingEdits, { call, change }: Wish): boolean {
  const changes = edits.changesOf(call);
  return change.kind === "removal" ? stateOf(changes) === "removed" : omittedArguments(changes).length > 0;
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

function proposalWish(
  { history }: Visit,
  { strategy, proposal, saved }: Measured<Remove | OmitArguments>,
): Wish {
  const call = history.call(proposal.call)!;
  const basis = proposal.supersededBy && history.call(proposal.supersededBy)?.message.source.id;
  const credit = { by: strategy, reason: proposal.reason, saved, basis };
  const change: Change =
    proposal.action === "remove"
      ? { ...credit, ...removal(call, proposal) }
      : { ...credit, kind: "omission", splices: [], omitted: [...new Set(proposal.names)] };
  return { call, change, overdue: proposal.overdue ?? 0, isOrdered: false, isUrgent: false };
}

function orderWish(visit: Visit, { handle, by, reason, summary, basis, isUrgent }: Order): Wish | undefined {
  const call = callWithHandle(visit, handle);
  if (!call || protectionOf(visit, call, { by, action: "remove" })) return undefined;
  const cut = removal(call, { summary });
  const saved = call.resultTokens - estimateTokens(applySplices(call.source.result.split("\n"), cut.splices));
  return { call, change: { by, reason, saved, basis, ...cut }, overdue: 0, isOrdered: true, isUrgent };
}

const lineCounts = new WeakMap<TrackedCall, number>();

function removal(
  call: TrackedCall,
  what: Pick<Remove, "keep" | "summary">,
): Pick<Change, "kind" | "splices" | "dropsAttachments"> {
  if (!lineCounts.has(call)) lineCounts.set(call, call.source.result.split("\n").length);
  return {
    kind: "removal",
    splices: removalSplices(what, lineCounts.get(call)!, call.facts),
    ...(call.attachmentDigests.length > 0 && { dropsAttachments: true }),
  };
}
