/** The rules for models whose reasoning is bound to all that came before it. */
import { savedBy, type Candidate, type PricedRequest } from "./priced-request.ts";

/** Lost reasoning has a cost that no bill shows, so it goes only for a batch of this share of the request. */
const WORTH_REASONING = 0.05;

/** The candidates that leave the open turn's reasoning alone. */
export function legalOf<Item extends Candidate>(request: PricedRequest, candidates: readonly Item[]): Item[] {
  const turnStart = request.segments.findLastIndex(({ role }) => role === "user");
  const lastBound = lastBoundSegment(request);
  if (lastBound < turnStart) return [...candidates];
  return candidates.filter(({ invalidatesFrom }) => invalidatesFrom > lastBound);
}

/** True when the batch would cost reasoning, and is too small for that. */
export function wastesReasoning(request: PricedRequest, batch: readonly Candidate[]): boolean {
  const lastBound = lastBoundSegment(request);
  return (
    batch.some(({ invalidatesFrom }) => invalidatesFrom <= lastBound) &&
    !batch.some(({ isOrdered }) => isOrdered) &&
    savedBy(batch) < WORTH_REASONING * request.tokens
  );
}

function lastBoundSegment({ segments }: PricedRequest): number {
  return segments.findLastIndex(({ hasBoundReasoning }) => hasBoundReasoning);
}
