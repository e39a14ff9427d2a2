import { addTotals, type Account } from "../planning/accounts.ts";
import { modelName } from "../planning/cache-rules.ts";
import { inputOf } from "../planning/calibration.ts";
import type { CacheState } from "../planning/outlook.ts";
import { sum } from "../support/sum.ts";
import { accountFor } from "./account.ts";
import { previousRequest } from "./previous-request.ts";
import type { Survey } from "./survey.ts";
import { freshCalls, pendingEdits, type Visit } from "./visit.ts";

/** Providers cache no prefix that is shorter than some minimum, and this is the largest one. */
const MIN_CACHEABLE_TOKENS = 4096;

export interface Outcome {
  /** Of the request as it goes out. */
  readonly sized: Survey;
  readonly nudged: boolean;
  readonly pruned: number;
  readonly shortened: number;
}

/** Notes in the ledger that the request goes out as the ledger now has it, and what it costs. */
export async function recordRequest(
  visit: Visit,
  outcome: Outcome,
): Promise<{ account: Account; cache: CacheState }> {
  const { history, ledger, conversation, prompt, now } = visit;
  const { request, lastHandle, totals } = ledger.state;
  const { sized } = outcome;
  const previous = previousRequest(visit);
  const account = await accountFor(visit, pendingEdits(visit), sized);
  const usage = previous?.isOnRecord ? previous.reply?.source.usage : undefined;

  await ledger.record({
    request: {
      time: now,
      model: modelName(conversation.model),
      firstMessage: history.messages[0]!.source.id,
      lastMessage: history.messages.at(-1)!.source.id,
      prompt: prompt.fingerprint,
      sentThrough: lastHandle,
      nudgedAt: outcome.nudged ? lastHandle : (request?.nudgedAt ?? 0),
      countedTokens: sized.isCounted ? sum(sized.counted, Number) : undefined,
      expectedHit: account.actual.cached >= MIN_CACHEABLE_TOKENS && outcome.pruned === 0,
      calibration: sized.calibration,
    },
    totals: addTotals(totals, {
      ...account,
      requests: 1,
      prunes: Number(outcome.pruned > 0),
      prunedCalls: outcome.pruned,
      shortenedCalls: outcome.shortened,
      recalls: freshCalls(visit).filter(({ facts }) => facts.kind === "recall").length,
      reportedTokens: usage ? inputOf(usage) : 0,
      reportedCached: usage?.cacheRead ?? 0,
    }),
  });
  return { account, cache: sized.outlook.cache };
}
