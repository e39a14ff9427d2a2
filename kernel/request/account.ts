import type { PendingEdits } from "../edits/pending-edits.ts";
import type { TrackedCall } from "../conversation/tracked.ts";
import { billOf, NO_BILL, type Account } from "../planning/accounts.ts";
import { cachedTokens } from "../planning/cost.ts";
import { timeSlice } from "../support/time-slice.ts";
import { droppedReasoningTokens, originalTokens } from "./sizes.ts";
import type { Survey } from "./survey.ts";
import type { Visit } from "./visit.ts";

const OWN_TOOLS = new Set(["recall", "discard", "extract"]);

function isOurs({ source }: TrackedCall): boolean {
  return OWN_TOOLS.has(source.tool);
}

/** Bills the request as surveyed, and the one that the host would have sent without us. */
export async function accountFor(
  visit: Visit,
  edits: PendingEdits,
  { outlook, scale }: Survey,
): Promise<Account> {
  const { cache } = outlook;
  const actual = billOf(outlook, outlook.tokens, cachedTokens(outlook));
  const fixed = outlook.fixedTokens - visit.prompt.tokens;
  const { sent, unsent } = await tokensWithoutUs(visit, cache.sentSegments, scale);
  // The host would have compacted by now, and nobody knows what it would send instead.
  const { compactsAt, inputLimit } = outlook.model;
  if (fixed + sent + unsent > (compactsAt ?? inputLimit ?? Infinity))
    return { actual, baseline: actual, savedBy: {} };

  const lastCalls = visit.history.messages.at(-1)?.calls ?? [];
  const isExtraRequest = lastCalls.length > 0 && lastCalls.every(isOurs);
  return {
    actual,
    baseline: isExtraRequest
      ? NO_BILL
      : billOf(outlook, fixed + sent + unsent, (cache.holdsFixed ? fixed : 0) + sent),
    savedBy: await creditsFor(visit, edits, scale),
  };
}

async function tokensWithoutUs(
  { history }: Visit,
  sentMessages: number,
  scale: number,
): Promise<{ sent: number; unsent: number }> {
  const sizes = { sent: 0, unsent: 0 };
  await timeSlice.each(history.messages, (message, index) => {
    let tokens = originalTokens(message);
    for (const call of message.calls) if (isOurs(call)) tokens -= call.inputTokens + call.resultTokens;
    if (index < sentMessages) sizes.sent += scale * tokens;
    else sizes.unsent += scale * tokens;
  });
  return sizes;
}

async function creditsFor(visit: Visit, edits: PendingEdits, scale: number): Promise<Account["savedBy"]> {
  const savedBy = new Map<string, number>();
  const credit = (by: string, tokens: number): void => {
    if (tokens > 0) savedBy.set(by, (savedBy.get(by) ?? 0) + Math.round(tokens * scale));
  };
  let reasoning = 0;
  await timeSlice.each(visit.history.messages, (message) => {
    for (const call of message.calls) for (const { by, saved } of edits.changesOf(call)) credit(by, saved);
    reasoning += droppedReasoningTokens(visit, message);
  });
  credit("invalidated reasoning", reasoning);
  return Object.fromEntries(savedBy);
}
