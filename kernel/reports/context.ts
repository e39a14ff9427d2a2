import type { TrackedCall, TrackedMessage } from "../conversation/tracked.ts";
import { tokensSavedBy } from "../edits/edit.ts";
import { inputOf } from "../planning/calibration.ts";
import { MIN_LABELLED_TOKENS } from "../request/shorten.ts";
import { droppedReasoningTokens, originalTokens, shownTokens } from "../request/sizes.ts";
import { isComingBack, pendingEdits, type Visit } from "../request/visit.ts";
import { nameResult, sentTokens, type NamedResult } from "../steering/handles.ts";
import type { Preview } from "../steering/preview.ts";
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
  readonly parts: Readonly<Record<"system" | "user" | "assistant" | "reasoning" | "tools", number>>;
  readonly largest: readonly NamedResult[];
  /** The next request, with all that is decided for it, and as it would be without us. */
  readonly next: number;
  readonly withoutUs: number;
  readonly inputLimit: number | undefined;
  readonly compactsAt: number | undefined;
  readonly cache: CacheReading;
}

export async function contextReport(visit: Visit, preview: Preview): Promise<ContextReport> {
  const { history, ledger, prompt } = visit;
  const { outlook, scale } = preview;
  const { plan } = await preview.withOrders(ledger.state.orders);
  const reply = latestCountedReply(visit);
  const usage = reply?.source.usage;
  const total = usage ? inputOf(usage) + usage.output : Math.round(outlook.tokens);

  const leaving = new Set(plan.batch.map(({ call }) => call));
  const returning = history.calls.filter((call) => isComingBack(visit, call));
  return {
    total,
    isReported: usage !== undefined,
    parts: partsOf(visit, reply, total, scale),
    largest: largestOf(
      visit,
      history.calls.filter((call) => !leaving.has(call)),
      scale,
    ),
    next:
      outlook.tokens -
      sum(plan.batch, ({ tokens }) => tokens) +
      sum(returning, (call) => tokensSavedBy(ledger.editOf(call))) * scale,
    withoutUs: outlook.fixedTokens - prompt.tokens + sum(history.messages, originalTokens) * scale,
    inputLimit: outlook.model.inputLimit,
    compactsAt: outlook.model.compactsAt,
    cache: cacheReading(visit, outlook),
  };
}

function largestOf(visit: Visit, calls: readonly TrackedCall[], scale: number): NamedResult[] {
  return calls
    .map((call) => ({ call, tokens: sentTokens(visit, call) }))
    .filter(({ tokens }) => tokens >= MIN_LABELLED_TOKENS)
    .sort((a, b) => b.tokens - a.tokens)
    .slice(0, LARGEST_RESULTS)
    .map(({ call, tokens }) => nameResult(visit, call, tokens * scale));
}

/** A count from before a compaction is of another history. */
function latestCountedReply({ history: { messages } }: Visit): TrackedMessage | undefined {
  const reply = messages.findLast(
    ({ source: { usage, isSummary } }) => usage && inputOf(usage) > 0 && !isSummary,
  );
  const isOutdated =
    reply && messages.some(({ source }) => source.isSummary && source.time > reply.source.time);
  return isOutdated ? undefined : reply;
}

/** We count the messages. What is left of the total is the system text and the tool definitions. */
function partsOf(
  visit: Visit,
  reply: TrackedMessage | undefined,
  total: number,
  scale: number,
): ContextReport["parts"] {
  const edits = pendingEdits(visit);
  const counted = { user: 0, assistant: 0, reasoning: 0, tools: 0 };
  for (const message of visit.history.messages.slice(0, reply && reply.index + 1)) {
    const reasoning = droppedReasoningTokens(visit, message) > 0 ? 0 : message.reasoningTokens;
    counted[message.source.role] += message.textTokens;
    counted.reasoning += reasoning;
    // The provider has counted the calls of its reply, but not yet their results.
    if (message === reply) counted.tools += sum(message.calls, ({ inputTokens }) => inputTokens);
    else if (message.calls.length > 0)
      counted.tools += shownTokens(visit, message, edits) - message.textTokens - reasoning;
  }

  const room = Math.max(0, total - visit.prompt.tokens);
  const factor = Math.min(scale, room / Math.max(1, sum(Object.values(counted), Number)));
  const scaled = (part: keyof typeof counted): number => Math.floor(counted[part] * factor);
  const parts = {
    user: scaled("user"),
    assistant: scaled("assistant"),
    reasoning: scaled("reasoning"),
    tools: scaled("tools"),
  };
  return { system: total - sum(Object.values(parts), Number), ...parts };
}
