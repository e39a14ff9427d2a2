/** Bills a request, and the one that the host would have sent without us, its own compactions included. */
import { isOwnTool, originalTokens, type TrackedCall, type TrackedMessage } from "../conversation/tracked.ts";
import { addBills, billOf, NO_BILL, type Account, type Totals } from "../planning/accounts.ts";
import { cachedTokens } from "../planning/cache.ts";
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

const SUMMARISER = "avoided compactions";
/** A compaction after a request of this share of the threshold was the host's doing, and not the user's. */
const NEARLY_FULL = 0.85;

export interface Billed extends Pick<Totals, "compactionsAvoided" | "retainedTokens"> {
  readonly account: Account;
  /** Where the history would start without us, after a summary. */
  readonly baselineFrom: string | undefined;
}

export function accountFor(request: Request, priced: Priced): Billed {
  const { history, ledger, previous, prompt } = request;
  const { cache, scale, model } = priced;
  const fixed = priced.fixedTokens - prompt.tokens;
  const sizeOf = (message: TrackedMessage): number => scale * (message.tokens - message.ownToolTokens);

  const start = previous?.wasCompacted ? undefined : history.message(ledger.request?.baselineFrom ?? "");
  let inView = history.messages.slice(start?.index);
  const opening = fixed + (start ? SUMMARY_TOKENS : 0);
  let tokens = opening + sum(inView, sizeOf);
  const sent =
    tokens - sum(history.messages.slice(Math.max(start?.index ?? 0, previous?.messages ?? 0)), sizeOf);
  let cached = cache.state === "warm" ? sent : cache.holdsFixed ? fixed : 0;

  // Where the host does not compact by itself, the user would have had to.
  const host = {
    ...model,
    compactsAt: model.compactsAt ?? (model.inputLimit && usualCompactsAt(model.inputLimit)),
  };
  const isDue = isCompactionDue(host, previous?.wasCompacted ? 0 : sent, tokens);
  const tail = isDue
    ? keptTailStart(
        host,
        inView.map((each) => ({ role: each.source.role, tokens: sizeOf(each) })),
      )
    : 0;
  let summariser = NO_BILL;
  // After an undo to before that summary, the host would be back at an earlier one, which it has paid for.
  const isUndone = !start && !previous?.wasCompacted && ledger.request?.baselineFrom !== undefined;
  let compactions = Number(tail > 0 && !isUndone);
  if (tail > 0) {
    const unread = (call: TrackedCall): number =>
      scale * Math.max(0, call.resultTokens - SUMMARISED_RESULT_TOKENS);
    const read = sum(inView.slice(0, tail), (message) => sizeOf(message) - sum(message.calls, unread));
    if (!isUndone) summariser = summariserBill(model, Math.min(host.compactsAt!, Math.max(0, read)));
    inView = history.messages.slice(Math.min(inView[0]!.index + tail, history.messages.length - 1));
    tokens = fixed + SUMMARY_TOKENS + sum(inView, sizeOf);
    cached = Math.min(cached, fixed);
  }

  if (wasOnlyPostponed(request, priced, host.compactsAt)) {
    const { savedBy, compactionsAvoided } = ledger.totals;
    const credited = summariserBill(model, (savedBy[SUMMARISER] ?? 0) / compactionsAvoided);
    const { tokens, cost, dollars } = credited;
    summariser = addBills(summariser, { tokens: -tokens, cached: 0, cost: -cost, dollars: -dollars });
    compactions--;
  }

  const lastCalls = history.messages.at(-1)?.calls ?? [];
  const isExtraRequest = lastCalls.length > 0 && lastCalls.every(isOwnTool);
  const account = {
    actual: billOf(priced, priced.tokens, cachedTokens(priced)),
    baseline: addBills(summariser, isExtraRequest ? NO_BILL : billOf(priced, tokens, cached)),
    savedBy: creditsFor(priced, inView, summariser.tokens),
  };
  const afterSummary = start || tail > 0 ? inView[0]! : undefined;
  const first = inView[0]!.index;
  const retained = priced.draft.countTokens(first) + priced.draft.noteTokensIn({ first, last: Infinity });
  return {
    account,
    compactionsAvoided: compactions,
    retainedTokens: Math.round(scale * retained - (afterSummary ? SUMMARY_TOKENS : 0)),
    baselineFrom: afterSummary?.source.id,
  };
}

/** The host has now compacted in spite of us, so the latest compaction that we counted as avoided was not. */
function wasOnlyPostponed({ previous, ledger }: Request, priced: Priced, compactsAt = Infinity): boolean {
  const { baselineFrom, countedTokens = 0 } = ledger.request ?? {};
  if (!previous?.wasCompacted || !baselineFrom || ledger.totals.compactionsAvoided <= 0) return false;
  return priced.fixedTokens + priced.scale * countedTokens >= NEARLY_FULL * compactsAt;
}

/** Only what the host would still have sent counts as saved. */
function creditsFor(
  { draft, scale }: Priced,
  inView: readonly TrackedMessage[],
  summariser: number,
): Account["savedBy"] {
  const savedBy = new Map<string, number>();
  const credit = (by: string, tokens: number): void => {
    if (tokens > 0) savedBy.set(by, (savedBy.get(by) ?? 0) + Math.round(tokens * scale));
  };
  const { layout } = draft;
  const from = inView[0]!.index;
  for (const { fold, first, last } of layout.folds.filter((each) => each.last >= from)) {
    const start = Math.max(first, from);
    const kept = layout.messages.slice(layout.positionOf(start), layout.positionOf(last + 1));
    credit(fold.by, originalTokens(inView.slice(start - from, last + 1 - from)) - originalTokens(kept));
  }
  for (const message of layout.messages.slice(layout.positionOf(from))) {
    for (const call of message.calls) for (const { by, saved } of draft.changesOf(call)) credit(by, saved);
    credit("invalidated reasoning", draft.droppedReasoningTokens(message));
  }
  if (summariser !== 0) savedBy.set(SUMMARISER, summariser);
  return Object.fromEntries(savedBy);
}
