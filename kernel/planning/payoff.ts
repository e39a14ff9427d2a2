/** Whether a batch is worth breaking a warm cache for. */
import { tokenCount } from "../support/wording.ts";
import { expectedRequests, type Quote } from "./batches.ts";
import type { Outlook } from "./outlook.ts";

/** Prune once waiting has cost this share of the rewrite. Any sooner, and rewrites come too often. */
const RENT_BEFORE_REWRITE = 0.7;
/** The share of the session's bill that may be lost if it ends straight after a rewrite. */
const STAKE = 0.05;

/** Says why the batch should wait, in words for the user, or nothing if it pays now. */
export function objectionTo(outlook: Outlook, quote: Quote): string | undefined {
  const { rewriteCost, refetchCost, expectedGain, rentPaid, orderedSaving } = quote;
  if (!quote.breaksCache) return undefined;
  if (!quote.hasDueEdit) return "nothing is due yet";

  const rewrite = (): string => `a rewrite would cost as much as ${tokenCount(rewriteCost)} uncached tokens`;
  if (expectedGain <= 0) {
    return `${rewrite()}, more than it would save in ${Math.round(expectedRequests(outlook))} requests`;
  }
  if (rentPaid + orderedSaving < RENT_BEFORE_REWRITE * rewriteCost) {
    return `${rewrite()}, while waiting for more to gather has cost only ${tokenCount(rentPaid)}`;
  }
  if (rewriteCost + refetchCost > affordable(outlook) + orderedSaving) {
    return `${rewrite()}, too much to risk this early in the session`;
  }
  return undefined;
}

/** All that we have saved so far, and a small stake. */
function affordable({ totals: { baseline, actual } }: Outlook): number {
  return Math.max(0, baseline.cost - actual.cost + STAKE * baseline.cost);
}
