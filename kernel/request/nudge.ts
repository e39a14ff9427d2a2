import { resultTokensAfter, type Change } from "../edits/edit.ts";
import { nudgeMarker } from "../edits/markers.ts";
import type { TrackedCall } from "../conversation/tracked.ts";
import type { Order } from "../ledger/entry.ts";
import { expectedRequests } from "../planning/batches.ts";
import { savedBy } from "../planning/candidate.ts";
import { rentOf } from "../planning/cost.ts";
import { timeSlice } from "../support/time-slice.ts";
import type { Review } from "./review.ts";
import { freshCalls, isManual, protectionOf, type Visit } from "./visit.ts";

const NAMED_CANDIDATES = 4;
const MIN_CANDIDATE_TOKENS = 1000;
/** The model's call to the tool, in uncached input tokens. */
const CALL_COST = 500;

/**
 * Adds a reminder to a fresh result, if one is due and pruning would repay the extra request that it
 * takes. Returns whether it did.
 */
export async function nudge(visit: Visit, review: Review): Promise<boolean> {
  const { edits, outlook, withOrders } = review;
  const { ledger, history, settings, conversation } = visit;
  const { settings: rules, discard, extract } = settings.config.tools;
  const tools = [...(discard.enabled ? ["discard"] : []), ...(extract.enabled ? ["extract"] : [])];
  if (!rules.nudgeEnabled || tools.length === 0 || isManual(visit) || conversation.lacksRecall) return false;

  const lastUse = history.calls.findLast(({ source }) => tools.includes(source.tool));
  const since = Math.max(ledger.state.request?.nudgedAt ?? 0, lastUse ? ledger.handleOf(lastUse) : 0);
  const callsSince = ledger.state.lastHandle - since;
  if (callsSince < rules.nudgeFrequency) return false;
  // Each reminder that the model still sees and has ignored doubles the wait for the next.
  if (callsSince < rules.nudgeFrequency * 2 ** (await ignoredReminders(visit, edits))) return false;

  const fresh = freshCalls(visit);
  const carrier = fresh.findLast((call) => !protectionOf(visit, call, { action: "label" }));
  if (!carrier) return false;

  const orders = (await largestResults(visit, review)).map((call): Order => ({
    handle: ledger.handleOf(call),
    by: "discard",
    reason: "discarded",
    isUrgent: false,
  }));
  if (orders.length === 0) return false;

  const { batch, expectedGain } = (await withOrders(orders)).plan;
  const named = batch.filter(({ change }) => change.by === "discard");
  // The rest of the batch would go sooner or later without the model's help.
  const ownGain = rentOf(outlook, savedBy(named)) * expectedRequests(outlook);
  if (Math.min(expectedGain, ownGain) <= rentOf(outlook, outlook.tokens) + CALL_COST) return false;

  const candidates = named.map(({ call }) => `#${ledger.handleOf(call)} ${call.facts.label}`);
  edits.set(carrier, {
    ...edits.draft(carrier, edits.changesOf(carrier)),
    nudge: nudgeMarker(tools, candidates),
  });
  return true;
}

/** Of those that the model could discard, largest first. */
async function largestResults(visit: Visit, { edits, scale }: Review): Promise<TrackedCall[]> {
  const { history, ledger } = visit;
  const ordered = new Set(ledger.state.orders.map(({ handle }) => handle));
  const large: { call: TrackedCall; tokens: number }[] = [];
  await timeSlice.each(history.calls, (call) => {
    const edit = call.resultTokens >= MIN_CANDIDATE_TOKENS && call.message.age > 0 && edits.of(call);
    const tokens = edit ? resultTokensAfter(edit, call.resultTokens) * scale : 0;
    if (tokens < MIN_CANDIDATE_TOKENS || ordered.has(ledger.handleOf(call))) return;
    if (!protectionOf(visit, call, { by: "discard", action: "remove" })) large.push({ call, tokens });
  });
  return large
    .sort((a, b) => b.tokens - a.tokens)
    .slice(0, NAMED_CANDIDATES)
    .map(({ call }) => call);
}

/** Those since the model's latest call that placed an order. A refused one answers no reminder. */
async function ignoredReminders({ history, ledger }: Visit, edits: Review["edits"]): Promise<number> {
  const answers = new Set<string | undefined>();
  const note = ({ by, basis }: Order | Change): void => {
    if (by === "discard" || by === "extract") answers.add(basis);
  };
  ledger.state.orders.forEach(note);
  let ignored = 0;
  // An order is for earlier results, so the walk has met it before it comes to the message that gave it.
  await timeSlice.each(history.calls, (call) => {
    edits.changesOf(call).forEach(note);
    if (answers.has(call.message.source.id)) ignored = 0;
    else if (edits.of(call)?.nudge) ignored++;
  });
  return ignored;
}
