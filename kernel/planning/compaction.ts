/**
 * What a host does by itself when a session outgrows its window: the baseline of every saving that we report.
 * A caller keeps only the first message that is still in view and the latest usage, and asks once per request.
 */
import type { Model } from "../conversation/conversation.ts";
import { sum } from "../support/sum.ts";
import type { Bill } from "./accounts.ts";
import { inDollars } from "./cache.ts";

/** The size of the summary that takes the place of the older messages. */
export const SUMMARY_TOKENS = 2000;

/** A host shows its summariser only the start of each result. */
export const SUMMARISED_RESULT_TOKENS = 550;

/** What hosts do by default. A small window gets a share of itself instead. */
const ROOM_FOR_OUTPUT = { tokens: 32_000, share: 0.25 };
const KEPT_TAIL = { tokens: 15_000, share: 0.25 };
/** As a multiple of the input price, for a model without listed prices. */
const USUAL_OUTPUT_PRICE = 5;

export interface SizedMessage {
  readonly role: "user" | "assistant";
  /** As it is stored, before any edit. */
  readonly tokens: number;
}

/** The threshold of a host that has told only its window. */
export function usualCompactsAt(window: number): number {
  return window - Math.min(ROOM_FOR_OUTPUT.tokens, Math.floor(ROOM_FOR_OUTPUT.share * window));
}

/**
 * A host goes by `usedTokens`, the input and output of the latest reply, which is 0 just after a compaction.
 * It also compacts when the provider refuses the next request as too large.
 */
export function isCompactionDue(model: Model, usedTokens: number, nextTokens: number): boolean {
  const { compactsAt, inputLimit = Infinity } = model;
  return compactsAt !== undefined && (usedTokens >= compactsAt || nextTokens > inputLimit);
}

/**
 * The index of the first message that a compaction keeps; all before it go to the summariser. The tail is as
 * many whole messages as fit, and always holds a prompt that has no answer yet.
 */
export function keptTailStart({ compactsAt = Infinity }: Model, messages: readonly SizedMessage[]): number {
  const budget = Math.min(KEPT_TAIL.tokens, KEPT_TAIL.share * compactsAt);
  let start = messages.findLastIndex(({ role }) => role === "assistant") + 1;
  let kept = sum(messages.slice(start), ({ tokens }) => tokens);
  while (start > 0 && (kept += messages[start - 1]!.tokens) <= budget) start--;
  return start;
}

/** The summariser has a system text of its own, so no cache serves the `tokens` that it reads. */
export function summariserBill(model: Model, tokens: number): Bill {
  const { input = 0, output = 0 } = model.prices ?? {};
  const cost = tokens + SUMMARY_TOKENS * (input > 0 ? output / input : USUAL_OUTPUT_PRICE);
  return {
    tokens: Math.round(tokens),
    cached: 0,
    cost: Math.round(cost),
    dollars: inDollars(cost, model, tokens),
  };
}
