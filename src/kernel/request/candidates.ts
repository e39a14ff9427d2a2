import { omittedArguments, stateOf, tokensSavedBy, type Change, type Edit } from "../edits/edit.ts";
import type { PendingEdits } from "../edits/pending-edits.ts";
import { applySplices, render } from "../edits/render.ts";
import { removalSplices } from "../edits/splices.ts";
import type { TrackedCall } from "../history/tracked.ts";
import type { Order } from "../ledger/entry.ts";
import type { Candidate } from "../planning/planner.ts";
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

type Wish = Pick<Waiting, "call" | "change" | "overdue" | "isUrgent">;

/** Prices the proposals and orders, and keeps the best removal and the best omission of each call. */
export function candidatesFor(
  visit: Visit,
  edits: PendingEdits,
  scale: number,
  proposals: readonly Measured<Remove | OmitArguments>[],
  orders: readonly Order[],
): Waiting[] {
  const best = new Map<string, Wish & { gain: number }>();
  const offer = (wish: Wish | undefined, overrules: boolean): void => {
    const gain = wish ? gainOf(edits, wish) : 0;
    if (!wish || gain <= 0) return;
    const slot = `${wish.change.kind} ${wish.call.key}`;
    const rival = best.get(slot);
    const overdue = Math.max(wish.overdue, rival?.overdue ?? -Infinity);
    // Of two strategies that want a result gone, the one that is due decides what stays of it.
    const wins =
      !rival ||
      overrules ||
      (wish.overdue >= 0 === rival.overdue >= 0 ? gain > rival.gain : wish.overdue >= 0);
    best.set(slot, { ...(wins ? { ...wish, gain } : rival), overdue });
  };
  for (const measured of proposals) offer(proposalWish(visit, measured), false);
  for (const order of orders) offer(orderWish(visit, order), true);

  const expansions = expansionCosts(visit, edits, (call) => best.has(`removal ${call.key}`));
  return [...best]
    .map(([slot, { gain, ...wish }]) => ({
      ...wish,
      segment: wish.call.message.index,
      // A result follows all of its message's reasoning, but a call can precede some of it.
      invalidatesFrom: wish.call.message.index + Number(wish.change.kind === "removal"),
      tokens: (gain - (expansions.get(slot) ?? 0)) * scale,
    }))
    .filter(({ tokens, isUrgent }) => tokens > 0 || isUrgent)
    .sort((a, b) => a.segment - b.segment);
}

/** The call's edit with this change in it. A removal takes the place of any shortening. */
export function withChange(edits: PendingEdits, call: TrackedCall, change: Change): Edit {
  const kept = edits.changesOf(call).filter(({ kind }) => change.kind !== "removal" || kind === "omission");
  return edits.draft(call, [...kept, change]);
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
  return (
    length(edit) < length(edits.of(call)) || (attachments.length > 0 && stateOf(edit.changes) === "removed")
  );
}

function gainOf(edits: PendingEdits, { call, change }: Wish): number {
  const changes = edits.changesOf(call);
  const isDone =
    change.kind === "removal" ? stateOf(changes) === "removed" : omittedArguments(changes).length > 0;
  return isDone ? 0 : tokensSavedBy(withChange(edits, call, change)) - tokensSavedBy(edits.of(call));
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
      const slot = `${"argument" in pointer ? "omission" : "removal"} ${pointer.call}`;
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
  return { call, change, overdue: proposal.overdue ?? 0, isUrgent: false };
}

function orderWish(visit: Visit, { handle, by, reason, summary, basis, isUrgent }: Order): Wish | undefined {
  const call = callWithHandle(visit, handle);
  if (!call || protectionOf(visit, call, { by, action: "remove" })) return undefined;
  const cut = removal(call, { summary });
  const saved = call.resultTokens - estimateTokens(applySplices(call.source.result.split("\n"), cut.splices));
  return { call, change: { by, reason, saved, basis, ...cut }, overdue: 0, isUrgent };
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
