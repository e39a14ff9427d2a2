/** Limits on the size of a request, and what goes when one is near. */
import { entriesForModel } from "../config/by-model.ts";
import type { Config } from "../config/schema.ts";
import type { Model } from "../conversation.ts";
import { type Candidate, isDue, savedBy } from "./candidate.ts";
import type { Outlook } from "./outlook.ts";

/** The room to keep below a limit, as a share of it. Between these, it is the largest recent step. */
const HEADROOM = { least: 0.15, most: 0.4 };
const RECENT_SEGMENTS = 4;
/** A prune aims this far below the limit, so that it lasts. */
const RELIEVED = 0.5;
/** The latest results go only to get this far. */
const TOLERABLE = 0.7;
/** A prune that frees less of the request than this would soon be followed by the next. */
const WORTHWHILE = 0.15;
/** Our sizes are estimates, so a request this close to the window counts as too large. */
const FULL = 0.97;

export interface Limit {
  readonly tokens: number;
  /** For the user, such as `the compaction threshold`. */
  readonly name: string;
  /** True when coming closer gains nothing unless the request gets under it. */
  readonly isTier?: boolean;
}

/** The lowest size that a request of this many tokens should stay under. */
export function limitFor(model: Model, config: Config, tokens: number): Limit | undefined {
  const own = entriesForModel(config.modelLimits, model).at(-1) ?? config.contextLimit;
  const share = (percent: string): number | undefined =>
    model.inputLimit && (model.inputLimit * parseFloat(percent)) / 100;
  return [
    { tokens: model.inputLimit, name: "the context window" },
    { tokens: model.compactsAt, name: "the compaction threshold" },
    { tokens: typeof own === "string" ? share(own) : own, name: "your context limit" },
    ...(model.tiers ?? [])
      .filter(({ above }) => tokens * RELIEVED < above)
      .map(({ above }) => ({ tokens: above, name: "a dearer price tier", isTier: true })),
  ]
    .filter((limit): limit is Limit => Boolean(limit.tokens))
    .sort((a, b) => a.tokens - b.tokens)[0];
}

export function overflows({ tokens, model }: Outlook): boolean {
  return tokens > FULL * (model.inputLimit ?? Infinity);
}

/** How much should go: nothing until a limit is near, and then a lot. */
export function excessTokens({ tokens, limit, segments }: Outlook): number {
  if (!limit) return 0;
  // A host may compact before we see the next request, so there must be room for one more step.
  const step = Math.max(...segments.slice(-RECENT_SEGMENTS).map((segment) => segment.tokens));
  const headroom = Math.min(HEADROOM.most * limit.tokens, Math.max(HEADROOM.least * limit.tokens, step));
  return tokens > limit.tokens - headroom ? Math.round(tokens - RELIEVED * limit.tokens) : 0;
}

/** The batch that takes the pressure off `limit`. Empty if too little can go to make a difference. */
export function reliefOf<Item extends Candidate>(
  outlook: Outlook,
  limit: Limit,
  candidates: readonly Item[],
): Item[] {
  const isRecent = ({ segment }: Item): boolean => segment >= outlook.segments.length - RECENT_SEGMENTS;
  const spare = candidates
    .filter((candidate) => !isDue(candidate))
    .sort((a, b) => Number(isRecent(a)) - Number(isRecent(b)) || b.overdue - a.overdue);

  const chosen = new Set(candidates.filter(isDue));
  let left = outlook.tokens - savedBy([...chosen]);
  for (const candidate of spare) {
    if (left <= (isRecent(candidate) ? TOLERABLE : RELIEVED) * limit.tokens) break;
    chosen.add(candidate);
    left -= candidate.tokens;
  }

  const helps = left <= (1 - WORTHWHILE) * outlook.tokens && !(limit.isTier && left > limit.tokens);
  return helps || overflows(outlook) ? candidates.filter((candidate) => chosen.has(candidate)) : [];
}
