/** Builds the planner's inputs in round numbers, so that every expectation can be checked by hand. */
import { NO_BILL, NO_TOTALS } from "../../kernel/planning/accounts.ts";
import type { Candidate } from "../../kernel/planning/priced-request.ts";
import type { CacheState } from "../../kernel/planning/cache.ts";
import type { PricedRequest } from "../../kernel/planning/priced-request.ts";

export const MINUTE = 60_000;

export const CLAUDE = {
  family: "Claude",
  enabled: true,
  lifetimeMs: 5 * MINUTE,
  lookback: 20,
  readPrice: 0.1,
  writePrice: 1.25,
  reasoning: "free",
} as const;
export const BOUND = { ...CLAUDE, reasoning: "bound" } as const;
export const DEEPSEEK = { ...CLAUDE, lookback: Infinity, readPrice: 0.02, writePrice: 1 };

export const COLD = {
  state: "cold",
  reason: "the cache expired",
  sentSegments: 0,
  holdsFixed: false,
} as const;
export const NO_CACHE = { ...COLD, state: "none", reason: "this model has no cache" } as const;

/** The session has cost `bill` without us, and `saved` less with us. */
export function totals(requests: number, bill: number, saved = 0) {
  return {
    ...NO_TOTALS,
    requests,
    baseline: { ...NO_BILL, cost: bill },
    actual: { ...NO_BILL, cost: bill - saved },
  };
}

interface Setup extends Partial<Omit<PricedRequest, "cache">> {
  cache?: Partial<CacheState>;
  /** Segments that are user messages. */
  prompts?: number[];
  /** Segments with bound reasoning. */
  thinking?: number[];
}

/**
 * A request of 110,000 tokens: 10,000 fixed, then 100 segments of 1,000 tokens and two positions each,
 * a second apart. All but the last segment is in the cache, and the session has saved 200,000 so far.
 */
export function request({ cache, prompts = [0], thinking = [], ...rest }: Setup = {}): PricedRequest {
  return {
    now: 100_000,
    model: { providerId: "test", modelId: "test" },
    objective: "cost",
    rules: CLAUDE,
    cache: { state: "warm", reason: "the cache is warm", sentSegments: 99, holdsFixed: true, ...cache },
    fixedTokens: 10_000,
    segments: Array.from({ length: 100 }, (_, index) => ({
      role: prompts.includes(index) ? "user" : "assistant",
      time: index * 1000,
      tokens: 1000,
      positions: 2,
      hasBoundReasoning: thinking.includes(index),
    })),
    tokens: 110_000,
    limit: undefined,
    totals: totals(100, 1_000_000, 200_000),
    ...rest,
  };
}

export function candidate(
  segment: number,
  tokens: number,
  overdue = 0,
  rest: Partial<Candidate> = {},
): Candidate {
  return {
    segment,
    invalidatesFrom: segment + 1,
    tokens,
    overdue,
    isOrdered: false,
    isUrgent: false,
    ...rest,
  };
}
