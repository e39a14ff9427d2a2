import type { CacheRules } from "./cache-rules.ts";
import type { CacheState } from "./outlook.ts";

const MISSES_WITHOUT_CACHE = 3;

export interface CacheEvidence {
  readonly rules: CacheRules;
  readonly isPriced: boolean;
  readonly misses: number;
  /** Absent before a session's first request. */
  readonly previous?:
    | {
        readonly idleMs: number;
        readonly isSameModel: boolean;
        readonly isSamePrompt: boolean;
        readonly wasCompacted: boolean;
        readonly segments: number;
        readonly changedAt: number | undefined;
        readonly rebuiltAt: number | undefined;
      }
    | undefined;
}

export function cacheStateOf({ rules, isPriced, misses, previous }: CacheEvidence): CacheState {
  const empty = (state: CacheState["state"], reason: string, holdsFixed = false): CacheState => ({
    state,
    reason,
    sentSegments: 0,
    holdsFixed,
  });
  if (!rules.enabled) return empty("none", "this model has no cache");
  if (isPriced && misses >= MISSES_WITHOUT_CACHE) return empty("none", "the provider reports no cache reads");
  if (!previous) return empty("cold", "nothing is cached yet");
  if (!previous.isSameModel) return empty("cold", "the model changed");
  if (!previous.isSamePrompt) return empty("cold", "the system text changed");
  if (previous.idleMs >= rules.lifetimeMs) return empty("cold", "the cache expired");
  if (previous.wasCompacted) return empty("cold", "the history was compacted", true);
  const { segments, changedAt, rebuiltAt } = previous;
  return {
    state: "warm",
    reason: "the cache is warm",
    sentSegments: segments,
    changedAt,
    rebuiltAt,
    holdsFixed: true,
  };
}
