/** Turns proposals and orders into edits that wait for the planner, one per call and kind. */
import type { TrackedCall } from "../../conversation/tracked-call.ts";
import type { Draft } from "../../edits/draft.ts";
import {
  omittedArguments,
  stateOf,
  tokensSavedBy,
  type Change,
  type Edit,
  type Pointer,
} from "../../edits/edit.ts";
import { render } from "../../edits/render.ts";
import { applySplices, overlap, removalSplices } from "../../edits/splices.ts";
import type { Order } from "../../ledger/ledger-state.ts";
import type { Candidate } from "../../planning/priced-request.ts";
import type { OmitArguments, Remove } from "../../strategy-api.ts";
import { estimateTokens } from "../../support/estimate.ts";
import { sum } from "../../support/sum.ts";
import type { Measured } from "../../workers/protocol.ts";
import type { Priced } from "../price.ts";
import type { Request } from "../read.ts";
import type { Scan } from "../scan.ts";

export interface WaitingEdit extends Candidate {
  readonly call: TrackedCall;
  readonly change: Change;
  /** Of two edits that want the same, the higher one decides what stays. */
  readonly rank: number;
}

type Wanted = Omit<WaitingEdit, "segment" | "invalidatesFrom" | "tokens" | "bytes">;
/** By slot, the best removal and the best omission of each call. Their `tokens` are by our own count. */
type Best = Map<string, WaitingEdit>;

/** Gives a function, since a nudge tries out further orders on the same proposals. */
export function waitingEdits(
  request: Request,
  { draft, scale }: Priced,
  proposals: readonly Measured<Remove | OmitArguments>[],
  { addedStrategies, remains }: Pick<Scan, "addedStrategies" | "remains">,
): (orders: readonly Order[]) => WaitingEdit[] {
  const bestOf = (all: typeof proposals): Best => {
    const best: Best = new Map();
    for (const measured of all)
      consider(best, draft, fromProposal(request, measured, addedStrategies.has(measured.strategy)));
    return best;
  };
  const [proposed, forOrders] = [bestOf(proposals), bestOf(remains)];
  return (orders) => {
    const best = new Map(proposed);
    for (const wanted of orders.flatMap((order) => fromOrder(request, order, forOrders) ?? []))
      consider(best, draft, wanted);
    if (best.size === 0) return [];
    const expansions = expansionCosts(draft, best);
    for (const [slot, edit] of best) {
      best.set(slot, { ...edit, tokens: (edit.tokens - (expansions.get(slot) ?? 0)) * scale });
    }
    return [...best.values()]
      .flatMap((edit) => (isWorthwhile(edit) ? edit : (besideTarget(edit, draft, best) ?? [])))
      .sort((a, b) => a.segment - b.segment);
  };
}

/** The call's edit with this change in it. A removal takes the place of any gap and reminder. */
export function withChange(draft: Draft, call: TrackedCall, change: Change): Edit {
  if (change.kind !== "removal") return draft.editWith(call, [...draft.changesOf(call), change]);
  const kept = draft.changesOf(call).flatMap((earlier): Change[] => {
    if (earlier.kind !== "trim") return earlier.kind === "omission" ? [earlier] : [];
    // The lines that stay must not get their noise back.
    const splices = earlier.splices.filter((line) => !change.splices.some((gone) => overlap(gone, line)));
    return splices.length > 0 ? [{ ...earlier, splices, saved: 0 }] : [];
  });
  return { ...draft.editWith(call, [...kept, change]), nudge: undefined };
}

/** No replacement may be longer than what it replaces, whatever a tokenizer makes of it. */
export function isShorter(draft: Draft, call: TrackedCall, edit: Edit): boolean {
  const { result, input, attachments } = call.source;
  if (attachments.length > 0 && stateOf(edit.changes) === "removed") return true;
  const length = (version: Edit | undefined): number => {
    if (!version) return result.length + sum(attachments, (data) => data.length);
    const rewrite = render(version, call);
    const omitted = sum(rewrite.omitArguments, (name) => JSON.stringify(input[name])?.length ?? 0);
    return (
      rewrite.result.length - omitted + sum(rewrite.dropAttachments ? [] : attachments, (data) => data.length)
    );
  };
  // Pointers stand for the text that they would expand to.
  const replaced = holdsPointers(draft, call) ? undefined : draft.editOf(call);
  // The new edit comes last, so that its rendering is the one that the call keeps.
  return length(replaced) > length(edit);
}

function fromProposal(
  { history }: Request,
  measured: Measured<Remove | OmitArguments>,
  isAdded: boolean,
): Wanted {
  const { strategy, proposal, saved } = measured;
  const call = history.call(proposal.call)!;
  const basis = proposal.supersededBy && history.call(proposal.supersededBy)?.message.id;
  const credit = { by: strategy, reason: proposal.reason, saved, basis };
  const change: Change =
    proposal.action === "remove"
      ? { ...credit, ...removal(call, proposal) }
      : { ...credit, kind: "omission", splices: [], omitted: [...new Set(proposal.names)] };
  const leavesSomething = Boolean(
    basis || (proposal.action === "remove" && (proposal.summary || proposal.keep?.length)),
  );
  const rank = 4 * Number(leavesSomething) + 2 * Number(isAdded) + Number(Boolean(basis));
  return { call, change, rank, overdue: proposal.overdue ?? 0, isOrdered: false, isUrgent: false };
}

function fromOrder(
  { history, protection, layout }: Request,
  order: Order,
  remains: Best,
): Wanted | undefined {
  const { by, reason, basis, isUrgent } = order;
  const call = history.callWithHandle(order.handle);
  if (!call || layout.foldOf(call.message) || protection(call, { by, action: "remove" })) return undefined;
  const cut = remains.get(slotOf("removal", call.key))?.change ?? plainRemoval(call, order);
  return {
    call,
    change: { ...cut, by, reason, basis },
    rank: Infinity,
    overdue: 0,
    isOrdered: true,
    isUrgent,
  };
}

function plainRemoval(call: TrackedCall, order: Order): Omit<Change, "by" | "reason"> {
  const cut = removal(call, order);
  const left = estimateTokens(applySplices(call.source.result.split("\n"), cut.splices));
  return { ...cut, saved: call.resultTokens - left };
}

export function removal(
  call: TrackedCall,
  what: Pick<Remove, "keep" | "summary">,
): Pick<Change, "kind" | "splices" | "dropsAttachments"> {
  const splices = removalSplices(what, call.lineCount, call.facts);
  return { kind: "removal", splices, ...(call.attachmentDigests.length > 0 && { dropsAttachments: true }) };
}

function consider(best: Best, draft: Draft, wanted: Wanted): void {
  const { call, change } = wanted;
  const changes = draft.changesOf(call);
  const isRemoval = change.kind === "removal";
  if (isRemoval ? stateOf(changes) === "removed" : omittedArguments(changes).length > 0) return;
  const tokens = tokensSavedBy(withChange(draft, call, change)) - tokensSavedBy(draft.editOf(call));
  if (tokens <= 0 && !holdsPointers(draft, call)) return;

  const segment = draft.layout.positionOf(call.message.index);
  // A result follows all of its message's reasoning, but a call can precede some of it.
  const bytes = isRemoval ? draft.attachmentBytesOf(call) : 0;
  const edit = { ...wanted, tokens, bytes, segment, invalidatesFrom: segment + Number(isRemoval) };
  const slot = slotOf(change.kind, call.key);
  best.set(slot, better(edit, best.get(slot)));
}

/** The one that is due first says when. The higher rank says what stays, and then the one that keeps more. */
function better(edit: WaitingEdit, rival: WaitingEdit | undefined): WaitingEdit {
  if (!rival) return edit;
  const keepsMore = edit.change.kind === "removal" ? edit.tokens < rival.tokens : edit.tokens > rival.tokens;
  const wins = edit.rank === rival.rank ? keepsMore : edit.rank > rival.rank;
  return { ...(wins ? edit : rival), overdue: Math.max(edit.overdue, rival.overdue) };
}

function slotOf(kind: Change["kind"], key: string): string {
  return `${kind} ${key}`;
}

function targetSlotOf(pointer: Pointer): string {
  return slotOf("argument" in pointer ? "omission" : "removal", pointer.call);
}

function holdsPointers(draft: Draft, call: TrackedCall): boolean {
  return draft.changesOf(call).some(({ pointer }) => pointer);
}

function isWorthwhile({ tokens, isUrgent }: WaitingEdit): boolean {
  return tokens > 0 || isUrgent;
}

/** By slot, the tokens that come back elsewhere when a pointer loses its target. */
function expansionCosts(draft: Draft, best: Best): Map<string, number> {
  const costs = new Map<string, number>();
  for (const call of draft.calls) {
    for (const { pointer, saved } of draft.changesOf(call)) {
      if (!pointer || best.has(slotOf("removal", call.key))) continue;
      const slot = targetSlotOf(pointer);
      costs.set(slot, (costs.get(slot) ?? 0) + saved);
    }
  }
  return costs;
}

/**
 * Removing a result that is little more than pointers saves nothing, but keeps them from expanding when
 * their target goes. So it takes the target's place in the queue, and goes when the target does.
 */
function besideTarget(holder: WaitingEdit, draft: Draft, best: Best): WaitingEdit | undefined {
  const targets = draft
    .changesOf(holder.call)
    .flatMap(({ pointer }) => (pointer && best.get(targetSlotOf(pointer))) ?? [])
    .filter(isWorthwhile);
  if (targets.length === 0) return undefined;
  const { segment, invalidatesFrom } = targets.reduce((a, b) => (b.segment > a.segment ? b : a));
  return { ...holder, segment, invalidatesFrom, overdue: Math.max(...targets.map(({ overdue }) => overdue)) };
}
