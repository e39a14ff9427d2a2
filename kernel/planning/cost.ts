/** The cost model of the planner, the statistics and the replay. Costs are in uncached input tokens. */
import type { Model } from "../conversation/conversation.ts";
import type { Outlook } from "./outlook.ts";

/** Gives the tokens that the cache serves if the request first differs from the previous one at a segment. */
export type CacheHit = (editAt: number) => number;

export function cacheHitOf(outlook: Outlook): CacheHit {
  const { cache, segments, fixedTokens } = outlook;
  const fixed = cache.holdsFixed ? fixedTokens : 0;
  const tokensBefore = [fixed];
  for (const { tokens } of segments) tokensBefore.push(tokensBefore.at(-1)! + tokens);
  const reachable = firstReachable(outlook);
  return (editAt) => {
    const intact = Math.min(editAt, cache.changedAt ?? Infinity, cache.sentSegments, segments.length);
    return intact === cache.sentSegments || intact >= reachable ? tokensBefore[intact]! : fixed;
  };
}

/**
 * The first segment at whose start a hit can end. A cache with a lookback holds only the points where
 * earlier requests ended, and finds only those that are recent, near the end and not since rewritten.
 */
function firstReachable({ cache, rules, segments, now }: Outlook): number {
  if (rules.lookback === Infinity) return 0;
  let distance = 0;
  const lastOutOfReach = segments.findLastIndex(({ positions, time }) => {
    distance += positions;
    return distance >= rules.lookback || now - time >= rules.lifetimeMs;
  });
  return Math.max(lastOutOfReach + 1, cache.rebuiltAt ?? 0);
}

/** What the cache serves of the request as it stands. */
export function cachedTokens(outlook: Outlook): number {
  return cacheHitOf(outlook)(Infinity);
}

export function costOf({ cache, rules }: Outlook, tokens: number, cached: number): number {
  return cache.state === "none" ? tokens : cached * rules.readPrice + (tokens - cached) * rules.writePrice;
}

/** What it costs to carry tokens that were sent before through one more request. */
export function rentOf(outlook: Outlook, tokens: number): number {
  return costOf(outlook, tokens, tokens);
}

/** How many cache reads of a token cost as much as writing it again. */
export function rewriteFactorOf({ cache, rules }: Outlook): number {
  if (cache.state === "none") return 0;
  return rules.readPrice > 0 ? rules.writePrice / rules.readPrice : Infinity;
}

/** `tokens` is the size of the request, which decides its price tier. */
export function inDollars(cost: number, model: Model, tokens: number): number {
  const tier = model.tiers?.filter(({ above }) => tokens > above).sort((a, b) => b.above - a.above)[0];
  return (cost * ((tier?.prices ?? model.prices)?.input ?? 0)) / 1e6;
}
