import { sum } from "../support/sum.ts";
import { costOf, inDollars } from "./cache.ts";
import type { PricedRequest } from "./priced-request.ts";

/** The modelled input bill of one request, or of many. `cost` is in uncached input tokens. */
export interface Bill {
  readonly tokens: number;
  readonly cached: number;
  readonly cost: number;
  readonly dollars: number;
}

/** One request, against the request that the host would have sent without us. */
export interface Account {
  readonly actual: Bill;
  readonly baseline: Bill;
  /** Tokens that each strategy, tool or command took out, before our own additions. */
  readonly savedBy: Readonly<Record<string, number>>;
}

export interface Totals extends Account {
  readonly requests: number;
  /** Batches, and the calls in them. */
  readonly prunes: number;
  readonly prunedCalls: number;
  readonly shortenedCalls: number;
  readonly recalls: number;
  readonly folds: number;
  readonly foldedSteps: number;
  /** How much more often the host would have compacted without us. */
  readonly compactionsAvoided: number;
  /** Our notes, and what we sent of the history that the host would have summarised, less its summary. */
  readonly retainedTokens: number;
  /** Input tokens and cache reads as the provider reported them. */
  readonly reportedTokens: number;
  readonly reportedCached: number;
}

export const NO_BILL: Bill = { tokens: 0, cached: 0, cost: 0, dollars: 0 };

export const NO_TOTALS: Totals = {
  actual: NO_BILL,
  baseline: NO_BILL,
  savedBy: {},
  requests: 0,
  prunes: 0,
  prunedCalls: 0,
  shortenedCalls: 0,
  recalls: 0,
  folds: 0,
  foldedSteps: 0,
  compactionsAvoided: 0,
  retainedTokens: 0,
  reportedTokens: 0,
  reportedCached: 0,
};

export function billOf(request: PricedRequest, tokens: number, cached: number): Bill {
  const cost = costOf(request, tokens, cached);
  return {
    tokens: Math.round(tokens),
    cached: Math.round(cached),
    cost: Math.round(cost),
    dollars: inDollars(cost, request.model, tokens),
  };
}

/** What the strategies took out, less what that saved in the end: our prompt, markers and extra requests. */
export function overheadOf({ savedBy, baseline, actual }: Account): number {
  return sum(Object.values(savedBy), Number) - (baseline.tokens - actual.tokens);
}

export function addBills(a: Bill, b: Bill): Bill {
  return addNumbers(a, b);
}

export function addTotals(totals: Totals, more: Partial<Totals>): Totals {
  const { actual, baseline, savedBy, ...counts } = more;
  return {
    ...addNumbers(totals, counts),
    actual: addNumbers(totals.actual, actual),
    baseline: addNumbers(totals.baseline, baseline),
    savedBy: addNumbers(totals.savedBy, savedBy),
  };
}

function addNumbers<Figures extends object>(figures: Figures, more: Partial<Figures> = {}): Figures {
  const result = { ...figures } as Record<string, number>;
  // A strategy may be named `constructor`, which every object inherits.
  for (const name in more)
    result[name] = (Object.hasOwn(result, name) ? result[name]! : 0) + Number(more[name]);
  return result as Figures;
}
