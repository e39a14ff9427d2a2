/** Turns proposals and orders into changes, and settles which of them wins where several want one call. */
import { omittedArguments, stateOf, tokensSavedBy, type Change, type Edit } from "../edits/edit.ts";
import type { PendingEdits } from "../edits/pending-edits.ts";
import { applySplices, render } from "../edits/render.ts";
import { removalSplices } from "../edits/splices.ts";
import type { TrackedCall } from "../conversation/tracked.ts";
import type { Order } from "../ledger/entry.ts";
import { type Candidate, isDue } from "../planning/candidate.ts";
import type { Measured } from "../workers/protocol.ts";
import type { OmitArguments, Remove } from "../strategy-api.ts";
import { estimateTokens } from "../support/estimate.ts";
import { sum } from "../support/sum.ts";
import { timeSlice } from "../support/time-slice.ts";
import { callWithHandle, protectionOf, type Visit } from "./visit.ts";

interface Wish extends Pick<Candidate, "overdue" | "isOrdered" | "isUrgent"> {
  readonly call: TrackedCall;
  readonly change: Change;
}

interface Offer extends Wish {
  /** Tokens saved against the call as it is shown now. */
  readonly gain: number;
}

/** The best removal and the best omission of each call, by slot. */
export type Offers = ReadonlyMap<string, Offer>;

export const NO_OFFERS: Offers = new Map();

export function slotOf(kind: Change["kind"], key: string): string {
  return `${kind} ${key}`;
}

export async function offersOf(
  visit: Visit,
  edits: PendingEdits,
  proposals: readonly Measured<Remove | OmitArguments>[],
): Promise<Offers> {
  const offers = new Map<string, Offer>();
  await timeSlice.each(proposals, (measured) => consider(offers, edits, proposalWish(visit, measured)));
  return offers;
}

export function withOrders(
  visit: Visit,
  edits: PendingEdits,
  offers: Offers,
  orders: readonly Order[],
): Offers {
  if (orders.length === 0) return offers;
  const all = new Map(offers);
  for (const wish of orders.flatMap((order) => orderWish(visit, order) ?? [])) consider(all, edits, wish);
  return all;
}

function consider(offers: Map<string, Offer>, edits: PendingEdits, wish: Wish): void {
  if (isDone(edits, wish)) return;
  const { call, change } = wish;
  const gain = tokensSavedBy(withChange(edits, call, change)) - tokensSavedBy(edits.of(call));
  const slot = slotOf(change.kind, call.key);
  if (gain > 0 || holdsPointers(edits, call)) offers.set(slot, better({ ...wish, gain }, offers.get(slot)));
}

/** An order overrules a strategy. Of two strategies, one that is due decides what stays of the result. */
function better(offer: Offer, rival: Offer | undefined): Offer {
  if (!rival) return offer;
  const wins = offer.isOrdered || (isDue(offer) === isDue(rival) ? offer.gain > rival.gain : isDue(offer));
  return { ...(wins ? offer : rival), overdue: Math.max(offer.overdue, rival.overdue) };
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
    const rewrite = render(version, call);
    const omitted = sum(rewrite.omitArguments, (name) => JSON.stringify(input[name])?.length ?? 0);
    return (
      rewrite.result.length - omitted + sum(rewrite.dropAttachments ? [] : attachments, (data) => data.length)
    );
  };
  // Pointers stand for the text that they would expand to.
  const replaced = holdsPointers(edits, call) ? undefined : edits.of(call);
  // The new edit comes last, so that its rendering is the one that the call keeps.
  return length(replaced) > length(edit) || (attachments.length > 0 && stateOf(edit.changes) === "removed");
}

function isDone(edits: PendingEdits, { call, change }: Wish): boolean {
  const changes = edits.changesOf(call);
  return change.kind === "removal" ? stateOf(changes) === "removed" : omittedArguments(changes).length > 0;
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

function removal(
  call: TrackedCall,
  what: Pick<Remove, "keep" | "summary">,
): Pick<Change, "kind" | "splices" | "dropsAttachments"> {
  return {
    kind: "removal",
    splices: removalSplices(what, call.lineCount, call.facts),
    ...(call.attachmentDigests.length > 0 && { dropsAttachments: true }),
  };
}
