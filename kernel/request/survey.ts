import type { PendingEdits } from "../edits/pending-edits.ts";
import type { TrackedMessage } from "../conversation/tracked.ts";
import { cacheRulesFor } from "../planning/cache-rules.ts";
import { cacheStateOf } from "../planning/cache-state.ts";
import {
  fixedTokensOf,
  inputOf,
  observe,
  scaleOf,
  UNCALIBRATED,
  type Calibration,
} from "../planning/calibration.ts";
import type { Outlook, Segment } from "../planning/outlook.ts";
import { limitFor } from "../planning/pressure.ts";
import { sum } from "../support/sum.ts";
import { timeSlice } from "../support/time-slice.ts";
import { hasBoundReasoning } from "./bound-reasoning.ts";
import { previousRequest, type PreviousRequest } from "./previous-request.ts";
import { shownTokens } from "./sizes.ts";
import { pendingEdits, type Visit } from "./visit.ts";

/** Providers cache in blocks, so even a full hit can fall this far short of the previous request. */
const CACHE_GRANULARITY = 1024;

/** The planner's outlook, and the figures behind it. */
export interface Survey {
  readonly outlook: Outlook;
  readonly calibration: Calibration;
  /** The provider's tokens per token of ours. */
  readonly scale: number;
  /** Each message's size by our own count. */
  readonly counted: readonly number[];
  /** False while some of those are estimates. */
  readonly isCounted: boolean;
}

/** Sizes up the request as the ledger has it. `changedAt` is the first message whose sent form has changed. */
export async function survey(visit: Visit, changedAt?: number): Promise<Survey> {
  const { history, ledger, conversation, settings, prompt, now } = visit;
  const { model } = conversation;
  const edits = pendingEdits(visit);
  const previous = previousRequest(visit);
  let isCounted = true;
  const counted = await timeSlice.map(history.messages, (message) => {
    isCounted &&= message.isCounted;
    return shownTokens(visit, message, edits);
  });
  const calibration = calibrate(visit, previous, counted);
  const scale = scaleOf(calibration);
  const segments = await timeSlice.map(history.messages, (message, index) =>
    toSegment(visit, message, counted[index]! * scale),
  );
  const fixedTokens = Math.max(prompt.tokens, fixedTokensOf(calibration));
  const rules = cacheRulesFor(model, settings.config);
  const outlook: Outlook = {
    now,
    model,
    objective: settings.config.objective,
    rules,
    cache: cacheStateOf({
      rules,
      isPriced: Boolean(model.prices?.input),
      misses: calibration.misses,
      previous: previous && {
        ...previous,
        idleMs: now - previous.time,
        segments: previous.messages,
        changedAt,
        rebuiltAt: latestRebuild(history.messages),
      },
    }),
    fixedTokens,
    segments,
    ...sizeOf(visit, fixedTokens, counted, scale),
    totals: ledger.state.totals,
  };
  return { outlook, calibration, scale, counted, isCounted };
}

/**
 * The same request with these edits, of which the first is in message `from`. The calibration stays, since
 * the provider's report was on the history without them.
 */
export async function resurvey(
  visit: Visit,
  before: Survey,
  edits: PendingEdits,
  from: number,
): Promise<Survey> {
  const { outlook, calibration, scale, isCounted } = before;
  const changed = visit.history.messages.slice(from);
  if (changed.length === 0) return before;
  const counted = [...before.counted];
  const segments = [...outlook.segments];
  await timeSlice.each(changed, (message) => {
    const tokens = shownTokens(visit, message, edits);
    counted[message.index] = tokens;
    segments[message.index] = toSegment(visit, message, tokens * scale);
  });
  const cache = { ...outlook.cache, changedAt: Math.min(from, outlook.cache.changedAt ?? Infinity) };
  const size = sizeOf(visit, outlook.fixedTokens, counted, scale);
  return { outlook: { ...outlook, cache, segments, ...size }, calibration, scale, counted, isCounted };
}

function toSegment(visit: Visit, message: TrackedMessage, tokens: number): Segment {
  const { role, time, texts, reasoning, attachments, calls } = message.source;
  return {
    role,
    time,
    tokens,
    positions: texts.length + reasoning.length + attachments + (calls.length > 0 ? 2 : 0),
    hasBoundReasoning: hasBoundReasoning(visit, message),
  };
}

function sizeOf(
  { conversation, settings }: Visit,
  fixedTokens: number,
  counted: readonly number[],
  scale: number,
): Pick<Outlook, "tokens" | "limit"> {
  const tokens = fixedTokens + sum(counted, Number) * scale;
  return { tokens, limit: limitFor(conversation.model, settings.config, tokens) };
}

/** The latest reply whose request read less from the cache than the request before it had sent. */
function latestRebuild(messages: readonly TrackedMessage[]): number | undefined {
  let rebuiltAt: number | undefined;
  let sentBefore = Infinity;
  for (const { source, index } of messages) {
    if (!source.usage) continue;
    if (source.usage.cacheRead + CACHE_GRANULARITY < sentBefore) rebuiltAt = index;
    sentBefore = inputOf(source.usage);
  }
  return rebuiltAt;
}

/** What the ledger had learnt, and the provider's report on the previous request. */
function calibrate({ ledger }: Visit, previous: PreviousRequest | undefined, counted: number[]): Calibration {
  const request = previous?.isOnRecord ? ledger.state.request : undefined;
  const usage = previous?.reply?.source.usage;
  let calibration = request?.calibration ?? UNCALIBRATED;
  if (usage) {
    const countedThen = request?.countedTokens ?? sum(counted.slice(0, previous.messages), Number);
    calibration = observe(calibration, countedThen, usage, request?.expectedHit ?? false);
  }
  // Another model's sizes are still the best guess until this one reports; its cache is not.
  return previous?.isSameModel ? calibration : { ...calibration, misses: 0 };
}
