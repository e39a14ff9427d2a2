import type { Model } from "../conversation/conversation.ts";
import type { Totals } from "./accounts.ts";
import type { CacheRules } from "./cache-rules.ts";
import type { Limit } from "./pressure.ts";

/** All that the planner knows of a request. Sizes are in the provider's tokens. */
export interface Outlook {
  readonly now: number;
  readonly model: Model;
  readonly objective: "cost" | "context";
  readonly rules: CacheRules;
  readonly cache: CacheState;
  /** System text and tool definitions, ours included. */
  readonly fixedTokens: number;
  /** One per message. */
  readonly segments: readonly Segment[];
  /** The whole request as it stands. */
  readonly tokens: number;
  readonly limit: Limit | undefined;
  /** The session so far. */
  readonly totals: Totals;
}

export interface Segment {
  readonly role: "user" | "assistant";
  readonly time: number;
  /** As it would be sent. */
  readonly tokens: number;
  /** Positions as a provider's lookback counts them: a run of calls is one, and so is a run of results. */
  readonly positions: number;
  /** True if it has reasoning that must go when anything before it is edited. */
  readonly hasBoundReasoning: boolean;
}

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
