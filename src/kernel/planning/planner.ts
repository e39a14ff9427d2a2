import { sum } from "../support/sum.ts";
import { cachedTokens, costOf } from "./cost.ts";
import type { Outlook } from "./outlook.ts";
import { excessTokens } from "./pressure.ts";

const EXPECTED_REQUESTS = 30;

/** An edit that is waiting. */
export interface Candidate {
  /** The segment that holds the call. */
  readonly segment: number;
  /** The first segment whose bound reasoning the edit invalidates. */
  readonly invalidatesFrom: number;
  /** Saved in each request, net of markers and of pointers that would be expanded again. */
  readonly tokens: number;
  /** Steps for which it has been due; negative if it is not due yet. */
  readonly overdue: number;
  /** Someone asked for it now, whatever the cache costs. */
  readonly isUrgent: boolean;
}

export interface Plan<Item extends Candidate> {
  /** Empty when everything waits. */
  readonly batch: readonly Item[];
  /** Why the batch goes now, or why everything waits, in words for the user. */
  readonly reason: string;
  /** What the batch adds to this request's cost, in uncached input tokens. */
  readonly rewriteCost: number;
  /** What the batch is expected to save over the rest of the session, net of the rewrite. */
  readonly expectedGain: number;
}

/** The first segment from which bound reasoning may be invalidated without touching the open turn's. */
export function firstEditable({ segments }: Pick<Outlook, "segments">): number {
  const turnStart = segments.findLastIndex(({ role }) => role === "user");
  const lastBound = segments.findLastIndex(({ boundReasoning }) => boundReasoning > 0);
  return lastBound > turnStart ? lastBound + 1 : 0;
}

/** Pure: decides which candidates go in this request. */
export function plan<Item extends Candidate>(outlook: Outlook, candidates: readonly Item[]): Plan<Item> {
  const hold = (reason: string): Plan<Item> => ({ batch: [], reason, rewriteCost: 0, expectedGain: 0 });
  if (candidates.length === 0) return hold("nothing is waiting");
  const overflows = outlook.tokens > (outlook.model.inputLimit ?? Infinity);
  const editable = overflows ? 0 : firstEditable(outlook);
  const batch = candidates.filter(({ invalidatesFrom }) => invalidatesFrom >= editable);
  if (batch.length === 0) return hold("the model's reasoning must stay until its turn ends");

  const saved = sum(batch, ({ tokens }) => tokens);
  const editAt = batch.reduce((first, { segment }) => Math.min(first, segment), Infinity);
  const rewriteCost =
    costOf(outlook, outlook.tokens - saved, cachedTokens(outlook, editAt)) -
    costOf(outlook, outlook.tokens, cachedTokens(outlook));
  const expectedGain = costOf(outlook, saved, saved) * EXPECTED_REQUESTS - rewriteCost;
  const apply = (reason: string): Plan<Item> => ({ batch, reason, rewriteCost, expectedGain });

  if (batch.some(({ isUrgent }) => isUrgent)) return apply("it was asked for");
  if (outlook.cache.state !== "warm") return apply(outlook.cache.reason);
  if (saved > excessTokens(outlook) / 4 && excessTokens(outlook) > 0)
    return apply(`${outlook.limit?.name} is near`);
  return expectedGain > 0
    ? apply("the saving repays the rewrite")
    : hold("the rewrite would cost more than it saves");
}
