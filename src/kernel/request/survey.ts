import type { PendingEdits } from "../edits/pending-edits.ts";
import type { TrackedMessage } from "../history/tracked.ts";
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
import { hasBoundReasoning } from "./bound-reasoning.ts";
import type { PreviousRequest } from "./previous-request.ts";
import { shownTokens } from "./sizes.ts";
import type { Visit } from "./visit.ts";

/** Providers cache in blocks, so even a full hit can fall this far short of the previous request. */
const CACHE_GRANULARITY = 1024;

/** The planner's outlook, and the figures behind it. */
export interface Survey {
  readonly outlook: Outlook;
  readonly calibration: Calibration;
  /** The provider's tokens per token of ours. */
  readonly scale: number;
  readonly countedTokens: number;
}

/** Sizes up the request with these edits. `changedAt` is the first message whose sent form has changed. */
export function survey(
  visit: Visit,
  edits: PendingEdits,
  previous: PreviousRequest | undefined,
  changedAt: number | undefined,
): Survey {
  const { history, ledger, conversation, settings, prompt, now } = visit;
  const { model } = conversation;
  const counted = history.messages.map((message) => shownTokens(visit, message, edits));
  const countedTokens = sum(counted, Number);
  const calibration = calibrate(visit, previous, counted);
  const scale = scaleOf(calibration);
  const fixedTokens = Math.max(prompt.tokens, fixedTokensOf(calibration));
  const tokens = fixedTokens + countedTokens * scale;
  const rules = cacheRulesFor(model, settings.config);

  const toSegment = (message: TrackedMessage): Segment => {
    const { role, time, texts, reasoning, attachments, calls } = message.source;
    return {
      role,
      time,
      tokens: counted[message.index]! * scale,
      positions: texts.length + reasoning.length + attachments + (calls.length > 0 ? 2 : 0),
      hasBoundReasoning: hasBoundReasoning(visit, message),
    };
  };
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
    segments: history.messages.map(toSegment),
    tokens,
    limit: limitFor(model, settings.config, tokens),
    totals: ledger.state.totals,
  };
  return { outlook, calibration, scale, countedTokens };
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
