/** Bills a request against its baseline, and says whose edits made the difference. */
import { isOwnTool } from "../conversation/tracked-call.ts";
import { originalTokens } from "../conversation/tracked-message.ts";
import { addBills, billOf, NO_BILL, type Account, type Totals } from "../planning/accounts.ts";
import { cachedTokens } from "../planning/cache.ts";
import { SUMMARY_TOKENS } from "../planning/compaction.ts";
import { baselineOf, SUMMARISER } from "./baseline.ts";
import type { Priced } from "./price.ts";
import type { Request } from "./read.ts";

export interface Billed extends Pick<Totals, "compactionsAvoided" | "retainedTokens"> {
  readonly account: Account;
  /** Where the history would start without us, after a summary. */
  readonly baselineFrom: string | undefined;
}

export function bill(request: Request, priced: Priced): Billed {
  const { draft, scale } = priced;
  const { tokens, cached, start, compactions, summariser } = baselineOf(request, priced);
  const first = start?.index ?? 0;
  const lastCalls = request.history.messages.at(-1)?.calls ?? [];
  const isExtraRequest = lastCalls.length > 0 && lastCalls.every(isOwnTool);
  const savedBy = creditsFor(request, priced, first);
  if (summariser.tokens !== 0) savedBy.set(SUMMARISER, summariser.tokens);
  const retained = draft.countTokens(first) + draft.noteTokensIn({ first, last: Infinity });
  return {
    account: {
      actual: billOf(priced, priced.tokens, cachedTokens(priced)),
      baseline: addBills(summariser, isExtraRequest ? NO_BILL : billOf(priced, tokens, cached)),
      savedBy: Object.fromEntries(savedBy),
    },
    compactionsAvoided: compactions,
    retainedTokens: Math.round(scale * retained - (start ? SUMMARY_TOKENS : 0)),
    baselineFrom: start?.id,
  };
}

/** Only what the host would still have sent counts as saved: the messages from this index on. */
function creditsFor({ history }: Request, { draft, scale }: Priced, from: number): Map<string, number> {
  const savedBy = new Map<string, number>();
  const credit = (by: string, tokens: number): void => {
    if (tokens > 0) savedBy.set(by, (savedBy.get(by) ?? 0) + Math.round(tokens * scale));
  };
  const { layout } = draft;
  for (const { fold, first, last } of layout.folds.filter((each) => each.last >= from)) {
    const start = Math.max(first, from);
    const kept = layout.messages.slice(layout.positionOf(start), layout.positionOf(last + 1));
    credit(fold.by, history.tokensFrom(start) - history.tokensFrom(last + 1) - originalTokens(kept));
  }
  for (const message of layout.messages.slice(layout.positionOf(from))) {
    for (const call of message.calls) for (const { by, saved } of draft.changesOf(call)) credit(by, saved);
    credit("invalidated reasoning", draft.droppedReasoningTokens(message));
  }
  return savedBy;
}
