import { entriesForModel } from "../config/by-model.ts";
import type { Config } from "../config/schema.ts";
import type { Model } from "../conversation.ts";
import type { Outlook } from "./outlook.ts";

const NEAR = 0.85;
const RELIEVED = 0.5;

export interface Limit {
  readonly tokens: number;
  /** For the user, such as `the compaction threshold`. */
  readonly name: string;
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
      .map(({ above }) => ({ tokens: above, name: "a dearer price tier" })),
  ]
    .filter((limit): limit is Limit => Boolean(limit.tokens))
    .sort((a, b) => a.tokens - b.tokens)[0];
}

/** How much should go. Near a limit it is a lot, so that one prune lasts. */
export function excessTokens({ tokens, limit }: Outlook): number {
  return limit && tokens > limit.tokens * NEAR ? Math.round(tokens - limit.tokens * RELIEVED) : 0;
}
