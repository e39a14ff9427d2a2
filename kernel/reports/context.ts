import { MIN_LABELLED_TOKENS, nameResult, type NamedResult } from "../conversation/handles.ts";
import type { TrackedMessage } from "../conversation/tracked-message.ts";
import { Draft, noteTokens } from "../edits/draft.ts";
import { resultTokensAfter } from "../edits/edit.ts";
import { runOf } from "../edits/notes.ts";
import type { Decisions } from "../pipeline/evaluate/evaluate.ts";
import type { Priced } from "../pipeline/price.ts";
import type { Request } from "../pipeline/read.ts";
import { inputOf } from "../planning/calibration.ts";
import { usersLimitFor } from "../planning/limits.ts";
import { sum } from "../support/sum.ts";
import { cacheReading, type CacheReading } from "./gauge.ts";

const LARGEST_RESULTS = 5;

/** What fills the context. Sizes are in the provider's tokens. */
export interface ContextReport {
  /** The latest request and its answer. */
  readonly total: number;
  /** False while the provider has not counted this history, and `total` is our estimate. */
  readonly isReported: boolean;
  /** Whole numbers that add up to `total`. */
  readonly parts: Readonly<
    Record<"system" | "user" | "assistant" | "reasoning" | "tools" | "digest", number>
  >;
  readonly largest: readonly NamedResult[];
  /** The next request, with all that is decided for it, and as it would be without us. */
  readonly next: number;
  readonly withoutUs: number;
  readonly inputLimit: number | undefined;
  readonly compactsAt: number | undefined;
  readonly usersLimit: number | undefined;
  /** Where a dearer price starts, if that is the limit that prunes and folds keep. */
  readonly dearerFrom: number | undefined;
  /** In the next request. */
  readonly foldedSteps: number;
  readonly compactionsAvoided: number;
  readonly cache: CacheReading;
}

export function contextReport(request: Request, { before, after }: Decisions): ContextReport {
  const { history, prompt, model } = request;
  const reply = latestCountedReply(history.inMemory);
  const usage = reply?.source.usage;
  const total = usage ? inputOf(usage) + usage.output : Math.round(before.tokens);
  return {
    total,
    isReported: usage !== undefined,
    parts: partsOf(request, reply, total, before.scale),
    largest: largestOf(after),
    next: after.tokens,
    withoutUs: before.fixedTokens - prompt.tokens + history.tokensFrom(0) * before.scale,
    inputLimit: model.inputLimit,
    compactsAt: model.compactsAt,
    usersLimit: usersLimitFor(model, request.config),
    dearerFrom: after.limit?.kind === "tier" ? after.limit.tokens : undefined,
    foldedSteps: runOf(history.messages.filter((message) => before.draft.isFolded(message))).steps,
    compactionsAvoided: request.ledger.totals.compactionsAvoided,
    cache: cacheReading(request, before),
  };
}

function largestOf({ draft, scale }: Priced): NamedResult[] {
  return draft.calls
    .map((call) => ({ call, tokens: resultTokensAfter(draft.editOf(call), call.resultTokens) }))
    .filter(({ tokens }) => tokens >= MIN_LABELLED_TOKENS)
    .sort((a, b) => b.tokens - a.tokens)
    .slice(0, LARGEST_RESULTS)
    .map(({ call, tokens }) => nameResult(call, tokens * scale));
}

/** A count from before a compaction is of another history. */
function latestCountedReply(messages: readonly TrackedMessage[]): TrackedMessage | undefined {
  const reply = messages.findLast(
    ({ source: { usage, isSummary } }) => usage && inputOf(usage) > 0 && !isSummary,
  );
  const isOutdated =
    reply && messages.some(({ source }) => source.isSummary && source.time > reply.source.time);
  return isOutdated ? undefined : reply;
}

/** We count the messages. What is left of the total is the system text and the tool definitions. */
function partsOf(
  request: Request,
  reply: TrackedMessage | undefined,
  total: number,
  scale: number,
): ContextReport["parts"] {
  const draft = new Draft(request);
  const counted = {
    user: 0,
    assistant: 0,
    reasoning: 0,
    tools: 0,
    digest: sum(draft.layout.notes.values(), noteTokens),
  };
  for (const message of draft.messages.filter(({ index }) => index <= (reply?.index ?? Infinity))) {
    const reasoning = draft.lacksReasoning(message) ? 0 : message.reasoningTokens;
    counted[message.role] += message.textTokens;
    counted.reasoning += reasoning;
    // The provider has counted the calls of its reply, but not yet their results.
    if (message === reply) counted.tools += sum(message.calls, ({ inputTokens }) => inputTokens);
    else if (message.calls.length > 0)
      counted.tools += draft.tokensOf(message) - message.textTokens - reasoning;
  }

  const room = Math.max(0, total - request.prompt.tokens);
  const factor = Math.min(scale, room / Math.max(1, sum(Object.values(counted), Number)));
  for (const part of Object.keys(counted) as (keyof typeof counted)[])
    counted[part] = Math.floor(counted[part] * factor);
  return { system: total - sum(Object.values(counted), Number), ...counted };
}
