import type { Totals } from "../planning/accounts.ts";
import { cacheRulesFor } from "../planning/cache-rules.ts";
import { previousRequest } from "../request/previous-request.ts";
import type { PreparedRequest } from "../request/pruner.ts";
import type { Review } from "../request/review.ts";
import { isManual, type Visit } from "../request/visit.ts";
import { sum } from "../support/sum.ts";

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

/** For a request that has just gone out, and so has filled the cache. It adds no work to the request. */
export function gaugeAfter(
  visit: Visit,
  { account, cache, waitingTokens = 0 }: PreparedRequest,
): Gauge | undefined {
  if (!account || !cache) return undefined;
  const { lifetimeMs } = cacheRulesFor(visit.conversation.model, visit.settings.config);
  return {
    ...standing(visit),
    tokens: account.actual.tokens,
    cache:
      cache.state === "none" ? { state: "none", reason: cache.reason } : { state: "warm", forMs: lifetimeMs },
    waitingTokens,
  };
}

/** For a session between requests. */
export function gaugeBefore(visit: Visit, { outlook, waiting }: Review): Gauge {
  const { state, reason } = outlook.cache;
  const idleMs = visit.now - (previousRequest(visit)?.time ?? visit.now);
  return {
    ...standing(visit),
    tokens: outlook.tokens,
    cache: state === "warm" ? { state, forMs: outlook.rules.lifetimeMs - idleMs } : { state, reason },
    waitingTokens: sum(waiting, ({ tokens }) => tokens),
  };
}

function standing(visit: Visit): Pick<Gauge, "inputLimit" | "totals" | "isManual"> {
  const { conversation, ledger } = visit;
  return {
    inputLimit: conversation.model.inputLimit,
    totals: ledger.state.totals,
    isManual: isManual(visit),
  };
}
