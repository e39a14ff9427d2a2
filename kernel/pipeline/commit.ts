/** Stores the decisions, and that the request goes out. An edit that could not be stored is not applied. */
import type { Draft } from "../edits/draft.ts";
import { messageFingerprint } from "../ledger/inheritance.ts";
import type { Entry } from "../ledger/records.ts";
import { addTotals } from "../planning/accounts.ts";
import { modelName } from "../planning/cache-rules.ts";
import { inputOf } from "../planning/calibration.ts";
import type { Session } from "../session.ts";
import { sum } from "../support/sum.ts";
import { bill, type Billed } from "./bill.ts";
import { noDecisions, type Decisions } from "./evaluate/evaluate.ts";
import type { Request } from "./read.ts";

/** Providers cache no prefix that is shorter than some minimum, and this is the largest one. */
const MIN_CACHEABLE_TOKENS = 4096;

export interface Sent extends Billed {
  /** Those that were taken. */
  readonly decisions: Decisions;
}

export async function commit(request: Request, decisions: Decisions, session: Session): Promise<Sent> {
  const { ledger, archive } = session;
  const { before, after } = decisions;
  // Repairs hold whether or not they can be stored.
  if (before.draft.firstChanged < Infinity) ledger.record(editsIn(before.draft));

  // The originals go first, so that no marker offers what recall could not give.
  const firstCuts = [...after.draft.changed.keys()].filter(
    (call) => after.draft.changesOf(call).length > 0 && before.draft.changesOf(call).length === 0,
  );
  const sent = { decisions, ...bill(request, after) };
  const entry = { ...editsIn(after.draft, after.scale), ...recordOf(request, sent) };
  if ((await archive.keepCalls(firstCuts)) && ledger.commit(entry)) return sent;

  const unchanged = {
    decisions: noDecisions(before, request.ledger.orders),
    ...bill(request, before),
  };
  ledger.record(recordOf(request, unchanged));
  return unchanged;
}

export function editsIn({ changed, losesReasoning, newFolds }: Draft, scale?: number): Entry {
  return {
    folds: newFolds.map((fold) => ({ scale, ...fold })),
    edits: [...changed].map(([call, edit]) => [
      call.key,
      edit?.changes.length ? { scale, ...edit } : (edit ?? null),
    ]),
    withoutReasoning: [...losesReasoning].map((message) => [message.id, messageFingerprint(message)]),
  };
}

function recordOf(request: Request, { decisions, account, baselineFrom, ...counts }: Sent): Entry {
  const { history, ledger, previous } = request;
  const { after, pruned, folds, orders } = decisions;
  const { draft } = after;
  const usage = previous?.isOnRecord ? previous.reply?.source.usage : undefined;
  const isCounted = draft.messages.every((message) => message.isCounted);
  return {
    orders,
    request: {
      time: request.now,
      model: modelName(request.model),
      firstMessage: history.messages[0]!.id,
      lastMessage: history.messages.at(-1)!.id,
      lastReply: history.messages.findLast(({ role }) => role === "assistant")?.id,
      prompt: request.prompt.fingerprint,
      sentThrough: ledger.lastHandle,
      nudgedAt: decisions.nudged ? ledger.lastHandle : (ledger.request?.nudgedAt ?? 0),
      countedTokens: isCounted ? draft.countTokens() : undefined,
      expectedHit: account.actual.cached >= MIN_CACHEABLE_TOKENS && pruned.length + folds.length === 0,
      folds: draft.layout.folds.map(({ fold }) => fold.serial),
      baselineFrom,
      calibration: after.calibration,
    },
    totals: addTotals(ledger.totals, {
      ...account,
      ...counts,
      requests: 1,
      prunes: Number(pruned.length > 0),
      folds: folds.length,
      foldedSteps: sum(folds, ({ steps }) => steps),
      prunedCalls: pruned.length,
      shortenedCalls: decisions.shortened.length,
      recalls: request.fresh.filter(({ facts }) => facts.kind === "recall").length,
      reportedTokens: usage ? inputOf(usage) : 0,
      reportedCached: usage?.cacheRead ?? 0,
    }),
  };
}
