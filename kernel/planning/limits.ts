/** Limits on the size of a request, and what goes when one is near. */
import { entriesForModel } from "../config/globs.ts";
import type { Config } from "../config/schema.ts";
import type { Model } from "../conversation/conversation.ts";
import { sum } from "../support/sum.ts";
import { isDue, savedBy, type Candidate, type PricedRequest } from "./priced-request.ts";

/** The room to keep below a limit, as a share of it: for errors in our sizes, and where more must fit. */
const HEADROOM = { forEstimates: 0.03, least: 0.15, most: 0.4 };
const RECENT_SEGMENTS = 4;
/** A prune aims this far below the limit, so that it lasts. */
const RELIEVED = 0.5;
/** The latest results go only to get this far. */
const TOLERABLE = 0.7;
/** A prune that frees less of the request than this would soon be followed by the next. */
const WORTHWHILE = 0.15;

/** Below this size, half of which a prune would leave, no working set fits. Such a tier is only a price. */
const SMALLEST_TIER = 100_000;
/** The lowest that gateways commonly allow. */
const USUAL_REQUEST_LIMITS = { megabytes: 10, attachments: 100 };
/** With the escapes and the wrapping of JSON. */
const BYTES_PER_TOKEN = 5;

/** For the user. */
export const LIMIT_NAMES = {
  window: "the context window",
  compaction: "the compaction threshold",
  user: "your context limit",
  tier: "a dearer price tier",
} as const;

export interface Limit {
  readonly kind: keyof typeof LIMIT_NAMES;
  readonly tokens: number;
}

/** `contextLimit`, or this model's entry in `modelLimits`, in tokens. */
export function usersLimitFor(model: Model, config: Config): number | undefined {
  const own = entriesForModel(config.modelLimits, model).at(-1) ?? config.contextLimit;
  return typeof own === "string" ? model.inputLimit && (model.inputLimit * parseFloat(own)) / 100 : own;
}

/** The lowest size that a request of this many tokens should stay under. */
export function limitFor(model: Model, config: Config, tokens: number): Limit | undefined {
  const tiers = (model.tiers ?? []).filter(
    ({ above, prices }) =>
      above >= SMALLEST_TIER && tokens * RELIEVED < above && prices.input > (model.prices?.input ?? 0),
  );
  return [
    { kind: "compaction", tokens: model.compactsAt },
    { kind: "user", tokens: usersLimitFor(model, config) },
    { kind: "window", tokens: model.inputLimit },
    ...tiers.map(({ above }) => ({ kind: "tier", tokens: above })),
  ]
    .filter((limit): limit is Limit => Boolean(limit.tokens))
    .sort((a, b) => a.tokens - b.tokens)[0];
}

/** A provider's limits on a request's bytes and on its number of attachments, as one. */
export interface SizeLimit {
  readonly bytes: number;
  /** Counting each as at least this large keeps their number within its limit too. */
  readonly leastPerAttachment: number;
}

export function sizeLimitFor(model: Model, config: Config): SizeLimit {
  const limits = { ...USUAL_REQUEST_LIMITS };
  Object.assign(limits, ...entriesForModel(config.requestLimits, model));
  const bytes = limits.megabytes * 2 ** 20;
  return { bytes, leastPerAttachment: bytes / limits.attachments };
}

export function roomForAttachments({ bytes }: SizeLimit, tokens: number): number {
  return Math.max(0, (1 - HEADROOM.forEstimates) * bytes - tokens * BYTES_PER_TOKEN);
}

export function isTooLarge({ attachments }: PricedRequest): boolean {
  return attachments !== undefined && attachments.bytes > attachments.room;
}

/** The oldest attachments, until half of their room is free. What is due goes with them. */
export function batchToFitSize<Item extends Candidate>(
  request: PricedRequest,
  candidates: readonly Item[],
): Item[] {
  const { bytes, room } = request.attachments!;
  let left = bytes;
  const batch = candidates.filter((candidate) => {
    const goes = isDue(candidate) || (Boolean(candidate.bytes) && left > RELIEVED * room);
    if (goes) left -= candidate.bytes ?? 0;
    return goes;
  });
  return left < bytes ? batch : [];
}

export function overflows({ tokens, model }: PricedRequest): boolean {
  return tokens > (1 - HEADROOM.forEstimates) * (model.inputLimit ?? Infinity);
}

/** True when the request is too large, or the host would compact before the next one. */
export function isLastChance(request: PricedRequest): boolean {
  const { tokens, model } = request;
  const compactsAt = model.compactsAt ?? Infinity;
  return overflows(request) || tokens + largestRecentStep(request) > (1 - HEADROOM.forEstimates) * compactsAt;
}

function largestRecentStep({ segments }: PricedRequest): number {
  return Math.max(...segments.slice(-RECENT_SEGMENTS).map(({ tokens }) => tokens));
}

/** How much should go: nothing until a limit is near, and then a lot. */
export function excessTokens(request: PricedRequest): number {
  const { tokens, limit } = request;
  if (!limit || tokens <= limit.tokens - headroomBelow(limit, request)) return 0;
  return Math.round(tokens - RELIEVED * limit.tokens);
}

/**
 * We see each request before it goes out, so pruning can wait for the last moment. The exceptions are a
 * host that compacts before it asks us, and bound reasoning, which rules out a prune in mid-turn.
 */
function headroomBelow({ kind, tokens }: Limit, request: PricedRequest): number {
  const isBound = request.rules.reasoning === "bound";
  const margin = HEADROOM.forEstimates * tokens;
  if (kind !== "compaction" && !isBound) return margin;
  const needed = margin + largestRecentStep(request) + (isBound ? turnJustEnded(request) : 0);
  return Math.min(HEADROOM.most * tokens, Math.max(HEADROOM.least * tokens, needed));
}

/** At the start of a turn, the size of the one before; otherwise 0. */
function turnJustEnded({ segments }: PricedRequest): number {
  if (segments.at(-1)?.role !== "user") return 0;
  const start = segments.slice(0, -1).findLastIndex(({ role }) => role === "user");
  return sum(segments.slice(start + 1), ({ tokens }) => tokens);
}

/** The batch that takes the pressure off `limit`. Empty if too little can go to make a difference. */
export function batchToMakeRoom<Item extends Candidate>(
  request: PricedRequest,
  limit: Limit,
  candidates: readonly Item[],
): Item[] {
  const isRecent = ({ segment }: Item): boolean => segment >= request.segments.length - RECENT_SEGMENTS;
  const spare = candidates
    .filter((candidate) => !isDue(candidate))
    .sort((a, b) => Number(isRecent(a)) - Number(isRecent(b)) || b.overdue - a.overdue);

  const chosen = new Set(candidates.filter(isDue));
  let left = request.tokens - savedBy([...chosen]);
  for (const candidate of spare) {
    if (left <= (isRecent(candidate) ? TOLERABLE : RELIEVED) * limit.tokens) break;
    chosen.add(candidate);
    left -= candidate.tokens;
  }

  const helps = left <= (1 - WORTHWHILE) * request.tokens && (limit.kind !== "tier" || left <= limit.tokens);
  const avertsCompaction = isLastChance(request) && !isLastChance({ ...request, tokens: left });
  return helps || avertsCompaction || overflows(request)
    ? candidates.filter((candidate) => chosen.has(candidate))
    : [];
}
