/** Decides when waiting edits go out. Pure: prices, time and sizes are its inputs. */
import { tokenCount } from "../support/wording.ts";
import { objectionTo, priceBatches, type BatchPrice } from "./batches.ts";
import { isDue, type Candidate, type PricedRequest } from "./priced-request.ts";
import {
  excessTokens,
  batchToFitSize,
  isLastChance,
  isTooLarge,
  LIMIT_NAMES,
  batchToMakeRoom,
} from "./limits.ts";
import { legalOf, wastesReasoning } from "./reasoning.ts";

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

/** Picks the candidates that go in this request. They are given in the order of their segments. */
export function plan<Item extends Candidate>(
  request: PricedRequest,
  candidates: readonly Item[],
): Plan<Item> {
  if (candidates.length === 0) return hold("nothing is waiting");
  const toFit = isTooLarge(request) ? batchToFitSize(request, candidates) : [];
  if (toFit.length > 0) return apply(request, toFit, "the provider's limit on the size of a request is near");
  const legal = legalOf(request, candidates);
  const limit = excessTokens(request) > 0 ? request.limit : undefined;
  if (limit) {
    // An overflow would cost the open turn more than its reasoning.
    const room = batchToMakeRoom(request, limit, isLastChance(request) ? candidates : legal);
    if (room.length > 0) return apply(request, room, `${LIMIT_NAMES[limit.kind]} is near`);
  }
  if (legal.length === 0) return hold("the model's reasoning must stay until its turn ends");
  if (!limit) return planByPrice(request, legal);

  // What is not due was offered to make room, and would not.
  const due = legal.filter(isDue);
  return due.length > 0
    ? planByPrice(request, due)
    : hold(`${LIMIT_NAMES[limit.kind]} is near, but too little can go`);
}

/**
 * The same where folds are waiting too. A fold makes the edits in it needless, so `outside` are the edits that
 * are left with the folds.
 */
export function planWithFolds<Item extends Candidate>(
  request: PricedRequest,
  edits: readonly Item[],
  folds: readonly Item[],
  outside: readonly Item[],
): Plan<Item> {
  if (folds.length === 0) return plan(request, edits);
  const candidates = [...folds, ...outside].sort((a, b) => a.segment - b.segment);
  const hasFold = ({ batch }: Plan<Item>): boolean => folds.some((fold) => batch.includes(fold));
  const folding = plan(request, candidates);
  if (hasFold(folding)) return folding;
  const editing = plan(request, edits);
  const [first] = editing.batch;
  if (!first) return edits.length > 0 ? editing : folding;

  // The edits break the cache in any case, which may make a fold free.
  const changedAt = Math.min(first.segment, request.cache.changedAt ?? Infinity);
  const along = plan({ ...request, cache: { ...request.cache, changedAt } }, candidates);
  if (!hasFold(along)) return editing;
  const batch = candidates.filter((each) => along.batch.includes(each) || editing.batch.includes(each));
  return apply(request, batch, editing.reason);
}

function planByPrice<Item extends Candidate>(
  request: PricedRequest,
  candidates: readonly Item[],
): Plan<Item> {
  const chosen = choose(request, candidates);
  return wastesReasoning(request, chosen.batch)
    ? hold("too little is waiting to give up the model's reasoning for it")
    : chosen;
}

function choose<Item extends Candidate>(request: PricedRequest, candidates: readonly Item[]): Plan<Item> {
  const { cache, objective } = request;
  if (cache.state === "cold") return apply(request, candidates, cache.reason);
  if (cache.state === "warm" && objective === "cost") return chooseWhileWarm(request, candidates);

  // Every request is as good a moment as this one, so nothing needs to go early.
  const due = candidates.filter(isDue);
  if (due.length === 0) return hold("nothing is due yet");
  return apply(request, due, cache.state === "none" ? cache.reason : "the objective is the smallest context");
}

function chooseWhileWarm<Item extends Candidate>(
  request: PricedRequest,
  candidates: readonly Item[],
): Plan<Item> {
  const prices = priceBatches(request, candidates);
  const paying = prices.find((price) => objectionTo(request, price) === undefined);

  const firstUrgent = candidates.findIndex(({ isUrgent }) => isUrgent);
  const demanded = prices.filter(({ from }) => from <= firstUrgent);
  if (demanded.length > 0 && !(paying && demanded.includes(paying))) {
    const cheapest = demanded.reduce((best, price) => (price.rewriteCost < best.rewriteCost ? price : best));
    return apply(request, candidates.slice(cheapest.from), "it was asked for");
  }
  if (paying) return apply(request, candidates.slice(paying.from), reasonFor(paying));

  const mostPromising = prices.reduce((best, price) =>
    price.expectedGain > best.expectedGain ? price : best,
  );
  return hold(objectionTo(request, mostPromising)!());
}

function reasonFor({ breaksCache, saved, rewriteCost }: BatchPrice): string {
  if (!breaksCache) return "that part of the cache is being rewritten anyway";
  if (rewriteCost <= 0) return "it saves more than the rewrite costs, even in this request";
  return `${tokenCount(saved)} fewer tokens in each request repay a rewrite priced at ${tokenCount(rewriteCost)}`;
}

function apply<Item extends Candidate>(
  request: PricedRequest,
  batch: readonly Item[],
  reason: string,
): Plan<Item> {
  const { rewriteCost, expectedGain } = priceBatches(request, batch)[0]!;
  return { batch, reason, rewriteCost, expectedGain };
}

function hold(reason: string): Plan<never> {
  return { batch: [], reason, rewriteCost: 0, expectedGain: 0 };
}
