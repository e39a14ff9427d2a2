/** Prices batches of edits, and says whether one is worth breaking a warm cache for. */
import { tokenCount } from "../support/wording.ts";
import { cacheHitOf, costOf, keepingCostOf } from "./cache.ts";
import { isDue, type Candidate, type PricedRequest } from "./priced-request.ts";

/** A session that has run for long tends to go on, but the next pause or compaction bounds what we gain. */
const HORIZON = { least: 10, perRequestSoFar: 0.5, most: 120 };
/** The share of pruned text that the agent fetches again, at the price of new text. */
const REFETCHED = 0.05;

/** The figures of a batch. Costs are in uncached input tokens. */
export interface BatchPrice {
  /** The batch is all candidates from this index on. */
  readonly from: number;
  /** Tokens saved in each request. */
  readonly saved: number;
  /** What it adds to this request's cost. Negative if the request is cheaper already. */
  readonly rewriteCost: number;
  /** What it is expected to cost to fetch again the part that turns out to be needed. */
  readonly refetchCost: number;
  /** What it is expected to save in later requests, net of both. */
  readonly expectedGain: number;
  /** What it has cost to keep its edits waiting since they fell due. */
  readonly waitingCost: number;
  /** The expected saving from the edits that were ordered. */
  readonly orderedSaving: number;
  readonly hasDueEdit: boolean;
  /** False when the cache is gone from there on in any case. */
  readonly breaksCache: boolean;
}

/** How many more requests are expected to profit from a prune. */
export function expectedRequests({ totals, segments }: PricedRequest): number {
  // A session may be older than its ledger, and longer than what a compaction left of it.
  const soFar = Math.max(totals.requests, segments.filter(({ role }) => role === "assistant").length);
  return Math.min(HORIZON.most, HORIZON.least + HORIZON.perRequestSoFar * soFar);
}

/**
 * An edit rewrites everything after it, so every later edit comes free with it. That leaves one batch to
 * price per segment: all candidates from there on. They are given in order; the largest batch comes first.
 */
export function priceBatches(request: PricedRequest, candidates: readonly Candidate[]): BatchPrice[] {
  const hitAt = cacheHitOf(request);
  const fullHit = hitAt(Infinity);
  const costUnpruned = costOf(request, request.tokens, fullHit);
  const horizon = expectedRequests(request);
  const prices: BatchPrice[] = [];
  let saved = 0;
  let waitingCost = 0;
  let orderedSaving = 0;
  let hasDueEdit = false;
  for (let from = candidates.length - 1; from >= 0; from--) {
    const candidate = candidates[from]!;
    const keepingCost = keepingCostOf(request, candidate.tokens);
    saved += candidate.tokens;
    waitingCost += keepingCost * (1 + Math.max(0, candidate.overdue));
    orderedSaving += candidate.isOrdered ? keepingCost * horizon : 0;
    hasDueEdit ||= isDue(candidate);
    if (candidates[from - 1]?.segment === candidate.segment) continue;

    const hit = hitAt(candidate.segment);
    const rewriteCost = costOf(request, request.tokens - saved, hit) - costUnpruned;
    const refetchCost = costOf(request, REFETCHED * saved, 0);
    const expectedGain = keepingCostOf(request, saved) * horizon - rewriteCost - refetchCost;
    const breaksCache = hit < fullHit;
    prices.push({
      from,
      saved,
      rewriteCost,
      refetchCost,
      expectedGain,
      waitingCost,
      orderedSaving,
      hasDueEdit,
      breaksCache,
    });
  }
  return prices.reverse();
}

/** The share of the session's bill that may be lost if it ends straight after a rewrite. */
const STAKE = 0.07;

/** Says why the batch should wait, or nothing if it pays now. Only one of many is put into words for the user. */
export function objectionTo(request: PricedRequest, price: BatchPrice): (() => string) | undefined {
  const { rewriteCost, refetchCost, expectedGain, waitingCost, orderedSaving } = price;
  if (!price.breaksCache) return undefined;
  if (!price.hasDueEdit) return () => "nothing is due yet";

  const rewrite = (): string => `a rewrite would cost as much as ${tokenCount(rewriteCost)} uncached tokens`;
  if (expectedGain <= 0) {
    return () => `${rewrite()}, more than it would save in ${Math.round(expectedRequests(request))} requests`;
  }
  // Any sooner, and rewrites come too often.
  if (waitingCost + orderedSaving < rewriteCost) {
    return () => `${rewrite()}, while waiting for more to gather has cost only ${tokenCount(waitingCost)}`;
  }
  if (rewriteCost + refetchCost > affordable(request) + orderedSaving) {
    return () => `${rewrite()}, too much to risk this early in the session`;
  }
  return undefined;
}

/** All that we have saved so far, and a small stake. */
function affordable({ totals: { baseline, actual } }: PricedRequest): number {
  return Math.max(0, baseline.cost - actual.cost + STAKE * baseline.cost);
}
