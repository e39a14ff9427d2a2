import { shownAfter } from "../edits/edit.ts";
import { nudgeMarker } from "../edits/markers.ts";
import type { TrackedCall } from "../history/tracked.ts";
import type { Order } from "../ledger/entry.ts";
import { expectedRequests } from "../planning/batches.ts";
import { savedBy } from "../planning/candidate.ts";
import { rentOf } from "../planning/cost.ts";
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
export function nudge(visit: Visit, { edits, outlook, scale, withOrders }: Review): boolean {
  const { ledger, history, settings, conversation } = visit;
  const { settings: rules, discard, extract } = settings.config.tools;
  const tools = [...(discard.enabled ? ["discard"] : []), ...(extract.enabled ? ["extract"] : [])];
  if (!rules.nudgeEnabled || tools.length === 0 || isManual(visit) || conversation.lacksRecall) return false;

  const lastUse = history.calls.findLast(({ source }) => tools.includes(source.tool));
  const since = Math.max(ledger.state.request?.nudgedAt ?? 0, lastUse ? ledger.handleOf(lastUse) : 0);
  const callsSince = ledger.state.lastHandle - since;
  if (callsSince < rules.nudgeFrequency) return false;
  // Each reminder that the model still sees and has ignored doubles the wait for the next.
  const unanswered = history.calls.slice(lastAnswer(visit, edits) + 1);
  const ignored = unanswered.filter((call) => edits.of(call)?.nudge).length;
  if (callsSince < rules.nudgeFrequency * 2 ** ignored) return false;

  const fresh = freshCalls(visit);
  const carrier = fresh.findLast((call) => !protectionOf(visit, call, { action: "label" }));
  if (!carrier) return false;

  const tokensOf = (call: TrackedCall): number =>
    shownAfter(edits.of(call), call.resultTokens).tokens * scale;
  const ordered = new Set(ledger.state.orders.map(({ handle }) => handle));
  const orders = history.calls
    .filter((call) => call.resultTokens >= MIN_CANDIDATE_TOKENS && call.message.age > 0 && edits.of(call))
    .filter((call) => tokensOf(call) >= MIN_CANDIDATE_TOKENS && !ordered.has(ledger.handleOf(call)))
    .filter((call) => !protectionOf(visit, call, { by: "discard", action: "remove" }))
    .sort((a, b) => tokensOf(b) - tokensOf(a))
    .slice(0, NAMED_CANDIDATES)
    .map((call): Order => ({
      handle: ledger.handleOf(call),
      by: "discard",
      reason: "discarded",
      isUrgent: false,
    }));
  if (orders.length === 0) return false;

  const { batch, expectedGain } = withOrders(orders).plan;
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

/** The position of the model's latest call that placed an order, or -1. A refused one answers no reminder. */
function lastAnswer({ history, ledger }: Visit, edits: Review["edits"]): number {
  const removals = history.calls.flatMap((call) => edits.changesOf(call));
  const ordered = [...ledger.state.orders, ...removals].filter(
    ({ by }) => by === "discard" || by === "extract",
  );
  const messages = new Set(ordered.map(({ basis }) => basis));
  return history.calls.findLastIndex(({ message }) => messages.has(message.source.id));
}
