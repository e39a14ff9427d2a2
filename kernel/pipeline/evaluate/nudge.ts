/** Reminds the model to prune, where that would repay the extra request that it takes. */
import { summaryOf } from "../../conversation/history.ts";
import type { TrackedCall } from "../../conversation/tracked-call.ts";
import type { Draft } from "../../edits/draft.ts";
import { resultTokensAfter, type Change } from "../../edits/edit.ts";
import { nudgeMarker } from "../../edits/markers.ts";
import type { Order } from "../../ledger/ledger-state.ts";
import { expectedRequests } from "../../planning/batches.ts";
import { keepingCostOf } from "../../planning/cache.ts";
import { plan } from "../../planning/planner.ts";
import { savedBy } from "../../planning/priced-request.ts";
import { sum } from "../../support/sum.ts";
import type { Priced } from "../price.ts";
import type { Request } from "../read.ts";
import type { WaitingEdit } from "./waiting.ts";

const NAMED_CANDIDATES = 4;
const MIN_CANDIDATE_TOKENS = 1000;
/** The model's call to the tool, in uncached input tokens. */
const CALL_COST = 500;

/** Adds the reminder to a fresh result of the draft, and says whether it did. */
export function nudge(
  request: Request,
  priced: Priced,
  waitingWith: (orders: readonly Order[]) => WaitingEdit[],
): boolean {
  const { draft } = priced;
  const tools = request.pruningTools.filter((name) => request.config.tools[name].enabled);
  const carrier = request.fresh.findLast((call) => !request.protection(call, { action: "label" }));
  if (!carrier || tools.length === 0 || !isNudgeDue(request, draft, tools)) return false;

  const largest = largestResults(request, priced);
  if (largest.length === 0) return false;
  const orders = largest.map(({ handle }): Order => ({
    handle,
    by: "discard",
    reason: "discarded",
    isUrgent: false,
  }));
  const { batch, expectedGain } = plan(priced, waitingWith(orders));
  const named = batch.filter(({ change }) => change.by === "discard");
  // The rest of the batch would go sooner or later without the model's help.
  const ownGain = keepingCostOf(priced, savedBy(named)) * expectedRequests(priced);
  if (Math.min(expectedGain, ownGain) <= keepingCostOf(priced, priced.tokens) + CALL_COST) return false;

  const candidates = named.map(({ call }) => `#${call.handle} ${call.facts.label}`);
  draft.set(carrier, {
    ...draft.editWith(carrier, draft.changesOf(carrier)),
    nudge: nudgeMarker(tools, candidates),
  });
  return true;
}

function isNudgeDue(
  { config, ledger, history, isManual, canRecall }: Request,
  draft: Draft,
  tools: readonly string[],
): boolean {
  const { nudgeEnabled, nudgeFrequency } = config.tools.settings;
  if (!nudgeEnabled || isManual || !canRecall) return false;
  const lastUse = draft.calls.findLast(({ source }) => tools.includes(source.tool));
  const since = Math.max(ledger.request?.nudgedAt ?? 0, lastUse?.handle ?? 0);
  // A compaction has just made room, so the calls before it do not count.
  const compactedAt = summaryOf(history.messages)?.source.time ?? -Infinity;
  const callsSince = sum(draft.calls, ({ handle, message }) =>
    Number(handle > since && message.source.time > compactedAt),
  );
  // Each reminder that the model still sees and has ignored doubles the wait for the next.
  return (
    callsSince >= nudgeFrequency && callsSince >= nudgeFrequency * 2 ** ignoredReminders(draft, ledger.orders)
  );
}

/** Of those that the model could discard, largest first. */
function largestResults({ ledger, protection }: Request, { draft, scale }: Priced): TrackedCall[] {
  const ordered = new Set(ledger.orders.map(({ handle }) => handle));
  const targets = draft.pointerTargets();
  const sizeOf = (call: TrackedCall): number =>
    resultTokensAfter(draft.editOf(call), call.resultTokens) * scale;
  return draft.calls
    .filter((call) => call.resultTokens >= MIN_CANDIDATE_TOKENS && call.message.age > 0 && draft.editOf(call))
    .filter(
      (call) => sizeOf(call) >= MIN_CANDIDATE_TOKENS && !ordered.has(call.handle) && !targets.has(call.key),
    )
    .filter((call) => !protection(call, { by: "discard", action: "remove" }))
    .sort((a, b) => sizeOf(b) - sizeOf(a))
    .slice(0, NAMED_CANDIDATES);
}

/** Those since the model's latest call that placed an order. A refused one answers no reminder. */
function ignoredReminders(draft: Draft, orders: readonly Order[]): number {
  const answers = new Set<string | undefined>();
  const note = ({ by, basis }: Order | Change): void => {
    if (by === "discard" || by === "extract") answers.add(basis);
  };
  orders.forEach(note);
  let ignored = 0;
  // An order is for earlier results, so the walk has met it before it comes to the message that gave it.
  for (const call of draft.calls) {
    draft.changesOf(call).forEach(note);
    if (answers.has(call.message.id)) ignored = 0;
    else if (draft.editOf(call)?.nudge) ignored++;
  }
  return ignored;
}
