/** The planner's inputs. Sizes are in the provider's tokens. */
import type { Model } from "../conversation/conversation.ts";
import { sum } from "../support/sum.ts";
import type { Totals } from "./accounts.ts";
import type { CacheRules } from "./cache-rules.ts";
import type { CacheState } from "./cache.ts";
import type { Limit } from "./limits.ts";

/** A request with its sizes, prices, cache and limit. */
export interface PricedRequest {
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
  /** The bytes of its images and documents, and how many the provider takes beside the text. */
  readonly attachments?: { readonly bytes: number; readonly room: number };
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

/** An edit that is waiting. */
export interface Candidate {
  /** The segment that holds the call. */
  readonly segment: number;
  /** The first segment whose bound reasoning the edit invalidates. */
  readonly invalidatesFrom: number;
  /** Saved in each request, net of markers and of pointers that would be expanded again. */
  readonly tokens: number;
  /** Of the images and documents that go. */
  readonly bytes?: number;
  /** Steps for which it has been due; negative if it is not due yet. */
  readonly overdue: number;
  /** The model or the user chose it, so there is no point in waiting for more to gather. */
  readonly isOrdered: boolean;
  /** Someone asked for it now, whatever the cache costs. */
  readonly isUrgent: boolean;
}

export function isDue({ overdue }: Pick<Candidate, "overdue">): boolean {
  return overdue >= 0;
}

export function savedBy(batch: readonly Candidate[]): number {
  return sum(batch, ({ tokens }) => tokens);
}
