/** The rules for models whose reasoning is bound to all that came before it. */
import { type Candidate, savedBy } from "./candidate.ts";
import type { Outlook } from "./outlook.ts";

/** Lost reasoning has a cost that no bill shows, so it goes only for a batch of this share of the request. */
const WORTH_REASONING = 0.05;

/** The candidates that leave the open turn's reasoning alone. */
export function legalOf<Item extends Candidate>(outlook: Outlook, candidates: readonly Item[]): Item[] {
  const turnStart = outlook.segments.findLastIndex(({ role }) => role === "user");
  const lastBound = lastBoundSegment(outlook);
  if (lastBound < turnStart) return [...candidates];
  return candidates.filter(({ invalidatesFrom }) => invalidatesFrom > lastBound);
}

/** True when the batch would cost reasoning, and is too small for that. */
export function wastesReasoning(outlook: Outlook, batch: readonly Candidate[]): boolean {
  const lastBound = lastBoundSegment(outlook);
  return (
    batch.some(({ invalidatesFrom }) => invalidatesFrom <= lastBound) &&
    !batch.some(({ isOrdered }) => isOrdered) &&
    savedBy(batch) < WORTH_REASONING * outlook.tokens
  );
}

function lastBoundSegment({ segments }: Outlook): number {
  return segments.findLastIndex(({ hasBoundReasoning }) => hasBoundReasoning);
}
