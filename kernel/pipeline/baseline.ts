/** The request that the host would have sent without us, its own compactions included. */
import type { TrackedCall } from "../conversation/tracked-call.ts";
import type { TrackedMessage } from "../conversation/tracked-message.ts";
import { addBills, NO_BILL, type Bill } from "../planning/accounts.ts";
import {
  isCompactionDue,
  keptTailStart,
  SUMMARISED_RESULT_TOKENS,
  summariserBill,
  SUMMARY_TOKENS,
  usualCompactsAt,
} from "../planning/compaction.ts";
import { sum } from "../support/sum.ts";
import type { Priced } from "./price.ts";
import type { Request } from "./read.ts";

/** In `savedBy`, for what the summariser would have read. */
export const SUMMARISER = "avoided compactions";
/** A compaction after a request of this share of the threshold was the host's doing, and not the user's. */
const NEARLY_FULL = 0.85;

export interface Baseline {
  readonly tokens: number;
  readonly cached: number;
  /** The first message after the host's summary, if it would have one. */
  readonly start: TrackedMessage | undefined;
  /** The compactions that this request avoids, and their bill. Negative where an earlier one was only put off. */
  readonly compactions: number;
  readonly summariser: Bill;
}

export function baselineOf(request: Request, priced: Priced): Baseline {
  const { model } = priced;
  // Where the host does not compact by itself, the user would have had to.
  const compactsAt = model.compactsAt ?? (model.inputLimit && usualCompactsAt(model.inputLimit));
  const baseline = nextRequest(request, { ...priced, model: { ...model, compactsAt } });
  if (!wasOnlyPostponed(request, priced, compactsAt)) return baseline;

  const { savedBy, compactionsAvoided } = request.ledger.totals;
  const { tokens, cost, dollars } = summariserBill(model, (savedBy[SUMMARISER] ?? 0) / compactionsAvoided);
  const refund = { tokens: -tokens, cached: 0, cost: -cost, dollars: -dollars };
  return {
    ...baseline,
    compactions: baseline.compactions - 1,
    summariser: addBills(baseline.summariser, refund),
  };
}

function nextRequest({ history, ledger, previous, prompt }: Request, priced: Priced): Baseline {
  const { cache, scale, model } = priced;
  const fixed = priced.fixedTokens - prompt.tokens;
  const sizeFrom = (index: number): number => scale * history.tokensFrom(index, "withoutOwnTools");
  const start = previous?.wasCompacted ? undefined : history.message(ledger.request?.baselineFrom ?? "");
  const from = start?.index ?? 0;
  const tokens = fixed + (start ? SUMMARY_TOKENS : 0) + sizeFrom(from);
  const sent = tokens - sizeFrom(Math.max(from, previous?.messages ?? 0));
  const cached = cache.state === "warm" ? sent : cache.holdsFixed ? fixed : 0;
  const asItIs = { tokens, cached, start, compactions: 0, summariser: NO_BILL };
  if (!isCompactionDue(model, previous?.wasCompacted ? 0 : sent, tokens)) return asItIs;

  const inView = history.messages.slice(from).map(({ role, calls, tokens, ownToolTokens }) => ({
    role,
    calls,
    tokens: scale * (tokens - ownToolTokens),
  }));
  const tail = keptTailStart(model, inView);
  if (tail === 0) return asItIs;
  const unread = (call: TrackedCall): number =>
    scale * Math.max(0, call.resultTokens - SUMMARISED_RESULT_TOKENS);
  const read = sum(inView.slice(0, tail), ({ tokens, calls }) => tokens - sum(calls, unread));
  // After an undo to before that summary, the host would be back at an earlier one, which it has paid for.
  const isUndone = !start && !previous?.wasCompacted && ledger.request?.baselineFrom !== undefined;
  const kept = history.messages[from + tail] ?? history.messages.at(-1)!;
  return {
    tokens: fixed + SUMMARY_TOKENS + sizeFrom(kept.index),
    cached: Math.min(cached, fixed),
    start: kept,
    compactions: Number(!isUndone),
    summariser: isUndone ? NO_BILL : summariserBill(model, Math.min(model.compactsAt!, Math.max(0, read))),
  };
}

/** The host has now compacted in spite of us, so the latest compaction that we counted as avoided was not. */
function wasOnlyPostponed({ previous, ledger }: Request, priced: Priced, compactsAt = Infinity): boolean {
  const { baselineFrom, countedTokens = 0 } = ledger.request ?? {};
  if (!previous?.wasCompacted || !baselineFrom || ledger.totals.compactionsAvoided <= 0) return false;
  return priced.fixedTokens + priced.scale * countedTokens >= NEARLY_FULL * compactsAt;
}
