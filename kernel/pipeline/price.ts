/** Sizes a draft in the provider's tokens, and works out what the cache holds of it. */
import type { TrackedMessage } from "../conversation/tracked-message.ts";
import { noteTokens, type Draft } from "../edits/draft.ts";
import type { Layout } from "../edits/layout.ts";
import { cacheStateOf } from "../planning/cache.ts";
import {
  fixedTokensOf,
  inputOf,
  observe,
  scaleOf,
  UNCALIBRATED,
  type Calibration,
} from "../planning/calibration.ts";
import { limitFor, roomForAttachments } from "../planning/limits.ts";
import type { PricedRequest, Segment } from "../planning/priced-request.ts";
import { sum } from "../support/sum.ts";
import type { Request } from "./read.ts";

/** Providers cache in blocks, so even a full hit can fall this far short of the previous request. */
const CACHE_GRANULARITY = 1024;

export interface Priced extends PricedRequest {
  readonly draft: Draft;
  readonly calibration: Calibration;
  /** The provider's tokens per token of ours. */
  readonly scale: number;
}

export function price(request: Request, draft: Draft): Priced {
  const { ledger, previous, model, rules, now } = request;
  const calibration = calibrate(request, draft);
  const scale = scaleOf(calibration);
  const { layout, firstChanged } = draft;
  const rebuiltAt = latestRebuild(request, layout);
  const cache = cacheStateOf({
    rules,
    isPriced: Boolean(model.prices?.input),
    misses: calibration.misses,
    previous: previous && {
      ...previous,
      idleMs: now - previous.time,
      segments: layout.positionOf(previous.messages),
      changedAt: firstChanged === Infinity ? undefined : layout.positionOf(firstChanged),
      rebuiltAt: rebuiltAt && layout.positionOf(rebuiltAt),
    },
  });
  const fixedTokens = Math.max(request.prompt.tokens, fixedTokensOf(calibration));
  const segments = segmentsOf(draft, 0, scale);
  const { objective } = request.config;
  const terms = { now, model, objective, rules, totals: ledger.totals, calibration, scale, fixedTokens };
  return withSize(request, { ...terms, draft, cache, segments });
}

/** The same request with further edits. The calibration stays, since the provider's report was without them. */
export function reprice(request: Request, before: Priced, draft: Draft): Priced {
  const { firstChanged, layout } = draft;
  if (firstChanged === Infinity) return { ...before, draft };
  const from = layout.positionOf(firstChanged);
  const segments = before.segments.slice(0, from).concat(segmentsOf(draft, from, before.scale));
  const changedAt = Math.min(from, before.cache.changedAt ?? Infinity);
  // A fold moves every position after it.
  const moved = (position: number): number =>
    layout.positionOf(before.draft.messages[position]?.index ?? Infinity);
  const { sentSegments, rebuiltAt } = before.cache;
  const cache = {
    ...before.cache,
    changedAt,
    sentSegments: moved(sentSegments),
    rebuiltAt: rebuiltAt && moved(rebuiltAt),
  };
  return withSize(request, { ...before, draft, cache, segments });
}

function withSize(
  { model, config, sizeLimit }: Request,
  priced: Omit<Priced, "tokens" | "limit" | "attachments">,
): Priced {
  const tokens = priced.fixedTokens + sum(priced.segments, ({ tokens }) => tokens);
  const bytes = sum(priced.draft.calls, (call) => priced.draft.attachmentBytesOf(call));
  const attachments = { bytes, room: roomForAttachments(sizeLimit, tokens) };
  return { ...priced, tokens, attachments, limit: limitFor(model, config, tokens) };
}

/** One for each message that is sent, from a position on. A note counts with the message that follows it. */
function segmentsOf(draft: Draft, from: number, scale: number): Segment[] {
  return draft.messages.slice(from).map((message, at) => {
    const { role, time, texts, reasoning, attachments } = message.source;
    const note = draft.layout.notesBefore[from + at];
    const blocks = texts.length + reasoning.length + attachments + (message.calls.length > 0 ? 2 : 0);
    return {
      role,
      time,
      tokens: (draft.tokensOf(message) + (note ? noteTokens(note) : 0)) * scale,
      positions: blocks + Number(note !== undefined),
      hasBoundReasoning: draft.hasBoundReasoning(message),
    };
  });
}

/** The latest reply whose request read less from the cache than the request before it had sent. */
function latestRebuild({ history: { inMemory }, rules }: Request, layout: Layout): number | undefined {
  if (rules.lookback === Infinity) return undefined;
  // No hit ends before this in any case.
  const outOfReach = layout.messages.at(-rules.lookback - 1)?.index ?? 0;
  let later: TrackedMessage | undefined;
  for (let at = inMemory.length - 1; at >= 0 && !(later && later.index < outOfReach); at--) {
    const { usage } = inMemory[at]!.source;
    if (!usage) continue;
    if (later && later.source.usage!.cacheRead + CACHE_GRANULARITY < inputOf(usage)) break;
    later = inMemory[at];
  }
  return later?.index;
}

/** What the ledger had learnt, and the provider's report on the previous request. */
function calibrate({ ledger, previous }: Request, draft: Draft): Calibration {
  const record = previous?.isOnRecord ? ledger.request : undefined;
  const usage = previous?.reply?.source.usage;
  let calibration = record?.calibration ?? UNCALIBRATED;
  if (usage) {
    const countedThen = record?.countedTokens ?? draft.countTokens(previous.messages);
    calibration = observe(calibration, countedThen, usage, record?.expectedHit ?? false);
  }
  // Another model's sizes are still the best guess until this one reports; its cache is not.
  return previous?.isSameModel ? calibration : { ...calibration, misses: 0 };
}
