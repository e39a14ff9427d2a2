/** What the provider's cache holds, and what a request therefore costs, in uncached input tokens. */
import type { Model } from "../conversation/conversation.ts";
import type { CacheRules } from "./cache-rules.ts";
import type { PricedRequest } from "./priced-request.ts";

export interface CacheState {
  readonly state: "warm" | "cold" | "none";
  /** For the user, such as `the cache expired`. */
  readonly reason: string;
  /** Segments that the previous request held and that have not changed since. 0 unless warm. */
  readonly sentSegments: number;
  /** The first segment of the previous request that has changed since, if one has. */
  readonly changedAt?: number | undefined;
  /** The segment that answered the latest request to miss part of the cache. No hit can end before it. */
  readonly rebuiltAt?: number | undefined;
  /** True when the cache still holds the system text, as it does after a compaction. */
  readonly holdsFixed: boolean;
}

const MISSES_WITHOUT_CACHE = 3;

export interface CacheEvidence {
  readonly rules: CacheRules;
  readonly isPriced: boolean;
  readonly misses: number;
  /** Absent before a session's first request. */
  readonly previous?:
    | {
        readonly idleMs: number;
        readonly isSameModel: boolean;
        readonly isSamePrompt: boolean;
        readonly wasCompacted: boolean;
        readonly segments: number;
        readonly changedAt: number | undefined;
        readonly rebuiltAt: number | undefined;
      }
    | undefined;
}

export function cacheStateOf({ rules, isPriced, misses, previous }: CacheEvidence): CacheState {
  const empty = (state: CacheState["state"], reason: string, holdsFixed = false): CacheState => ({
    state,
    reason,
    sentSegments: 0,
    holdsFixed,
  });
  if (!rules.enabled) return empty("none", "this model has no cache");
  if (isPriced && misses >= MISSES_WITHOUT_CACHE) return empty("none", "the provider reports no cache reads");
  if (!previous) return empty("cold", "nothing is cached yet");
  if (!previous.isSameModel) return empty("cold", "the model changed");
  if (!previous.isSamePrompt) return empty("cold", "the system text changed");
  if (previous.idleMs >= rules.lifetimeMs) return empty("cold", "the cache expired");
  if (previous.wasCompacted) return empty("cold", "the history was compacted", true);
  const { segments, changedAt, rebuiltAt } = previous;
  return {
    state: "warm",
    reason: "the cache is warm",
    sentSegments: segments,
    changedAt,
    rebuiltAt,
    holdsFixed: true,
  };
}

/** Gives the tokens that the cache serves if the request first differs from the previous one at a segment. */
export type CacheHit = (editAt: number) => number;

export function cacheHitOf(request: PricedRequest): CacheHit {
  const { cache, segments, fixedTokens } = request;
  const fixed = cache.holdsFixed ? fixedTokens : 0;
  const tokensBefore = [fixed];
  for (const { tokens } of segments) tokensBefore.push(tokensBefore.at(-1)! + tokens);
  const reachable = firstReachable(request);
  return (editAt) => {
    const intact = Math.min(editAt, cache.changedAt ?? Infinity, cache.sentSegments, segments.length);
    return intact === cache.sentSegments || intact >= reachable ? tokensBefore[intact]! : fixed;
  };
}

/**
 * The first segment at whose start a hit can end. A cache with a lookback holds only the points where
 * earlier requests ended, and finds only those that are recent, near the end and not since rewritten.
 */
function firstReachable({ cache, rules, segments, now }: PricedRequest): number {
  if (rules.lookback === Infinity) return 0;
  let distance = 0;
  const lastOutOfReach = segments.findLastIndex(({ positions, time }) => {
    distance += positions;
    return distance >= rules.lookback || now - time >= rules.lifetimeMs;
  });
  return Math.max(lastOutOfReach + 1, cache.rebuiltAt ?? 0);
}

/** What the cache serves of the request as it stands. */
export function cachedTokens(request: PricedRequest): number {
  return cacheHitOf(request)(Infinity);
}

export function costOf({ cache, rules }: PricedRequest, tokens: number, cached: number): number {
  return cache.state === "none" ? tokens : cached * rules.readPrice + (tokens - cached) * rules.writePrice;
}

/** What it costs to carry tokens that were sent before through one more request. */
export function keepingCostOf(request: PricedRequest, tokens: number): number {
  return costOf(request, tokens, tokens);
}

/** How many cache reads of a token cost as much as writing it again. */
export function rewriteFactorOf({ cache, rules }: PricedRequest): number {
  if (cache.state === "none") return 0;
  return rules.readPrice > 0 ? rules.writePrice / rules.readPrice : Infinity;
}

/** `tokens` is the size of the request, which decides its price tier. */
export function inDollars(cost: number, model: Model, tokens: number): number {
  const tier = model.tiers?.filter(({ above }) => tokens > above).sort((a, b) => b.above - a.above)[0];
  return (cost * ((tier?.prices ?? model.prices)?.input ?? 0)) / 1e6;
}
