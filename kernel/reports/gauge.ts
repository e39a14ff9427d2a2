import type { Decisions } from "../pipeline/evaluate/evaluate.ts";
import type { Priced } from "../pipeline/price.ts";
import type { Request } from "../pipeline/read.ts";
import type { Totals } from "../planning/accounts.ts";
import { savedBy } from "../planning/priced-request.ts";

/** A session at a glance. Sizes are in the provider's tokens. */
export interface Gauge {
  readonly tokens: number;
  readonly inputLimit: number | undefined;
  readonly cache: CacheReading;
  /** What the edits that are not applied yet would save in each request. */
  readonly waitingTokens: number;
  readonly totals: Totals;
  readonly isManual: boolean;
}

export type CacheReading =
  | { readonly state: "warm"; readonly forMs: number }
  | { readonly state: "cold" | "none"; readonly reason: string };

/** For a session between requests. */
export function gaugeBefore(request: Request, { before, waiting, waitingFolds }: Decisions): Gauge {
  const outside = waiting.filter(
    ({ call }) => !waitingFolds.some(({ leaving }) => leaving.has(call.message)),
  );
  return {
    tokens: before.tokens,
    inputLimit: request.model.inputLimit,
    cache: cacheReading(request, before),
    waitingTokens: savedBy(outside) + savedBy(waitingFolds),
    totals: request.ledger.totals,
    isManual: request.isManual,
  };
}

/** For a request that has just gone out, and so has filled the cache. Only a review finds all that is waiting. */
export function gaugeAfter(request: Request, decisions: Decisions, earlier: Gauge | undefined): Gauge {
  const gauge = gaugeBefore(request, decisions);
  const { waitingTokens } = decisions.isReview ? gauge : (earlier ?? gauge);
  return {
    ...gauge,
    tokens: Math.round(decisions.after.tokens),
    cache: gauge.cache.state === "none" ? gauge.cache : { state: "warm", forMs: request.rules.lifetimeMs },
    waitingTokens: Math.max(0, waitingTokens - savedBy(decisions.plan.batch)),
  };
}

export function cacheReading(
  { now, previous, rules }: Request,
  { cache: { state, reason } }: Priced,
): CacheReading {
  return state === "warm"
    ? { state, forMs: rules.lifetimeMs - (now - (previous?.time ?? now)) }
    : { state, reason };
}
