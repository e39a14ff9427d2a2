import { entriesForModel } from "../config/globs.ts";
import type { Config } from "../config/schema.ts";
import type { Model, ModelName } from "../conversation/conversation.ts";

const MINUTE = 60_000;

export interface CacheRules {
  readonly family: string;
  readonly enabled: boolean;
  readonly lifetimeMs: number;
  /** How many positions behind the end of a request a cache hit can still end. */
  readonly lookback: number;
  /** Multiples of the input price. */
  readonly readPrice: number;
  readonly writePrice: number;
  /** `bound`: an edit is legal only if all reasoning after it goes too. */
  readonly reasoning: "bound" | "free";
}

type Family = Partial<CacheRules> & { readonly family: string; readonly pattern: RegExp };

/** For an unknown model: a cheap, long-lived cache that an edit loses entirely, so that breaks stay rare. */
const CAUTIOUS: CacheRules = {
  family: "unknown",
  enabled: true,
  lifetimeMs: 60 * MINUTE,
  lookback: 0,
  readPrice: 0.1,
  writePrice: 1,
  reasoning: "free",
};

const CLAUDE = { lifetimeMs: 5 * MINUTE, lookback: 20, writePrice: 1.25 };
const NEWER_GPT = { lifetimeMs: 30 * MINUTE, lookback: 20, writePrice: 1.25 };
/** A hit can end wherever the request stops matching. */
const ANY_PREFIX = { lookback: Infinity };

/** The first match wins. An alias for the latest model gets the newest rules. Prices count only where the host lists none. */
const FAMILIES: readonly Family[] = [
  {
    family: "Claude 5.1 and later",
    pattern: /(claude|opus|sonnet|haiku|fable|mythos)-(5[.-][1-9]\d?|[6-9])(?!\d)|claude-[a-z]+-latest/,
    ...CLAUDE,
    readPrice: 0.05,
    reasoning: "bound",
  },
  { family: "Claude", pattern: /claude|opus|sonnet|haiku|fable|mythos/, ...CLAUDE },
  {
    family: "GPT-6.2 and later",
    pattern: /gpt-(6[.-]?([2-9]|1\d)|[7-9])(?!\d)|gpt-([a-z]+-)?latest/,
    ...NEWER_GPT,
    reasoning: "bound",
  },
  { family: "GPT-5.6 and later", pattern: /gpt-(5[.-]?[6-9](?!\d)|6)/, ...NEWER_GPT },
  { family: "GPT", pattern: /gpt-\d/, ...ANY_PREFIX, lifetimeMs: 30 * MINUTE },
  { family: "Gemini", pattern: /gemini/, ...ANY_PREFIX },
  { family: "DeepSeek", pattern: /deepseek/, ...ANY_PREFIX, lifetimeMs: 360 * MINUTE, readPrice: 0.02 },
  { family: "Kimi", pattern: /kimi/, ...ANY_PREFIX },
  { family: "GLM", pattern: /glm/, ...ANY_PREFIX, readPrice: 0.19 },
];

export function modelName({ providerId, modelId }: ModelName): string {
  return `${providerId}/${modelId}`;
}

/** The table's rules, then the host's prices, then the user's config. */
export function cacheRulesFor(model: Model, config: Config): CacheRules {
  const known = { ...CAUTIOUS, ...(familyOf(model.servedAs) ?? familyOf(model.modelId)) };
  const own = Object.assign({}, ...entriesForModel(config.cache, model)) as Config["cache"][string];
  const { input = 0, cacheRead = 0, cacheWrite = 0 } = model.prices ?? {};
  const multiple = (price: number): number | undefined =>
    input > 0 && price > 0 ? price / input : undefined;
  // No write costs less than plain input: a lower figure is a fee for storage, on top of it.
  const write = cacheWrite > 0 && cacheWrite < input ? input + cacheWrite : cacheWrite;
  return {
    family: known.family,
    enabled: own.enabled ?? known.enabled,
    lifetimeMs:
      own.lifetimeMinutes === undefined
        ? (model.cacheLifetimeMs ?? known.lifetimeMs)
        : own.lifetimeMinutes * MINUTE,
    lookback: own.lookback ?? known.lookback,
    readPrice: own.readPrice ?? multiple(cacheRead) ?? known.readPrice,
    writePrice: own.writePrice ?? multiple(write) ?? known.writePrice,
    reasoning: own.reasoning ?? known.reasoning,
  };
}

function familyOf(id = ""): Family | undefined {
  return FAMILIES.find(({ pattern }) => pattern.test(id.toLowerCase()));
}
