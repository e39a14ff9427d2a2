import type { Totals } from "../planning/accounts.ts";
import { cacheRulesFor } from "../planning/cache-rules.ts";
import type { Outlook } from "../planning/outlook.ts";
import { backlogOf } from "../request/backlog.ts";
import { previousRequest } from "../request/previous-request.ts";
import type { PreparedRequest } from "../request/pruner.ts";
import { isManual, type Visit } from "../request/visit.ts";
import type { Preview } from "../steering/preview.ts";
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
export function gaugeAfter(visit: Visit, { account, cache }: PreparedRequest): Gauge | undefined {
  if (!account || !cache) return undefined;
  const { lifetimeMs } = cacheRulesFor(visit.conversation.model, visit.settings.config);
  return {
    ...standing(visit),
    tokens: account.actual.tokens,
    cache:
      cache.state === "none" ? { state: "none", reason: cache.reason } : { state: "warm", forMs: lifetimeMs },
    waitingTokens: sum(backlogOf(visit) ?? [], ({ tokens }) => tokens),
  };
}

/** For a session between requests. */
export async function gaugeBefore(visit: Visit, { outlook, withOrders }: Preview): Promise<Gauge> {
  const { waiting } = await withOrders(visit.ledger.state.orders);
  return {
    ...standing(visit),
    tokens: outlook.tokens,
    cache: cacheReading(visit, outlook),
    waitingTokens: sum(waiting, ({ tokens }) => tokens),
  };
}

export function cacheReading(visit: Visit, { cache: { state, reason }, rules }: Outlook): CacheReading {
  const idleMs = visit.now - (previousRequest(visit)?.time ?? visit.now);
  return state === "warm" ? { state, forMs: rules.lifetimeMs - idleMs } : { state, reason };
}

function standing(visit: Visit): Pick<Gauge, "inputLimit" | "totals" | "isManual"> {
  const { conversation, ledger } = visit;
  return {
    inputLimit: conversation.model.inputLimit,
    totals: ledger.state.totals,
    isManual: isManual(visit),
  };
}
