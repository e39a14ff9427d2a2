import type { Usage } from "../conversation/conversation.ts";

/** How our token counts relate to the provider's, and whether its cache answers. Learnt per model. */
export interface Calibration {
  /** Growth of the history between requests, summed, by our count and by the provider's. */
  readonly countedGrowth: number;
  readonly reportedGrowth: number;
  readonly latest?: { readonly counted: number; readonly reported: number };
  /** Requests in a row that should have hit the cache and reported no read. */
  readonly misses: number;
}

export const UNCALIBRATED: Calibration = { countedGrowth: 0, reportedGrowth: 0, misses: 0 };

/** Until this much growth has been seen, the scale stays near 1. */
const PRIOR_TOKENS = 2000;
/** Tokenizers differ by less than this; a larger ratio means that something else changed. */
const MAX_RATIO = 2;

export function inputOf({ input, cacheRead, cacheWrite }: Usage): number {
  return input + cacheRead + cacheWrite;
}

export function observe(
  before: Calibration,
  counted: number,
  usage: Usage,
  expectedHit: boolean,
): Calibration {
  const reported = inputOf(usage);
  if (reported === 0) return before;
  const countedStep = counted - (before.latest?.counted ?? counted);
  const reportedStep = reported - (before.latest?.reported ?? reported);
  const isPlausible = reportedStep > countedStep / MAX_RATIO && reportedStep < countedStep * MAX_RATIO;
  return {
    countedGrowth: before.countedGrowth + (isPlausible ? countedStep : 0),
    reportedGrowth: before.reportedGrowth + (isPlausible ? reportedStep : 0),
    latest: { counted, reported },
    misses: usage.cacheRead > 0 ? 0 : before.misses + Number(expectedHit),
  };
}

/** The provider's tokens per token of ours. */
export function scaleOf({ countedGrowth, reportedGrowth }: Calibration): number {
  return (reportedGrowth + PRIOR_TOKENS) / (countedGrowth + PRIOR_TOKENS);
}

/** What the provider counts beyond the messages: system text and tool definitions. */
export function fixedTokensOf(calibration: Calibration): number {
  const { latest } = calibration;
  return latest ? Math.max(0, latest.reported - latest.counted * scaleOf(calibration)) : 0;
}
