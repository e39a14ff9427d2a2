/** Prices batches: what one costs now, and what it is expected to save. */
import { type Candidate, isDue } from "./candidate.ts";
import { cacheHitOf, costOf, rentOf } from "./cost.ts";
import type { Outlook } from "./outlook.ts";

/** A session that has run for long tends to go on, but the next pause or compaction bounds what we gain. */
const HORIZON = { least: 10, perRequestSoFar: 0.5, most: 60 };
/** The share of pruned text that the agent fetches again, at the price of new text. */
const REFETCHED = 0.05;

/** The figures of a batch. Costs are in uncached input tokens. */
export interface Quote {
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
  readonly rentPaid: number;
  /** The expected saving from the edits that were ordered. */
  readonly orderedSaving: number;
  readonly hasDueEdit: boolean;
  /** False when the cache is gone from there on in any case. */
  readonly breaksCache: boolean;
}

/** How many more requests are expected to profit from a prune. */
export function expectedRequests({ totals, segments }: Outlook): number {
  // A session may be older than its ledger, and longer than what a compaction left of it.
  const soFar = Math.max(totals.requests, segments.filter(({ role }) => role === "assistant").length);
  return Math.min(HORIZON.most, HORIZON.least + HORIZON.perRequestSoFar * soFar);
}

/**
 * An edit rewrites everything after it, so every later edit comes free with it. That leaves one batch to
 * price per segment: all candidates from there on. They are given in order; the largest batch comes first.
 */
export function quoteBatches(outlook: Outlook, candidates: readonly Candidate[]): Quote[] {
  const hitAt = cacheHitOf(outlook);
  const fullHit = hitAt(Infinity);
  const costUnpruned = costOf(outlook, outlook.tokens, fullHit);
  const horizon = expectedRequests(outlook);
  const quotes: Quote[] = [];
  let saved = 0;
  let rentPaid = 0;
  let orderedSaving = 0;
  let hasDueEdit = false;
  for (let from = candidates.length - 1; from >= 0; from--) {
    const candidate = candidates[from]!;
    const rent = rentOf(outlook, candidate.tokens);
    saved += candidate.tokens;
    rentPaid += rent * (1 + Math.max(0, candidate.overdue));
    orderedSaving += candidate.isOrdered ? rent * horizon : 0;
    hasDueEdit ||= isDue(candidate);
    if (candidates[from - 1]?.segment === candidate.segment) continue;

    const hit = hitAt(candidate.segment);
    const rewriteCost = costOf(outlook, outlook.tokens - saved, hit) - costUnpruned;
    const refetchCost = costOf(outlook, REFETCHED * saved, 0);
    const expectedGain = rentOf(outlook, saved) * horizon - rewriteCost - refetchCost;
    const breaksCache = hit < fullHit;
    quotes.push({
      from,
      saved,
      rewriteCost,
      refetchCost,
      expectedGain,
      rentPaid,
      orderedSaving,
      hasDueEdit,
      breaksCache,
    });
  }
  return quotes.reverse();
}
