/** Bills a request, and the one that the host would have sent without us. */
import type { TrackedCall } from "../conversation/tracked.ts";
import { originalTokens } from "../edits/draft.ts";
import { billOf, NO_BILL, type Account } from "../planning/accounts.ts";
import { cachedTokens } from "../planning/cache.ts";
import type { Priced } from "./price.ts";
import type { Request } from "./read.ts";

const OWN_TOOLS = new Set(["recall", "discard", "extract"]);

export function accountFor({ history, prompt }: Request, priced: Priced): Account {
  const { cache, scale, model } = priced;
  const actual = billOf(priced, priced.tokens, cachedTokens(priced));
  const fixed = priced.fixedTokens - prompt.tokens;
  let tokens = fixed;
  let cached = cache.holdsFixed ? fixed : 0;
  for (const message of history.messages) {
    let size = originalTokens(message);
    for (const call of message.calls) if (isOurs(call)) size -= call.inputTokens + call.resultTokens;
    tokens += scale * size;
    if (message.index < cache.sentSegments) cached += scale * size;
  }
  // The host would have compacted by now, and nobody knows what it would send instead.
  if (tokens > (model.compactsAt ?? model.inputLimit ?? Infinity))
    return { actual, baseline: actual, savedBy: {} };

  const lastCalls = history.messages.at(-1)?.calls ?? [];
  const isExtraRequest = lastCalls.length > 0 && lastCalls.every(isOurs);
  return {
    actual,
    baseline: isExtraRequest ? NO_BILL : billOf(priced, tokens, cached),
    savedBy: creditsFor(priced),
  };
}

function isOurs({ source }: TrackedCall): boolean {
  return OWN_TOOLS.has(source.tool);
}

function creditsFor({ draft, scale }: Priced): Account["savedBy"] {
  const savedBy = new Map<string, number>();
  const credit = (by: string, tokens: number): void => {
    if (tokens > 0) savedBy.set(by, (savedBy.get(by) ?? 0) + Math.round(tokens * scale));
  };
  let reasoning = 0;
  for (const message of draft.messages) {
    for (const call of message.calls) for (const { by, saved } of draft.changesOf(call)) credit(by, saved);
    reasoning += draft.droppedReasoningTokens(message);
  }
  credit("invalidated reasoning", reasoning);
  return Object.fromEntries(savedBy);
}
