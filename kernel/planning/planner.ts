/** Decides when waiting edits go out. Pure: prices, time and sizes are its inputs. */
import { tokenCount } from "../support/wording.ts";
import { type Quote, quoteBatches } from "./batches.ts";
import { type Candidate, isDue } from "./candidate.ts";
import type { Outlook } from "./outlook.ts";
import { objectionTo } from "./payoff.ts";
import { excessTokens, isLastChance, LIMIT_NAMES, reliefOf } from "./pressure.ts";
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
export function plan<Item extends Candidate>(outlook: Outlook, candidates: readonly Item[]): Plan<Item> {
  if (candidates.length === 0) return hold("nothing is waiting");
  const legal = legalOf(outlook, candidates);
  const limit = excessTokens(outlook) > 0 ? outlook.limit : undefined;
  if (limit) {
    // An overflow would cost the open turn more than its reasoning.
    const relief = reliefOf(outlook, limit, isLastChance(outlook) ? candidates : legal);
    if (relief.length > 0) return apply(outlook, relief, `${LIMIT_NAMES[limit.kind]} is near`);
  }
  if (legal.length === 0) return hold("the model's reasoning must stay until its turn ends");
  if (!limit) return planByPrice(outlook, legal);

  // What is not due was offered to make room, and would not.
  const due = legal.filter(isDue);
  return due.length > 0
    ? planByPrice(outlook, due)
    : hold(`${LIMIT_NAMES[limit.kind]} is near, but too little can go`);
}

function planByPrice<Item extends Candidate>(outlook: Outlook, candidates: readonly Item[]): Plan<Item> {
  const chosen = choose(outlook, candidates);
  return wastesReasoning(outlook, chosen.batch)
    ? hold("too little is waiting to give up the model's reasoning for it")
    : chosen;
}

function choose<Item extends Candidate>(outlook: Outlook, candidates: readonly Item[]): Plan<Item> {
  const { cache, objective } = outlook;
  if (cache.state === "cold") return apply(outlook, candidates, cache.reason);
  if (cache.state === "warm" && objective === "cost") return chooseWhileWarm(outlook, candidates);

  // Every request is as good a moment as this one, so nothing needs to go early.
  const due = candidates.filter(isDue);
  if (due.length === 0) return hold("nothing is due yet");
  return apply(outlook, due, cache.state === "none" ? cache.reason : "the objective is the smallest context");
}

function chooseWhileWarm<Item extends Candidate>(outlook: Outlook, candidates: readonly Item[]): Plan<Item> {
  const quotes = quoteBatches(outlook, candidates);
  const paying = quotes.find((quote) => objectionTo(outlook, quote) === undefined);

  const firstUrgent = candidates.findIndex(({ isUrgent }) => isUrgent);
  const demanded = quotes.filter(({ from }) => from <= firstUrgent);
  if (demanded.length > 0 && !(paying && demanded.includes(paying))) {
    const cheapest = demanded.reduce((best, quote) => (quote.rewriteCost < best.rewriteCost ? quote : best));
    return apply(outlook, candidates.slice(cheapest.from), "it was asked for");
  }
  if (paying) return apply(outlook, candidates.slice(paying.from), reasonFor(paying));

  const mostPromising = quotes.reduce((best, quote) =>
    quote.expectedGain > best.expectedGain ? quote : best,
  );
  return hold(objectionTo(outlook, mostPromising)!);
}

function reasonFor({ breaksCache, saved, rewriteCost }: Quote): string {
  if (!breaksCache) return "that part of the cache is being rewritten anyway";
  if (rewriteCost <= 0) return "it saves more than the rewrite costs, even in this request";
  return `${tokenCount(saved)} fewer tokens in each request repay a rewrite priced at ${tokenCount(rewriteCost)}`;
}

function apply<Item extends Candidate>(outlook: Outlook, batch: readonly Item[], reason: string): Plan<Item> {
  const { rewriteCost, expectedGain } = quoteBatches(outlook, batch)[0]!;
  return { batch, reason, rewriteCost, expectedGain };
}

function hold(reason: string): Plan<never> {
  return { batch: [], reason, rewriteCost: 0, expectedGain: 0 };
}
