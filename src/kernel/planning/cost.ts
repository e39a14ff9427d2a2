/** The cost model of the planner, the statistics and the replay. Costs are in uncached input tokens. */
import type { Model } from "../conversation.ts";
import { sum } from "../support/sum.ts";
import type { Outlook } from "./outlook.ts";

/** Tokens that the cache serves if the request first differs from the previous one at `editAt`. */
export function cachedTokens(
  { cache, rules, segments, fixedTokens, now }: Outlook,
  editAt = Infinity,
): number {
  const fixed = cache.holdsFixed ? fixedTokens : 0;
  const changedAt = Math.min(editAt, cache.changedAt ?? Infinity);
  const intact = segments.slice(0, Math.min(changedAt, cache.sentSegments));
  if (changedAt < cache.sentSegments && rules.lookback !== Infinity) {
    const isInReach = sum(segments.slice(changedAt), ({ positions }) => positions) < rules.lookback;
    const isAlive = now - segments[changedAt]!.time < rules.lifetimeMs;
    if (!isInReach || !isAlive) return fixed;
  }
  return fixed + sum(intact, ({ tokens }) => tokens);
}

export function costOf({ cache, rules }: Outlook, tokens: number, cached: number): number {
  return cache.state === "none" ? tokens : cached * rules.readPrice + (tokens - cached) * rules.writePrice;
}

/** `tokens` is the size of the request, which decides its price tier. */
export function inDollars(cost: number, model: Model, tokens: number): number {
  const tier = model.tiers?.filter(({ above }) => tokens > above).sort((a, b) => b.above - a.above)[0];
  return (cost * ((tier?.prices ?? model.prices)?.input ?? 0)) / 1e6;
}
