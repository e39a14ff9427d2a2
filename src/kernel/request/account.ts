import type { PendingEdits } from "../edits/pending-edits.ts";
import type { TrackedCall, TrackedMessage } from "../history/tracked.ts";
import { billOf, NO_BILL, type Account } from "../planning/accounts.ts";
import { cachedTokens } from "../planning/cost.ts";
import { sum } from "../support/sum.ts";
import { droppedReasoningTokens, originalTokens } from "./sizes.ts";
import type { Survey } from "./survey.ts";
import type { Visit } from "./visit.ts";

const OWN_TOOLS = new Set(["recall", "discard", "extract"]);

function isOurs({ source }: TrackedCall): boolean {
  return OWN_TOOLS.has(source.tool);
}

/** Bills the request as surveyed, and the one that the host would have sent without us. */
export function accountFor(visit: Visit, edits: PendingEdits, { outlook, scale }: Survey): Account {
  const { history, prompt } = visit;
  const { cache } = outlook;
  const withoutUs = (message: TrackedMessage): number =>
    scale *
    (originalTokens(message) -
      sum(message.calls, (call) => (isOurs(call) ? call.inputTokens + call.resultTokens : 0)));
  const fixed = outlook.fixedTokens - prompt.tokens;
  const sent = sum(history.messages.slice(0, cache.sentSegments), withoutUs);
  const unsent = sum(history.messages.slice(cache.sentSegments), withoutUs);

  const actual = billOf(outlook, outlook.tokens, cachedTokens(outlook));
  // The host would have compacted by now, and nobody knows what it would send instead.
  const { compactsAt, inputLimit } = outlook.model;
  if (fixed + sent + unsent > (compactsAt ?? inputLimit ?? Infinity))
    return { actual, baseline: actual, savedBy: {} };

  const lastCalls = history.messages.at(-1)?.calls ?? [];
  const isExtraRequest = lastCalls.length > 0 && lastCalls.every(isOurs);

  const savedBy = new Map<string, number>();
  const credit = (by: string, tokens: number): void => {
    if (tokens > 0) savedBy.set(by, (savedBy.get(by) ?? 0) + Math.round(tokens * scale));
  };
  for (const call of history.calls) for (const { by, saved } of edits.changesOf(call)) credit(by, saved);
  credit(
    "invalidated reasoning",
    sum(history.messages, (message) => droppedReasoningTokens(visit, message)),
  );

  return {
    actual,
    baseline: isExtraRequest
      ? NO_BILL
      : billOf(outlook, fixed + sent + unsent, (cache.holdsFixed ? fixed : 0) + sent),
    savedBy: Object.fromEntries(savedBy),
  };
}
